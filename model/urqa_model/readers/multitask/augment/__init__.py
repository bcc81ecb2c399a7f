"""More training records, made from the training records alone. None adds a sentence or prunes a question."""
