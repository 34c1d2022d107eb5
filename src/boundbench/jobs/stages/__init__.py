"""One module for each workflow rule, with `run` and, where there is input to refuse, `check`."""
