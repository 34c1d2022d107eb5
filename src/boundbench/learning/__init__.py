"""Boosting, weak learners and measured capacity."""
