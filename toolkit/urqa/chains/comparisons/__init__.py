"""Comparison questions: reading one, and working out its answer from a chain and from the text."""
