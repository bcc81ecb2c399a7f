import logging

import pytest
from msgspec.structs import replace

from tests.record_files import write_records
from urqa import UrqaError
from urqa.runtime.files import RESOURCES, read_text
from urqa_model.steps.executor import Turn
from urqa_model.steps.step import Step
from urqa_model.studies.decompositions.data import Example, load_divisions
from urqa_model.studies.decompositions.strategies import STRATEGIES


def passages(examples):
    return {passage for example in examples for passage in example.passages}


def test_the_sample_joins_whole_and_no_passage_is_on_both_sides(sample, tmp_path):
    division = load_divisions(["sample"], ["sample"], [], None)["hotpotqa"]
    assert {example.id for example in division.train + division.test} == {record.id for record in sample}
    assert division.by == "passage" and len(division.train) > len(division.test) > 10
    assert not passages(division.train) & passages(division.test)
    write_records(reversed(sample), tmp_path / "reversed.json")
    assert load_divisions(["sample"], [tmp_path / "reversed.json"], [], None)["hotpotqa"] == division


def test_breaks_own_sets_are_used_where_both_are_given(sample, tmp_path):
    text = read_text(RESOURCES / "sample_qdmr.csv").replace("HOTPOT_dev_", "HOTPOT_train_", 50)
    (tmp_path / "both.csv").write_text(text, encoding="utf-8")
    division = load_divisions([tmp_path / "both.csv"], ["sample"], [], None)["hotpotqa"]
    assert (division.by, len(division.train), len(division.test)) == ("BREAK", 50, len(sample) - 50)


def test_what_does_not_join_is_counted(sample, tmp_path, caplog):
    fullwiki = replace(sample[0], paragraphs=[sample[0].paragraphs[sample[0].gold[0]]])
    write_records([fullwiki, sample[1].blind(), *sample[4:]], tmp_path / "some.json")
    with caplog.at_level(logging.INFO, "urqa"):
        load_divisions(["sample"], [tmp_path / "some.json"], [], None)
    assert "joined; 2 not in the files; 1 no gold paragraphs; 1 no answer." in caplog.text
    write_records([replace(sample[0], id="other")], tmp_path / "none.json")
    with pytest.raises(UrqaError, match="joined by id"):
        load_divisions(["sample"], [tmp_path / "none.json"], [], None)


def test_the_real_files_join_and_divide_by_passage(data):
    hotpot = [data / "hotpotqa" / name for name in ("dev_distractor.json", "dev_gold_present.json")]
    divisions = load_divisions([data / "break/high_level_dev.csv"], hotpot, [data / "drop/dev_break.jsonl"], None)
    assert {name: len(of.train) + len(of.test) for name, of in divisions.items()} == {"hotpotqa": 432, "drop": 1272}
    for division in divisions.values():
        assert not passages(division.train) & passages(division.test)


STEPS = (Step("mills", "select"), Step("forges", "select"), Step("which is older of #1 , #2", "comparison"))
EXAMPLE = Example("drop", "q", "Which is older?", STEPS, ("Text.",), (("Oak", "Ash"),))
LAST = "which is older of A , B?"


@pytest.mark.parametrize(
    ("name", "question", "context"),
    [
        ("no-decomposition", "Which is older?", "Text."),
        ("explicit", LAST, "Text."),
        ("explicit-decomposition", LAST, "#1: mills? #2: forges? Text."),
        ("explicit-everything", LAST, "#1: mills? A. #2: forges? B. #3: which is older of #1 , #2? Text."),
        ("implicit", "[select] [comparison] Which is older?", "Text."),
        ("implicit-duplicates", "[select] [select] [comparison] Which is older?", "Text."),
        ("explicit-implicit", f"[select] [comparison] {LAST}", "Text."),
    ],
)
def test_what_each_strategy_shows_at_its_last_step(name, question, context):
    strategy = STRATEGIES[name]
    plan = strategy.plan(EXAMPLE)
    turn = Turn(0, plan, ("A", "B")[: len(plan) - 1])
    assert (strategy.question(EXAMPLE, turn, 1), strategy.context(EXAMPLE, turn)) == (question, context)


def test_unordered_operators_come_in_a_seeded_order():
    strategy = STRATEGIES["implicit-unordered"]
    shown = {strategy.question(EXAMPLE, Turn(0, strategy.plan(EXAMPLE), ()), seed) for seed in range(20)}
    assert shown == {"[select] [comparison] Which is older?", "[comparison] [select] Which is older?"}


def test_the_target_of_several_spans_scores_as_right():
    pytest.importorskip("scipy")
    assert EXAMPLE.match(EXAMPLE.target) == (1, 1)
    assert EXAMPLE.match("Ash") == (0, 0.5)
