"""The half of the dev data that no rule or weight was tuned on. Every quality figure in the docs comes from it."""

import json
import os
from functools import cache
from hashlib import sha256
from pathlib import Path

from urqa import Record, read_records


def data_path(name: str) -> Path:
    return Path(os.environ["URQA_DATA"]) / name


@cache
def _hard_cases() -> frozenset[str]:
    return frozenset(case["id"] for case in json.loads(data_path("hard_cases.json").read_bytes()))


def is_held_out(id: str) -> bool:
    """Ids whose SHA-256 starts with an odd byte, apart from the hard cases, which the rules were written for."""
    return sha256(id.encode()).digest()[0] % 2 == 1 and id not in _hard_cases()


def held_out(name: str) -> list[Record]:
    return [record for record in read_records(data_path(name)) if is_held_out(record.id)]


UNSEEN = {"2wiki": "2wiki/dev.json", "hotpotqa": "hotpotqa/dev_fresh.json", "musique": "musique/dev_fresh.jsonl"}


def unseen(dataset: str) -> list[Record]:
    """The records for final figures: a `dev_fresh` file, or for 2Wiki, which has none, the held-out half."""
    return held_out(UNSEEN[dataset]) if dataset == "2wiki" else read_records(data_path(UNSEEN[dataset]))
