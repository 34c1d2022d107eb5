"""The report on the lecture's smaller claims."""
