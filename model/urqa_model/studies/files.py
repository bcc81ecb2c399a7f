"""The files that every study writes."""

from collections.abc import Iterable

from urqa.core import Table
from urqa.reporting import latex_tables, markdown_tables
from urqa.runtime import json_bytes


def result_files(title: str, study: object, tables: Iterable[Table], notes: Iterable[str]) -> dict[str, bytes]:
    section = title, list(tables), list(notes)
    return {
        "tables.md": markdown_tables(*section).encode(),
        "tables.tex": latex_tables(*section).encode(),
        "results.json": json_bytes(study),
    }
