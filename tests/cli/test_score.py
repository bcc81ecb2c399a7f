"""`score` on files and suites, and the run that it writes."""

import json
import re
import shutil

import pytest
from msgspec.structs import replace

import urqa
from tests.record_files import write_records
from urqa.core.errors import UrqaError
from urqa.runtime.files import file_hash, write_json
from urqa.scoring.from_files import score
from urqa.scoring.runs import read_run
from urqa.scoring.scorer import Scorer
from urqa.suites.manifest import find_splits


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A suite, and predictions that are right except for the first six answers of each debiased split."""
    root = tmp_path_factory.mktemp("score")
    urqa.debias("sample", root / "suite", seeds=[1, 2], sets=["add2"])
    urqa.probe("sample", root / "suite", sets=["closed-book", "drop-hop"])
    for name, path in find_splits(root / "suite").items():
        records = urqa.read_records(path)
        said = {
            "answer": {r.id: "x" if at < 6 and "add2" in name else r.answer for at, r in enumerate(records)},
            "sp": {r.id: [(fact.title, fact.sentence) for fact in r.facts or ()] for r in records},
            "evidence": {r.id: r.evidences for r in records},
        }
        write_json(root / "said" / f"{name}.json", said)
    return root


@pytest.fixture
def root(built, tmp_path):
    return shutil.copytree(built, tmp_path / "root")


def test_the_terminal_gets_the_findings_and_one_table_of_drops_in_points(cli, built):
    text = cli("urqa-data", "score", built / "suite", built / "said").stdout
    assert text.startswith("Weakness: ") and text.count("\n─") == 1 and "Drops are in points" in text
    assert re.search(r"^add2 +60 .* 90\.0 +100\.0 +10\.0 +\[", text, re.M)
    assert max(map(len, text.splitlines())) <= 100


def test_verbose_prints_every_table_with_seeds_folded(cli, built):
    text = cli("urqa-data", "score", built / "suite", built / "said", "--verbose").stdout
    for part in ("add2 (x2)", "90.0 ±0.0", "10.0 [", "beside chance", "position", "Signature: urqa:"):
        assert part in text
    assert max(map(len, text.splitlines())) <= 120


def test_json_has_the_official_names_and_equals_the_run(cli, root):
    done = cli("urqa-data", "score", root / "suite", root / "said", "--json", "--out", root / "run")
    printed = json.loads(done.stdout)
    assert printed == json.loads((root / "run/results.json").read_bytes())
    first = printed["splits"][0]
    assert (first["name"], first["n"], first["data_hash"]) == ("original", 60, file_hash(root / "suite/original.json"))
    assert {first["scores"][task + part] for task in ("", "sp_", "evi_", "joint_") for part in ("em", "f1")} == {100}


def test_no_matching_id_is_an_error_and_prints_no_zeros(cli, tmp_path):
    write_json(tmp_path / "said.json", {"other": "x"})
    done = cli("urqa-data", "score", "sample", tmp_path / "said.json", status=1)
    assert "no id matches" in done.stderr and not done.stdout


def test_splits_without_predictions_and_stray_files_are_reported(root, caplog):
    (root / "said/original.json").rename(root / "said/dev.json")
    results = score(root / "suite", root / "said")
    assert list(results.unscored) == ["original"] and not results.split("add2.seed1").drops
    assert "dev.json" in caplog.text and "no drops" in caplog.text


def test_predictions_that_cannot_be_paired_with_a_split_are_refused(root):
    shutil.copy(root / "said/original.json", root / "mine.json")
    shutil.copy(root / "said/original.json", root / "said/original.csv")
    for said, message in {
        "mine.json": "no split named",
        "said": "Remove one",
        ".": "no file",
        "x": "not exist",
    }.items():
        with pytest.raises(UrqaError, match=message):
            score(root / "suite", root / said)


def test_unlabelled_gold_is_refused_but_gets_its_predictions_written(sample, tmp_path):
    blind, said = [record.blind() for record in sample], {sample[0].id: urqa.Prediction(answer="x", raw="It is x")}
    with pytest.raises(UrqaError, match="unlabelled"):
        score(blind, said)
    with Scorer(out=tmp_path) as scorer:
        scorer.add("test", blind, said)
        assert list(scorer.finish().unscored) == ["test"]
    assert read_run(tmp_path).predictions("test") == said


def test_facts_outside_the_context_score_officially_with_a_warning(sample, tmp_path, caplog):
    title = sample[0].paragraphs[0].title
    facts = [urqa.Fact(title, 99, 0), urqa.Fact("Nowhere", 0, None)]
    write_records([replace(sample[0], facts=facts)], tmp_path / "dev.json")
    write_json(tmp_path / "said.json", {"sp": {sample[0].id: [(title, 99)]}})
    assert score(tmp_path / "dev.json", tmp_path / "said.json").splits[0].scores["sp_recall"] == 50
    assert "fullwiki" in caplog.text and "points past" in caplog.text


def test_a_dict_of_answers_can_be_scored(sample):
    assert score("sample", {record.id: record.answer for record in sample[:15]}).split("sample").scores["em"] == 25


def test_a_run_finds_its_suite_after_a_move_and_shows_flips_without_it(root, sample, monkeypatch):
    monkeypatch.chdir(root)
    results = score(root / "suite", root / "said", out=root / "run")
    alone = read_run(shutil.copytree(root / "run", root.parent / "elsewhere" / "run"))
    assert (alone.results, alone.gold()) == (results, str(root / "suite"))
    monkeypatch.chdir(root.parent)
    moved = root.rename(root.with_name("moved"))
    assert (read_run(moved / "run").gold(), alone.gold()) == (str(moved / "suite"), None)
    questions = alone.questions("add2.seed1")
    assert sum(questions.scores["em"]) == 54
    assert [(flip.question, flip.lost) for flip in questions.flips] == [(r.question, ["em"]) for r in sample[:6]]
    assert alone.predictions("add2.seed1")[sample[0].id].answer == "x"


@pytest.mark.parametrize("name", ["results.json", "predictions/drop-hop.json", "questions/original.json"])
def test_a_foreign_file_is_never_overwritten(root, name):
    write_json(root / "run" / name, "mine")
    with pytest.raises(UrqaError, match="not written by urqa"):
        score(root / "suite", root / "said", out=root / "run")
    assert [path.read_bytes() for path in (root / "run").rglob("*") if path.is_file()] == [b'"mine"\n']


def test_predictions_that_already_lie_in_the_run_stay_as_they_are(root):
    shutil.copytree(root / "said", root / "run/predictions")
    assert score(root / "suite", root / "run", out=root / "run") == score(
        root / "suite", root / "run", out=root / "run"
    )
    assert file_hash(root / "run/predictions/original.json") == file_hash(root / "said/original.json")


def test_a_fault_in_a_later_split_leaves_the_earlier_run_whole(root):
    before = score(root / "suite", root / "said", out=root / "run")
    (root / "said/drop-hop.json").write_text("{", encoding="utf-8")
    with pytest.raises(UrqaError, match="drop-hop"):
        score(root / "suite", root / "said", out=root / "run")
    assert read_run(root / "run").results == before


def test_a_folder_that_is_not_a_current_run_is_explained(tmp_path):
    with pytest.raises(UrqaError, match="not a run"):
        read_run(tmp_path)
    for content, message in (({"format_version": 99}, "newer urqa"), ({"format_version": 1}, "damaged")):
        write_json(tmp_path / "results.json", content)
        with pytest.raises(UrqaError, match=message):
            read_run(tmp_path)


def test_what_an_earlier_run_left_is_kept_and_named(root, caplog):
    score(root / "suite", root / "said", out=root / "run")
    score(root / "suite", root / "said/original.json", out=root / "run")
    assert "earlier run's files, which are not in these results: add2.seed1" in caplog.text
    assert (root / "run/predictions/add2.seed1.json").exists()


def test_own_columns_go_through_evaluate_score_export_corpus_and_report(cli, tmp_path):
    rows = [
        "Q,Gold,A,B,Proof",
        "Where did Ada die?,Lund,Norr makes clocks. It is old.,Ada was a smith. She died in Lund.,She died in Lund.",
    ]
    (tmp_path / "quiz.csv").write_text("\n".join(rows))
    (tmp_path / "mine.py").write_text("def answer(record):\n    return 'Lund'\n")
    (tmp_path / "said.json").write_text(json.dumps({"Where did Ada die?": "Answer: Lund\nSupport: [2]"}))
    columns = [
        f"--column={each}"
        for each in ("question=Q", "answer=Gold", "context=A", "context=B", "supporting_sentences=Proof")
    ]
    scores = json.loads(cli("urqa-data", "score", "quiz.csv", "said.json", "--json", *columns, cwd=tmp_path).stdout)
    assert [scores["splits"][0]["scores"][name] for name in ("em", "para_em")] == [100, 100]
    cli("urqa-data", "export", "quiz.csv", "--out=mix", "--for=chat", *columns, cwd=tmp_path)
    assert json.loads((tmp_path / "mix/train.jsonl").read_bytes())["messages"][1]["content"].endswith("Support: [2]")
    cli("urqa-data", "corpus", "quiz.csv", "--out=corpora", *columns, cwd=tmp_path)
    options = "--model=mine.py:answer", "--retriever=bm25", "--corpus=corpora", "--out=run", "--json"
    scores = json.loads(cli("urqa-model", "evaluate", "quiz.csv", *options, *columns, cwd=tmp_path).stdout)
    assert [scores["splits"][0]["scores"][name] for name in ("em", "recall@2")] == [100, 100]
    assert "not shown" not in cli("urqa-data", "report", "run", "--out=page.html", cwd=tmp_path).stderr
