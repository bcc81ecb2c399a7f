import pytest
from msgspec.structs import replace

from urqa.chains.comparisons.verdict import CONTRADICTS_EVIDENCE, CONTRADICTS_TEXT, NEITHER_OPTION
from urqa.chains.identity import WRONG_PERSON
from urqa.core.record import Fact, Paragraph, Record
from urqa.core.split import Skip
from urqa.splits.adversarial.invert import NOT_A_COMPARISON, invert

UNDECIDED = "the evidence cannot decide the comparison"
BORN = "Who was born first, Ada Lorn or Bo Vik?"
NATION = "Do Ada Lorn and Bo Vik have the same nationality?"
DIRECTOR = "Which film has the director who was born later, The First Rain or Snow, Or Sleet (Film)?"


def comparison(question, answer, pages, evidences=None, **fields):
    return Record(
        id="q",
        type="comparison",
        question=question,
        answer=answer,
        paragraphs=[Paragraph(title, [text]) for title, text in pages.items()],
        facts=[Fact(title, 0, position) for position, title in enumerate(pages)],
        evidences=evidences,
        **fields,
    )


def people(question, answer, ada, bo, relation=None, values=(), **fields):
    pages = {"Ada Lorn": f"Ada May Lorn {ada}.", "Bo Vik": f"Bo Anders Vik {bo}."}
    evidences = [(name, relation, value) for name, own in zip(pages, values, strict=False) for value in own.split("|")]
    return comparison(question, answer, pages, evidences or None, **fields)


def births(answer, ada, bo, evidence=None, **fields):
    texts = [f"(born {date}) is a poet" for date in (ada, bo)]
    return people(BORN, answer, *texts, "date of birth", (ada, bo) if evidence is None else evidence, **fields)


def films(rain="directed by Ada Lorn"):
    pages = {
        "The First Rain": f"The first rain is a 1970 film {rain}.",
        "Snow, or Sleet (film)": "Snow, or Sleet is a 1960 film directed by Bo Vik.",
        "Ada Lorn": "Ada Lorn( 18 August 193325 May 1994) was a director.",
        "Bo Vik": "Bo Vik( born August 19, 1933) is a director.",
    }
    evidences = [
        ("Snow, or Sleet (film)", "director", "Bo Vik"),
        ("The First Rain", "director", "Ada Lorn"),
        ("Bo Vik", "date of birth", "August 19, 1933"),
        ("Ada Lorn", "date of birth", "18 August 1933"),
    ]
    return comparison(DIRECTOR, "Snow, Or Sleet (Film)", pages, evidences, entity_ids="Q2_Q1_Q4_Q3", answer_id="Q2")


def doubt(record):
    """Why a rewrite that was written is not verified."""
    result = invert(record)
    assert result.verified is False
    return result.unverified_reason


def test_a_bridge_comparison_changes_only_its_question_and_answer():
    record = films()
    assert invert(record) == replace(
        record,
        question=DIRECTOR.replace("born later", "born earlier"),
        answer="The First Rain",
        answer_aliases=["The first rain"],
        answer_id="Q1",
        rule="invert",
        verified=True,
    )


def test_inverting_twice_restores_the_question_and_the_answer():
    twice = invert(invert(replace(films(), question=DIRECTOR)))
    assert (twice.question, twice.answer, twice.answer_id) == (DIRECTOR, "Snow, Or Sleet (Film)", "Q2")
    assert twice.answer_aliases == ["Snow, or Sleet (film)", "Snow, or Sleet"]


@pytest.mark.parametrize(
    ("dataset", "old", "new"),
    [
        ("2wiki", "Ada Lorn (Poet)", "Bo Vik (Cook)"),
        ("generic", "Ada Lorn (Poet)", "Bo Vik (Cook)"),
        ("hotpotqa", "Ada Lorn (Poet)", "Bo Vik (Cook)"),
        ("2wiki", "Ada Lorn", "Bo Vik"),
        ("2wiki", "Ada May Lorn", "Bo Anders Vik"),
        ("hotpotqa", "Ada May Lorn", "Bo Anders Vik"),
    ],
)
def test_the_new_answer_is_spelt_as_the_old_one_was(dataset, old, new):
    pages = {"Ada Lorn (poet)": "Ada May Lorn (born 1946) is a poet.", "Bo Vik (cook)": "Bo Anders Vik (born 1948) is."}
    question = "Who was born first, Ada Lorn (Poet) or Bo Vik (Cook)?"
    result = invert(comparison(question, old, pages, dataset=dataset))
    assert result.answer == new
    assert set(result.answer_aliases) == {"Bo Vik (Cook)", "Bo Vik (cook)", "Bo Vik", "Bo Anders Vik"} - {new}


@pytest.mark.parametrize(
    ("dataset", "new"), [("2wiki", "Bo Vik"), ("generic", "Bo Vik"), ("hotpotqa", "Bo Anders Vik")]
)
def test_where_the_old_answer_fits_every_spelling_the_dataset_decides(dataset, new):
    pages = {"Ada Lorn": "Ada Lorn (born 1946) is a poet.", "Bo Vik": "Bo Anders Vik (born 1948) is a judge."}
    assert invert(comparison(BORN, "Ada Lorn", pages, dataset=dataset)).answer == new


@pytest.mark.parametrize("entity_ids", [None, "Q8_Q9"])
def test_an_unknown_answer_id_is_null(entity_ids):
    assert invert(replace(films(), entity_ids=entity_ids)).answer_id is None


def test_without_evidence_or_sentence_boundaries_the_text_verifies():
    record = films()
    whole = [Fact(fact.title, None, fact.paragraph) for fact in record.facts]
    result = invert(replace(record, evidences=None, facts=whole, segmented=False))
    assert (result.answer, result.verified) == ("The First Rain", True)


def test_the_text_must_credit_the_director():
    assert doubt(films("directed by Cy Moe")) == "the text does not link an option to the person compared"


@pytest.mark.parametrize(("born", "verified"), [(1920, True), (1950, False)])
def test_a_co_director_in_the_context_counts(born, verified):
    record = films("directed by Cy Moe and Ada Lorn")
    co_director = Paragraph("Cy Moe", [f"Cy Moe (born {born}) is a director."])
    assert invert(replace(record, paragraphs=[*record.paragraphs, co_director])).verified is verified


def test_a_bare_year_is_not_1_january():
    assert doubt(births("Ada Lorn", "2016", "17 June 2016")) == UNDECIDED


def test_a_gold_answer_against_the_evidence_is_not_flipped():
    assert invert(births("Ada Lorn", "1973", "1946")).reason == CONTRADICTS_EVIDENCE


@pytest.mark.parametrize("evidence", [("1937", "1946"), ()])
def test_a_gold_answer_against_the_text_is_not_flipped(evidence):
    assert invert(births("Ada Lorn", "1973", "1946", evidence)).reason == CONTRADICTS_TEXT


def test_evidence_that_is_wrong_in_a_harmless_way_still_verifies():
    assert invert(births("Ada Lorn", "11 May 1937", "1946", ("1 May 1937", "1946"))).verified


def test_an_evidence_date_that_belongs_to_another_film_does_not_verify():
    pages = {"Rain 2": "Rain 2 is a 2019 film, the sequel to a film of 2017.", "Snow": "Snow is a 2018 film."}
    evidences = [("Rain 2", "publication date", "2017"), ("Snow", "publication date", "2018")]
    record = comparison("Which film came out first, Rain 2 or Snow?", "Rain 2", pages, evidences)
    assert doubt(record) == "the text cannot decide the comparison"


def test_a_volume_number_is_not_a_year():
    pages = {
        "Lorn v. Vik": "Lorn v. Vik, 429 U.S. 190 (1976), was a case.",
        "Moe v. Orr": "Moe v. Orr, 334 US 131 (1948) (also the Case of 1948) was a case.",
    }
    record = comparison("Which case came first, Lorn v. Vik or Moe v. Orr?", "Lorn v. Vik", pages, dataset="hotpotqa")
    assert invert(record).reason == CONTRADICTS_TEXT


def test_lifespans_are_compared_and_not_deaths():
    record = people("Who lived longer, Ada Lorn or Bo Vik?", "Ada Lorn", "(1865–1947) was", "(1877–1957) was")
    dates = [("Ada Lorn", "1865", "1947"), ("Bo Vik", "1877", "1957")]
    evidences = [
        (name, f"date of {e}", year)
        for name, *years in dates
        for e, year in zip(("birth", "death"), years, strict=True)
    ]
    result = invert(replace(record, evidences=evidences))
    assert (result.answer, result.verified) == ("Bo Vik", True)


@pytest.mark.parametrize(
    ("ada", "evidence", "reason"),
    [
        ("an American", "U.S.", None),
        ("a British-American", "British|American", UNDECIDED),
        ("a", "American", "the text does not state a compared value"),
    ],
)
def test_country_sets(ada, evidence, reason):
    texts = f"is {ada} poet", "is an American poet"
    result = invert(people(NATION, "yes", *texts, "country of citizenship", (evidence, "American")))
    assert (result.answer, result.answer_aliases, result.unverified_reason) == ("no", [], reason)


def test_a_country_of_birth_is_no_nationality_but_is_where_one_is_from():
    texts = "is a Hungarian- born American poet", "is an American poet"
    record = people(NATION, "yes", *texts, "country of citizenship", ("American", "American"))
    assert (invert(record).question, invert(record).verified) == (
        "Do Ada Lorn and Bo Vik have different nationalities?",
        True,
    )
    origin = invert(replace(record, question="Are Ada Lorn and Bo Vik from the same country?"))
    assert origin.question == "Are Ada Lorn and Bo Vik from entirely different countries?"


def test_a_title_that_ends_in_a_question_mark_gets_no_second_one():
    pages = {"Salt": "Salt is a 1950 film.", "Why Ice?": "Why Ice? is a 1960 film."}
    result = invert(comparison("Which film came out first, Salt or Why Ice??", "Salt", pages))
    assert (result.question, result.answer) == ("Which film came out later, Salt or Why Ice?", "Why Ice?")


@pytest.mark.parametrize("with_evidence", [True, False])
def test_a_directors_namesake_verifies_nothing(with_evidence):
    record = films()
    sitarist = Paragraph("Bo Vik", ["Bo Vik( born August 19, 1933) is a sitarist."])
    record = replace(record, paragraphs=[*record.paragraphs[:3], sitarist])
    assert doubt(record if with_evidence else replace(record, evidences=None)) == WRONG_PERSON


def test_a_second_country_in_the_text_makes_the_question_strict():
    question = "Does Ada Lorn have the same nationality as Bo Vik?"
    texts = "is a Greek-American poet", "is an American poet"
    result = invert(people(question, "yes", *texts, "country of citizenship", ("American", "American")))
    assert result.question == "Does Ada Lorn have an entirely different nationality from Bo Vik?"
    assert (result.answer, result.verified) == ("no", True)


def test_a_place_of_death_does_not_outweigh_a_stated_nationality():
    record = people(
        NATION, "yes", "was a Swiss poet", "is a French poet", "country of citizenship", ("France", "French")
    )
    ada = Paragraph("Ada Lorn", ["Ada Lorn was a Swiss poet.", "She was born in Nyon, Switzerland and died in France."])
    record = replace(record, paragraphs=[ada, record.paragraphs[1]], facts=[Fact("Ada Lorn", 1, 0), record.facts[1]])
    assert doubt(record) == "the text cannot decide the comparison"


def test_the_strict_wording_does_not_give_the_answer_away():
    texts = "is a Greek-American poet", "is a Danish poet"
    result = invert(people(NATION, "no", *texts, "country of citizenship", ("American", "Danish")))
    assert "entirely different" in result.question
    assert (result.answer, result.verified) == ("yes", True)


@pytest.mark.parametrize(
    ("ada", "evidence", "gold"), [("a Greek-American poet", "Greek", "no"), ("a Greek poet in the U.S.", "U.S.", "yes")]
)
def test_other_overlaps_in_the_text_are_not_verified(ada, evidence, gold):
    record = people(NATION, gold, f"is {ada}", "is an American poet", "country of citizenship", (evidence, "American"))
    assert doubt(record) == "the text cannot decide the comparison"


def test_hotpotqa_is_verified_by_dates_alone_but_countries_can_contradict_it():
    record = people(NATION, "no", "is a French poet", "is a Danish poet", dataset="hotpotqa")
    assert doubt(record) == "no date can verify the comparison"
    assert invert(replace(record, answer="yes")).reason == CONTRADICTS_TEXT


@pytest.mark.parametrize(("bo", "verified"), [("is a judge", True), ("is a cook, judge, pilot and monk", False)])
def test_counts_must_hold_in_the_text_too(bo, verified):
    question = "Who has a wider scope of profession, Ada Lorn or Bo Vik?"
    result = invert(people(question, "Ada Lorn", "is a poet and painter", bo, "occupation", ("poet|painter", "judge")))
    assert (result.answer, result.verified) == ("Bo Vik", verified)


@pytest.mark.parametrize(("bo", "verified"), [("is a judge", True), ("is a judge and poet", False)])
def test_different_occupations_must_differ_in_the_text_too(bo, verified):
    question = "Did Ada Lorn and Bo Vik have the same occupation?"
    result = invert(people(question, "no", "is a poet", bo, "occupation", ("poet", "judge")))
    assert (result.answer, result.verified) == ("yes", verified)


def test_a_gold_answer_is_mapped_by_its_distinctive_words():
    result = invert(births("Adaline Maria Lorn", "1946", "1948", (), dataset="hotpotqa"))
    assert (result.answer, result.answer_aliases, result.verified) == ("Bo Anders Vik", ["Bo Vik"], True)


@pytest.mark.parametrize("answer", ["and lead guitarist", "yes", "Ada Lorn and Bo Vik"])
def test_a_gold_answer_that_is_neither_option(answer):
    assert invert(births(answer, "1946", "1948")) == Skip(NEITHER_OPTION, answer)


def test_namesakes_keep_their_disambiguators():
    pages = {"Rain (1932 film)": "Rain is a 1932 film.", "Rain (2001 film)": "Rain is a 2001 film."}
    question = "Which film came out first, Rain (1932 Film) or Rain (2001 Film)?"
    assert invert(comparison(question, "Rain (1932 Film)", pages)).answer == "Rain (2001 Film)"


def test_an_option_is_not_answered_from_somebody_else_s_paragraph():
    pages = {"Ada Lorn": "Ada Lorn (born 1964) is a singer. She formed Pit in 1989.", "Owls": "Owls formed in 1985."}
    question = "Which band was founded first, Pit, the band that Ada Lorn was a singer of, or Owls?"
    record = comparison(question, "Owls", pages, dataset="hotpotqa")
    assert (invert(record).answer, doubt(record)) == ("Pit", "an option has no gold paragraph")


def test_what_a_record_lacks_is_named():
    record = births("Ada Lorn", "1946", "1948")
    assert invert(replace(record, answer=None)) == Skip("no gold answer")
    assert doubt(replace(record, facts=None)) == "no supporting facts"
    assert doubt(replace(record, facts=[record.facts[0], Fact("Bo Vik", 0, None)])) == "a gold paragraph is missing"
    assert doubt(replace(record, evidences=record.evidences[:1])) == "the evidence does not cover both options"


@pytest.mark.parametrize(
    ("id", "phrase", "answer", "alias"),
    [
        ("63240f22", "born earlier, The First Day Of Freedom", "The First Day Of Freedom", "The First Day of Freedom"),
        ("01245b60", "", "Jailhouse Rock (Film)", "Jailhouse Rock"),
        ("83d15c08", "older", "Bitter Moon", None),
        ("2ebedc07", "born earlier", "Eight on the Lam", None),
        ("672e5564", "lived a shorter life", "Ernst Bessey", "Ernst Athearn Bessey"),
        ("5a77f2af", "born later", "Leonid Anatolievich Levin", "Leonid Levin"),
    ],
)
def test_hard_cases_that_are_inverted(hard_case, id, phrase, answer, alias):
    result = invert(hard_case(id))
    assert phrase in result.question
    assert (result.answer, result.verified) == (answer, True)
    assert alias in (result.answer_aliases or [None])


@pytest.mark.parametrize("id", ["27987581", "8df60c32"])
def test_hard_cases_that_cannot_be_decided(hard_case, id):
    assert doubt(hard_case(id)) == UNDECIDED


@pytest.mark.parametrize(
    ("id", "reason"),
    [
        ("5a7a0652", CONTRADICTS_TEXT),
        ("5ab9b29c", CONTRADICTS_TEXT),
        ("5a876b26", NEITHER_OPTION),
        ("5a717d4c", NOT_A_COMPARISON.reason),
    ],
)
def test_hard_cases_that_are_never_written(hard_case, id, reason):
    assert invert(hard_case(id)).reason == reason


def test_nearly_every_real_2wiki_comparison_is_kept_and_inverts_back(real):
    records = [record for record in real("2wiki/train.json") if record.is_comparison]
    kept = [(record, result) for record in records if getattr(result := invert(record), "verified", False)]
    assert len(kept) >= 0.97 * len(records)
    for record, result in kept:
        back = invert(result)
        assert back.verified or "entirely" in result.question
        assert back.answer.lower() == record.answer.lower()
        assert back.answer_id == record.answer_id
