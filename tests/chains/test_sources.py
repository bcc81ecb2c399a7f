import pytest
from msgspec.structs import replace

from urqa.chains import check_for, statement
from urqa.chains.sources import chain_of
from urqa.core.record import Fact, Hop, Paragraph, Record
from urqa.core.split import NO_ANSWER, UNANSWERABLE, Skip
from urqa.edit.rearrange import gold_copies
from urqa.splits.adversarial import adversarial_split
from urqa.splits.adversarial.invert import invert
from urqa.splits.counterfactual.changing import counterfactual
from urqa.text.leads import subject_name

ISLANDS = Record(
    id="a",
    type="comparison",
    question="Are Orsk Island and Velm Island located in the same country?",
    answer="yes",
    paragraphs=[Paragraph(name, [f"{name} is an island in Norway."]) for name in ("Orsk Island", "Velm Island")],
    facts=[Fact("Orsk Island", 0, 0), Fact("Velm Island", 0, 1)],
    evidences=[("Orsk Island", "country", "Norway"), ("Velm Island", "country", "Norway")],
)


def test_one_shared_word_does_not_tie_a_triple_to_another_subjects_paragraph():
    assert [link.fact for link in chain_of(replace(ISLANDS, facts=ISLANDS.facts[1:])).links] == [None, ISLANDS.facts[1]]


def test_triples_are_checked_although_the_record_has_steps_too():
    stepped = replace(ISLANDS, hops=[Hop("Where is Orsk Island?", "Norway", 0)])
    assert invert(stepped).verified
    contradicted = replace(stepped, evidences=[stepped.evidences[0], ("Velm Island", "country", "Peru")])
    assert invert(contradicted).reason == "the gold answer contradicts the evidence"


def test_a_counterfactual_renames_the_names_of_the_lead_and_no_later_words():
    director = [
        "Donald Muller (1917 – 2012), known as Don Medford, was one of America's busiest film directors.",
        " He was born in Detroit, worked as Harbour Master, and was a sailor.",
    ]
    record = Record(
        id="a",
        type="compositional",
        question="Where was the director of film Harbour Lights born?",
        answer="Detroit",
        paragraphs=[
            Paragraph("Harbour Lights", ["Harbour Lights is a 1960 film directed by Don Medford."]),
            Paragraph("Don Medford", director),
        ],
        facts=[Fact("Harbour Lights", 0, 0), Fact("Don Medford", 1, 1)],
        evidences=[("Harbour Lights", "director", "Don Medford"), ("Don Medford", "place of birth", "Detroit")],
    )
    changed = counterfactual(record, 1)
    assert changed.question == record.question
    assert "Muller" not in changed.paragraphs[1].text


def test_a_title_may_hold_is_a():
    assert subject_name("Two Is a Family is a 2016 film.") == "Two Is a Family"
    assert subject_name("Ada Lorn Is a painter.") == "Ada Lorn"


def test_an_unanswerable_comparison_is_not_inverted():
    record = replace(ISLANDS, answerable=False)
    assert invert(record) == adversarial_split().make(record, 0) == Skip(UNANSWERABLE)


def test_a_comparison_with_a_users_own_type_is_inverted():
    (made,) = adversarial_split().make(replace(ISLANDS, type="easy"), 0)
    assert (made.rule, made.answer) == ("invert", "no")


def test_a_record_with_facts_and_no_answer_is_counted_as_such():
    assert gold_copies(replace(ISLANDS, answer=None)) == Skip(NO_ANSWER)


@pytest.mark.parametrize("name", ["Ada le Roux", "Ada van der Vel", "Ada Šimek"])
def test_a_name_goes_on_after_a_particle_or_with_any_latin_capital(name):
    assert statement(check_for("director"), "Ada", f"Vel is a film directed by {name}.").value == name
