"""One small entry point for each workflow rule."""
