"""The training of the bundled multi-task model: python -m benchmarks.train_bundled START OUT [WORKERS]

START is the checkpoint that urqa 0.1.0 bundled. The result is OUT/multitask.
"""

import logging
import sys
from pathlib import Path

from benchmarks.heldout import data_path
from urqa import Record, read_records
from urqa_model import train
from urqa_model.readers.multitask.settings import PRESETS

FILES = (
    "2wiki/train.json",
    "hotpotqa/train.json",
    "hotpotqa/train_more.json",
    "musique/train_full.jsonl",
    "musique/train_gold_only.jsonl",
)


def training_records() -> dict[str, list[Record]]:
    """Fifty unanswerable questions are too few to learn to judge answerability from, so they are left out."""
    return {name: [each for each in read_records(data_path(name)) if each.answerable is not False] for name in FILES}


def main(start: str, out: str, workers: str = "4") -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    records, warm_up, bundled = training_records(), Path(out, "warm-up"), PRESETS["bundled"]
    train(
        {FILES[0]: records[FILES[0]]},
        warm_up,
        preset="warm-up",
        start=start,
        tasks=bundled.tasks,
        augment="drills,inversions",
        lora_rank=bundled.lora_rank,
        workers=int(workers),
    )
    train(records, Path(out, "multitask"), preset="bundled", start=warm_up, workers=int(workers))


if __name__ == "__main__":
    main(*sys.argv[1:])
