"""A table of text, as the terminal, the report and the exports show it."""

from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    # How many columns, from the left, are text and not figures.
    left: int = 1
