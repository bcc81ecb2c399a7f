"""How well the judge, exact match and lenient matching agree with reference labels on real systems' answers.

python -m benchmarks.judge                    the table of docs/llm.md, from judge_verdicts.jsonl
python -m benchmarks.judge --batch DIR        ask a judge again through batch files, and compare its verdicts

The reference labels are model-labelled, by a reader that saw the supporting text where there is any, and no verdict.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer
from msgspec.structs import replace

import urqa
from benchmarks.heldout import data_path
from urqa import Record

STORED = Path(__file__).with_name("judge_verdicts.jsonl")


class Answered(NamedTuple):
    record: Record
    said: str


def answered() -> Iterator[Answered]:
    """IRCoT's files hold no questions, so only those that the dev files have count. Each record gets a new id."""
    known = {
        each.id: each
        for file in sorted(data_path("").glob("[2hm]*/*.json*"))
        for each in urqa.read_records(file)
        if each.answerable is not False
    }
    for file in sorted(data_path("outputs/ircot").glob("*/ircot_prediction.json")):
        for id, said in json.loads(file.read_bytes()).items():
            if id in known and known[id].answer:
                yield Answered(replace(known[id], id=f"ircot/{id}"), said)
    for at, row in enumerate(json.loads(data_path("outputs/flashrag_intermediate_data.json").read_bytes())):
        answer, *others = row["golden_answers"]
        record = Record(
            id=f"flashrag/{at}", question=row["question"], paragraphs=[], answer=answer, answer_aliases=others
        )
        yield Answered(record, row["output"]["pred"] or "")
    for at, line in enumerate(data_path("outputs/search_r1_hotpotqa.jsonl").read_bytes().splitlines()):
        row = json.loads(line)
        record = Record(id=f"search-r1/{at}", question=row["question"], paragraphs=[], answer=row["answer"])
        yield Answered(record, row["pred_ans"] or "")


def scores(judge: urqa.Judge | None) -> dict[str, dict[str, float]]:
    pairs = list(answered())
    with TemporaryDirectory() as out:
        urqa.score(
            [each.record for each in pairs], {each.record.key: each.said for each in pairs}, judge=judge, out=out
        )
        own = urqa.read_run(out).questions("original")
    return {name: dict(zip(own.keys, values, strict=True)) for name, values in own.scores.items()}


def main(batch: Path | None = None, model: str = "strong-llm") -> None:
    try:
        found = scores(urqa.Judge(model, batch=batch) if batch else None)
    except urqa.RepliesAwaited as awaited:
        raise SystemExit(awaited) from None
    stored = {row["id"]: row for row in map(json.loads, STORED.read_bytes().splitlines())}
    # An exact match is right, and an empty answer wrong, without a label.
    exact = found["alias_em"]
    reference = exact | {id: row["reference"] for id, row in stored.items()}
    found.setdefault("judge_em", exact | {id: row["judge"] for id, row in stored.items()})
    print(f"{len(exact)} answers, {sum(reference.values()):.0f} right. {len(stored)} are no exact match.")
    for name in ("alias_em", "lenient_em", "judge_em"):
        accepted = sum(value > reference[id] for id, value in found[name].items())
        refused = sum(value < reference[id] for id, value in found[name].items())
        agreement = [100 * (1 - (accepted + refused) / len(among)) for among in (exact, stored)]
        print("| `{}` | {:.1f}% | {:.1f}% | {} | {} |".format(name, *agreement, accepted, refused))


if __name__ == "__main__":
    typer.run(main)
