"""Large inputs for timing, made from the held-out half of 2Wiki dev."""

import json
from pathlib import Path

import pyarrow.parquet
from msgspec.structs import replace

from benchmarks.heldout import held_out
from urqa import Paragraph, Record, adversarial, debias, read_records, score
from urqa.core.seeded import draws
from urqa.formats.columns import arrow_schema, column_row
from urqa.formats.official import official_row
from urqa.runtime.files import write_json
from urqa.suites.manifest import find_splits

SETS = ["add-unrelated", "add-related", "add2", "add2-swap", "balanced"]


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
    table = pyarrow.Table.from_pylist([column_row(record) for record in records], arrow_schema(False))
    pyarrow.parquet.write_table(table, folder / "dev.parquet", row_group_size=1000)


def made_up_predictions(records: list[Record], split: str) -> dict[str, dict[str, object]]:
    """Each task is right for two questions in three, and otherwise wrong in words that no other question has."""
    predictions: dict[str, dict[str, object]] = {"answer": {}, "sp": {}, "evidence": {}}
    for record in records:
        answer, support, evidence = (draw % 3 > 0 for draw in draws(3, 0, f"{split}/{record.id}"))
        wrong = f" of {record.id[:8]} {split}"
        predictions["answer"][record.id] = f"{record.answer}{'' if answer else wrong}"
        predictions["sp"][record.id] = [(fact.title, fact.sentence if support else 1) for fact in record.facts or ()]
        predictions["evidence"][record.id] = [
            (s, r, o if evidence else o + wrong) for s, r, o in record.evidences or ()
        ]
    return predictions


def prepare(name: str, size: int, suites: list[str]) -> None:
    """The inputs, and a suite of seven splits in each of these formats, with predictions and a run."""
    folder = Path(name)
    write_inputs(folder, size)
    (folder / "system.py").write_text("def answer(record):\n    return record.paragraphs[0].title\n")
    for format in suites:
        debias(folder / "dev.json", folder / format, sets=SETS, seeds=[1], format=format)
        suite = adversarial(folder / "dev.json", folder / format, format=format).folder
        for split, path in find_splits(suite).items() if format == "official" else ():
            write_json(folder / f"predictions/{split}.json", made_up_predictions(read_records(path), split), indent=0)
        score(suite, folder / "predictions", out=folder / f"{format}-run")
