"""Large inputs for timing, made from the held-out half of 2Wiki dev."""

import json
from pathlib import Path

import pyarrow.parquet
from benchmarks.heldout import held_out
from msgspec.structs import replace

from urqa import Paragraph, Record
from urqa.draws import draws
from urqa.formats.columns import arrow_schema, column_row
from urqa.formats.official import official_row

SUFFIXES = {"JSON": "json", "JSON Lines": "jsonl", "Parquet": "parquet"}


def tiled(size: int) -> list[Record]:
    """The held-out questions over and over, each copy with its own id and newly drawn distractors.

    Every other distractor is made unique, so that a cache of paragraphs cannot flatter a timing.
    """
    questions = held_out("2wiki/dev.json")
    pool = [
        paragraph for record in questions for at, paragraph in enumerate(record.paragraphs) if at not in record.gold
    ]
    records = []
    for number in range(size):
        record = questions[number % len(questions)]
        titles = {paragraph.title for paragraph in record.paragraphs}
        drawn = [pool[draw % len(pool)] for draw in draws(len(record.paragraphs), number, "distractors")]
        drawn[::2] = [Paragraph(p.title, [f"{p.sentences[0]} [{number}]", *p.sentences[1:]]) for p in drawn[::2]]
        paragraphs = [
            own if at in record.gold or other.title in titles else other
            for at, (own, other) in enumerate(zip(record.paragraphs, drawn, strict=True))
        ]
        records.append(replace(record, id=f"{number:08x}{record.id[8:]}", paragraphs=paragraphs))
    return records


def write_inputs(folder: Path, size: int) -> None:
    """Write dev.json (as the official file is written), dev.jsonl and dev.parquet."""
    folder.mkdir(parents=True, exist_ok=True)
    records = tiled(size)
    (folder / "dev.json").write_text(json.dumps([official_row(record) for record in records]), encoding="utf-8")
    with (folder / "dev.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(official_row(record)) + "\n" for record in records)
    table = pyarrow.Table.from_pylist([column_row(record) for record in records], arrow_schema(musique=False))
    pyarrow.parquet.write_table(table, folder / "dev.parquet", row_group_size=1000)
