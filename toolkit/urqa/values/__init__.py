"""The values that comparison questions turn on, and how to read them from questions, triples and text."""
