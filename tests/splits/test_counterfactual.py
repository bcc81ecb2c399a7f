import re
from operator import ge

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.chains.bridge_records import ALBUM, SINGER, bridge, comparison, musique
from urqa.core.record import DerivationStep, Fact, Paragraph, Record
from urqa.core.split import Skip
from urqa.edit.draft import OLD_NAME
from urqa.splits.counterfactual.changing import counterfactual
from urqa.splits.counterfactual.distractors import MARKED
from urqa.text.dates import find_dates, parse_date
from urqa.text.tokens import has_words, replace_words

FILM = "Salt Road is a 1950 film directed by Ada Lorn."
TRADE = "She directed films."
seeds = st.integers(0, 10**6)


def everything(record):
    context = [f"{paragraph.title} {paragraph.text}" for paragraph in record.paragraphs]
    return repr([record.question, record.answer, record.answer_aliases, record.evidences, record.hops, context])


def years(record, position):
    return [mention.date.year for mention in find_dates(record.paragraphs[position].text)]


def born_first(first, second, other="Bo Kell", **options):
    """Who was born first, of two people with these (birth, death) years. Two with one surname cannot change names."""
    sides = [
        (name, f"{name} (3 May {birth} – 9 June {death}) was a poet.", "date of birth", f"3 May {birth}")
        for name, (birth, death) in (("Ada Lorn", first), (other, second))
    ]
    return comparison(f"Who was born first, Ada Lorn or {other}?", sides[first > second][0], *sides, **options)


@given(seeds)
def test_names_change_in_titles_text_partial_names_question_and_labels(seed):
    source = bridge(
        ["Tim McLorn is a poet.", "He is the son of Ada McLorn."],
        "mother",
        "Ada McLorn",
        title="Tim McLorn",
        labelled=1,
        biography=['Adelaide "Ada" McLorn (born Mia Holt) is a judge.', "McLorn is the daughter of Bo Kell."],
        last=("father", "Bo Kell"),
        last_labelled=1,
        others=[Paragraph("Kell Prize", ["It honours Bo Kell."]), Paragraph("Lund", ["Lund is a town."])],
        answer_aliases=["B. Kell"],
        answer_id="Q3",
        entity_ids="Q1_Q2",
        evidences_id=[("Q1", "mother", "Q2"), ("Q2", "father", "Q3")],
    )
    changed = counterfactual(source, seed)
    assert not re.search(r"(?i)\b(Ada|Adelaide|Mia|Holt|Bo)\b", everything(changed))
    (child, _, mother), (subject, _, answer) = changed.evidences
    assert [fact.title for fact in changed.facts] == [child, mother] == [p.title for p in changed.paragraphs[:2]]
    assert (subject, answer, changed.id) == (mother, changed.answer, source.id)
    assert (changed.question, child, mother.split()[1]) == (source.question, "Tim McLorn", "McLorn")
    assert changed.sentence(changed.facts[1]) == f"{mother.split()[1]} is the daughter of {answer}."
    assert (changed.answer_id, changed.entity_ids, changed.evidences_id, changed.answer_aliases) == (None, "", [], [])
    assert (changed.old_answer, changed.old_aliases) == ("Bo Kell", ["B. Kell"])


def test_the_seed_chooses_the_names():
    assert counterfactual(bridge(FILM), 1) == counterfactual(bridge(FILM), 1) != counterfactual(bridge(FILM), 2)


@given(seeds, st.sampled_from([("date of birth", "3 May 1901"), ("date of death", "9 June 1980")]))
def test_a_new_date_widens_the_life_and_leaves_no_trace_of_the_old(seed, last):
    life = ["Ada Lorn (3 May 1901 – 9 June 1980) was a director.", "She lived from May 3, 1901 until 1980."]
    changed = counterfactual(bridge(FILM, biography=life, last=last), seed)
    birth, death, *again = years(changed, 1)
    assert birth <= 1901 and death >= 1980 and again == [birth, death]
    assert changed.answer in changed.sentence(changed.facts[1]) and last[1][-4:] not in everything(changed)
    assert parse_date(changed.answer).month != parse_date(last[1]).month


def test_a_place_is_invented_and_its_region_stays():
    source = bridge(FILM, biography=["Lorn was born in Lund, Scania.", TRADE], last=("place of birth", "Lund, Scania"))
    changed = counterfactual(source, 1)
    assert re.fullmatch(r"\w+, Scania", changed.answer) and "Lund" not in everything(changed)
    assert changed.paragraphs[1].text.endswith(f" was born in {changed.answer}. {TRADE}")


def test_a_nationality_changes_with_its_country_and_its_article():
    life = ["Ada Lorn is an American director.", "She has toured the United States."]
    changed = counterfactual(bridge(FILM, biography=life, last=("country of citizenship", "America")), 1)
    assert changed.paragraphs[1].text.endswith(f" is a {changed.answer}n director. She has toured {changed.answer}.")
    assert (changed.evidences[1][2], changed.answer_aliases) == (changed.answer, [f"{changed.answer}n"])
    assert (changed.old_answer, changed.old_aliases) == ("America", ["American", "United States"])


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (born_first((1800, 1850), (1910, 1960), other="Bo Lorn"), "the dates lie too far apart to move"),
        (bridge("It is a Lornbergesque film directed by Ada Lornberg.", value="Ada Lornberg"), OLD_NAME),
        (bridge("It stars Ada Lorn."), "the text does not support a hop"),
        (bridge(FILM, last=("place of birth", "Lund")), "the text does not support a hop"),
        (
            bridge(FILM, biography=["She died in 1980, aged 79.", TRADE], last=("date of death", "1980")),
            "an age in the text would contradict the new date",
        ),
        (
            bridge(FILM, biography=["She died of cholera.", TRADE], last=("cause of death", "cholera")),
            "no invented value of this type",
        ),
        (bridge([FILM, "A stray \x1f sign."]), "the text holds a control character"),
        (bridge(FILM, answer=None), "no gold answer"),
        (bridge(FILM, evidences=None), "no evidence triples or decomposition"),
        (bridge(FILM, facts=[Fact("Salt Road", 0, None)]), "a gold paragraph is missing"),
        (
            born_first(
                (1900, 1950), (1910, 1960), "Bo Lorn", others=[Paragraph("Poets", ["Ada Lorn met Bo Lorn in 1930."])]
            ),
            "a paragraph is tied to both options",
        ),
        (
            bridge("It was directed by Ada Lorn and Bo Kell.", others=[Paragraph("Bo Kell", ["He was born in 1900."])]),
            "another answer is valid too",
        ),
        (
            bridge(FILM, biography=["She was born in Lund (now Rusk).", TRADE], last=("place of birth", "Lund")),
            OLD_NAME,
        ),
        (replace(born_first((1900, 1950), (1910, 1960)), answer="Bo Kell"), "the gold answer contradicts the evidence"),
    ],
)
def test_what_cannot_be_changed_safely_is_skipped(source, reason):
    assert counterfactual(source, 1).reason == reason


@pytest.mark.parametrize(
    "source",
    [
        bridge(FILM, biography=["Ada Lorn (Ада Лорн; born 3 May 1901) was a director."]),
        bridge(FILM, others=[Paragraph("Posters", ["They read ADA LORN."])]),
        bridge(
            "It was directed by Ada Hall.", value="Ada Hall", biography=["Ada Hall (born 3 May 1901) is a director."]
        ),
    ],
)
def test_other_scripts_capitals_and_common_surnames_leave_no_trace(source):
    assert not re.search("(?i)ada |lorn|Лорн|hall", everything(counterfactual(source, 1)))


lives = st.tuples(st.integers(1940, 1962), st.integers(20, 40)).map(lambda life: (life[0], min(sum(life), 2019)))


@given(seeds, st.lists(lives, min_size=2, max_size=2, unique_by=lambda life: life[0]))
def test_dates_flip_the_answer_and_keep_each_lifespan(seed, pair):
    source = born_first(*pair, "Bo Lorn")
    changed = counterfactual(source, seed)
    new = [years(changed, 0), years(changed, 1)]
    assert changed.answer == ("Ada Lorn" if new[0][0] < new[1][0] else "Bo Lorn") != source.answer
    assert [death - birth for birth, death in new] == [death - birth for birth, death in pair]
    assert max(death for _, death in new) <= 2020
    assert [value for _, _, value in changed.evidences] == [f"3 May {birth}" for birth, _ in new]
    assert (changed.question, changed.old_answer) == (source.question, source.answer)


def test_options_that_lie_far_apart_get_each_others_text_and_no_year_moves():
    source = comparison(
        "Which film came out first, Ice (1940 Film) or Salt Road?",
        "Ice (1940 Film)",
        ("Ice (1940 film)", "Ice is a 1940 silent film.", "publication date", "1940"),
        ("Salt Road", "Salt Road is a 2010 film, released on Blu-ray.", "publication date", "2010"),
        others=[Paragraph("Bo Kell", ["Bo Kell acted in Salt Road in 2010."])],
    )
    changed = counterfactual(source, 1)
    assert (changed.question, changed.answer) == (
        "Which film came out first, Ice or Salt Road (1940 Film)?",
        "Salt Road (1940 Film)",
    )
    assert [(each.title, each.text) for each in changed.paragraphs] == [
        ("Ice", "Ice is a 2010 film, released on Blu-ray."),
        ("Salt Road (1940 film)", "Salt Road is a 1940 silent film."),
        ("Bo Kell", "Bo Kell acted in Ice in 2010."),
    ]
    assert sorted(changed.evidences) == [
        ("Ice", "publication date", "2010"),
        ("Salt Road (1940 film)", "publication date", "1940"),
    ]
    assert "Ice" in changed.old_aliases


def test_a_sentence_that_explains_an_old_name_goes_and_the_facts_follow():
    life = ["Ada Lorn is a director.", "Her surname means lost.", "She was born in Lund."]
    changed = counterfactual(bridge(FILM, biography=life, last=("place of birth", "Lund"), last_labelled=2), 1)
    assert len(changed.paragraphs[1].sentences) == 2
    assert changed.sentence(changed.facts[1]) == f"She was born in {changed.answer}."


@pytest.mark.parametrize(
    ("text", "last", "left"),
    [
        ("Ada Lorn is a Danish-American director.", ("country of citizenship", "American"), " is a {} director."),
        ("Ada Lorn was born in Chilmark, Wiltshire.", ("place of birth", "Wiltshire"), " was born in {}."),
    ],
)
def test_two_right_answers_become_one(text, last, left):
    changed = counterfactual(bridge(FILM, biography=[text, TRADE], last=last), 1)
    assert changed.paragraphs[1].sentences[0].endswith(left.format(changed.answer))


def test_a_second_director_is_invented_too():
    assert "Kell" not in everything(counterfactual(bridge("It was directed by Ada Lorn and Bo Kell."), 1))


def test_a_name_in_the_distractors_changes_in_all_of_them_and_common_words_stay():
    others = [
        Paragraph("Peter Vokarn", ["Peter Vokarn (born 1950) is a brewer.", "Vokarn ran the Miller Brewing Company."]),
        Paragraph("Ale Cup", ["The Cup was won by Peter Vokarn at the Cape of Good Hope."]),
    ]
    _, _, brewer, cup = counterfactual(bridge(FILM, others=others), 1).paragraphs
    assert "Vokarn" not in brewer.title
    assert brewer.sentences[1] == f"{brewer.title.split()[1]} ran the Miller Brewing Company."
    assert cup.text == f"The Cup was won by {brewer.title} at the Cape of Good Hope."


def test_a_record_is_skipped_if_only_a_gold_paragraph_could_get_invented_names():
    terms = [Paragraph(term, [f"{term} is a drink."]) for term in ("Ale", "Cider", "Tea")]
    assert counterfactual(bridge(FILM, others=terms), 1).reason == MARKED
    brewer = Paragraph("Peter Vokarn", ["Peter Vokarn (born 1950) is a Danish brewer.", "Vokarn made ale."])
    assert isinstance(counterfactual(bridge(FILM, others=[*terms, brewer]), 1), Record)


def test_paragraphs_tied_to_an_option_move_with_it():
    source = comparison(
        "Which film came out first, Salt Road or Night Ice?",
        "Salt Road",
        ("Salt Road", "Salt Road is a 1940 film.", "publication date", "1940"),
        ("Night Ice", "Night Ice is a 1942 film, the sequel to Day Snow.", "publication date", "1942"),
        others=[
            Paragraph("Bo Kell", ["Bo Kell (born 1910) acted in Salt  Road (1940)."]),
            Paragraph("Day Snow", ["Day Snow is a 1941 film."]),
            Paragraph("Lund", ["Lund was founded in 1940."]),
        ],
    )
    changed = counterfactual(source, 1)
    (salt,), (ice,), actor, prequel, town = (years(changed, position) for position in range(5))
    assert ice < salt and (actor, prequel, town) == ([salt - 30, salt], [ice - 1], [1940])


@pytest.mark.parametrize(
    ("relation", "country", "sentence"),
    [
        ("country", "Canada", "{} is a school in Ottawa, Ontario, Canada."),
        ("country of citizenship", "Canadian", "{} is a Canadian poet. She was born in Ottawa, Ontario."),
    ],
)
def test_an_invented_country_has_invented_places(relation, country, sentence):
    sides = [(name, sentence.format(name), relation, country) for name in ("Ada Lorn", "Bo Kell")]
    changed = counterfactual(comparison("Are Ada Lorn and Bo Kell from the same country?", "yes", *sides), 1)
    left = sorted(len(re.findall("Ottawa|Ontario|Canad", paragraph.text)) for paragraph in changed.paragraphs)
    assert (changed.answer, left) == ("no", [0, 3])


def test_a_real_place_in_an_options_title_cannot_move():
    names = "Rusk (Ontario)", "Harlow (Ontario)"
    sides = [(name, f"{name.split()[0]} is a lake in Ontario, Canada.", "country", "Canada") for name in names]
    source = comparison("Are Rusk (Ontario) and Harlow (Ontario) located in the same country?", "yes", *sides)
    assert counterfactual(source, 1).reason == "a real place would still give the old country"


def test_years_move_in_titles_questions_ranges_and_decades():
    source = comparison(
        "Which film came out first, Ice (1940 Film) or Salt?",
        "Ice (1940 Film)",
        ("Ice (1940 film)", "Ice is a 1940 film, shot in 1938–39 and lost in the 1940s.", "publication date", "1940"),
        ("Salt", "Salt is a 1943 film.", "publication date", "1943"),
    )
    changed = counterfactual(source, 1)
    year = int(changed.evidences[0][2])
    assert changed.question == f"Which film came out first, Ice ({year} Film) or Salt?"
    assert changed.facts[0].title == changed.evidences[0][0] == changed.paragraphs[0].title == f"Ice ({year} film)"
    assert changed.paragraphs[0].text.endswith(
        f"{year - 2}–{year - 1901} and lost in the {round(year + 0.1, -1):.0f}s."
    )
    assert changed.answer == "Salt"
    assert {"Ice", f"Ice ({year} Film)"} <= set(changed.old_aliases)


@pytest.mark.parametrize(
    ("relation", "value", "text"),
    [
        ("date of birth", "May 1901", "Ada Lorn (born 3 May 1901) is a director."),
        ("place of birth", "Saint-Pol", "Lorn was born in Saint- Pol."),
        ("place of birth", "New York", "Lorn was born in New York City."),
    ],
)
def test_a_label_that_the_text_spells_differently_changes_with_the_text(relation, value, text):
    changed = counterfactual(bridge(FILM, biography=[text, TRADE], last=(relation, value)), 1)
    assert changed.answer == changed.evidences[1][2] != value
    assert changed.answer in changed.paragraphs[1].text


def test_an_answer_that_is_not_the_last_triples_object_is_not_carried_over():
    assert counterfactual(bridge(FILM, answer="9 June 1980"), 1).reason == "the gold answer contradicts the evidence"


@pytest.mark.parametrize(("second", "old", "new"), [("Danish", "yes", "no"), ("Irish", "no", "yes")])
def test_countries_flip_the_answer(second, old, new):
    sides = [
        (name, f"{name} is a {country} poet.", "country of citizenship", country)
        for name, country in (("Ada Lorn", "Danish"), ("Bo Kell", second))
    ]
    changed = counterfactual(comparison("Are Ada Lorn and Bo Kell from the same country?", old, *sides), 1)
    stated = [paragraph.text.split()[-2] for paragraph in changed.paragraphs]
    assert changed.answer == new and (stated[0] == stated[1]) == (new == "yes")
    assert [value for _, _, value in changed.evidences] == stated


def test_musique_hops_and_aliases_follow():
    changed = counterfactual(musique(ALBUM, SINGER, answer_aliases=["Harlow Town"]), 1)
    assert not re.search("Ivo|Brandt|Harlow", everything(changed))
    assert [hop.answer for hop in changed.hops] == [changed.paragraphs[1].title, changed.answer]
    assert changed.old_aliases == ["Harlow Town", "Harlow, Essex"]


def test_hotpotqa_derivations_follow():
    source = Record(
        id="h1",
        dataset="hotpotqa",
        type="bridge",
        question="Where was the singer of Low Tide born?",
        answer="Harlow",
        paragraphs=[Paragraph(title, [text]) for _, _, title, text in (ALBUM, SINGER)],
        facts=[Fact("Low Tide", 0, 0), Fact("Ivo Brandt", 0, 1)],
        derivation=[DerivationStep("Ivo Brandt", 0, ("Brandt", "was born in", "Harlow"))],
    )
    changed = counterfactual(source, 1)
    singer = changed.paragraphs[1].title
    assert changed.derivation == [DerivationStep(singer, 0, (singer.split()[1], "was born in", changed.answer))]
    assert not re.search("Ivo|Brandt|Harlow", everything(changed))
    assert counterfactual(replace(source, answer="a singer"), 1).reason == "no invented value of this type"


@given(st.lists(st.sampled_from(["Ada", "Adam", "LaAda", "Ada's", "(Ada)", "x"])))
def test_only_whole_words_are_substituted(words):
    text = " ".join(words)
    assert replace_words(text, "Ada", "Eva") == re.sub(r"\bAda\b", "Eva", text)


def spelt(record):
    """For each end of each triple, whether the gold paragraphs spell it so."""
    said = " ".join(f"{record.paragraphs[at].title} {record.paragraphs[at].text}" for at in record.gold)
    return [end in said for subject, _, value in record.evidences or () for end in (subject, value)]


def assert_sound(records, least):
    made = [counterfactual(source, 1) for source in records]
    pairs = [(source, new) for source, new in zip(records, made, strict=True) if not isinstance(new, Skip)]
    marked = sum(isinstance(new, Skip) and new.reason == MARKED for new in made)
    assert len(pairs) + marked >= least * len(records) and marked <= len(pairs) / 4
    for source, new in pairs:
        assert new.answer != source.answer == new.old_answer
        assert [bool(new.sentence(fact)) for fact in new.facts] == [
            bool(source.sentence(fact)) for fact in source.facts
        ]
        assert all(map(ge, spelt(new), spelt(source))), (new.id, new.evidences)
        assert all(fact.title == new.paragraphs[fact.paragraph].title for fact in new.facts)
        if not source.is_comparison:
            assert any(new.answer in f"{new.paragraphs[at].title} {new.paragraphs[at].text}" for at in new.gold)
            holders = [each for at in new.gold if has_words(new.answer, each := new.paragraphs[at].text)]
            assert not any(has_words(source.answer, text) for text in holders)


def test_the_sample_is_changed_soundly(sample):
    assert_sound(sample, 0.6)


@pytest.mark.parametrize(
    ("name", "least"), [("2wiki/train.json", 0.6), ("hotpotqa/train.json", 0.2), ("musique/sample.jsonl", 0.05)]
)
def test_real_records_are_changed_soundly(real, name, least):
    assert_sound(real(name), least)


def test_a_distractor_without_title_or_text_is_no_obstacle(sample):
    made = [counterfactual(replace(r, paragraphs=[*r.paragraphs, Paragraph("", [])]), 1) for r in sample]
    assert sum(not isinstance(each, Skip) for each in made) >= len(sample) // 2
