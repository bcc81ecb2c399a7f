"""The blind check of generated labels: a reader answers each question from its context without seeing the label.

    python -m benchmarks.blind_check sheets DIR    write the questions and contexts, without labels
    python -m benchmarks.blind_check               compare the answers in blind_answers/ with today's labels

An answer file has a line for each question: its `id` and `question`, the reader's `answer`, and `grammatical` or, for
a renamed text, `natural` with any `fault`. Where the answer and the label differ, or the reader had to guess a hop, a
second look at the context adds `label_right` and `why`. All of it is model-labelled.
Source questions in blind_answers/seen*.txt led to changes in the rules, so they are not drawn.
"""

import json
import sys
from pathlib import Path

from benchmarks.annotate import annotated
from benchmarks.heldout import UNSEEN, held_out, unseen
from urqa import Record, Skip
from urqa.core.seeded import draws
from urqa.datasets.metrics import normalize
from urqa.runtime.files import read_lines
from urqa.splits.registry import all_splits

ANSWERS = Path(__file__).with_name("blind_answers")
# name: (split, data, questions)
CHECKS = {
    "adversarial-2wiki": ("adversarial", "2wiki/dev.json", 200),
    "adversarial-hotpotqa": ("adversarial", "hotpotqa/dev_distractor.json", 40),
    "adversarial-musique": ("adversarial", "musique/sample.jsonl", 50),
    "sub-questions-2wiki": ("sub-questions", "2wiki/dev.json", 100),
    "sub-questions-musique": ("sub-questions", "musique/sample.jsonl", 50),
    **{f"{split}-{dataset}": (split, dataset, 100) for split in ("rivals", "counterfactual") for dataset in UNSEEN},
    **{
        f"annotated-{split}-{dataset}": (split, f"annotated {dataset}", 100)
        for split in ("adversarial", "sub-questions", "rivals")
        for dataset in ("hotpotqa", "musique")
    },
}
# The unseen files have too few questions that no earlier check has drawn.
_MORE = {"hotpotqa": "hotpotqa/dev_distractor.json", "musique": "musique/sample.jsonl"}


def generated(split: str, data: str) -> list[Record]:
    """`data` is a dev file, of which the held-out half is taken, or a dataset, which also gives its unseen file.

    Of annotated questions, only the records that rest on the annotations are taken.
    """
    seen: set[str] = set()
    if data.startswith("annotated "):
        sources = annotated(data.removeprefix("annotated "))
    elif data in UNSEEN:
        rows = (line.split() for line in read_lines(ANSWERS / "seen-renamed.txt"))
        seen = {id for check, id in rows if check == f"{split}-{data}"}
        sources = unseen(data) + (held_out(_MORE[data]) if data in _MORE else [])
    else:
        seen, sources = set(read_lines(ANSWERS / "seen.txt")), held_out(data)
    results = (all_splits()[split].make(record, 1) for record in sources if record.id not in seen)
    records = [new for result in results if not isinstance(result, Skip) for new in result]
    records = [record for record in records if record.model_written or not record.annotation]
    return sorted(records, key=lambda record: draws(1, 1, f"blind/{split}/{record.id}"))


def write_sheets(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (split, data, count) in CHECKS.items():
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for record in generated(split, data)[:count]:
                context = [[paragraph.title, paragraph.text] for paragraph in record.paragraphs]
                row = {"id": record.id, "question": record.question, "context": context}
                file.write(json.dumps(row, ensure_ascii=False) + "\n")


def compare() -> None:
    for name, (split, data, _) in CHECKS.items():
        records = {(record.id, record.question): record for record in generated(split, data)}
        rows = [json.loads(line) for line in (ANSWERS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
        same = right = gone = 0
        for row in rows:
            record = records.get((row["id"], row["question"]))
            labels = [record.answer or "", *(record.answer_aliases or ())] if record else []
            agrees = normalize(row["answer"]) in map(normalize, labels)
            same += agrees
            # One that is no longer generated was right if it needed no second look.
            right += row.get("label_right", agrees or record is None)
            gone += record is None
            if record and not agrees and "label_right" not in row:
                print(f"  needs a second look: {row} against {labels}")
        reading = "natural" if "natural" in rows[0] else "grammatical"
        print(
            f"{name}: {len(rows)} questions, {right} labels right ({same} to the letter), "
            f"{sum(row[reading] for row in rows)} {reading}, {gone} no longer generated"
        )


if __name__ == "__main__":
    write_sheets(Path(sys.argv[2])) if sys.argv[1:2] == ["sheets"] else compare()
