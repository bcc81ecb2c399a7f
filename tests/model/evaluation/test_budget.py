import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import urqa
from urqa import UrqaError
from urqa.core import drawn, draws
from urqa_model import FunctionReader, evaluate, plan
from urqa_model.evaluation.budget import allot
from urqa_model.evaluation.planning import smallest_drop


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget") / "suite"
    urqa.debias("sample", folder, sets=["add2", "rivals"], seeds=[1, 2, 3])
    urqa.probe("sample", folder, sets=["rivals-cut", "drop-hop"], seeds=[1, 2, 3])
    return folder


@pytest.fixture
def system(suite):
    """Right on about two records in three. `system.seen` lists what it was asked."""
    answers = {}
    for file in suite.glob("[!m.]*.json"):
        answers |= {each.question: each.answer for each in urqa.read_records(file)}

    def answer(record):
        reader.seen.append(record)
        return answers[record.question] if draws(1, 0, repr(record.paragraphs))[0] % 3 else "?"

    reader = FunctionReader(answer, version="1")
    reader.seen = []
    return reader


@given(st.integers(0, 1000), st.integers(20, 400), st.integers(0, 100))
def test_a_budget_is_kept_and_each_split_takes_its_first_questions(seed, budget, more):
    order = drawn(map(str, range(80)), seed)
    sizes = {"original": dict.fromkeys(order, 1), "rare": dict.fromkeys(map(str, range(0, 80, 7)), 3)}
    sizes |= {f"add.seed{at}": {id: 1 for id in order if int(id) % 9 != at} for at in (1, 2)}
    small, large = allot(sizes, order, budget, seed), allot(sizes, order, budget + more, seed)
    asked = small.questions
    assert min(budget - 4, 190) < sum(sizes[name][id] for name in asked for id in asked[name]) <= budget
    assert all(asked[name] <= large.questions[name] and asked[name] <= asked["original"] for name in sizes)
    assert asked["add.seed1"].isdisjoint(asked["add.seed2"])
    own, added = asked["original"] - small.pair_only, asked["add.seed1"] | asked["add.seed2"]
    assert own == set(order[: len(own)]) and added == set(order[: len(added)]) and len(own) - len(added) in (0, 1)
    assert asked["rare"] == set([id for id in order if id in sizes["rare"]][: len(own)][: len(asked["rare"])])
    assert len(asked["rare"]) >= min(len(own) - 1, len(sizes["rare"]))


def test_a_run_under_a_budget_pools_its_seeds_and_keeps_the_original_a_random_sample(suite, system, sample, tmp_path):
    results = evaluate(suite, system, budget=120, out=tmp_path)
    assert 114 < len(system.seen) <= 120
    assert max(sizes := [family.n for family in results.families if family.name != "drop-hop"]) - min(sizes) <= 1
    run, family = urqa.read_run(tmp_path), results.family("add2")
    own, before = [run.questions(name) for name in family.splits], run.questions("original")
    right, was = (
        {k: v for each in own for k, v in zip(each.keys, each.scores["em"], strict=True)},
        dict(zip(before.keys, before.scores["em"], strict=True)),
    )
    assert len(family.splits) > 1 and family.n == len(right) and not family.deviations
    assert family.drops["em"].points == pytest.approx(100 * sum(was[key] - right[key] for key in right) / len(right))
    first = drawn([record.id for record in sample], 0)[: results.split("original").n]
    assert before.pair_only and set(before.keys) - set(before.pair_only) == set(first)
    assert results.split("original").scores["em"] == pytest.approx(100 * sum(map(was.get, first)) / len(first))
    assert "survives_cut" in results.family("rivals-cut").shares
    again = urqa.score(suite, tmp_path)
    assert [(each.n, each.scores, each.drops) for each in again.families] == [
        (each.n, each.scores, each.drops) for each in results.families
    ]
    assert urqa.report(tmp_path, out=tmp_path / "page.html").flips


def test_the_plan_is_what_the_run_asks_and_a_larger_budget_only_adds(suite, system, tmp_path):
    planned = plan(suite, system, budget=60, out=tmp_path / "run")
    assert not system.seen and not (tmp_path / "run").exists() and planned.tokens > 100 * planned.requests
    results = evaluate(suite, system, budget=60, out=tmp_path / "run")
    assert planned.requests == len(system.seen)
    assert {each.name: each.questions for each in planned.splits}["rivals"] == results.family("rivals").n
    further = plan(suite, system, budget=150, out=tmp_path / "run")
    assert further.stored == planned.requests
    evaluate(suite, system, budget=150, out=tmp_path / "run")
    assert planned.requests + further.requests == len(system.seen) <= 150
    assert max(Counter(map(repr, system.seen)).values()) == 1


def test_a_named_split_costs_only_its_own_pairs(suite, system):
    pairs = len(urqa.read_records(suite / "rivals.seed1.json"))
    results = evaluate(suite, system, splits=["rivals.seed1"])
    assert len(system.seen) == 2 * pairs < 120 and "--split original" in results.notes[0]
    assert evaluate(suite, system, splits=["rivals.seed1"], limit=5).split("rivals.seed1").paired == 5
    assert evaluate(suite, system, splits=["rivals.seed1", "original"]).split("original").n == 60


def test_the_smallest_drop_shrinks_with_the_pairs():
    assert smallest_drop(5) is None and smallest_drop(8) == 75
    assert 7 < smallest_drop(100) < 11 and 2 < smallest_drop(1000) < 2.5


def test_bad_budgets_are_refused(suite, system):
    for options, message in [({"budget": 3}, "too small"), ({"budget": 50, "limit": 5}, "either")]:
        with pytest.raises(UrqaError, match=message):
            evaluate(suite, system, **options)


def test_a_dry_run_sends_nothing_and_writes_no_batch(suite, cli, tmp_path):
    command = "urqa-model", "evaluate", suite, "--batch", tmp_path / "b", "--model", "m", "--budget", 100, "--dry-run"
    assert "Smallest drop" in (text := cli(*command).stdout) and max(map(len, text.splitlines())) <= 100
    assert 94 < json.loads(cli(*command, "--json").stdout)["requests"] <= 100
    assert not list(tmp_path.rglob("*.jsonl"))
