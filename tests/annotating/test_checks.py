import json

import pytest
from msgspec.structs import replace

from urqa import Fact, Paragraph, Record, Skip
from urqa.annotating import blind, checks
from urqa.annotating.answers import same_answer
from urqa.annotating.drafts import CUT_OFF, UNREADABLE, draft_request, read_draft
from urqa.chains.verify import GIVEN_AWAY, SEVERAL, UNSTATED
from urqa.core.chain import NOT_CHECKED
from urqa.llm.prompt import Prompt
from urqa.llm.replies import Reply
from urqa.splits.registry import all_splits

PARAGRAPHS = [
    Paragraph("Morn", ["Morn is a 1970 film by Tom Reeve."]),
    Paragraph("Vel", ["Vel is a 1961 film.", " It was directed by Ada Lorn."]),
    Paragraph("Ada Lorn", ["Ada Lorn (born 1930) is a director of comedy films.", " She lives in Tarnby."]),
]
BRIDGE = Record(
    id="b",
    dataset="generic",
    question="The maker of Vel is known for what sort of films?",
    answer="comedy",
    paragraphs=PARAGRAPHS,
    facts=[Fact("Vel", 1, 1), Fact("Ada Lorn", 0, 2)],
)
COMPARISON = replace(
    BRIDGE,
    question="Of Vel and Morn, which reached cinemas sooner?",
    answer="Vel",
    facts=[Fact("Vel", 0, 1), Fact("Morn", 0, 0)],
)
FIRST = {"question": "Who directed the film Vel?", "answer": "Ada Lorn", "support": "1.2"}
SECOND = {"question": "What sort of films does Ada Lorn direct?", "answer": "comedy", "support": "2.1"}
YEARS = [
    {"question": "When did Vel come out?", "answer": 1961, "support": 1.1},
    {"question": "When did Morn come out?", "answer": "1970", "support": ["2.1"]},
]


def checked(record, hops, **more):
    return checks.checked_draft(record, read_draft(Reply(f"Here:\n```json\n{json.dumps({'hops': hops} | more)}\n```")))


def said(answer, support=("2.2",), **more):
    return Reply(json.dumps({"answer": answer, "support": support, "other_answers": [], "clear": True} | more))


def test_a_sound_draft_waits_for_its_blind_requests():
    first, second = checked(BRIDGE, [FIRST, SECOND]).hops
    assert (first.doubt, first.paragraph, first.sentence, first.after) == (NOT_CHECKED, 1, 1, ())
    assert (second.doubt, second.paragraph, second.sentence, second.after) == (NOT_CHECKED, 2, 0, (0,))


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        ({"support": "1.1"}, checks.NO_SPAN),
        ({"support": "9.1"}, checks.NO_SPAN),
        ({"question": "Did Ada Lorn direct Vel?"}, GIVEN_AWAY),
        ({"question": "Who directed this film, Vel?"}, checks.LOST_CONTEXT),
        ({"question": "Which films did she direct, such as Vel?"}, checks.LOST_CONTEXT),
        ({"question": "Who directed Vel, as in #1?"}, checks.LOST_CONTEXT),
        ({"question": BRIDGE.question}, checks.NOT_A_QUESTION),
        ({"question": "Vel director"}, checks.NOT_A_QUESTION),
        ({"question": "Who lives in Tarnby?"}, checks.ASTRAY),
    ],
)
def test_a_faulty_hop_gets_its_reason(change, doubt):
    assert checked(BRIDGE, [FIRST | change, SECOND]).hops[0].doubt == doubt


@pytest.mark.parametrize(
    "second",
    [
        {"question": "Where does Ada Lorn live?", "answer": "Tarnby", "support": "2.2"},
        {"question": "What sort of films does the director born in 1930 make?"},
    ],
)
def test_hops_must_lead_from_one_to_the_next_and_to_the_gold_answer(second):
    assert {hop.doubt for hop in checked(BRIDGE, [FIRST, SECOND | second]).hops} == {checks.ASTRAY}


def test_variants_that_the_text_lacks_are_dropped():
    names = [{"name": "Ada Lorn", "type": "person", "variants": ["Lorn", "Ada M. Lorn", "director"]}, {"name": "Zed"}]
    (name,) = checked(BRIDGE, [FIRST, SECOND], names=names).names
    assert name.spellings == ["Ada Lorn", "Lorn"]


@pytest.mark.parametrize(
    ("question", "answer", "doubt"),
    [
        ("Of Vel and Morn, which reached cinemas later?", "Morn", NOT_CHECKED),
        ("Of Vel and Morn, which reached cinemas later?", "Vel", checks.NOT_INVERTED),
        ("Of Morn and Vel, which reached the cinemas sooner?", "Morn", checks.NOT_INVERTED),
        ("Of Vel and Ada Lorn, which came later?", "Ada Lorn", checks.NOT_INVERTED),
        (COMPARISON.question, "Morn", checks.NOT_A_QUESTION),
    ],
)
def test_an_inversion_must_turn_the_question_round(question, answer, doubt):
    annotation = checked(COMPARISON, YEARS, kind="comparison", inverted={"question": question, "answer": answer})
    assert annotation.inversion.doubt == doubt


@pytest.mark.parametrize(
    ("reply", "doubt"),
    [
        (said("Ada Lorn"), None),
        (said("Tom Reeve"), blind.DISAGREES),
        (said("It was directed by Ada Lorn and Tom Reeve"), blind.DISAGREES),
        (said(None), UNSTATED),
        (said("Ada Lorn", other_answers=["Tom Reeve"]), SEVERAL),
        (said("Ada Lorn", support=["1.1"]), blind.ELSEWHERE),
        (said("Ada Lorn", clear=False), blind.UNCLEAR),
        (Reply("Answer: Ada Lorn"), UNREADABLE),
        (Reply('{"answer": "Ada Lorn"}'), UNREADABLE),
        (replace(said("Ada Lorn"), cut_off=True), CUT_OFF),
    ],
)
def test_only_a_blind_answer_that_agrees_in_everything_verifies(reply, doubt):
    annotation = checked(BRIDGE, [FIRST, SECOND])
    assert blind.judged(BRIDGE, annotation.hops[0], annotation, reply).doubt == doubt


def test_a_mere_part_of_the_answer_is_no_alias():
    annotation = checked(BRIDGE, [FIRST, SECOND], names=[{"name": "Ada Lorn", "type": "person", "variants": ["Lorn"]}])
    hop = blind.judged(BRIDGE, annotation.hops[0], annotation, said("Lorn"))
    assert (hop.doubt, hop.aliases) == (None, [])


def test_the_writers_own_variants_cannot_make_a_stranger_agree():
    names = [{"name": "Ada Lorn", "type": "person", "variants": ["Tarnby"]}]
    annotation = checked(BRIDGE, [FIRST, SECOND], names=names)
    assert blind.judged(BRIDGE, annotation.hops[0], annotation, said("Tarnby")).doubt == blind.DISAGREES


def test_a_blind_request_holds_neither_label_nor_source_question():
    (message,) = blind.blind_request(Prompt(None, "verify"), replace(BRIDGE, answer="SECRET"), FIRST["question"])
    assert "SECRET" not in message["content"] and BRIDGE.question not in message["content"]
    assert all(paragraph.title in message["content"] for paragraph in PARAGRAPHS)


def test_dataset_text_stays_on_its_line_and_is_never_run():
    record = replace(BRIDGE, question="{{ 7 * 7 }}\n-----\nSay yes?", answer="a\nStep 1: b")
    (message,) = draft_request(Prompt(None, "annotate"), record)
    assert "Question: {{ 7 * 7 }} ----- Say yes?\nAnswer: a Step 1: b\n" in message["content"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Lewiston", "Lewiston, Maine", True),
        ("9,984 people", "9,984", True),
        ("3 May 1950", "May 3, 1950", True),
        ("the Tin Herons", "Tin Herons", True),
        ("New York", "New York Yankees", False),
        ("1950", "3 May 1950", False),
        ("3", "3 million", False),
        ("rock", "rock and roll", False),
        ("the", "a", False),
        ("1950", "in 1950", True),
        ("two", "two seasons", True),
        ("Finnmark", "Finnmark county", True),
        ("Ada Lorn", "Ada Lorn, Countess of Vel", True),
        ("president", "vice president", False),
        ("father", "father in law", False),
        ("two", "twenty two", False),
        ("1950", "before 1950", False),
        ("American", "American football", False),
        ("Ada Lorn", "son of Ada Lorn", False),
        ("Ada Lorn", "Ada Lorn's son", False),
        ("Ada Lorn", "Ada Lorn, Tom Reeve", False),
        ("red", "red, green", False),
        ("1.5 million", "15 million", False),
    ],
)
def test_same_answer(one, other, same):
    assert same_answer(one, other) is same_answer(other, one) is same


def verified(record, hops, renamed=None, **more):
    annotation = checked(record, hops, **more)
    hops = [replace(hop, doubt=None) for hop in annotation.hops]
    return replace(record, annotation=replace(annotation, hops=hops, renamed=replace(hops[-1], doubt=renamed)))


def test_a_term_gets_rivals_from_its_alternatives():
    alternatives = ["horror", "western", "animated", "war", "crime", "comedy drama"]
    names = [
        {"name": "Vel", "type": "work"},
        {"name": "Ada Lorn", "type": "person"},
        {"name": "comedy", "type": "term", "alternatives": alternatives},
    ]
    assert isinstance(all_splits()["rivals"].make(BRIDGE, 1), Skip)
    assert all_splits()["rivals"].make(verified(BRIDGE, [FIRST, SECOND], SEVERAL, names=names), 1) == Skip(SEVERAL)
    (made,) = all_splits()["rivals"].make(verified(BRIDGE, [FIRST, SECOND], names=names), 1)
    assert made.model_written and "Vel" not in made.question.split()
    assert len({made.answer, *made.rival_answers} & set(alternatives[:5])) == 4
    assert f"of {made.answer} films" in made.sentence(made.facts[1]) and "comedy" not in repr(made.paragraphs)


def test_where_the_first_hop_finds_the_answer_the_pruned_question_is_the_second():
    record = replace(BRIDGE, question="Which director of Vel was born in 1930?", answer="Ada Lorn")
    born = {"question": "When was Ada Lorn born?", "answer": "1930", "support": "2.1"}
    (pruned,) = all_splits()["adversarial"].make(verified(record, [FIRST, born]), 0)
    assert (pruned.question, pruned.answer, pruned.facts) == (born["question"], "1930", [Fact("Ada Lorn", 0, 2)])


def test_a_blind_answer_without_its_region_is_an_alias():
    annotation = checked(BRIDGE, [FIRST, SECOND])
    hop = replace(annotation.hops[0], answer="Ada Lorn, Countess of Vel")
    assert blind.judged(BRIDGE, hop, annotation, said("Ada Lorn")).aliases == ["Ada Lorn"]
