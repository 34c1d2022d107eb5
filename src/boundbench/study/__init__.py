"""The study file, and the jobs that it asks for."""
