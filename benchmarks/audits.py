"""The audits' figures on real data: python -m benchmarks.audits [spacy:NAME]

With a tagger, it also prints how far the rules for people and places agree with it.
"""

import json
import sys

from benchmarks.heldout import data_path, unseen
from urqa import read_records
from urqa.audits.entity_type import asked_kind
from urqa.audits.position import audit_position
from urqa.audits.summary import audit_records
from urqa.audits.tables import details, overview
from urqa.cli.shell import print_tables
from urqa.text.taggers import load_tagger

DATASETS = {"2Wiki": "2wiki", "HotpotQA": "hotpotqa", "MuSiQue": "musique"}
HOTPOTQA = ("train.json", "dev_distractor.json", "dev_gold_present.json")


def paper_figures() -> None:
    """The paper's rules have nothing to tune, so these use every record."""
    predictor = audit_position([r for name in ("train", "dev") for r in read_records(data_path(f"2wiki/{name}.json"))])
    print(f"2Wiki train and dev: position only {predictor.position_only:.1f}%, chance {predictor.chance:.1f}%")
    in_r4c = {id for name in ("train", "dev_csf") for id in json.loads(data_path(f"r4c/{name}.json").read_bytes())}
    small = {r.id: r for name in HOTPOTQA for r in read_records(data_path(f"hotpotqa/{name}")) if r.id in in_r4c}
    for name, records in (("2Wiki dev", read_records(data_path("2wiki/dev.json"))), ("HotpotQA-small", small.values())):
        overlap = audit_records(list(records), "").word_overlap
        print(f"{name}: word overlap in {overlap.flagged} of {overlap.bridge} ({overlap.share:.1f}%)")


def main(ner: str | None = None) -> None:
    datasets = {name: unseen(dataset) for name, dataset in DATASETS.items()}
    audits = [audit_records(records, name) for name, records in datasets.items()]
    print_tables([overview(audits)])
    for audit in audits:
        print_tables([table._replace(title=f"{table.title}: {audit.name}") for table in details(audit)])
    paper_figures()
    if ner:
        asked = [r for records in datasets.values() for r in records if asked_kind(r) in ("person", "place")]
        rules, tagged = (
            set(audit_records(asked, "", tagger=tagger).entity_type.gold.ids) for tagger in (None, load_tagger(ner))
        )
        both = len(rules & tagged)
        print(f"Of {len(asked)} on people and places, rules flag {len(rules)}, {ner} {len(tagged)}, both {both}")


if __name__ == "__main__":
    main(*sys.argv[1:])
