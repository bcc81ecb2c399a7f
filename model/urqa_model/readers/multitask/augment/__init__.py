"""More training records, made from the training records alone. None adds a sentence or a new form of question."""
