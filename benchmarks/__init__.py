"""Speed beside each peer. `make bench` runs every suite."""
