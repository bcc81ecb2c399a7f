"""The method of the official HotpotQA and 2Wiki scorers, as a baseline for speed and a second opinion for tests.

Both files are loaded whole, and every string is normalised anew, character by character, each time it is compared.

    python benchmarks/baselines/official_score.py GOLD PREDICTIONS [ALIASES]
"""

import itertools
import json
import re
import string
import sys
from collections import Counter
from pathlib import Path
from typing import Any

Figures = tuple[float, float, float, float]

PARTS = ("em", "f1", "prec", "recall")


def bare(text: str) -> str:
    marks = set(string.punctuation)
    return "".join(character for character in text.lower() if character not in marks)


def clean_answer(text: str) -> str:
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", bare(text)).split())


def clean_triple(triple: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(" ".join(bare(part).split()) for part in triple)


def figures(exact: float, precision: float, recall: float) -> Figures:
    return float(exact), 2 * precision * recall / (precision + recall) if precision + recall else 0.0, precision, recall


def share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def answer_figures(said: str, gold: str) -> Figures:
    exact = clean_answer(said) == clean_answer(gold)
    said, gold = clean_answer(said), clean_answer(gold)
    if said != gold and {said, gold} & {"yes", "no", "noanswer"}:
        return figures(exact, 0, 0)
    shared = (Counter(said.split()) & Counter(gold.split())).total()
    return figures(exact, share(shared, len(said.split())), share(shared, len(gold.split())))


def fact_figures(said: list[Any], gold: list[Any], *, lower: bool) -> Figures:
    said, gold = (
        [(title.lower() if lower else title, index) for title, index in set(map(tuple, facts))]
        for facts in (said, gold)
    )
    hits, missed = sum(fact in gold for fact in said), sum(fact not in said for fact in gold)
    return figures(hits == len(said) and not missed, share(hits, len(said)), share(hits, hits + missed))


def evidence_figures(said: list[Any], row: dict[str, Any], aliases: dict[str, list[str]]) -> Figures:
    gold = []
    for triple, ids in itertools.zip_longest(row["evidences"], row.get("evidences_id") or ()):
        subjects, objects = ({triple[at], *aliases.get(ids[at] if ids else "", ())} for at in (0, 2))
        gold.append({clean_triple((s, triple[1], o)) for s, o in itertools.product(subjects, objects)})
    triples = set(map(clean_triple, said))
    hits = sum(any(triple in spellings for spellings in gold) for triple in triples)
    return figures(hits == len(triples) == len(gold), share(hits, len(triples)), share(hits, len(gold)))


def score(gold: list[dict[str, Any]], said: dict[str, Any], aliases: dict[str, list[str]]) -> dict[str, float]:
    wiki = "evidences" in gold[0]
    prefixes = ["", "sp_", "evi_"] if wiki else ["", "sp_"]
    totals = {prefix + part: 0.0 for prefix in [*prefixes, "joint_"] for part in PARTS}
    for row in gold:
        id = row["_id"]
        found: dict[str, Any] = {}
        if id in said["answer"]:
            answers = {row["answer"], *aliases.get(row.get("answer_id") or "", ())}
            each = [answer_figures(said["answer"][id], answer) for answer in answers]
            found[""] = [max(column) for column in zip(*each, strict=True)]
        if id in said["sp"]:
            found["sp_"] = fact_figures(said["sp"][id], row["supporting_facts"], lower=wiki)
        if wiki and id in said["evidence"]:
            found["evi_"] = evidence_figures(said["evidence"][id], row, aliases)
        if len(found) == len(prefixes):
            exact = precision = recall = 1.0
            for task in found.values():
                exact, precision, recall = exact * task[0], precision * task[2], recall * task[3]
            found["joint_"] = figures(exact, precision, recall)
        for prefix, values in found.items():
            for part, value in zip(PARTS, values, strict=True):
                totals[prefix + part] += value
    return {name: 100 * total / len(gold) for name, total in totals.items()}


def main(gold: str, predictions: str, aliases: str | None = None) -> None:
    said, rows = (json.loads(Path(path).read_text(encoding="utf-8")) for path in (predictions, gold))
    entities = map(json.loads, Path(aliases).read_text(encoding="utf-8").splitlines()) if aliases else ()
    spellings = {entity["Q_id"]: entity["aliases"] + entity["demonyms"] for entity in entities}
    print(json.dumps(score(rows, said, spellings), indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
