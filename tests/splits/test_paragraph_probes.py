import pytest

from urqa import Skip
from urqa.formats.layouts import to_record
from urqa.formats.official import official_row
from urqa.splits.registry import all_splits


def record(titles="abGcHdef", **changes):
    row = {
        "_id": "q",
        "question": "Who?",
        "answer": "Oma",
        "context": [[title, [f"{title} one.", f"{title} two."]] for title in titles],
        "supporting_facts": [["H", 1], ["G", 0]],
    }
    return to_record(row | changes)[0]


def titles(name, source):
    made = all_splits()[name].make(source, 0)
    return made.reason if isinstance(made, Skip) else ["".join(p.title for p in new.paragraphs) for new in made]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("closed-book", [""]),
        ("gold-only", ["GH"]),
        ("drop-hop", ["abcHdef", "abGcdef"]),
        ("gold-first", ["GHabcdef"]),
        ("gold-middle", ["abcGHdef"]),
        ("gold-last", ["abcdefGH"]),
        ("gold-apart", ["GabcdefH"]),
    ],
)
def test_paragraphs(name, expected):
    assert titles(name, record()) == expected


def test_four_gold_paragraphs_spread_evenly():
    source = record("GHIJabcdef", supporting_facts=[[title, 0] for title in "GHIJ"])
    assert titles("gold-apart", source) == ["GabHcdIefJ"]


def test_drop_hop_removes_copies_too_and_names_what_it_dropped():
    first, second = all_splits()["drop-hop"].make(record("GaHG"), 0)
    assert titles("drop-hop", record("GaHG")) == ["aH", "GaG"]
    assert (first.id, first.source_id, first.dropped) == ("q_drop1", "q", "G")
    assert [fact.title for fact in second.facts] == ["G"]


@pytest.mark.parametrize("name", ["gold-only", "drop-hop", "gold-last"])
def test_unknown_gold_is_skipped(name):
    assert titles(name, record("abG")) == "a gold paragraph is missing"
    assert titles(name, record(answer="", supporting_facts=[])) == "no supporting facts"
    assert (
        titles(name, record(context=[["G", ["x"]], ["G", ["y"]], ["H", ["z", "w"]]]))
        == "different paragraphs share a gold title"
    )


def test_musique_hops_follow_their_paragraphs():
    paragraphs = [
        {"idx": at, "title": "Same", "paragraph_text": f"Text {at}.", "is_supporting": at in (1, 3)} for at in range(5)
    ]
    hops = [{"id": at, "question": "Q", "answer": "A", "paragraph_support_idx": at} for at in (3, 1)]
    row = {"id": "2hop__1_2", "question": "Q?", "answer": "A", "paragraphs": paragraphs, "question_decomposition": hops}
    new = official_row(all_splits()["gold-first"].make(to_record(row)[0], 0)[0])
    assert [(p["idx"], p["paragraph_text"]) for p in new["paragraphs"] if p["is_supporting"]] == [
        (0, "Text 1."),
        (1, "Text 3."),
    ]
    assert [hop["paragraph_support_idx"] for hop in new["question_decomposition"]] == [1, 0]
