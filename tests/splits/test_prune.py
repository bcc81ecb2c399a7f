import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.chains.bridge_records import ALBUM, SINGER, bridge, musique
from urqa.chains.verify import DANGLING, FREE_WORDS, GIVEN_AWAY, NAMESAKE, SEVERAL, UNCHECKED, UNSTATED
from urqa.core.record import Fact, Hop, Paragraph
from urqa.core.split import Skip
from urqa.splits.adversarial.prune import prune

FILM = "Salt Road is a 1950 film directed by Ada Lorn."


def doubt(record):
    pruned = prune(record)
    assert pruned.verified == (pruned.unverified_reason is None)
    return pruned.unverified_reason


def test_every_label_describes_the_first_hop():
    source = bridge(
        FILM,
        answer_aliases=["May 3, 1901"],
        answer_id="Q30",
        entity_ids="Q1_Q2",
        evidences_id=[("Q1", "director", "Q2"), ("Q2", "date of birth", "date_information")],
        extra={"note": 1},
    )
    assert prune(source) == replace(
        source,
        question="Who is the director of Salt Road?",
        answer="Ada Lorn",
        answer_aliases=[],
        facts=[Fact("Salt Road", 0, 0)],
        evidences=[("Salt Road", "director", "Ada Lorn")],
        answer_id="Q2",
        entity_ids="Q1",
        evidences_id=[("Q1", "director", "Q2")],
        rule="prune",
        verified=True,
    )


def test_unknown_ids_are_empty():
    pruned = prune(bridge(FILM, answer_id="Q30", entity_ids="Q1_Q2", evidences_id=[]))
    assert (pruned.answer_id, pruned.entity_ids, pruned.evidences_id) == (None, "", [])


@pytest.mark.parametrize(
    ("relation", "text"),
    [
        ("director", "It was written and directed by Ada Lorn and stars Bo Kell and Eva Rusk."),
        ("director", ["It is a film by Ada Lorn.", "The sets were designed by the art directors Bo Kell and Jo Ek."]),
        ("director", "Ada Lorn wrote, produced and directed it."),
        ("composer", "It has music by Ada Lorn and lyrics by Bo Kell."),
        ("performer", ['"Salt Road" is a song by Danish singer and actress Ada Lorn.', "It was covered by Bo Kell."]),
        ("mother", "He was the son of Bo Kell, Count of Rusk, and his second wife Ada Lorn."),
        ("spouse", "He was the third husband of Ada Lorn."),
        ("spouse", ["He married Ada Lorn in 1920.", "He was the son of Bo Kell and his first wife."]),
        ("spouse", ["He married Ada Lorn.", "His daughter married Bo Kell."]),
        ("director", "It is the fourth film of Ada Lorn."),
        ("child", "His daughter is the painter Ada Lorn."),
        ("founded by", "It was founded in 1931 by Ada Lorn."),
    ],
)
def test_a_stated_relation_is_verified(relation, text):
    assert doubt(bridge(text, relation)) is None


@pytest.mark.parametrize(
    ("relation", "text"),
    [
        ("director", "It was directed by Bo Kell and Ada Lorn."),
        ("director", "It was directed by Ada Lorn and her brother Bo Kell."),
        ("director", "It was directed by Ada Lorn, Bo Kell and Eva Rusk."),
        ("director", [FILM, "Bo Kell co-directed it."]),
        ("performer", "It is a song by Ada Lorn featuring Bo Kell."),
        ("performer", ["It was first recorded by Ada Lorn.", "A version by Bo Kell topped the charts."]),
        ("spouse", ["He had a son with his first wife, Ada Lorn.", "He then lived alone."]),
        ("spouse", ["He married Ada Lorn in 1920.", "After her death he married Eva Rusk."]),
        ("child", ["His daughter was Ada Lorn.", "He had five children."]),
        ("mother", "He claimed that he was the son of Ada Lorn."),
    ],
)
def test_a_second_answer_is_noticed(relation, text):
    assert doubt(bridge(text, relation)) == SEVERAL


@pytest.mark.parametrize(
    ("relation", "value", "text"),
    [
        ("director", "Ada Lorn", "It was directed by Bo Kell and stars Ada Lorn."),
        ("director", "Ada Lorn", "It was directed by Ada Lornn."),
        ("director", "Ada Lorn", "The sets are by art director Ada Lorn."),
        ("composer", "Lorn", "The music is by Prabha Lorn."),
        ("composer", "Ada Lorn", "It is a film written by Ada Lorn."),
        ("performer", "Ada Lorn", "It was recorded by the Ada Lorn Singers."),
        ("father", "Viscount Rusk", "Bo Kell, styled Viscount Rusk until 1858, was a peer."),
        ("father", "Jo Ek", "He was the son of Bo Kell and the brother of Jo Ek."),
        ("child", "Ada Lorn", "They had three children: Bo Lorn, Ada Lorn and Eva Lorn."),
    ],
)
def test_a_name_that_merely_occurs_is_not_support(relation, value, text):
    assert doubt(bridge(text, relation, value)) == UNSTATED


def test_a_range_of_years_is_not_one_answer():
    assert doubt(bridge("He was born between 1322 and 1327.", "date of birth", "1322")) == SEVERAL


def test_part_of_a_place_name_is_not_the_place():
    assert doubt(bridge("He was born in Harlow da Foz.", "place of birth", "Harlow")) == UNSTATED


def test_a_title_that_holds_the_answer_gives_it_away():
    assert doubt(bridge("It is a song by Ada Lorn.", "performer", title="Still (Ada Lorn song)")) == GIVEN_AWAY


def test_the_title_tells_namesakes_apart():
    source = bridge(FILM, title="Salt Road (1950 film)")
    source = replace(source, evidences=[("Salt Road", "director", "Ada Lorn"), source.evidences[1]])
    assert prune(source).question == "Who is the director of Salt Road (1950 film)?"


def test_a_bare_title_with_a_namesake_gets_its_year_or_a_doubt():
    remake = [Paragraph("Salt Road (1990 film)", ["Salt Road is a 1990 film directed by Bo Kell."])]
    assert prune(bridge(FILM, others=remake)).question == "Who is the director of Salt Road (1950 film)?"
    assert doubt(bridge("It was directed by Ada Lorn.", others=remake)) == NAMESAKE


@pytest.mark.parametrize(
    ("title", "lead", "question"),
    [
        ("Who Knows?", FILM, "Who is the director of Who Knows?"),
        ("Salt &amp; Ice", FILM, "Who is the director of Salt & Ice?"),
        ("Salt Road", f"The {FILM}", "Who is the director of the Salt Road?"),
    ],
)
def test_the_subject_is_written_as_a_reader_would(title, lead, question):
    assert prune(bridge(lead, title=title)).question == question


def test_a_wrong_sentence_is_repaired_and_the_repair_recorded():
    pruned = prune(bridge([FILM, "It was shot in Lund."], labelled=1))
    assert (pruned.verified, pruned.facts, pruned.repaired_from) == (True, [Fact("Salt Road", 0, 0)], 1)


def test_a_fact_past_its_paragraph_is_never_repaired():
    source = bridge(FILM, labelled=4)
    assert (doubt(source), prune(source).facts) == (DANGLING, source.facts[:1])


@pytest.mark.parametrize(("value", "spelled"), [("Ada Saint-Lorn", "Ada Saint- Lorn"), ("Ada", "Ada Lorn")])
def test_the_answer_is_spelled_as_in_the_triple(value, spelled):
    pruned = prune(bridge(f"It was directed by {spelled}.", value=value))
    assert (pruned.answer, pruned.answer_aliases, pruned.verified) == (value, [spelled], True)


def test_a_misspelled_triple_is_not_made_a_label():
    triples = [("Salt Road", "director", "Ada Lor"), ("Ada Lor", "date of birth", "3 May 1901")]
    assert doubt(bridge(FILM, evidences=triples)) == UNSTATED


def test_a_repaired_fact_may_not_come_to_mean_another_paragraph_of_its_title():
    source = bridge([FILM, "It flopped."], labelled=1)
    assert prune(source).facts == [Fact("Salt Road", 0, 0)]
    paragraphs = [Paragraph("Salt Road", ["Salt Road is a street."]), *source.paragraphs]
    facts = [replace(fact, paragraph=fact.paragraph + 1) for fact in source.facts]
    assert doubt(replace(source, paragraphs=paragraphs, facts=facts)) == NAMESAKE


@pytest.mark.parametrize(
    ("value", "spelled", "aliases"),
    [
        ("Bo Kell", "Bo Kell, 14th Earl of Rusk, and his wife", ["Bo Kell, 14th Earl of Rusk"]),
        ("Bo Kell", "Prince Bo Kell", ["Prince Bo Kell"]),
        ("Bo II", "Bo II of Rusk and Ada Lorn", ["Bo II of Rusk"]),
        ("King Bo of Rusk", "King Bo of Rusk", ["Bo of Rusk"]),
        ("Don Van Kell", "Don Van Kell", []),
        ("Bo Kell", "Bo Kell, Ada of Rusk and others", []),
    ],
)
def test_the_texts_fuller_name_is_an_alias(value, spelled, aliases):
    assert prune(bridge(f"He was the son of {spelled}.", "father", value)).answer_aliases == aliases


def test_a_person_with_a_namesake_gets_the_year_of_birth():
    poet = [Paragraph("Tim Kell (poet)", ["Tim Kell (1928–1970) was a poet."])]
    source = bridge("Tim Kell (1930–1990) was the son of Ada Lorn.", "mother", title="Tim Kell", others=poet)
    assert prune(source).question == "Who is the mother of Tim Kell (born 1930)?"


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("Rusk County", "Harlow is a town in Rusk County, Scania.", None),
        ("Scania", "Harlow is a town in Rusk County, Scania.", SEVERAL),
        ("Rusk County", "Harlow is a creek in Rusk County. It rises in Lund County.", SEVERAL),
        ("Rusk County", "Harlow is a creek in Rusk County. It crosses two counties.", SEVERAL),
    ],
)
def test_a_division_needs_a_level_with_one_answer(value, text, expected):
    step = "Harlow >> located in the administrative territorial entity"
    assert doubt(musique((step, value, "Harlow", text), SINGER)) == expected


def test_a_relation_without_a_check_is_asked_but_not_verified():
    assert doubt(bridge("Its singer is Ada Lorn.", "has part")) == UNCHECKED


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"answer": None}, "no gold answer"),
        ({"evidences": None}, "no evidence triples or decomposition"),
        ({"dataset": "hotpotqa"}, "no evidence triples or decomposition"),
        ({"facts": None}, "no supporting facts"),
        ({"facts": [Fact("Salt Road", 0, None), Fact("Ada Lorn", 0, 1)]}, "a gold paragraph is missing"),
        ({"evidences": [("Salt Road", "director", "Ada Lorn")]}, "only one hop"),
        ({"evidences": [("Salt Road", "gaffer", "Ada Lorn")] * 2}, "no template for the relation"),
        ({"answerable": False}, "the question is unanswerable"),
    ],
)
def test_a_skip_says_what_is_lacking(fields, reason):
    assert prune(replace(bridge(FILM), **fields)).reason == reason


def test_musique_is_pruned_through_its_decomposition():
    pruned = prune(musique(ALBUM, SINGER, answer_aliases=["Harlow, Essex"]))
    assert (pruned.question, pruned.answer) == ("Who is the performer of Low Tide?", "Ivo Brandt")
    assert (pruned.verified, pruned.answer_aliases, pruned.facts) == (True, [], [Fact("Low Tide", None, 0)])
    assert pruned.hops == [Hop(pruned.question, "Ivo Brandt", 0, 1)]


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("Who made Low Tide?", ALBUM[3], None),
        ("Who opened the Harlow Tide Festival?", "Ivo Brandt opened the Harlow Tide Festival.", FREE_WORDS),
        ("who sings low tide breakfast at harlow", ALBUM[3], FREE_WORDS),
        ("Who opened the Harlow Tide Festival?", "Bo Kell opened it.", UNSTATED),
        ("Low Tide >> cast member", "Low Tide is a film starring Ivo Brandt.", SEVERAL),
        ("Low Tide >> named after", "Low Tide is a church dedicated to Ivo Brandt.", UNSTATED),
        ("High Tide >> performer", ALBUM[3], UNSTATED),
    ],
)
def test_musique_steps_are_checked(step, text, expected):
    assert doubt(musique((step, "Ivo Brandt", "Low Tide", text), SINGER)) == expected


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("a7f91a00", SEVERAL),
        ("16a91a50", UNSTATED),
        ("a698390c", SEVERAL),
        ("1f8a07d2", GIVEN_AWAY),
        ("e5d895ee", UNSTATED),
        ("38056cd4", UNSTATED),
    ],
)
def test_hard_cases_that_must_not_be_verified(hard_case, prefix, expected):
    source = hard_case(prefix)
    assert doubt(source) == expected
    assert prune(source).answer_id == source.evidences_id[0][2]


def test_hard_case_of_the_misspelled_name(hard_case):
    pruned = prune(hard_case("3733d61a"))
    assert (pruned.answer_id, pruned.verified) == ("Q2278451", False)


def test_hard_case_of_namesakes(hard_case):
    pruned = prune(hard_case("1c0f9938"))
    assert pruned.question == "Who is the director of War of the Buttons (1994 film)?"
    assert (pruned.answer, pruned.verified) == ("John Roberts", True)


def test_hard_case_of_the_wrong_sentence(hard_case):
    pruned = prune(hard_case("435eb448"))
    assert (pruned.verified, pruned.facts[0].sentence, pruned.repaired_from) == (True, 1, 2)


@pytest.mark.parametrize(("name", "least"), [("2wiki/train.json", 0.83), ("musique/sample.jsonl", 0.15)])
def test_real_verified_answers_stand_in_their_one_sentence(real, name, least):
    bridges = [record for record in real(name) if not record.is_comparison]
    kept = [pruned for pruned in map(prune, bridges) if not isinstance(pruned, Skip) and pruned.verified]
    assert len(kept) >= least * len(bridges)
    for pruned in kept:
        (fact,) = pruned.facts
        assert pruned.answer in pruned.sentence(fact)


PIECES = [
    "Ada Lorn",
    "directed by ",
    "son of ",
    " and ",
    "married ",
    "(",
    ")",
    ". ",
    ", ",
    "-",
    "İ",
    "Bo",
    "\n",
    "1950",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), max_size=3),
    st.sampled_from(["director", "father", "spouse", "place of birth", "date of death", "country"]),
    st.sampled_from(["Ada Lorn", "Bo", "1950", "(", "İ"]),
    st.integers(-1, 3),
)
def test_whatever_the_text_a_verified_answer_is_in_it(sentences, relation, value, labelled):
    source = bridge(sentences, relation, value, labelled=labelled)
    pruned = prune(source)
    assert pruned.paragraphs == source.paragraphs
    assert not pruned.verified or pruned.answer in pruned.sentence(pruned.facts[0])
