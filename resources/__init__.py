"""Data that ships with urqa: sentences, word lists, the sample and the bundled weights."""
