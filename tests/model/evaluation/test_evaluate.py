import json
import signal
import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pytest
from msgspec.structs import replace

import urqa
from tests.record_files import write_records
from urqa import Prediction, UrqaError
from urqa_model import Failure, FunctionReader, Reader, evaluate


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate") / "suite"
    urqa.debias("sample", folder, seeds=[1, 2], sets=["add-unrelated", "add2"])
    return folder


class Spy(Reader):
    def __init__(self, name="spy", trained=()):
        self.name, self.trained, self.seen = name, set(trained), []

    def settings(self):
        return {"model": self.name}

    def predict(self, records):
        self.seen += records
        for position in reversed(range(len(records))):
            yield position, Prediction(answer=records[position].id, flags=["truncated"])

    def trained_on(self, record):
        return record.id in self.trained

    def resembles_training(self, split):
        return "padding" if split == "add2" else None

    @property
    def ids(self):
        return Counter(record.id for record in self.seen)


def answers(run, split="original"):
    return json.loads((run / "predictions" / f"{split}.json").read_bytes())["answer"]


def test_a_function_that_reads_first_sentences_drops_when_one_is_added(suite, sample):
    gold = {record.id: record for record in sample}

    def by_position(record):
        return Prediction(answer=gold[record.id].answer, facts=[(f.title, f.sentence) for f in gold[record.id].facts])

    results = evaluate(suite, by_position)
    assert results.complete and results.settings["model"] == "by_position"
    assert results.split("original").scores["sp_em"] == 100
    assert results.family("add2").scores["em"] == 100
    assert results.family("add2").drops["sp_em"].relative == 100
    assert results.split("original").scores["evi_em"] is None


def test_the_files_of_a_run_score_as_the_run_did(suite, sample, tmp_path):
    results = evaluate(suite, lambda record: "yes", out=tmp_path)
    share = 100 * sum(record.answer == "yes" for record in sample) / len(sample)
    assert results.split("original").scores["em"] == pytest.approx(share)
    again = urqa.score(suite, tmp_path / "predictions")
    assert [split.scores for split in again.splits] == [split.scores for split in results.splits]


@pytest.mark.parametrize("group", [1, 100, 4096])
def test_a_reader_sees_no_label_and_may_answer_in_any_order(suite, tmp_path, monkeypatch, group):
    monkeypatch.setattr("urqa_model.evaluation.selection._GROUP_RECORDS", group)
    results = evaluate(suite, spy := Spy(), out=tmp_path)
    assert {(record.answer, record.type, record.facts, record.evidences) for record in spy.seen} == {(None,) * 4}
    assert all(id == answer for id, answer in answers(tmp_path, "add2.seed2").items())
    assert results.split("add2.seed1").flags == {"truncated": results.split("original").n}
    assert [split.name for split in results.splits if split.seen_in_training] == ["add2.seed1", "add2.seed2"]


def test_limit_takes_the_same_seeded_questions_in_every_split(suite, sample, tmp_path):
    def chosen(source, **options):
        results = evaluate(source, spy := Spy(), **options)
        assert set(spy.ids.values()) == {len(results.splits)}
        return set(spy.ids)

    write_records(reversed(sample), tmp_path / "reversed.json")
    ten = chosen(suite, limit=10)
    assert len(ten) == 10 and ten != {record.id for record in sample[:10]}
    assert ten == chosen(tmp_path / "reversed.json", limit=10) != chosen(suite, limit=10, seed=1)
    assert ten < chosen(suite, limit=20)
    assert len(chosen(suite, limit=10**6)) == len(sample)


def test_limit_counts_source_questions(sample, tmp_path):
    hops = [replace(record, id=f"{record.id}-{hop}", source_id=record.id) for record in sample for hop in (1, 2)]
    write_records(hops, tmp_path / "hops.json")
    assert evaluate(tmp_path / "hops.json", Spy(), limit=4).split("hops").n == 8

    # As the original of a suite, each of them is a source question of its own.
    urqa.probe(tmp_path / "hops.json", tmp_path / "suite", sets=["drop-hop", "gold-only"])
    results = evaluate(tmp_path / "suite", Spy(), limit=4)
    assert results.split("original").n == results.split("gold-only").paired == 4
    assert results.split("drop-hop").paired == results.split("drop-hop").n > 0


def test_musique_full_twins_are_drawn_together_and_predicted_apart(sample, tmp_path):
    rows = [
        {
            "id": f"2hop__{number}_1",
            "question": record.question,
            "paragraphs": [{"idx": 7, "title": "T", "paragraph_text": str(answerable), "is_supporting": answerable}],
            "answer": "x",
            "answerable": answerable,
        }
        for number, record in enumerate(sample)
        for answerable in (True, False)
    ]
    (tmp_path / "full.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")

    def read(record):
        return Prediction(answer="x", paragraphs=[0], answerable=record.paragraphs[0].text == "True")

    results = evaluate(tmp_path / "full.jsonl", read, limit=4, out=tmp_path / "run")
    written = list(map(json.loads, (tmp_path / "run" / "predictions" / "full.jsonl").read_bytes().splitlines()))
    assert [row["predicted_answerable"] for row in written] == [True, False] * 4
    assert results.splits[0].scores["support_f1"] == 100


def test_trained_on_questions_are_left_out_of_every_split(suite, sample):
    trained = {record.id for record in sample[:7]}
    results = evaluate(suite, spy := Spy(trained=trained))
    assert results.left_out == 7
    assert {split.n for split in results.splits} == {len(sample) - 7}
    assert not trained & set(spy.ids)
    assert evaluate(suite, Spy(trained=trained), limit=50).split("original").n == 50
    kept = evaluate(suite, Spy(trained=trained), keep_trained=True)
    assert kept.split("original").n == len(sample) and "trained-on:kept" in kept.signature
    with pytest.raises(UrqaError, match="trained on every question"):
        evaluate(suite, Spy(trained=[record.id for record in sample]))


def test_splits_are_picked_by_name_or_family(suite):
    results = evaluate(suite, Spy(), splits=["add2", "add-unrelated.seed2"])
    assert {split.name for split in results.splits} == {"original", "add2.seed1", "add2.seed2", "add-unrelated.seed2"}
    with pytest.raises(UrqaError, match=r"no split called 'add3'.*add2"):
        evaluate(suite, Spy(), splits=["add3"])


def test_an_input_that_two_splits_share_is_predicted_once(sample, tmp_path):
    gold_only = [replace(record, paragraphs=[record.paragraphs[at] for at in sorted(record.gold)]) for record in sample]
    write_records(gold_only, tmp_path / "gold.json")
    urqa.probe(tmp_path / "gold.json", tmp_path / "suite", sets=["gold-only"])
    results = evaluate(tmp_path / "suite", spy := Spy())
    assert results.split("gold-only").n == len(sample) == len(spy.seen)


def test_an_unlabelled_file_gets_predictions_only(sample, tmp_path):
    write_records([record.blind() for record in sample], tmp_path / "test.json")
    results = evaluate(tmp_path / "test.json", lambda record: "yes", out=tmp_path / "run")
    assert not results.splits and list(results.unscored) == ["test"]
    assert answers(tmp_path / "run", "test") == {record.id: "yes" for record in sample}


def test_a_failure_is_not_a_wrong_answer_and_is_retried(sample, tmp_path):
    gold, down, asked = {record.id: record.answer for record in sample}, {sample[0].id, sample[5].id}, []

    def flaky(record):
        asked.append(record.id)
        return Failure("offline") if record.id in down else gold[record.id]

    system = FunctionReader(flaky, version="1")
    first = evaluate("sample", system, out=tmp_path)
    (split,) = first.splits
    assert (first.complete, split.failed, split.n, split.scores["em"]) == (False, 2, len(sample) - 2, 100)
    assert first.notes[0] == "2 failed: offline"
    down.clear()
    assert evaluate("sample", system, out=tmp_path).complete
    assert asked[len(sample) :] == [sample[0].id, sample[5].id]


KILLED = """
import os, signal, sys
from urqa_model import FunctionReader, evaluate

def answer(record):
    print(record.id, flush=True)
    calls.append(record)
    if len(calls) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
    return record.paragraphs[0].sentences[0] if record.id not in {"a", "b", "c"} else ""

calls = []
evaluate(sys.argv[1], FunctionReader(answer, version="1"), out=sys.argv[2])
assert "torch" not in sys.modules
"""


def test_a_killed_run_resumes_to_the_same_files(suite, sample, tmp_path):
    def run(out, kill_at=0):
        done = subprocess.run([sys.executable, "-c", KILLED, suite, tmp_path / out, str(kill_at)], capture_output=True)
        return done.returncode, len(done.stdout.split())

    total = 5 * len(sample)
    assert run("whole") == (0, total)
    assert run("broken", kill_at=100) == (-signal.SIGKILL, 100)
    assert not (tmp_path / "broken" / "results.json").exists()
    journal = tmp_path / "broken" / "journal" / "predictions.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    assert run("broken") == (0, total - 98)
    assert run("broken") == (0, 0)
    files = defaultdict(set)
    for path in [*tmp_path.glob("*/predictions/*"), *tmp_path.glob("*/results.json")]:
        files[path.name].add(path.read_bytes())
    assert [len(versions) for versions in files.values()] == [1] * 6


def test_a_run_refuses_other_settings_and_other_data(sample, tmp_path):
    evaluate("sample", Spy(), out=tmp_path / "run")
    before = (tmp_path / "run" / "results.json").read_bytes()
    with pytest.raises(UrqaError, match="model was spy, and is other"):
        evaluate("sample", Spy("other"), out=tmp_path / "run")
    write_records(sample[1:], tmp_path / "sample.json")
    with pytest.raises(UrqaError, match="on other data"):
        evaluate(tmp_path / "sample.json", Spy(), out=tmp_path / "run")
    assert (tmp_path / "run" / "results.json").read_bytes() == before


def test_an_edited_function_cannot_resume_the_old_run(tmp_path):
    evaluate("sample", lambda record: "yes", out=tmp_path, limit=1)
    evaluate("sample", lambda record: "yes", out=tmp_path)
    with pytest.raises(UrqaError, match="code was"):
        evaluate("sample", lambda record: "no", out=tmp_path)


def test_a_larger_limit_extends_a_run(suite, tmp_path):
    evaluate(suite, Spy(), out=tmp_path, limit=5)
    results = evaluate(suite, spy := Spy(), out=tmp_path, limit=12, splits=["add2.seed1"])
    assert list(spy.ids.values()) == [2] * 7 and results.split("add2.seed1").n == 12


def test_numpy_values_are_taken_and_malformed_predictions_are_named():
    results = evaluate(
        "sample", lambda r: Prediction(answer=np.str_("no"), facts=[[r.paragraphs[0].title, np.int8(0)]])
    )
    assert results.splits[0].scores["sp_f1"] > 0
    with pytest.raises(UrqaError, match="returned NoneType"):
        evaluate("sample", lambda record: None)
    with pytest.raises(UrqaError, match=r"malformed Prediction.*answer"):
        evaluate("sample", lambda record: Prediction(answer=1946))


SHARDED = """
import json, os, sys
from pathlib import Path
from urqa_model import evaluate
from urqa_model.evaluation import processes

def answer(record):
    calls.append(record.id)
    return record.paragraphs[0].sentences[0]

calls, processes._ROUND = [], 8
for limit in (1, None):
    results = evaluate(sys.argv[1], answer, out="run", limit=limit)
Path(f"{os.environ['RANK']}.json").write_text(json.dumps([len(calls), results.split("original").n]))
"""


def test_two_processes_share_the_records(suite, sample, tmp_path):
    pytest.importorskip("accelerate")
    (tmp_path / "script.py").write_text(SHARDED, encoding="utf-8")
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "script.py", suite]
    done = subprocess.run(launch, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    calls, scored = zip(*(json.loads((tmp_path / f"{rank}.json").read_bytes()) for rank in (0, 1)), strict=True)
    assert sum(calls) == 5 * len(sample) and min(calls) > 2 * len(sample)
    assert scored == (len(sample), len(sample))
    expected = {record.id: record.paragraphs[0].sentences[0] for record in urqa.read_records(suite / "add2.seed2.json")}
    assert answers(tmp_path / "run", "add2.seed2") == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "gpt-4o"], "also give --endpoint"),
        (["--model", "."], "is not a checkpoint"),
        (["--steps", "break.csv"], "Add --model stepwise"),
        (["--param", "seed=1"], "needs --endpoint"),
        (["--model", "none", "--retriever", "bm25", "--device", "cpu"], "--device is for urqa's own models"),
        (["--model", "mine.py:answer", "--steps", "break.csv"], "--steps is for urqa's own models"),
    ],
)
def test_the_command_explains_a_wrong_model_in_one_line(cli, tmp_path, options, message):
    (tmp_path / "mine.py").write_text("def answer(record):\n    return 'yes'\n")
    (line,) = cli("urqa-model", "evaluate", "sample", *options, status=1, cwd=tmp_path).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("missing", "options", "extra"),
    [
        ("torch", [], "model"),
        ("torch", ["--model", "stepwise"], "model"),
        ("openai", ["--endpoint", "http://127.0.0.1/v1", "--model", "m"], "llm"),
    ],
)
def test_a_missing_extra_is_one_line(missing, options, extra):
    script = f"import sys; sys.modules[{missing!r}] = None; from urqa_model.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "evaluate", "sample", *options], capture_output=True, text=True
    )
    assert done.stderr.splitlines() == [
        f"error: {missing} is not installed. In a clone of urqa, run: pip install '.[{extra}]'"
    ]
