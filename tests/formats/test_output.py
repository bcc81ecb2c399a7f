import datasets
import pytest
from msgspec.structs import replace

from urqa import UrqaError, build, probe, read_records
from urqa.suites.manifest import find_splits, read_manifest

each_format = pytest.mark.parametrize("format", ["jsonl", "parquet"])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def check_suite(records, folder, format):
    for name in ("official", format):
        build(records, folder / name, seeds=[1, 2], format=name)
        probe(records, folder / name, seeds=[1])
    assert read_manifest(folder / format).input_hash == read_manifest(folder / "official").input_hash
    official = find_splits(folder / "official")
    for name, path in find_splits(folder / format).items():
        assert read_records(path) == read_records(official[name])

    loaded = datasets.load_dataset(str(folder / format), "add2")
    assert list(loaded) == ["seed1", "seed2"]
    assert list(loaded["seed2"]["question"]) == [record.question for record in records]
    for config, split, name in (("add2", "seed2", "add2.seed2"), ("closed-book", "data", "closed-book")):
        assert read_records(f"hf:{folder / format}:{config}:{split}") == read_records(official[name])


@each_format
def test_datasets_loads_a_suite(sample, tmp_path, format):
    check_suite([replace(record, extra={"id": "own", "own": [1, "a"]}) for record in sample], tmp_path, format)


@each_format
@pytest.mark.parametrize("name", ["layouts/musique_wrapped.json", "layouts/hotpot_ircot.jsonl", "2wiki/test.json"])
def test_datasets_loads_real_suites(real, tmp_path, name, format):
    check_suite(real(name), tmp_path, format)


def test_parquet_keeps_an_answer_that_looks_like_a_timestamp(sample, tmp_path):
    probe([replace(sample[0], answer="2001-01-01")], tmp_path / "suite", sets=["closed-book"], format="parquet")
    assert datasets.load_dataset(str(tmp_path / "suite"), split="data")[0]["answer"] == "2001-01-01"


def test_a_missing_configuration_is_one_line(sample, tmp_path):
    probe(sample, tmp_path / "suite", sets=["closed-book"], format="parquet")
    with pytest.raises(UrqaError, match=r"Cannot load .*closed-book"):
        read_records(f"hf:{tmp_path / 'suite'}:nope:data")
