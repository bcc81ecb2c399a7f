"""What is reached by two ways comes out alike."""

import json

import pytest
from msgspec.structs import replace

import urqa
from urqa.formats.passages import passage_of
from urqa.reporting.comparison import compare_systems
from urqa.reporting.systems import read_systems
from urqa.scoring.tables import result_tables


def right(records):
    return {record.key: record.answer for record in records}


def test_a_lone_file_with_source_ids_has_its_audit_breakdown(sample, tmp_path):
    def groups(records):
        with urqa.Scorer() as scorer:
            split = scorer.add("dev", records, {r.key: urqa.Prediction(answer=r.answer) for r in records})
        return [(group.name, group.n) for group in split.groups if group.by == "audit"]

    assert groups([replace(record, source_id="doc") for record in sample[:12]]) == groups(sample[:12]) != []


def test_a_training_mix_names_the_suites_own_questions(sample, tmp_path):
    urqa.export([replace(sample[0], source_id="doc")], tmp_path, "chat")
    assert json.loads((tmp_path / "train.jsonl").read_bytes())["source_id"] == sample[0].id


@pytest.mark.parametrize("form", [dict, lambda scores: sorted(scores.items(), key=lambda pair: -pair[1])])
def test_scores_by_passage_are_ranked(sample, form):
    said = {}
    for record in sample[:4]:
        order = sorted(range(len(record.paragraphs)), key=record.gold.__contains__)
        scores = {passage_of(record.paragraphs[at]).id: rank for rank, at in enumerate(order)}
        said[record.key] = urqa.Prediction(retrieved=form(scores))
    assert urqa.score(sample[:4], said).splits[0].scores["recall@5"] == 100


@pytest.mark.parametrize("counts", [False, True])
def test_a_corpus_lists_the_answers_that_count(sample, tmp_path, counts):
    urqa.corpus([replace(sample[0], answer_aliases=["Other"], aliases_count=counts)], tmp_path, layout="flashrag")
    row = json.loads((tmp_path / "original/test.jsonl").read_bytes())
    assert row["golden_answers"] == [sample[0].answer, *["Other"] * counts]


@pytest.mark.parametrize(("said", "lenient"), [("35", 0), ("It is 3.5.", 100), ("About (3.50) yards", 100)])
def test_the_lenient_match_reads_numbers_as_drop_does(said, lenient):
    gold = [{"passage": "Text.", "query_id": "1", "question": "How far?", "ref_text": "3.5"}]
    assert urqa.score(gold, {"1": said}).splits[0].scores["lenient_em"] == lenient


def test_token_counts_stay_out_of_the_official_file(sample, tmp_path):
    urqa.score(sample[:1], {sample[0].key: urqa.Prediction(answer="x", tokens=(1, 2))}, out=tmp_path)
    assert list(json.loads((tmp_path / "predictions/original.json").read_bytes())) == ["answer", "sp", "evidence"]


class Agreeing:
    def __init__(self, name):
        self.settings, self.asked = {"judge": name}, False

    def verdicts(self, sheet, aliases):
        self.asked = True
        return sheet.scores["em"], []

    def wait(self):
        pass


def test_the_metric_is_checked_before_a_judge_is_asked(sample):
    with pytest.raises(urqa.UrqaError, match=r"no sp_em.*judge_em"):
        urqa.score(sample[:2], right(sample[:2]), metric="sp_em", judge=(judge := Agreeing("a")))
    assert not judge.asked


def test_only_metrics_that_can_be_chosen_are_offered():
    with pytest.raises(urqa.UrqaError, match="Choose a --metric") as raised:
        urqa.score([{"id": "2hop__1_2", "question": "Who?", "answer": "Tam"}], {"2hop__1_2": "Tam"}, metric="sp_em")
    assert "answer_em" not in str(raised.value)


def test_the_table_by_rule_follows_the_score_that_both_counts_by(sample):
    records = [replace(record, rule="mine") for record in sample[:1]]
    wordy = {record.key: urqa.Prediction(answer=f"{record.answer} is my guess") for record in records}
    scorer = urqa.Scorer(audit=False, metric="lenient_em")
    for name in ("original", "other"):
        scorer.add(name, records, wordy)
    (table,) = (table for table in result_tables(scorer.finish()) if table.title.endswith("by rule"))
    assert table.rows[-1][3:] == ["100.0", "100.0", "0.0", "100.0"]


def test_runs_with_other_scorers_or_judges_are_not_paired(sample, tmp_path):
    def unpaired(name, **options):
        urqa.score(sample[:4], right(sample[:4]), out=tmp_path / name, **options)
        rows = compare_systems(read_systems([tmp_path / "first", tmp_path / name], ["first", name], None))
        return {row.metric: row.unpaired for row in rows if row.system == name}

    urqa.score(sample[:4], right(sample[:4]), out=tmp_path / "first", judge=Agreeing("a"))
    assert unpaired("scorer", dataset="hotpotqa")["em"] == "scored with different scorers"
    judged = unpaired("judge", judge=Agreeing("b"))
    assert (judged["em"], judged["judge_em"]) == (None, "scored with different judges")
