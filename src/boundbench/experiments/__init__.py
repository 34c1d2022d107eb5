"""One module for each kind of experiment: it measures rows of tables and judges them."""
