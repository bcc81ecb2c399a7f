"""Parity with the official scorers. expected.json holds what they printed; the baseline follows their method."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.baselines import official_score
from urqa.datasets import metrics
from urqa.scoring.from_files import score

DECIMALS = {"hotpot_cogqa.json": 4, "hotpot_other.json": 4, "2wiki_made.json": 2, "musique_made.jsonl": 1}


@pytest.mark.parametrize("name", DECIMALS)
def test_scores_equal_what_the_official_scorer_printed(data, tmp_path, name):
    case = json.loads((data / "scoring/expected.json").read_text(encoding="utf-8"))[name]
    gold, aliases = data / case["gold"], data / case["aliases"] if "aliases" in case else None
    (split,) = score(gold, data / "scoring" / name, aliases=aliases, out=tmp_path).splits
    expected = pytest.approx(case["percent"], abs=0.51 * 10 ** -DECIMALS[name])
    assert {key: split.scores[key] for key in case["percent"]} == expected
    assert score(gold, tmp_path, aliases=aliases).splits[0].scores == split.scores


words = st.sampled_from(
    ["the", "A", "an", "yes", "No", "noanswer", "Vel", "vel,", "İs", "é", "o'n", "–", "a-b", ".", ""]
)
texts = st.lists(words, max_size=4).map(" ".join)
facts = st.lists(st.tuples(st.sampled_from(["Vel", "vel", "Orn"]), st.integers(0, 1)), max_size=4)
triples = st.lists(st.tuples(*[st.sampled_from(["The Vel", "the vel.", "Vel"])] * 3), max_size=3)
rows = st.lists(st.tuples(texts.filter(bool), texts, facts, facts, triples, triples), min_size=1, max_size=6)


@given(texts)
def test_normalisation_follows_the_official_method(text):
    assert metrics.normalize(text) == official_score.clean_answer(text)


@pytest.mark.parametrize("type", ["compositional", "bridge"])
@given(rows=rows)
def test_awkward_strings_score_as_by_the_official_method(tmp_path_factory, type, rows):
    fact, triple = [("Vel", 0)], [("a", "b", "c")]
    gold, said = [], {"answer": {}, "sp": {}, "evidence": {}}
    for id, row in enumerate([("x", "x", fact, fact, triple, triple), *rows]):
        gold.append({"_id": str(id), "type": type, "question": "?", "context": [], "answer": row[0]})
        gold[-1] |= {"supporting_facts": row[2]} | ({"evidences": row[4]} if type == "compositional" else {})
        for missing, (task, value) in enumerate(zip(said, row[1::2], strict=True), 4):
            if id != missing:
                said[task][str(id)] = value
    folder = tmp_path_factory.mktemp("parity")
    (folder / "gold.json").write_text(json.dumps(gold), encoding="utf-8")
    (folder / "said.json").write_text(json.dumps(said), encoding="utf-8")
    expected = official_score.score(gold, said, {})
    scores = score(folder / "gold.json", folder / "said.json").splits[0].scores
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_each_answer_figure_is_the_best_over_the_aliases():
    assert metrics.answer_match("red fox", ("red", "red fox of orn")) == pytest.approx((0, 2 / 3, 1, 1))


def test_only_musique_gives_part_credit_beside_yes_and_no():
    assert metrics.answer_match("yes", ("Yes Minister",))[1] == 0
    assert metrics.answer_match("yes", ("Yes Minister",), True)[1] == pytest.approx(2 / 3)


def test_only_musique_gives_an_f1_where_both_sides_are_empty():
    assert metrics.answer_match("the", ("The",))[:2] == metrics.set_match([], [])[:2] == (1, 0)
    assert metrics.answer_match("the", ("The",), True)[:2] == metrics.set_match([], [], plain=True)[:2] == (1, 1)


def test_two_spellings_of_one_triple_count_once():
    gold = [(("Vel", "Vel Orn"), "father", ("Tam",)), (("Tam",), "country", ("Norland",))]
    twice = [("Vel", "father", "Tam"), ("Vel Orn", "father", "Tam")]
    assert metrics.aliased_triple_match(twice, gold) == pytest.approx((0, 2 / 3, 1, 0.5))
    assert metrics.aliased_triple_match([*twice, ("Tam", "country", "Norland")], gold) == metrics.RIGHT


def test_a_spelling_that_fits_two_triples_leaves_the_other_its_own():
    gold = [(("Vel", "Orn"), "r", ("x",)), (("Orn",), "r", ("x",))]
    assert metrics.aliased_triple_match([("Orn", "r", "x"), ("Vel", "r", "x")], gold) == metrics.RIGHT


@pytest.mark.parametrize(
    ("said", "gold", "right"),
    [
        ("It was the Red Fox.", "red fox", True),
        ("Norlandic", "Norland", False),
        ("No, they are not.", "no", True),
        ("Yes, there is no difference.", "no", False),
    ],
)
def test_the_lenient_match_wants_whole_words(said, gold, right):
    assert metrics.lenient_match(said, (gold,)) is right
