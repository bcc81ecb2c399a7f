import json

import pytest

import urqa
from urqa import Prediction, UrqaError
from urqa_model import FunctionReader, evaluate


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searching")
    urqa.debias("sample", folder / "suite", sets=["rivals"], seeds=[1])
    urqa.probe("sample", folder / "suite", sets=["counterfactual", "drop-hop"], seeds=[1])
    urqa.corpus(folder / "suite", folder / "corpora")
    return folder


def searching(record, corpus):
    return Prediction(answer="no", retrieved=[passage.id for passage in corpus.search(record.question)])


def test_a_function_gets_the_question_and_its_splits_corpus_and_resumes(folder, tmp_path):
    seen = []

    def spy(record, corpus):
        seen.append((record, corpus.name))
        return searching(record, corpus)

    system = FunctionReader(spy, version="1")
    results = evaluate(folder / "suite", system, corpus=folder / "corpora", out=tmp_path)
    assert not any(record.paragraphs or record.answer or record.facts for record, _ in seen)
    # A counterfactual keeps its question, and still has to be asked of its own corpus.
    assert len(seen) == sum(split.n for split in results.splits)
    assert {name for _, name in seen} == {"original", "rivals.seed1", "counterfactual.seed1"}
    assert "pooled corpus undoes" in results.unscored["drop-hop"]
    bundled = evaluate(folder / "suite", "none", retriever="bm25")
    assert [each.scores["recall@5"] for each in results.splits] == [each.scores["recall@5"] for each in bundled.splits]
    seen.clear()
    assert evaluate(folder / "suite", system, corpus=folder / "corpora", out=tmp_path).splits == results.splits
    assert not seen
    assert urqa.score(folder / "suite", tmp_path).split("rivals.seed1").scores == results.split("rivals.seed1").scores


def test_a_reader_behind_a_retriever_sees_only_what_was_retrieved(folder, tmp_path):
    def first_title(record):
        assert len(record.paragraphs) <= 10
        return Prediction(answer=record.paragraphs[0].title, facts=[(record.paragraphs[0].title, 0)])

    results = evaluate(folder / "suite", first_title, retriever="bm25-hops", corpus=folder / "corpora", out=tmp_path)
    titles = {passage.id: passage.title for passage in urqa.read_corpora(folder / "corpora")["rivals.seed1"]}
    said = urqa.read_run(tmp_path).predictions("rivals.seed1").values()
    assert said and all(each.answer == titles[each.retrieved[0]] for each in said)
    assert results.split("original").scores["sp_em"] is None and "retriever:bm25-hops" in results.signature


def test_only_the_second_round_finds_the_last_paragraph_among_rivals(folder):
    one, two = (evaluate(folder / "suite", "none", retriever=name).family("rivals") for name in ("bm25", "bm25-hops"))
    assert one.scores["hop2_recall@2"] < 25
    assert two.scores["hop2_recall@5"] > one.scores["hop2_recall@5"] + 30


def test_a_background_is_searched_too(folder, sample, tmp_path):
    rows = [{"title": f"Decoy {at}", "text": sample[0].question} for at in range(10)]
    (tmp_path / "more.json").write_text(json.dumps(rows))
    urqa.corpus(folder / "suite", tmp_path / "corpora", background=tmp_path / "more.json", splits=["rivals"])
    results = evaluate(folder / "suite", "none", retriever="bm25", corpus=tmp_path / "corpora", out=tmp_path / "run")
    questions = urqa.read_run(tmp_path / "run").questions("original")
    assert questions.scores["recall@10"][questions.keys.index(sample[0].key)] == 0
    assert "background" in results.settings and "lacks it" in results.unscored["counterfactual.seed1"]


def test_a_system_that_does_not_fit_the_options_is_refused(folder, sample, tmp_path):
    urqa.corpus(sample[:9], tmp_path)
    for system, options, message in [
        (lambda record: "x", {"corpus": folder / "corpora"}, "Add --retriever"),
        (searching, {}, "pass --corpus"),
        ("none", {}, "needs --retriever"),
        ("none", {"retriever": "dense"}, "not a retriever"),
        (searching, {"corpus": tmp_path}, "pooled from another original"),
        (searching, {"corpus": folder / "suite"}, "has no corpora.json"),
    ]:
        with pytest.raises(UrqaError, match=message):
            evaluate(folder / "suite", system, **options)


def test_the_command_runs_a_function_from_a_file(folder, tmp_path, cli):
    (tmp_path / "mine.py").write_text(
        "def answer(record, corpus):\n    return corpus.search(record.question)[0].title\n"
    )
    arguments = "evaluate", folder / "suite", "--corpus", folder / "corpora", "--limit", 5, "--json", "--model"
    results = json.loads(cli("urqa-model", *arguments, f"{tmp_path / 'mine.py'}:answer").stdout)
    assert results["splits"][0]["n"] == 5 and results["settings"]["corpus"] == "pooled"
    assert "no function" in cli("urqa-model", *arguments, f"{tmp_path / 'mine.py'}:other", status=1).stderr
