"""Input files made from records."""

import json
from pathlib import Path

from urqa.formats.official import official_row


def write_records(records, path):
    """In their official layout: one on each line if `path` ends in .jsonl, and as an array otherwise."""
    rows, path = [official_row(record) for record in records], Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(each)}\n" for each in (rows if path.suffix == ".jsonl" else [rows])))
