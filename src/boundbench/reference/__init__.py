"""Certified brackets around the optimum."""
