"""The sections on boosting, generalisation and capacity."""
