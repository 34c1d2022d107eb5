"""Generators and readers."""
