import json

import pytest
from msgspec.structs import replace

from tests.record_files import write_records
from urqa import probe
from urqa.core.errors import UrqaError
from urqa.formats import labels
from urqa.formats.labels import label_of, read_labels
from urqa.formats.official import official_row
from urqa.formats.records import read_records
from urqa.runtime.files import file_hash
from urqa.splits.registry import all_splits
from urqa.suites.manifest import find_splits

OFFICIAL = ["2wiki/dev.json", "2wiki/test.json", "hotpotqa/dev_fullwiki.json", "musique/sample.jsonl"]


def the_long_way(path):
    records = read_records(path)
    return [label_of(record) for record in records], file_hash(path), records[0]


@pytest.fixture
def no_long_way(monkeypatch):
    monkeypatch.setattr(labels, "label_of", None)


@pytest.mark.parametrize("name", OFFICIAL)
def test_official_files_take_the_short_way_to_the_same_labels(data, no_long_way, name):
    assert read_labels(data / name) == the_long_way(data / name)


def test_other_layouts_give_the_same_labels(data):
    paths = [path for path in (data / "layouts").iterdir() if "cut_short" not in path.name]
    assert paths and all(read_labels(path) == the_long_way(path) for path in paths)


def test_every_split_takes_the_short_way(sample, tmp_path, no_long_way):
    for split in all_splits().values():
        made = [new for record in sample if isinstance(found := split.make(record, 1), list) for new in found]
        if made:
            write_records(made, path := tmp_path / "split.json")
            expected = [replace(label, lacks_gold=False, dangling=False) for label in the_long_way(path)[0]]
            assert read_labels(path, trusted=True)[0] == expected, split.name


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_column_formats_take_the_short_way(sample, tmp_path, no_long_way, format):
    probe([replace(record, extra={"id": "own"}) for record in sample], tmp_path, seeds=[1], format=format)
    for name, path in find_splits(tmp_path).items():
        assert read_labels(path, trusted=True) == the_long_way(path), name


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
@pytest.mark.parametrize("name", ["musique_wrapped.json", "hotpot_ircot.jsonl", "hotpot_hf.jsonl"])
def test_column_formats_of_other_layouts_give_the_same_labels(data, tmp_path, format, name):
    probe(data / "layouts" / name, tmp_path, sets=["gold-only"], format=format)
    path = tmp_path / f"gold-only.{format}"
    assert read_labels(path, trusted=True) == the_long_way(path)


@pytest.mark.parametrize(
    "change",
    [
        {"supporting_facts": [["Nowhere", 0]]},
        {"context": [["T", ["One."]], ["T", ["One.", "Two."]]], "supporting_facts": [["T", 1]]},
        {"context": [["T", ["One."]]], "supporting_facts": [["T", "1"]]},
        {"context": [["T", ["One."]]], "supporting_facts": [["T", -1]]},
        {"context": [["T", "Running text."]], "supporting_facts": [["T", 0]]},
        {"golden_answers": ["x", "y"], "answer": None},
        {"answer": 1838, "_id": 7},
        {"_id": "", "type": None},
        {"evidences": None, "entity_ids": None, "type": "comparison"},
        {"level": "hard", "hops": ["mine"]},
        {"supporting_facts": None, "supporting_positions": [[1, 0]]},
        {"rule": "", "hops": 2},
        {"source_id": 17},
    ],
)
def test_unusual_rows_give_the_same_labels(sample, tmp_path, change):
    path = tmp_path / "gold.json"
    path.write_text(json.dumps([official_row(sample[0]) | change]), encoding="utf-8-sig")
    assert read_labels(path) == the_long_way(path)


def test_faults_are_explained_as_by_the_full_reader(sample, tmp_path):
    path = tmp_path / "gold.json"
    for text, message in {json.dumps([official_row(sample[0])] * 2): "duplicate id", "[{": "truncated"}.items():
        path.write_text(text, encoding="utf-8")
        with pytest.raises(UrqaError, match=message):
            read_labels(path)
