"""Precision and coverage of paragraph typing, on paragraphs that the rules were not written for.

The labels in paragraph_types.tsv are model-labelled, from each title and the start of its paragraph, without sight of
the rules' output. "other" marks a title of none of the types, on which any type but neutral is an error.
"""

import argparse
from hashlib import sha256
from pathlib import Path

from benchmarks.heldout import data_path, is_held_out, unseen
from urqa import Record, read_records
from urqa.entity_types.ner import ner_typing
from urqa.entity_types.nouns import NEUTRAL
from urqa.entity_types.rules import paragraph_type
from urqa.runtime.files import read_lines

FILES = {
    "2wiki": ["2wiki/dev.json", "2wiki/train.json"],
    "hotpotqa": ["hotpotqa/dev_distractor.json", "hotpotqa/train.json"],
    "musique": ["musique/sample.jsonl"],
}


def held_out_titles(dataset: str) -> dict[str, tuple[Record, int]]:
    """A place of each title that only held-out records have, in the order of the titles' hashes."""
    places, seen = {}, set()
    for name in (name for names in FILES.values() for name in names):
        for record in read_records(data_path(name)):
            if "train" in name or not is_held_out(record.id):
                seen.update(paragraph.title for paragraph in record.paragraphs)
            elif name in FILES[dataset]:
                for position, paragraph in enumerate(record.paragraphs):
                    places.setdefault(paragraph.title, (record, position))
    titles = sorted(places.keys() - seen, key=lambda title: sha256(title.encode()).digest())
    return {title: places[title] for title in titles}


def by_rules(record: Record) -> list[str]:
    return [paragraph_type(paragraph.title, paragraph.sentences[0]) for paragraph in record.paragraphs]


def typed_shares(records: list[Record]) -> str:
    """How often gold paragraphs and distractors get a type. A gap is a weak hint of which is which."""
    typed: dict[str, list[bool]] = {"gold": [], "other": []}
    for record in records:
        for position, type in enumerate(by_rules(record)):
            typed["gold" if position in record.gold else "other"].append(type != NEUTRAL)
    return ", ".join(f"{sum(flags) / len(flags):.1%} of {kind} paragraphs" for kind, flags in typed.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ner", help="measure the paper's typing with this tagger, such as spacy:en_core_web_sm")
    spec = parser.parse_args().ner
    typing = ner_typing(spec) if spec else by_rules
    rows = [line.split("\t") for line in read_lines(Path(__file__).with_suffix(".tsv"))]
    for dataset in FILES:
        labels = {title: label for source, title, label in rows if source == dataset}
        places = held_out_titles(dataset)
        given = {title: typing(places[title][0])[places[title][1]] for title in labels}
        typed = [title for title in labels if given[title] != NEUTRAL]
        wrong = [title for title in typed if given[title] != labels[title]]
        print(
            f"{dataset}: typed {len(typed)} of {len(labels)} ({len(typed) / len(labels):.1%}), "
            f"{len(typed) - len(wrong)} right ({1 - len(wrong) / len(typed):.1%})"
        )
        for title in wrong:
            print(f"  {title}: {given[title]}, labelled {labels[title]}")
        if not spec:
            print(f"  In the unseen records, typed {typed_shares(unseen(dataset))}")


if __name__ == "__main__":
    main()
