"""The path from plan to prediction, with a scripted span model."""

import json

import pytest

from urqa.core.errors import UrqaError
from urqa.core.record import Paragraph, Record
from urqa_model.readers.stepwise.findings import Span
from urqa_model.readers.stepwise.following import GivenSteps
from urqa_model.readers.stepwise.solving import take_steps

CONTEXT = [
    Paragraph("Grey Tide (film)", ["Grey Tide is a 1931 British film.", "", " With Tom Hale, by Ada M. Venn."]),
    Paragraph("Rust and Rain", ["Rust and Rain is a 1950 English film by Otto Brandt."]),
    Paragraph("Ada Venn (rower)", ["Ada Venn (born 1990) is a Dutch rower."]),
    Paragraph(
        "Ada Venn (director)",
        ["Ada May Venn (3 May 189012 June 1980) was a German-born American director.", "She made Grey Tide."],
    ),
    Paragraph("Otto Brandt", ["Otto Brandt (1 May 1900 – 1950) was a German director.", "He was born in Kiel."]),
]  # fmt: skip
SCRIPT = {
    "Who is the director of Grey Tide?": {"Tom Hale": 0.6, "Ada M. Venn": 0.3},
    "Who is the director of Rust and Rain?": {"Otto Brandt": 0.9},
    "Who is the composer of Grey Tide?": {"Tom Hale": 0.9},
    "When was Ada Venn born?": {"German": 0.5, "May 1890": 0.4},
    "When did Ada Venn die?": {"June 1980": 0.9},
    "When was Otto Brandt born?": {"1 May 1900": 0.9},
    "When did Otto Brandt die?": {"1950": 0.9},
    "Where was Otto Brandt born?": {"Kiel": 0.9},
    "What is the nationality of Ada Venn?": {"American": 0.7, "German": 0.2},
    "What is the nationality of Otto Brandt?": {"German": 0.9},
    "Which country is Grey Tide from?": {"British": 0.9},
    "Which country is Rust and Rain from?": {"English": 0.9},
    "When was Grey Tide released?": {"1931": 0.9},
    "When was Rust and Rain released?": {"1950": 0.9},
    "the maker of the 1950 English film?": {"Otto Brandt.": 0.9},
}


def scripted(requests):
    return [
        [Span(at, at + len(said), p) for said, p in SCRIPT.get(question, {}).items() if (at := text.find(said)) >= 0]
        for question, text in requests
    ]  # fmt: skip


def solve(question, given=None, paragraphs=CONTEXT, **fields):
    record = Record(id="1", question=question, paragraphs=paragraphs, **fields)
    (prediction,) = take_steps([record], read_hops=scripted, read_free=scripted, given=given)
    return prediction


def test_a_chain_follows_the_name_that_leads_somewhere():
    prediction = solve("When did the director of film Grey Tide die?")
    assert prediction.answer == "12 June 1980"
    assert prediction.facts == [("Grey Tide (film)", 2), ("Ada Venn (director)", 0)]
    assert prediction.evidence == [
        ("Grey Tide", "director", "Ada M. Venn"),
        ("Ada M. Venn", "date of death", "12 June 1980"),
    ]
    assert prediction.trace == [
        "#1 Who is the director of Grey Tide? → Ada M. Venn [Grey Tide (film), sentence 2] "
        "→ paragraph “Ada Venn (director)”",
        "#2 When did Ada Venn die? → 12 June 1980 [Ada Venn (director), sentence 0]",
    ]
    assert prediction.flags is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("In what year was Otto Brandt born?", "1900"),
        ("Which film came out first, Rust And Rain or Grey Tide?", "Grey Tide"),
        ("Which film came out later, Rust And Rain or Grey Tide?", "Rust And Rain"),
        ("Which film has the director who is older, Rust and Rain or Grey Tide?", "Grey Tide"),
        ("Which film has the director who died first, Rust and Rain or Grey Tide?", "Rust and Rain"),
        ("Who is younger, the director of Grey Tide or the director of Rust and Rain?", "Otto Brandt"),
        ("Who lived longer, Otto Brandt or Ada Venn (director)?", "Ada Venn (director)"),
        ("Who had a shorter life, Otto Brandt or Ada Venn (director)?", "Otto Brandt"),
        ("Was Otto Brandt born before Ada Venn (director)?", "no"),
        ("Are Grey Tide and Rust and Rain from the same country?", "yes"),
        ("Are Grey Tide and Rust and Rain from different countries?", "no"),
        ("Are Grey Tide and Otto Brandt from the same country?", "no"),
        ("Are the directors of films Grey Tide and Rust and Rain from the same country?", "yes"),
    ],
)
def test_comparisons_in_code(question, answer):
    assert solve(question).answer == answer


def test_being_from_a_country_depends_on_what_the_paragraph_is_about():
    assert solve("Are Grey Tide and Otto Brandt from the same country?").evidence == [
        ("Grey Tide (film)", "country of origin", "British"),
        ("Otto Brandt", "country of citizenship", "German"),
    ]


def test_a_title_that_the_model_overlooked_is_still_followed():
    paragraphs = [Paragraph("Grey Tide", ["With Tom Hale, by Otto Brandt."]), CONTEXT[4]]
    assert solve("Where was the director of Grey Tide born?", paragraphs=paragraphs).answer == "Kiel"


def test_added_sentences_and_paragraph_order_change_only_the_positions():
    padded = [Paragraph(p.title, ["The weather is a mild one today.", *p.sentences]) for p in reversed(CONTEXT)]
    question = "When did the director of film Grey Tide die?"
    before, after = solve(question), solve(question, paragraphs=padded)
    assert (after.answer, after.evidence) == (before.answer, before.evidence)
    assert after.facts == [(title, sentence + 1) for title, sentence in before.facts]


def test_what_cannot_be_answered_has_no_answer():
    assert solve("What links these films?").answer is None
    assert solve("Who directed Grey Tide?", paragraphs=[]).answer is None
    assert solve("Who died first, Otto Brandt or Ada Venn (rower)?").answer is None
    lost = solve("Where was the composer of Grey Tide born?")
    assert (lost.answer, lost.flags) == (None, ["no-link"])


@pytest.fixture
def qdmr(tmp_path):
    def write(question, decomposition, *operators):
        (path := tmp_path / "steps.csv").write_text(
            f'question_id,question_text,decomposition,operators\nx,"{question}","{decomposition}","{list(operators)}"',
            encoding="utf-8",
        )
        return GivenSteps(path)

    return write


def test_given_steps_mix_free_questions_and_hops(qdmr):
    given = qdmr(
        "Home town ?", "return the maker of the 1950 English film ;return where was #1 born", "select", "project"
    )
    prediction = solve("Home town?", given)
    assert (prediction.answer, prediction.flags) == ("Kiel", ["given-steps"])
    assert prediction.facts == [("Rust and Rain", 0), ("Otto Brandt", 1)]


@pytest.mark.parametrize(("word", "answer"), [("lowest", "Grey Tide"), ("last", "Rust and Rain")])
def test_a_given_comparison_answers_with_the_name(qdmr, word, answer):
    steps = (
        f"return when was Grey Tide released ;return when was Rust and Rain released ;return which is {word} of #1 , #2"
    )
    assert solve("Which?", qdmr("Which?", steps, "select", "select", "comparison")).answer == answer


def test_the_rules_take_over_from_steps_that_cannot_be_read_or_belong_to_another_question(qdmr):
    given = qdmr("Where was Otto Brandt born?", "return towns ;return number of #1", "select", "aggregate")
    assert (solve("Where was Otto Brandt born?", given).answer, solve("When did Otto Brandt die?", given).flags) == (
        "Kiel",
        None,
    )


def test_musiques_steps_do_not_leak_their_answers(tmp_path):
    hops = [
        {"id": 1, "question": "Rust and Rain >> director", "answer": "LEAK", "paragraph_support_idx": 0},
        {"id": 2, "question": "#1 >> place of birth", "answer": "LEAK", "paragraph_support_idx": 0},
    ]
    paragraphs = [{"idx": 0, "title": "T", "paragraph_text": "LEAK", "is_supporting": True}]
    row = {"id": "2hop__1_2", "question": "Home town?", "answer": "LEAK", "paragraphs": paragraphs}
    (path := tmp_path / "steps.jsonl").write_text(json.dumps(row | {"question_decomposition": hops}), encoding="utf-8")
    prediction = solve("Home town?", GivenSteps(path), segmented=False)
    assert (prediction.answer, prediction.paragraphs, prediction.facts) == ("Kiel", [1, 4], None)
    assert "LEAK" not in repr(prediction)


def test_a_file_without_steps_is_refused():
    with pytest.raises(UrqaError, match="no decompositions"):
        GivenSteps("sample")


@pytest.mark.parametrize(
    ("relation", "family", "model_says", "answer"),
    [
        ("father", "He was the son of the Dutch painter Odo van Lorn and Isa Holt.", "Bo Kell", "Odo van Lorn"),
        ("mother", "He was the son of Odo, Count of Vel and Osk, and Isa of Metz.", "Bo Kell", "Isa of Metz"),
        ("mother", "He was born in Kiel to Maria Holt and Odo Lorn.", "Tim Lorn", "Maria Holt"),
        ("father", "He was the son of Maria Holt and her husband Odo Lorn.", "Maria Holt", "Odo Lorn"),
        ("child", "He is the father of the actress Isa de Lorn.", "Tim Lorn", "Isa de Lorn"),
        # The model's choice stands where the text bears it out, or names no such relative of the subject.
        ("father", "He was the son of King Odo II of Vel.", "Odo II", "Odo II"),
        ("father", "His mother was the daughter of Odo Holt.", "Bo Kell", "Bo Kell"),
        ("mother", "He was the son of Odo Lorn.", "Bo Kell", "Bo Kell"),
    ],
)
def test_a_relative_that_the_text_names_outright_corrects_the_model(monkeypatch, relation, family, model_says, answer):
    question = f"Who is the {relation} of Tim Lorn?"
    monkeypatch.setitem(SCRIPT, question, {model_says: 0.9})
    paragraph = Paragraph("Tim Lorn", ["Tim Lorn was a poet who admired Bo Kell.", family])
    assert solve(question, paragraphs=[paragraph]).answer == answer
