"""The systems that `evaluate` can run."""
