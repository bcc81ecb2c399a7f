import json
import random

import ir_measures
import pytest

import urqa
from urqa import Fact, Paragraph, Prediction, Record, UrqaError
from urqa.chains.depths import hop_depths
from urqa.formats.passages import passage_id

DEPTHS = (2, 5, 10)
SPLITS = ("original", "add2.seed1", "counterfactual.seed1", "rivals.seed1")


@pytest.fixture(scope="module")
def runs(corpora, beir):
    """By split and question, passages with scores that often tie."""
    draw, made = random.Random(0), {}
    for name in SPLITS:
        passages, _, gold = beir(corpora / name)
        made[name] = {
            key: {id: float(draw.randrange(6)) for id in [*own, *draw.sample(sorted(passages), 14)]}
            for key, own in gold.items()
        }
    return made


def write_trec(path, run):
    lines = [f"{key} Q0 {id} 1 {score} mine\n" for key, found in run.items() for id, score in found.items()]
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(random.Random(1).sample(lines, len(lines))))


def ranked(found):
    return sorted(found, key=lambda id: (found[id], id), reverse=True)


def test_recall_equals_ir_measures_and_has_paired_drops(suite, corpora, runs, beir, tmp_path):
    for name, run in runs.items():
        write_trec(tmp_path / f"{name}.trec", run)
    results = urqa.score(suite, tmp_path, out=tmp_path / "run")
    assert results.settings["corpus"] == "pooled"
    by_question = {}
    for name, run in runs.items():
        qrels = {key: dict.fromkeys(own, 1) for key, own in beir(corpora / name)[2].items()}
        for depth in DEPTHS:
            theirs = {each.query_id: each.value for each in ir_measures.iter_calc([ir_measures.R @ depth], qrels, run)}
            scores = results.split(name).scores
            assert scores[f"recall@{depth}"] == pytest.approx(100 * sum(theirs.values()) / len(theirs), abs=1e-4)
            assert scores[f"all_gold@{depth}"] == pytest.approx(
                100 * [*theirs.values()].count(1) / len(theirs), abs=1e-4
            )
            by_question[name, depth] = theirs
    own, original = by_question["rivals.seed1", 5], by_question["original", 5]
    drop = results.split("rivals.seed1").drops["recall@5"]
    assert drop.points == pytest.approx(100 * sum(original[key] - own[key] for key in own) / len(own), abs=1e-4)
    assert drop.points_interval[0] < drop.points < drop.points_interval[1]
    assert urqa.score(suite, tmp_path, corpus=corpora).splits == results.splits
    again = urqa.score(suite, tmp_path / "run")
    assert [split.scores for split in again.splits] == [split.scores for split in results.splits]


FORMS = {
    "ids": lambda key, found, run: {"id": key, "retrieved": [each["_id"] for each in found]},
    "titles": lambda key, found, run: {"id": key, "retrieved": [each["title"] for each in found]},
    "scored": lambda key, found, run: {"id": key, "retrieved": run},
    "pairs": lambda key, found, run: {"id": key, "retrieved": [[each["_id"], 0.5] for each in found]},
    "hipporag": lambda key, found, run: {"id": key, "retrieved": ["{title}\n{text}".format(**each) for each in found]},
    "flashrag": lambda key, found, run: {
        "id": key,
        "golden_answers": ["x"],
        "output": {"retrieval_result": [{"id": "7", "contents": '"{title}"\n{text}'.format(**each)} for each in found]},
    },
}


@pytest.mark.parametrize("form", [*FORMS, "beir", "lists", "official", "dict"])
def test_every_form_of_a_ranking_scores_alike(form, suite, corpora, runs, beir, tmp_path):
    name = "counterfactual.seed1"
    passages, run, gold = beir(corpora / name)[0], runs[name], suite / f"{name}.json"
    write_trec(tmp_path / "run.txt", run)
    lists = {key: ranked(found) for key, found in run.items()}
    given = tmp_path / "said.json"
    if form in FORMS:
        rows = [FORMS[form](key, [passages[id] for id in ids], run[key]) for key, ids in lists.items()]
        given.write_text(json.dumps(rows))
    elif form == "dict":
        given = {key: Prediction(retrieved=ids) for key, ids in lists.items()}
    else:
        given.write_text(json.dumps({"beir": run, "lists": lists, "official": {"retrieved": lists}}[form]))
    expected = urqa.score(gold, tmp_path / "run.txt").splits[0].scores
    assert 0 < expected["recall@5"] < 100
    assert urqa.score(gold, given).splits[0].scores == expected


def answers(suite, name):
    return {record.key: record.answer for record in urqa.read_records(suite / f"{name}.json")}


def test_a_pooled_run_leaves_out_what_a_pool_undoes_and_tells_failures_apart(suite, corpora, beir, tmp_path):
    passages, _, gold = beir(corpora / "original")
    right, keys = answers(suite, "original"), sorted(gold)
    lost, misread, lucky = keys[:6], keys[6:9], keys[9:10]
    said = {key: "wrong" if key in lost + misread else answer for key, answer in right.items()}
    other = {key: next(id for id in passages if id not in own) for key, own in gold.items()}
    run = {key: dict.fromkeys([other[key], *own[key in lost + lucky :]], 1) for key, own in gold.items()}
    write_trec(tmp_path / "original.trec", run)
    (tmp_path / "original.json").write_text(json.dumps(said))
    (tmp_path / "drop-hop.json").write_text(json.dumps(answers(suite, "drop-hop")))
    results = urqa.score(suite, tmp_path, out=tmp_path / "run")
    measures = results.split("original").measures
    counts = [
        measures[name] * len(keys) / 100 for name in ("retrieval_failure", "reading_failure", "right_without_gold")
    ]
    assert counts == pytest.approx([6, 3, 1], abs=1e-3)
    assert "pooled corpus undoes" in results.unscored["drop-hop"]
    urqa.report(tmp_path / "run", out=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "67% of wrong answers are retrieval failures" in page and "still answered" not in page
    (tmp_path / "original.trec").unlink()
    assert "drop-hop" in urqa.score(suite, tmp_path, corpus=corpora).unscored
    assert "drop-hop" not in urqa.score(suite, tmp_path).unscored


def test_a_system_that_only_ranks_the_given_paragraphs_is_not_pooled(suite, tmp_path):
    for name in ("original", "drop-hop"):
        records = urqa.read_records(suite / f"{name}.json")
        rows = [{"id": r.id, "answer": "x", "retrieved": [each.title for each in r.paragraphs]} for r in records]
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    results = urqa.score(suite, tmp_path)
    assert "corpus" not in results.settings and "still_answered" in results.split("drop-hop").measures
    assert results.split("original").scores["recall@10"] == 100


@pytest.mark.parametrize("by", ["_id", "title"])
def test_the_originals_corpus_is_refused_for_a_changed_split(by, suite, corpora, beir):
    passages, _, gold = beir(corpora / "original")
    said = {key: Prediction(retrieved=[passages[id][by] for id in own] + [*passages][:1]) for key, own in gold.items()}
    with pytest.raises(UrqaError, match="searched another corpus"):
        urqa.score(suite / "counterfactual.seed1.json", said)


def test_ids_of_another_corpus_are_never_scored_as_misses(sample):
    with pytest.raises(UrqaError, match="no passage id or title"):
        urqa.score(sample, {record.key: Prediction(retrieved=["17", "4"]) for record in sample})
    result = urqa.score(sample, {each.key: Prediction(answer=each.answer, retrieved=["17"]) for each in sample}).splits[
        0
    ]
    assert result.scores["em"] == 100 and "recall@5" not in result.scores
    assert any("retrieval is not scored" in note for note in result.notes)


def test_a_broken_trec_line_is_named(sample, tmp_path):
    (tmp_path / "run").write_text(f"{sample[0].id} Q0 A 1 2.0 x\n{sample[0].id} Q0 Two words 2 1.0 x\n")
    with pytest.raises(UrqaError, match="line 2"):
        urqa.score(sample, tmp_path / "run")


def test_recall_for_each_hop_and_titles_that_several_passages_share():
    pages = [("Tam", "Tam was born in Oss."), ("Vel (film)", "Vel is by Tam."), ("Tam", "Tam died.")]
    paragraphs = [Paragraph(title, [text]) for title, text in pages]
    facts = [Fact("Tam", 0, 0), Fact("Vel (film)", 0, 1)]
    record = Record(
        id="a", question="Where was the director of Vel born?", paragraphs=paragraphs, facts=facts, answer="Oss"
    )
    assert hop_depths(record) == {1: 1, 0: 2}

    def scored(*retrieved):
        return urqa.score([record], {"a": Prediction(retrieved=list(retrieved))}).splits[0]

    scores = scored(passage_id(*pages[2]), passage_id(*pages[1]), passage_id(*pages[0])).scores
    assert [scores[name] for name in ("hop1_recall@2", "hop2_recall@2", "hop2_recall@5", "recall@2")] == [
        100,
        0,
        100,
        50,
    ]
    assert any("share some gold titles" in note for note in scored("Tam").notes)
    assert scored("Vel (film)", "Vel (film)", "Tam").scores["recall@2"] == 50


def test_a_fullwiki_file_is_scored_by_title(real):
    records = real("hotpotqa/dev_fullwiki.json")
    assert any(record.lacks_gold for record in records)
    said = {record.key: Prediction(retrieved=list({fact.title for fact in record.facts})) for record in records}
    result = urqa.score(records, said).splits[0]
    assert (result.n, result.scores["recall@2"]) == (len(records), 100)


def test_the_audit_finds_last_paragraphs_that_the_question_alone_leads_to():
    def record(number, word):
        pages = [(f"Film{number}", f"By Person{number}."), (f"Person{number}", f"A {word} of Town{number}.")]
        return Record(
            id=str(number),
            question=f"Where is the sculptor{number} behind Film{number} from?",
            paragraphs=[Paragraph(title, [text]) for title, text in pages],
            facts=[Fact(title, 0, at) for at, (title, _) in enumerate(pages)],
            answer=f"Town{number}",
        )

    records = [record(number, f"sculptor{number}" if number < 3 else "person") for number in range(12)]
    found = urqa.audit_bias(records).splits[0].retrieval
    assert (found.ids, found.checked, found.share, found.passages) == (["0", "1", "2"], 12, 25, 24)
