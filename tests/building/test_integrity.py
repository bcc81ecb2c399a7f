"""A suite's splits are what its manifest says, and adding to it loses nothing."""

import json
import shutil
from collections import Counter

import pytest
import yaml

import urqa
from urqa import UrqaError
from urqa.runtime import files
from urqa.runtime.files import Digest, file_hash, write_json
from urqa.suites.manifest import find_splits, read_manifest
from urqa_model import evaluate


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def suite(sample, tmp_path):
    urqa.debias(sample, tmp_path / "suite", sets=["add2"], seeds=[1, 2], format="jsonl")
    for name in ("original", "add2.seed1"):
        write_json(tmp_path / "said" / f"{name}.json", {record.id: record.answer for record in sample})
    return tmp_path / "suite"


def cut(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:15]))


def swap(path):
    shutil.copy(path.with_name("add2.seed2.jsonl"), path)


def edit(path):
    path.write_bytes(path.read_bytes().replace(b'"answer":"yes"', b'"answer":"yep"', 1))


def never(record):
    raise AssertionError("a damaged suite is refused before anything is predicted")


@pytest.mark.parametrize("harm", [cut, swap, edit])
@pytest.mark.parametrize("name", ["original", "add2.seed1"])
def test_a_changed_split_is_refused_wherever_it_is_read(suite, tmp_path, monkeypatch, harm, name):
    monkeypatch.setattr("urqa_model.evaluation.selection._GROUP_RECORDS", 1)
    harm(path := suite / f"{name}.jsonl")
    for command in (
        lambda: urqa.score(suite, tmp_path / "said"),
        lambda: urqa.score(path, tmp_path / "said/original.json"),
        lambda: urqa.audit_bias(suite),
        lambda: urqa.audit_bias(path),
        lambda: urqa.probe(path, tmp_path / "other"),
        lambda: evaluate(suite, never),
        lambda: evaluate(path, never),
    ):
        with pytest.raises(UrqaError, match=rf"{name}\.jsonl has changed since it was built"):
            command()


def test_a_report_names_the_changed_file_and_not_its_folder(suite, tmp_path):
    urqa.score(suite, tmp_path / "said", out=tmp_path / "run")
    cut(suite / "add2.seed1.jsonl")
    page = urqa.report(tmp_path / "run", out=tmp_path / "page.html").path.read_text(encoding="utf-8")
    assert "add2.seed1.jsonl has changed since it was built" in page
    assert str(tmp_path) not in page


def test_a_changed_original_is_not_added_to_and_a_deleted_one_is_written_again(suite, sample):
    whole = contents(suite)
    cut(suite / "original.jsonl")
    with pytest.raises(UrqaError, match=r"original\.jsonl has changed"):
        urqa.probe(sample, suite, sets=["gold-only"])
    (suite / "original.jsonl").unlink()
    urqa.debias(sample, suite, sets=["add2"], seeds=[1])
    assert contents(suite) == whole


def test_a_file_beside_another_programs_manifest_is_read(suite):
    cut(suite / "original.jsonl")
    write_json(suite / "manifest.json", {"name": "mine"})
    assert urqa.audit_bias(suite / "original.jsonl").splits[0].n == 15


@pytest.mark.parametrize("command", ["score", "evaluate"])
def test_only_the_files_in_use_are_hashed_and_each_once(suite, tmp_path, monkeypatch, command):
    hashed, read = Counter(), files._read_hash
    monkeypatch.setattr(files, "_SETTLED_NS", 0)
    monkeypatch.setattr(files, "_read_hash", lambda path: hashed.update([path.name]) or read(path))
    if command == "score":
        urqa.score(suite, tmp_path / "said")
    else:
        evaluate(suite, lambda record: "yes", splits=["add2.seed1"])
    assert hashed == {"original.jsonl": 1, "add2.seed1.jsonl": 1}
    cut(suite / "original.jsonl")
    with pytest.raises(UrqaError, match="has changed"):
        urqa.score(suite, tmp_path / "said")


@pytest.mark.parametrize("block", [1, 2, 3, 1000])
def test_only_the_line_ends_of_text_leave_a_hash_alone(tmp_path, monkeypatch, block):
    monkeypatch.setattr(files, "_BLOCK", block)
    monkeypatch.setattr(files, "_SNIFFED", block)
    for stored, hashed in {b"a\r\nbc\r\n\r\n": b"a\nbc\n\n", b"a\rb\r": b"a\rb\r", b"\0\r\n": b"\0\r\n"}.items():
        (tmp_path / "file").write_bytes(stored)
        assert file_hash(tmp_path / "file") == str(Digest(hashed))


@pytest.mark.parametrize("format", ["jsonl", "official"])
@pytest.mark.parametrize("deleted", [[], [".urqa-files.json"], ["original.jsonl"]])
def test_without_the_manifest_another_input_replaces_nothing(suite, sample, deleted, format):
    for name in ("manifest.json", *deleted):
        (suite / name).unlink()
    before = contents(suite)
    with pytest.raises(UrqaError, match="another folder"):
        urqa.debias(sample[1:], suite, sets=["add2"], seeds=[1], format=format)
    assert contents(suite) == before


def test_without_the_manifest_the_same_input_builds_the_suite_again(suite, sample):
    whole = contents(suite)
    (suite / "manifest.json").unlink()
    urqa.debias(sample, suite, sets=["add2"], seeds=[1, 2], format="jsonl")
    assert contents(suite) == whole


def test_an_original_in_other_bytes_is_the_same_input_and_stays(sample, tmp_path):
    urqa.probe(sample, tmp_path, sets=["gold-only"])
    original = json.dumps(json.loads((tmp_path / "original.json").read_bytes()), indent=1).encode()
    (tmp_path / "original.json").write_bytes(original)
    manifest = read_manifest(tmp_path)
    manifest.input_hash = manifest.splits["original"].hash = str(Digest(original))
    write_json(tmp_path / "manifest.json", manifest)
    urqa.probe(sample, tmp_path, sets=["closed-book"])
    assert find_splits(tmp_path)["original"].read_bytes() == original
    assert list(find_splits(tmp_path)) == ["original", "gold-only", "closed-book"]
    with pytest.raises(UrqaError, match="another input"):
        urqa.probe(sample[1:], tmp_path, sets=["closed-book"])


def test_an_edited_card_keeps_its_edits_and_gains_the_new_splits(suite, sample, tmp_path):
    import datasets

    card = (suite / "README.md").read_text(encoding="utf-8")
    card = card.replace("---\n", "---\nlicense: mit  # as agreed\n", 1).replace("# An urqa suite", "# Zoë's suite")
    card = card.replace("- config_name: add2\n", "# the best\n- config_name: add2\n  description: Mine\n", 1)
    (suite / "README.md").write_bytes(card.replace("\n", "\r\n").encode())
    urqa.probe(sample, suite, sets=["gold-only"])
    urqa.debias(sample, suite, sets=["add2"], seeds=[3])
    _, header, body = (suite / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    assert body == card.split("---\n", 2)[2]
    assert "license: mit  # as agreed\n" in header and "# the best\n" in header
    assert yaml.safe_load(header)["configs"][1]["description"] == "Mine"
    for name, split in (("gold-only", "data"), ("add2", "seed3")):
        assert len(datasets.load_dataset(str(suite), name, split=split, cache_dir=tmp_path / "cache")) == len(sample)


@pytest.mark.parametrize("card", [b"---\nconfigs: [\n---\nMine", b"---\nconfigs: 3\n---\n", "Mine".encode("utf-16")])
def test_a_card_that_cannot_be_understood_is_left_alone(suite, sample, caplog, card):
    (suite / "README.md").write_bytes(card)
    urqa.probe(sample, suite, sets=["gold-only"])
    assert (suite / "README.md").read_bytes() == card
    assert "gold-only" in find_splits(suite) and "without the new splits" in caplog.text


def test_a_card_without_a_header_gets_one(suite, sample):
    (suite / "README.md").write_bytes(b"Mine\n")
    urqa.probe(sample, suite, sets=["gold-only"])
    card = (suite / "README.md").read_text(encoding="utf-8")
    assert card.endswith("\n---\nMine\n") and "config_name: gold-only" in card
