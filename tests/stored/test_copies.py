"""Suites and runs keep working, with the same signature, wherever and however they are copied."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import urqa
from urqa import UrqaError
from urqa.runtime.files import Digest, write_json
from urqa.scoring.locations import portable_settings
from urqa_model import Failure, Reader, evaluate


def cloned(source, target):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "core.autocrlf=true"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for command in (["init"], ["add", "."], ["commit", "-m", "Store"], ["clone", ".", target]):
        subprocess.run([*git, *command], cwd=source, env=environment, check=True, capture_output=True)
    assert b"\r\n" in (target / "suite/manifest.json").read_bytes()
    return target


def without_hidden(source, target):
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"))


def both(source, target):
    return without_hidden(cloned(source, target.with_name("clone")), target)


COPIES = pytest.mark.parametrize("copy", [cloned, without_hidden, both])


def first_title(record):
    return record.paragraphs[0].title


class Named(Reader):
    def __init__(self, model):
        self.model = model

    def settings(self):
        return {"model": self.model}

    def predict(self, records):
        return ((position, Failure(f"cannot open {self.model}")) for position in range(len(records)))


def stored_text(run):
    return "".join(path.read_text(encoding="utf-8") for path in run.rglob("*") if path.is_file())


@COPIES
@pytest.mark.parametrize("format", ["official", "jsonl", "parquet"])
def test_a_copy_is_scored_resumed_reported_and_added_to(sample, tmp_path, caplog, copy, format):
    first, few = tmp_path / "first", sample[:8]
    urqa.debias(few, first / "suite", sets=["add2"], seeds=[1], format=format)
    (first / "aliases.json").write_bytes(b'{"Q_id": "Q1", "aliases": [], "demonyms": []}\n')
    evaluate(first / "suite", first_title, out=first / "run", limit=4)
    whole = evaluate(first / "suite", first_title, out=first / "whole")
    scored = urqa.score(first / "suite", first / "whole", aliases=first / "aliases.json", out=first / "scored")
    root = copy(first, tmp_path / "second")
    first.rename(tmp_path / "gone")

    with caplog.at_level("INFO", "urqa"):
        resumed = evaluate(root / "suite", first_title, out=root / "run")
    assert "holds 8 predictions" in caplog.text
    assert (resumed.signature, resumed.splits) == (whole.signature, whole.splits)
    again = urqa.score(root / "suite", root / "run", aliases=root / "aliases.json", out=root / "scored")
    assert again.signature == scored.signature
    urqa.probe(few, root / "suite", sets=["gold-only"])
    urqa.debias(few, root / "suite", sets=["add2"], seeds=[1])
    assert evaluate(root / "suite", first_title, splits=["add2"]).signature == whole.signature
    assert "are not shown" not in urqa.report(root / "whole", out=root / "page.html").path.read_text(encoding="utf-8")


@COPIES
def test_a_copy_of_the_first_release_is_scored_into_and_added_to(tmp_path, copy):
    root = copy(shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "first"), tmp_path / "second")
    before = urqa.read_run(root / "run").results
    said = shutil.copytree(root / "run/predictions", tmp_path / "said")
    urqa.probe(root / "suite/original.json", root / "suite", sets=["gold-only"])
    after = urqa.score(root / "suite", said, out=root / "run")
    assert [split.data_hash for split in after.splits] == [split.data_hash for split in before.splits]
    assert "/moved" not in stored_text(root / "run")


@pytest.mark.parametrize("listed", [True, False])
def test_a_copy_still_protects_the_users_own_predictions(sample, tmp_path, listed):
    answers = {record.id: record.answer for record in sample}
    urqa.score("sample", answers, out=tmp_path / "first")
    run = without_hidden(tmp_path / "first", tmp_path / "second")
    if not listed:
        (run / "files.json").unlink()
    write_json(run / "predictions/sample.json", answers, indent=0 if listed else 2)
    with pytest.raises(UrqaError, match=r"sample\.json was not written by urqa"):
        urqa.score("sample", answers, out=run)


def test_an_old_run_on_a_crlf_file_finds_it_by_its_full_path(sample, tmp_path):
    urqa.probe(sample[:4], tmp_path / "suite", sets=["gold-only"])
    gold = tmp_path / "dev.json"
    gold.write_bytes((tmp_path / "suite/original.json").read_bytes().replace(b"\n", b"\r\n"))
    evaluate(gold, first_title, out=tmp_path / "run")
    results = json.loads((tmp_path / "run/results.json").read_bytes()) | {"gold": str(gold), "gold_from_run": None}
    results["splits"][0]["data_hash"] = str(Digest(gold.read_bytes()))
    write_json(tmp_path / "run/results.json", results)
    page = urqa.report(tmp_path / "run", out=tmp_path / "page.html").path
    assert "are not shown" not in page.read_text(encoding="utf-8")


def test_a_run_holds_no_absolute_path(sample, tmp_path):
    urqa.probe(sample[:4], tmp_path / "suite", sets=["gold-only"])
    results = evaluate(tmp_path / "suite", Named(str(tmp_path / "weights")), out=tmp_path / "run")
    assert results.settings["model"].startswith("weights#") and results.notes == ["8 failed: cannot open weights"]
    assert tmp_path.name not in stored_text(tmp_path / "run")
    assert urqa.read_run(tmp_path / "run").gold() == str(tmp_path / "suite")


def test_a_run_does_not_name_the_home_folder_and_finds_a_suite_in_it(sample, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "alice"))
    monkeypatch.chdir(tmp_path)
    urqa.probe(sample[:4], "alice/data/suite", sets=["gold-only"])
    evaluate("alice/data/suite", first_title, out="run")
    assert "alice" not in stored_text(tmp_path / "run")
    assert urqa.read_run(shutil.move("run", "alice")).gold() == str(tmp_path / "alice/data/suite")


def test_paths_in_settings_are_shortened_and_stay_apart():
    plain = {"endpoint": "http://localhost:8000/v1/x", "model": "org/name", "params": '{"stop":["/think"]}'}
    assert portable_settings(plain) == plain
    paths = ["/home/ann/m", "/home/bo/m", "/home/c d/m", r"C:\Users\ann\m", "rules+spacy:/home/ann/m"]
    short = portable_settings(dict(zip("abcde", paths, strict=True)))
    assert [value.split("#")[0] for value in short.values()] == ["m", "m", "m", "m", "rules+spacy:m"]
    assert len(set(short.values())) == len(paths) and portable_settings(short) == short
