import json
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from urqa import UrqaError, adversarial, debias, probe, read_records
from urqa.runtime.files import file_hash
from urqa.runtime.folder import updating
from urqa.suites.manifest import find_splits, read_manifest


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def suite(sample, tmp_path):
    debias(sample, tmp_path / "suite", sets=["add2"], seeds=[1])
    return tmp_path / "suite"


def test_build_writes_every_split_and_prints_the_audit(cli, tmp_path):
    done = cli("urqa-data", "build", "sample", "--out", tmp_path)
    families = ["add-unrelated", "add-related", "add2", "add2-swap", "balanced", "rivals"]
    names = ["original", *(f"{family}.seed{seed}" for family in families for seed in range(1, 6)), "adversarial"]
    manifest = read_manifest(tmp_path)
    assert list(manifest.splits) == names
    assert all(file_hash(tmp_path / f"{name}.json") == manifest.splits[name].hash for name in names)
    assert manifest.input_hash == manifest.splits["original"].hash
    assert "chance" in done.stdout
    announced = float(done.stderr.split("about ")[1].split(" MB of disk")[0])
    assert announced == pytest.approx(sum(entry.bytes for entry in manifest.splits.values()) / 1e6, rel=0.1)


@pytest.mark.parametrize(
    "name", ["2wiki/dev.json", "2wiki/test.json", "hotpotqa/test_fullwiki.json", "hotpotqa/dev_fullwiki.json"]
)
def test_the_original_is_the_input(cli, data, name, tmp_path):
    done = cli("urqa-data", "build", data / name, "--out", tmp_path, "--seed", 1)
    assert json.loads((tmp_path / "original.json").read_bytes()) == json.loads((data / name).read_bytes())
    expected = "unlabelled" if "test" in name else "fullwiki file" if "fullwiki" in name else "points past"
    assert expected in done.stderr


def test_commands_add_to_a_suite_and_keep_its_skips(sample, suite):
    probe(sample, suite, sets=["counterfactual"], seeds=[1])
    skipped = (suite / "skipped.jsonl").read_text().splitlines()
    adversarial(suite / "original.json", suite)
    assert list(find_splits(suite)) == ["original", "add2.seed1", "counterfactual.seed1", "adversarial"]
    assert skipped
    assert (suite / "skipped.jsonl").read_text().splitlines()[: len(skipped)] == skipped


def test_running_again_changes_nothing_even_without_the_hidden_files(sample, suite, tmp_path):
    copy = shutil.copytree(suite, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    debias(sample, copy, sets=["add2"], seeds=[1])
    assert contents(copy) == contents(suite)


def test_another_input_or_format_is_refused(sample, suite):
    before = contents(suite)
    with pytest.raises(UrqaError, match="another input"):
        debias(sample[1:], suite)
    with pytest.raises(UrqaError, match="official format"):
        debias(sample, suite, format="parquet")
    assert contents(suite) == before


@pytest.mark.parametrize("name", ["original.json", "add2.seed1.json", "manifest.json", "skipped.jsonl"])
def test_foreign_and_edited_files_are_never_overwritten(sample, suite, tmp_path, name):
    (tmp_path / "own").mkdir()
    for folder in (suite, tmp_path / "own"):
        (folder / name).write_text("mine")
        before = contents(folder)
        with pytest.raises(UrqaError, match=name):
            debias(sample, folder, seeds=[1])
        assert contents(folder) == before


def test_a_newer_format_is_named(suite):
    (suite / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(UrqaError, match="newer urqa"):
        find_splits(suite)


def test_two_commands_cannot_write_at_once(cli, suite):
    with updating(suite):
        assert "Another urqa command" in cli("urqa-data", "debias", "sample", "--out", suite, status=1).stderr


def test_unknown_sets_are_refused(cli, tmp_path):
    assert "add2-swap" in cli("urqa-data", "debias", "sample", "--out", tmp_path, "--set", "add3", status=1).stderr


@pytest.mark.parametrize("format", ["official", "parquet"])
def test_a_full_disk_harms_nothing(cli, sample, tmp_path, format):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    probe(sample, tmp_path, sets=["closed-book"], format=format)
    before = contents(tmp_path)
    done = cli("urqa-data", "debias", "sample", "--out", tmp_path, status=1, preexec_fn=limit_file_size)
    assert "Cannot write" in done.stderr
    assert contents(tmp_path) == before


STOPPED = """
import os, pathlib, signal, sys, urqa
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it as ignored.
renames, rename = 0, pathlib.Path.replace
def replace(path, target):
    global renames
    renames += 1
    if renames == int(sys.argv[2]):
        os.kill(os.getpid(), int(sys.argv[3]))
    return rename(path, target)
pathlib.Path.replace = replace
urqa.debias("sample", sys.argv[1], seeds=[1])
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("rename", [1, 2, 4, 8, 9])
def test_after_a_stop_every_split_is_whole_and_a_rerun_finishes(sample, tmp_path, rename, stop):
    stopped = subprocess.run(
        [sys.executable, "-c", STOPPED, tmp_path / "a", str(rename), str(stop)], capture_output=True
    )
    assert stopped.returncode == -stop
    for path in (tmp_path / "a").glob("add*.json"):
        assert len(read_records(path)) == len(sample)
    for name in "ab":
        debias(sample, tmp_path / name, seeds=[1])
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_the_data_commands_load_no_heavy_library(tmp_path):
    script = (
        "import sys, urqa; urqa.build('sample', sys.argv[1]); urqa.probe('sample', sys.argv[1]);"
        "print(sorted({'torch', 'urqa_model', 'datasets', 'pandas', 'nltk', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[]\n"
