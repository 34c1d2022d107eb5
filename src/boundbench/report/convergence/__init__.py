"""The sections on convex optimisation."""
