"""The whole study, at toy size."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import pytest
import torch
from msgspec.structs import replace

import urqa
from urqa.formats.official import official_row
from urqa.runtime.files import write_json
from urqa_model import study_tasks
from urqa_model.readers.multitask.reader import BUNDLED
from urqa_model.studies.tasks.design import FIFTH, TASKS
from urqa_model.studies.tasks.results import Figure, TaskStudy
from urqa_model.studies.tasks.trials import mixture


@pytest.fixture(scope="module")
def inputs(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, records in (("train", sample[:12]), ("dev", sample[12:20])):
        write_json(folder / f"{name}.json", list(map(official_row, records)))
    return folder / "train.json", folder / "dev.json"


@pytest.fixture(scope="module")
def toy(tiny_roberta):
    return {"preset": "bundled", "encoder": tiny_roberta, "lora_rank": 0, "epochs": 2, "batch_size": 4, "seeds": [1]}


@pytest.fixture(scope="module")
def finished(inputs, toy, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    return study_tasks(*inputs, out, **toy), out


def test_it_writes_every_table_and_figure(finished):
    study, out = finished
    assert msgspec.json.decode((out / "results.json").read_bytes(), type=TaskStudy) == study
    assert {row.table for row in study.rows} == {1, 2, 3, 4, 6, 7, 8, 9}
    assert list(study.unavailable) == [5]
    for name in ("tables.md", "tables.tex"):
        text = (out / name).read_text(encoding="utf-8")
        assert all(f"Table {number}: " in text for number in range(1, 10))
        assert "72.03" in text
        assert "Give them with --bpb" in text
    assert all((out / f"{name}.png").read_bytes().startswith(b"\x89PNG") for name in ("figure-2", "figure-5", "drops"))
    assert {finding.verdict for finding in study.findings} == {"inconclusive"}


def test_our_figures_are_the_runs_and_stand_beside_the_paper_s(finished):
    study, out = finished
    scores = urqa.read_run(out / "runs" / "ans-sent.1").results.split("original").scores
    cell = study.figure(2, "original", "ans-sent", "f1", part="sentences")
    assert (cell.value, cell.published) == pytest.approx((scores["sp_f1"], 92.38), abs=1e-3)
    assert study.figure(1, "train", "", "records") == Figure(12, published=167454)
    assert [row.part for row in study.rows if (row.table, row.setting) == (2, "ans-ent")] == ["answer", "entities"]


def test_settings_differ_only_in_their_tasks_and_the_fifth_s_data(finished):
    study, out = finished
    for setting, tasks in TASKS.items():
        trained = json.loads((out / "checkpoints" / f"{setting}.1" / "checkpoint.json").read_bytes())["model"]
        assert (trained["settings"]["tasks"], trained["settings"]["augment"]) == (list(tasks), [])
    assert {training.steps for training in study.trainings} == {6}
    for training in study.trainings:
        extra = {"balanced", "adversarial", "balanced-adversarial"} if training.setting == FIFTH else set()
        assert training.records.keys() == {"original"} | extra


@pytest.mark.parametrize("epochs", [1, 3, 6, 20])
@pytest.mark.parametrize("rewritten", [0, 45])
def test_the_fifth_setting_sees_as_many_examples(sample, epochs, rewritten):
    splits, passes = mixture(sample, sample[:rewritten], epochs=epochs, seed=1)
    assert passes * sum(map(len, splits.values())) == pytest.approx(epochs * len(sample), abs=2 * passes)
    if epochs > 1:
        assert {record.id for record in splits["original"] + splits["balanced"]} == {record.id for record in sample}
    assert all(len(paragraph.sentences) > 10 for record in splits["balanced"] for paragraph in record.paragraphs)


def test_the_fifth_setting_is_not_taught_a_dev_question(sample, toy, tmp_path):
    """The dev question differs from a training question, but both are pruned to the same one."""
    bridges = [record for record in sample if record.type == "compositional"]
    twin = replace(bridges[0], id="twin", question=f"{bridges[0].question} Say which.")
    study = study_tasks(bridges[:3], [twin, bridges[3]], tmp_path, **toy | {"epochs": 10})
    suites = [urqa.read_records(tmp_path / suite / "adversarial.json") for suite in ("training-suite", "suite")]
    assert (len(suites[0]), suites[0][0].question) == (3, suites[1][0].question)
    assert study.trainings[-1].records == {"original": 3, "adversarial": 2, "balanced": 3, "balanced-adversarial": 2}


def test_a_killed_study_resumes_to_the_same_result(finished, inputs, toy, tmp_path, cli):
    arguments = ["study", "tasks", "--train", inputs[0], "--dev", inputs[1], "--out", tmp_path, "--seed", 1]
    arguments += [part for name in toy if name != "seeds" for part in (f"--{name.replace('_', '-')}", toy[name])]
    env = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [Path(sys.executable).with_name("urqa-model"), *map(str, arguments), "--jobs", "2"]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as process:
        while not (done := list(tmp_path.glob("checkpoints/*/checkpoint.json"))):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.kill()
        # The workers share the pipe, so this returns only once they have ended too.
        process.communicate(timeout=120)
    assert not (tmp_path / "results.json").exists()
    written = done[0].stat().st_mtime_ns
    printed = cli("urqa-model", *arguments, env=env).stdout
    assert done[0].stat().st_mtime_ns == written
    assert (tmp_path / "results.json").read_bytes() == (finished[1] / "results.json").read_bytes()
    assert all(text in printed for text in ("Table 2", "77.87", "Unavailable", "inconclusive"))


def test_a_finished_trial_needs_only_its_description_and_journal(finished, inputs, toy, tmp_path):
    for pattern in ("checkpoints/*/checkpoint.json", "runs/*/journal/*"):
        for file in finished[1].glob(pattern):
            (copy := tmp_path / file.relative_to(finished[1])).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    assert study_tasks(*inputs, tmp_path, **toy) == finished[0]
    with pytest.raises(urqa.UrqaError, match=r"has no weights.safetensors, and \d+ questions have no prediction"):
        study_tasks(*inputs, tmp_path, **toy | {"seeds": [1, 2]})


def test_bpb_fills_table_5_and_decides_the_third_finding(sample, toy, tmp_path):
    records = [replace(record, dataset="hotpotqa", level="hard") for record in sample[:12]]
    files = [tmp_path / "dev_sample_validated.json", tmp_path / "dev_contrast_set.json"]
    for file, sources in zip(files, (records[8:9], records[8:11]), strict=True):
        asked = [
            {"id": f"HOTPOT_dev_{r.id}+prune_step+1", "question": "Who?", "answers": [{"text": "A"}]} for r in sources
        ]
        write_json(file, {"data": [{"paragraphs": [{"qas": asked}]}]})
    study = study_tasks(records[:8], records[8:], tmp_path / "out", bpb=files, train_limit=4, **toy | {"epochs": 1})
    assert (study.dataset, study.unavailable, study.trainings[0].records) == ("hotpotqa-small", {}, {"original": 4})
    for split, count, published in (("bpb-dev_contrast_set", 3, 40.36), ("bpb-dev_sample_validated", 1, 37.31)):
        assert study.figure(1, split, "", "records").value == count
        assert study.figure(5, split, "ans", "em").published == published
    assert (study.findings[2].test.n, study.findings[2].test.figure.published) == (3, 2.29)


def test_other_settings_or_data_never_mix_with_a_study(finished, inputs, toy, sample):
    _, out = finished
    before = (out / "results.json").read_bytes()
    with pytest.raises(urqa.UrqaError, match="other data or settings"):
        study_tasks(*inputs, out, **toy | {"epochs": 1})
    with pytest.raises(urqa.UrqaError, match="another input"):
        study_tasks(inputs[0], sample[20:25], out, **toy)
    assert (out / "results.json").read_bytes() == before


def test_a_user_s_file_is_kept_and_refused_before_training(inputs, toy, tmp_path):
    (tmp_path / "tables.md").write_text("mine", encoding="utf-8")
    with pytest.raises(urqa.UrqaError, match="not written by urqa"):
        study_tasks(*inputs, tmp_path, **toy)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"evidences": None}, {}, "build-hotpot-small"),
        ({"answer": None}, {}, "lacks answers"),
        ({"dataset": "hotpotqa"}, {}, "Give one dataset"),
        ({}, {"runs": 6}, "Give 1 to 5"),
        ({}, {"limit": 0}, "1 or more"),
        ({}, {"augment": "swaps"}, "sets augment itself"),
        ({}, {"start": BUNDLED}, "the task 'sent', which the study tests"),
        ({}, {"epochs": 0}, "Bad training setting"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(sample, tmp_path, change, options, message):
    with pytest.raises(urqa.UrqaError, match=message):
        study_tasks(sample[:30], [replace(record, **change) for record in sample[30:]], tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_dev_questions_that_are_trained_on_are_refused(tmp_path):
    with pytest.raises(urqa.UrqaError, match="also in the training data"):
        study_tasks("sample", "sample", tmp_path)
