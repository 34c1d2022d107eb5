"""Guarantees, counting and verdict rules: pure functions of numbers."""
