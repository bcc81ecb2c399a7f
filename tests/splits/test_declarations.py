"""Every split keeps what it declares, and gives each record the same result whatever else is in the input."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests import strategies
from urqa import Skip, read_records, write_splits
from urqa.core.seeded import shuffled
from urqa.splits.registry import all_splits, split_family

SPLITS = [split for name, split in all_splits().items() if name != "bpb"]
each_split = pytest.mark.parametrize("split", SPLITS, ids=lambda split: split.name)

ORDERS = {"gold-first", "gold-middle", "gold-last", "gold-apart"}
RIVALS = {"rivals", "rivals-cut"}
# For each real file, the splits that can use none of its records. Every other split must make some.
SKIPPED = {
    "2wiki/dev.json": set(),
    "2wiki/test.json": {"adversarial", "counterfactual", "sub-questions", "drop-hop", "gold-only", *ORDERS, *RIVALS},
    "hotpotqa/dev_gold_present.json": {"sub-questions"},
    "hotpotqa/dev_fullwiki.json": {"sub-questions"},
    "musique/sample.jsonl": set(),
    "layouts/hotpot_ircot.jsonl": {"sub-questions"},
    "layouts/2wiki_flashrag.jsonl": {"sub-questions", *RIVALS},
}


def supported(record):
    return [(fact.title, (record.sentence(fact) or "").strip()) for fact in record.facts or ()]


def holds_in_order(old, new):
    own, all_ = [s.strip() for s in old.sentences], [s.strip() for s in new.sentences]
    return old.title == new.title and any(all_[at : at + len(own)] == own for at in range(len(all_) + 1))


def keeps_support(old, new):
    if old.segmented:
        return supported(new) == supported(old)
    return len(old.gold) == len(new.gold) and all(
        holds_in_order(old.paragraphs[a], new.paragraphs[b]) for a, b in zip(old.gold, new.gold, strict=True)
    )


PROMISES = {
    "question": lambda old, new: new.question == old.question,
    "answer": lambda old, new: (new.answer, new.answer_aliases) == (old.answer, old.answer_aliases),
    "support": keeps_support,
    "evidence": lambda old, new: new.evidences == old.evidences,
    "context": lambda old, new: new.paragraphs == old.paragraphs,
    "sentences": lambda old, new: all(holds_in_order(*p) for p in zip(old.paragraphs, new.paragraphs, strict=True)),
    "paragraphs": lambda old, new: all(paragraph in old.paragraphs for paragraph in new.paragraphs),
    "answerable": lambda old, new: old.lacks_gold or (not new.lacks_gold and bool(new.gold) == bool(old.gold)),
}


def check(split, record, seed):
    """Returns how many records the split made."""
    made = split.make(record, seed)
    if isinstance(made, Skip):
        assert made.reason
        return 0
    assert made == split.make(record, seed)
    assert len({new.key for new in made}) == len(made) > 0
    for new in made:
        assert new.source_key == record.key
        assert [promise for promise in split.keeps if not PROMISES[promise](record, new)] == []
    return len(made)


@each_split
def test_promises_hold_on_the_sample(split, sample):
    assert sum(check(split, record, 1) for record in sample) >= len(sample) // 2


@each_split
def test_promises_hold_on_awkward_records(split, sample):
    """Each awkward record is also mixed into a sound one, because most splits skip it as it is."""
    counts = []

    @given(awkward=strategies.records, sound=st.sampled_from(sample), seed=st.integers(0, 9))
    def holds(awkward, sound, seed):
        mixed = replace(sound, id=awkward.id, paragraphs=sound.paragraphs + awkward.paragraphs, extra=awkward.extra)
        counts.append(check(split, awkward, seed) + check(split, mixed, seed))

    holds()
    assert sum(map(bool, counts)) >= len(counts) // 2


@each_split
@pytest.mark.parametrize("name", SKIPPED)
def test_promises_hold_on_real_records(split, real, name):
    made = sum(check(split, record, 2) for record in real(name)[:300])
    assert (made == 0) == (split.name in SKIPPED[name])


def by_split(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    return {
        name: {row["_id"]: row for row in json.loads((folder / entry["file"]).read_bytes())}
        for name, entry in manifest["splits"].items()
    }


def test_subsetting_and_reordering_change_no_record(sample, tmp_path):
    part = shuffled(sample, 1, "subset")[:25]
    write_splits(sample, tmp_path / "all", SPLITS[1:], seeds=[1, 2])
    write_splits(part, tmp_path / "part", SPLITS[1:], seeds=[2])
    whole, ids = by_split(tmp_path / "all"), {record.id for record in part}
    for name, rows in by_split(tmp_path / "part").items():
        assert rows
        assert rows == {id: row for id, row in whole[name].items() if row.get("source_id", id) in ids}


def test_hash_seed_and_locale_change_no_file(cli, tmp_path):
    manifests = []
    for hash_seed, locale in (("1", "C.UTF-8"), ("2", "POSIX")):
        env = os.environ | {
            "PYTHONHASHSEED": hash_seed,
            "LC_ALL": locale,
            "PYTHONUTF8": "0",
            "PYTHONCOERCECLOCALE": "0",
        }
        for command in ("build", "probe"):
            cli("urqa-data", command, "sample", "--out", tmp_path / hash_seed, "--seed", 1, env=env)
        manifests.append((tmp_path / hash_seed / "manifest.json").read_bytes())
    assert manifests[0] == manifests[1]
    records = {split_family(name)[0]: entry["records"] for name, entry in json.loads(manifests[0])["splits"].items()}
    assert all(records[split.name] for split in SPLITS)


@pytest.mark.parametrize("name", ["hotpotqa/dev_gold_present.json", "musique/sample.jsonl", "2wiki/dev.json"])
def test_files_hold_what_the_functions_make(real, name, tmp_path):
    records = real(name)[:150]
    built = write_splits(records, tmp_path, SPLITS[1:], seeds=[3])
    for split in SPLITS:
        entry = built.splits[f"{split.name}.seed3" if split.seeded else split.name]
        results = [split.make(record, 3 if split.seeded else 0) for record in records]
        made = [new for result in results if not isinstance(result, Skip) for new in result]
        assert (not made) == (split.name in SKIPPED[name])
        read = read_records(tmp_path / entry.file) if made else []
        assert (entry.records, entry.skipped) == (len(made), sum(isinstance(result, Skip) for result in results))
        assert [(r.id, r.answer, r.facts or [], [p.text for p in r.paragraphs]) for r in read] == [
            (r.id, r.answer, r.facts or [], [p.text for p in r.paragraphs]) for r in made
        ]
