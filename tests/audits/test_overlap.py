import json

import pytest

from benchmarks.baselines import plain_audit
from tests.audits.records import made
from urqa.audits.overlap import surroundings
from urqa.audits.summary import audit_records

# By kind of fault: the real record, an invented twin, and (flagged, bridge, no_span).
CASES = {
    "the window stays in its sentence": (
        "daad21e4",
        made(
            "Where was the husband of Ada Venn born?",
            "Dorvash",
            [["Venn was born in Dorvash.", "Orchards cover hills nearby."]],
        ),
        (1, 1, 0),
    ),
    "any occurrence counts": (
        "5a727bb9",
        made(
            "What silent comedy starred Ada Venn?",
            "Gulls",
            [["Critics praised Gulls warmly, and after all of this Gulls is a silent comedy."]],
        ),
        (1, 1, 0),
    ),
    "the answer is a whole sentence": (
        "5ac120c5",
        made("Which firm owns it?", "Venn & Co", [["Venn & Co."]]),
        (0, 1, 0),
    ),
    "the answer is only inside a word": (
        "5a9ca266",
        made("Which country is the film director from?", "America", [["An American film director."]]),
        (0, 1, 1),
    ),
}


def counts(record):
    overlap = audit_records([record], "").word_overlap
    return overlap.flagged, overlap.bridge, overlap.no_span


@pytest.mark.parametrize("kind", CASES)
def test_hard_cases(kind, hard_case):
    assert counts(hard_case(CASES[kind][0])) == CASES[kind][2]


@pytest.mark.parametrize("kind", CASES)
def test_invented_twins_of_the_hard_cases(kind):
    assert counts(CASES[kind][1]) == CASES[kind][2]


def test_punctuation_takes_a_slot_and_is_then_dropped():
    record = made(answer="Venn", gold=[["Far red, green, blue VENN (one) two three four."]])
    assert surroundings(record) == [{"red", "green", "blue", "one", "two", "three"}]


@pytest.mark.parametrize(
    ("sentence", "flagged"), [("red Venn", 0), ("red blue Venn tall", 1), ("red blue Venn tall wide", 0)]
)
def test_it_takes_two_words_and_65_percent(sentence, flagged):
    assert counts(made("Who is red and blue?", "Venn", [[sentence]]))[0] == flagged


def test_comparisons_are_not_counted_even_without_a_type():
    untyped = [
        made("Is it red?", "no", type=None, id="a"),
        made("Ada Venn or Bo Tarn?", type=None, id="b"),
        made(type=None, id="c"),
    ]
    assert audit_records([made(type="comparison"), *untyped], "").word_overlap.bridge == 1


@pytest.mark.parametrize("name", ["2wiki/dev.json", "hotpotqa/dev_distractor.json"])
def test_a_separate_implementation_flags_the_same_questions(name, data, real):
    plain = plain_audit.audit(json.loads((data / name).read_bytes()), paper_only=True)["word_overlap"]
    overlap = audit_records(real(name), "").word_overlap
    assert (overlap.ids, overlap.bridge) == (plain["ids"], plain["bridge"])
