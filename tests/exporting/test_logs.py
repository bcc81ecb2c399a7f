"""Scoring logs that the real tools wrote. `tools.stored_replies` says what the server replied."""

import gzip
import json
import shutil
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from msgspec.structs import replace

import urqa
from tests.exporting.tools import LOGS, small_suite


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    small_suite(folder := tmp_path_factory.mktemp("suite"))
    return folder


@pytest.fixture
def logs(tmp_path):
    return shutil.copytree(LOGS, tmp_path / "logs")


def original(folder):
    (path,) = folder.rglob("*urqa?original*")
    return path


def edit_rows(path, edit):
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    path.write_text("".join(json.dumps(row) + "\n" for row in edit(rows)), encoding="utf-8")


def edit_log(path, edit):
    edit(log := json.loads(path.read_bytes()))
    path.write_text(json.dumps(log), encoding="utf-8")
    return log


@pytest.mark.parametrize(("tool", "why"), [("lm-eval", "logged no reply"), ("inspect-eval", "400 - Not today")])
def test_each_log_finds_its_split_and_a_failure_is_no_wrong_answer(suite, tool, why, tmp_path):
    results = urqa.score(suite, LOGS / tool, out=tmp_path / "run")
    first, closed = results.splits
    assert [(split.name, split.n, split.failed) for split in results.splits] == [
        ("original", 3, 1),
        ("closed-book", 3, 1),
    ]
    assert [first.scores["em"], first.scores["sp_em"], closed.scores["em"]] == pytest.approx(
        [200 / 3, 200 / 3, 100 / 3]
    )
    assert first.flags["cut-off"] == 1 and not results.complete
    assert any(why in note and len(note) < 300 for note in results.notes)
    assert len(urqa.read_run(tmp_path / "run").predictions("original")) == 3


@pytest.mark.parametrize("tool", ["lm-eval", "inspect-json"])
def test_one_log_is_known_by_its_content(suite, tool, tmp_path):
    (log,) = (LOGS / tool).rglob("*closed?book*")
    (renamed := tmp_path / "original.json.gz").write_bytes(gzip.compress(log.read_bytes()))
    for given in (renamed, tmp_path):
        assert [split.name for split in urqa.score(suite, given).splits] == ["closed-book"]


def test_an_archive_of_an_older_inspect_that_was_stopped(suite, tmp_path):
    log = json.loads(original(LOGS / "inspect-json").read_bytes())
    with ZipFile(tmp_path / "stopped.eval", "w", ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        archive.writestr("samples/first_epoch_1.json", json.dumps(log["samples"][0]))
    results = urqa.score(suite, tmp_path, subset=True)
    assert (results.splits[0].n, results.splits[0].failed) == (1, 1)
    assert "status is 'started'" in results.notes[0]


@pytest.mark.parametrize(
    ("reason", "why"), [("max_tokens", "token limit"), ("model_length", "too long"), ("content_filter", "filtered")]
)
def test_replies_that_did_not_end_well_are_failures(suite, logs, reason, why):
    def end(log):
        for sample in log["samples"]:
            sample["output"]["choices"] = [{"message": {"content": "Let me see"}, "stop_reason": reason}]

    edit_log(original(logs / "inspect-json"), end)
    results = urqa.score(suite, logs / "inspect-json", subset=True)
    assert "original" in results.unscored and any(why in note for note in results.notes)


def test_lm_eval_cannot_tell_a_cut_off_reply(suite, logs):
    edit_rows(log := original(logs / "lm-eval"), lambda rows: [row | {"resps": [["Let me see"]]} for row in rows])
    assert any("4 replies have no marked answer" in note for note in urqa.score(suite, log).splits[0].notes)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: rows + [row | {"filter": "strict"} for row in rows], "several filters"),
        (lambda rows: [row | {"resps": [["a", "b"]]} for row in rows], "without `repeats`"),
        (lambda rows: rows * 2, "twice"),
        (lambda rows: [*rows[:-1], {"doc_id": 3}], "line 4.*as lm-eval wrote it"),
        (lambda rows: [row | {"doc": row["doc"] | {"urqa_prompt": "other"}} for row in rows], "2 prompts"),
    ],
)
def test_an_ambiguous_or_damaged_lm_eval_log_stops(suite, logs, edit, message):
    edit_rows(original(logs / "lm-eval"), edit)
    with pytest.raises(urqa.UrqaError, match=message):
        urqa.score(suite, logs / "lm-eval")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda log: log["eval"]["config"].update(epochs=3), "3 epochs"),
        (lambda log: log["eval"].update(model="other"), "2 models"),
        (lambda log: log.pop("samples"), "--no-log-samples"),
        (lambda log: log["samples"][0]["output"]["choices"].append({"message": {"content": "b"}}), "--num-choices"),
    ],
)
def test_an_ambiguous_inspect_log_stops(suite, logs, edit, message):
    edit_log(original(logs / "inspect-json"), edit)
    with pytest.raises(urqa.UrqaError, match=message):
        urqa.score(suite, logs / "inspect-json")


def test_several_runs_in_one_folder_stop(suite, logs):
    with pytest.raises(urqa.UrqaError, match="2 tools"):
        urqa.score(suite, logs)
    shutil.copy(original(logs / "inspect-json"), logs / "inspect-eval")
    with pytest.raises(urqa.UrqaError, match="2 runs of original"):
        urqa.score(suite, logs / "inspect-eval")


def test_a_log_of_other_data_with_the_same_ids_stops(suite):
    records = [replace(record, answer="another") for record in urqa.read_records(suite / "original.json")]
    with pytest.raises(urqa.UrqaError, match="is of other data"):
        urqa.score(records, original(LOGS / "lm-eval"))


def test_a_damaged_archive_and_a_run_without_samples_say_what_to_do(suite, logs):
    log = original(logs / "inspect-eval")
    log.write_bytes(log.read_bytes()[:2000])
    with pytest.raises(urqa.UrqaError, match="may be damaged"):
        urqa.score(suite, logs / "inspect-eval")
    for samples in logs.rglob("samples_*"):
        samples.unlink()
    with pytest.raises(urqa.UrqaError, match="--log_samples"):
        urqa.score(suite, logs / "lm-eval")


def test_a_limited_run_is_scored_on_what_was_asked(suite):
    results = urqa.score(suite, LOGS / "inspect-json")
    assert [split.scores["em"] for split in results.splits] == [100, 50]
    assert any("2 predicted questions of 4" in note and "limited" in note for note in results.splits[0].notes)
    assert results.signature == urqa.score(suite, LOGS / "inspect-json", subset=True).signature


def test_a_short_log_stops_unless_it_says_that_it_was_limited(suite, logs):
    edit_rows(log := original(logs / "lm-eval"), lambda rows: rows[:2])
    with pytest.raises(urqa.UrqaError, match=r"lacks 2 .* --subset"):
        urqa.score(suite, log)
    assert urqa.score(suite, log, subset=True).splits[0].scores["em"] == 100
    edit_log(next(logs.rglob("results_*")), lambda results: results["config"].update(limit=2.0))
    assert urqa.score(suite, log).splits[0].scores["em"] == 100


def test_unanswerable_twins_are_neither_exported_nor_missed_in_a_log(tmp_path):
    paragraphs = [{"idx": 0, "title": "Vel", "paragraph_text": "Tam built Vel.", "is_supporting": True}]
    question = {"id": "2hop__1_2", "question": "Who built Vel?", "answer": "Tam", "paragraphs": paragraphs}
    twins = [question | {"answerable": answerable} for answerable in (True, False)]
    written = urqa.export(twins, tmp_path / "tasks", "lm-eval")
    assert written.splits["original"].left_out == {"the question is unanswerable": 1}
    doc = json.loads((tmp_path / "tasks/urqa_original.jsonl").read_bytes())
    (log := tmp_path / "log.jsonl").write_text(json.dumps({"doc_id": 0, "doc": doc, "resps": [["Answer: Tam"]]}))
    results = urqa.score(twins, log)
    assert results.splits[0].scores["em"] == 100 and "questions" not in results.settings
