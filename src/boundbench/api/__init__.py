"""The public functions: they turn the study file's words into objects."""
