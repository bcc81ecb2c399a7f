"""Official figures that mislead stay as they are, with a warning and a note."""

import unicodedata

import pytest

from tests.scoring.test_scorer import one, record
from urqa import Fact, Paragraph, Prediction, Scorer
from urqa.scoring.tables import result_notes

COMPOSED = "Andr\N{LATIN SMALL LETTER E WITH ACUTE}"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


@pytest.mark.parametrize("said", ["A An", "?"])
def test_a_gold_answer_that_normalises_to_nothing(said, caplog):
    records = [record(0, answer="A An", dataset="hotpotqa"), record(1, dataset="hotpotqa")]
    split = one(records, {"0": Prediction(answer=said), "1": Prediction(answer="Tam")})
    assert (split.scores["em"], split.scores["f1"]) == (100, 50)
    (note,) = split.notes
    assert "1 of 2 questions" in note and "'A An'" in note and note in caplog.text


@pytest.mark.parametrize(("gold", "said"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_accents_in_another_form_are_wrong_with_a_count_and_an_example(gold, said, caplog):
    fields = {"answer": gold, "facts": [Fact(gold, 0, 0)], "evidences": [("Vel", "father", gold)]}
    records = [record(id, paragraphs=[Paragraph(gold, ["One."])], **fields) for id in range(4)]
    names = (said, said.upper(), gold, "Ren\N{LATIN SMALL LETTER E WITH ACUTE}")
    split = one(
        records,
        {
            str(id): Prediction(answer=name, facts=[(name, 0)], evidence=[("Vel", "father", name)])
            for id, name in enumerate(names)
        },
    )
    assert [split.scores[name] for name in ("em", "sp_em", "evi_em")] == [25] * 3
    for what, note in zip(("answers", "titles", "triples"), split.notes, strict=True):
        assert f"2 of 4 questions, predicted {what}" in note and note in caplog.text
        assert r"Andre\u0301" in note and r"Andr\xe9" in note


def test_titles_of_whole_paragraphs_are_checked_too():
    gold = record(0, segmented=False, paragraphs=[Paragraph(COMPOSED, ["One."])], facts=[Fact(COMPOSED, None, 0)])
    split = one([gold], {"0": Prediction(facts=[(DECOMPOSED, 0)])})
    assert split.scores["para_em"] == 0 and "predicted titles" in split.notes[0]


def test_a_wrong_sentence_under_the_right_title_is_no_matter_of_accents(caplog):
    gold = record(0, paragraphs=[Paragraph(COMPOSED, ["One.", "Two."])], facts=[Fact(COMPOSED, 0, 0)])
    assert one([gold], {"0": Prediction(answer=COMPOSED, facts=[(COMPOSED, 1)])}).notes == []
    assert not caplog.text


def test_a_warning_that_every_split_shares_is_given_once(caplog):
    scorer = Scorer(audit=False)
    for name in ("original", "add2.seed1"):
        scorer.add(name, [record(0, answer="The")], {"0": Prediction(answer=name)})
    assert caplog.text.count("only articles") == 1
    assert sum(note.startswith("original, add2: on 1 of 1") for note in result_notes(scorer.finish())) == 1
