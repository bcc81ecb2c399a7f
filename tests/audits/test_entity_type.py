import pytest

from tests.audits.records import made
from urqa.audits.entity_type import asked_kind
from urqa.audits.summary import audit_records
from urqa.text.taggers import TaggedSpan


def audit_entity_type(records, tagger=None):
    return audit_records(records, "", tagger=tagger).entity_type


@pytest.mark.parametrize(
    ("question", "answer", "alone", "rival"),
    [
        (
            "When did the maker of Gulls (1921 film) die?",
            "3 May 1950",
            "It is from 1921. He died May 3, 1950.",
            "In 1901.",
        ),
        ("Which country is its maker from?", "France", "He was a French director in France.", "A Danish play."),
        ("How many live there?", "4,200", "In 2010 it had 4,200 people.", "It has three mills."),
        ("Where was he born?", "Dorvash", "He was born in May in Dorvash, Kalemsar.", "He moved to Norrskeda."),
        ("Who is Ada Venn's father?", "Bo Tarn", "Ada Venn was born to Bo Tarn in Upper Dorvash.", "Ivy Quell wept."),
    ],
)
def test_a_rival_of_the_asked_kind_removes_the_shortcut(question, answer, alone, rival):
    found = audit_entity_type(
        [
            made(question, answer, [[alone]], others=[["nothing here."]], id="alone"),
            made(question, answer, [[alone]], others=[[rival]], id="distracted"),
            made(question, answer, [[alone], [rival]], id="rivalled"),
            made(question, answer, [["nothing here."]], id="absent"),
        ]
    )
    assert (found.gold.ids, found.gold.share) == (["alone", "distracted"], 50)
    assert (found.context.ids, found.context.share) == (["alone"], 25)


@pytest.mark.parametrize(
    "record",
    [
        made("What did the man who built it study?"),
        made("When the mill burned, what was lost?"),
        made("Who is older, Ada Venn or Bo Tarn?", type="comparison"),
        made(answerable=False),
    ],
)
def test_other_questions_are_not_checked(record):
    assert asked_kind(record) is None
    assert audit_entity_type([record]).gold.share is None


def test_without_supporting_facts_only_the_context_is_checked():
    found = audit_entity_type([made(facts=None)])
    assert (found.gold.flagged, found.context.flagged) == (None, 1)


def test_a_tagger_replaces_the_rules_for_places():
    record = made("Where is it?", "Dorvash", [["It stands in Dorvash, Kalemsar, in Gothic Style."]])

    def tagger(texts):
        return [[TaggedSpan(13, 20, "GPE"), TaggedSpan(22, 30, "LOC"), TaggedSpan(35, 47, "NORP")] for _ in texts]

    assert audit_entity_type([record]).gold.flagged == 0
    assert audit_entity_type([record], tagger).gold.flagged == 1
