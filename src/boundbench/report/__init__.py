"""Figures, one document model, and its HTML and PDF renderers."""
