import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa.building.hotpot_small.r4c import read_r4c
from urqa.building.hotpot_small.relations import group_relations

GROUPS = {
    "is in": ["is in", "is located in", "is in the", "is located in the", "Is  situated in"],
    "is a book by": ["is a 2015 book by", "is the second book by"],
    "was born in": ["was born in", "is born in", "born in", "is an actress born in"],
    "is directed by": ["is directed by", "is a 2003 horror film directed by"],
    "stars": ["stars", "starred", "is a 1967 drama film starring"],
    "does not stop at": ["does not stop at", "doesn't stop at"],
    "played X in": ["played Kyle in", "plays Riley Blue in"],
}

APART = [
    ("stops at", "does not stop at"),
    ("was crowned in", "was never crowned in"),
    ("is", "isn't"),
    ("served with parole in", "served without parole in"),
    ("was noted for", "was not for"),
    ("was born in", "was born on"),
    ("moved to", "moved from"),
    ("directed", "is directed by"),
    ("defeated", "was defeated"),
    ("coached in", "is coached by Ada Lorn in"),
    ("played in", "is played in"),
    ("released Rain in", "was released in"),
    ("founded Via Nova in", "was founded in"),
    ("is found in", "is founded in"),
    ("is by", "is located by"),
    ("is the father of", "is the son of"),
    ("is the president of", "is the vice president of"),
    ("is the capital city of", "is a city of"),
    ("is north of", "is south of"),
    ("has more members than", "has fewer members than"),
    ("finished second in", "finished third in"),
]


@pytest.mark.parametrize(("name", "members"), GROUPS.items())
def test_wordings_of_one_relation_share_a_name_without_their_context(name, members):
    assert group_relations([members[0], members[0], *members]) == dict.fromkeys(members, name)


@pytest.mark.parametrize(("first", "second"), APART)
def test_direction_negation_and_prepositions_are_kept(first, second):
    groups = group_relations([first, second])
    assert groups[first] != groups[second]


def test_no_before_a_number_is_no_negation():
    groups = group_relations(["was on no. 3 on", "was on number 3 on", "was not on"])
    assert groups["was on no. 3 on"] == groups["was on number 3 on"] != groups["was not on"]


WORDS = st.sampled_from("is was has been a the of by in and that not located born film Ada 3 ( ) , n't".split())  # noqa: SIM905


@given(st.lists(st.lists(WORDS, min_size=1, max_size=7).map(" ".join) | st.text(min_size=1).filter(str.strip)))
def test_any_text_gets_a_name_whatever_the_order(relations):
    groups = group_relations(relations)
    assert groups.keys() == set(relations)
    assert all(groups.values())
    assert groups == group_relations(reversed(relations))


def test_hard_cases_among_every_real_relation(data):
    annotations = read_r4c([data / "r4c/train.json", data / "r4c/dev_csf.json"])
    relations = [step.triple[1] for question in annotations.values() for steps in question for step in steps]
    groups = group_relations([*relations, "stops at", "was on number 3 on"])
    assert groups["does not stop at"] == groups["don't stop at"] != groups["stops at"]
    assert groups["was on no. 3 on"] == groups["was on number 3 on"]
    assert all(
        " not" in f" {groups[raw]}" or "n't" in groups[raw] for raw in groups if " not " in raw and "(" not in raw
    )
