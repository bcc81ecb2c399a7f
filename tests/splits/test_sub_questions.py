import pytest
from msgspec.structs import replace

from tests.chains.bridge_records import ALBUM, SINGER, bridge, comparison, musique
from urqa.core.split import Skip
from urqa.splits.sub_questions import sub_questions

FILM = "Salt Road is a 1950 film directed by Ada Lorn."


def last_hop(relation, value, sentence):
    asked = sub_questions(bridge(FILM, biography=[sentence, "She directed films."], last=(relation, value)))
    return next((record for record in asked if record.hop == 2), None)


def test_each_hop_is_a_record_of_its_own():
    first, second = sub_questions(bridge(FILM))
    assert (first.id, first.source_id, first.hop, first.hop_count) == ("q1_hop1", "q1", 1, 2)
    assert (second.id, second.question, second.answer) == ("q1_hop2", "When was Ada Lorn born?", "3 May 1901")
    assert (second.gold, second.evidences) == ([1], [("Ada Lorn", "date of birth", "3 May 1901")])


def test_a_skipped_hop_leaves_a_gap_that_the_scorer_can_see():
    (only,) = sub_questions(bridge("It stars Ada Lorn."))
    assert (only.id, only.hop, only.hop_count) == ("q1_hop2", 2, 2)


def test_the_skip_gives_each_hops_doubt():
    skip = sub_questions(bridge("It stars Ada Lorn.", biography=["Ada Lorn is an actress."]))
    assert skip.reason == "no hop could be verified"
    assert "hop 1: " in skip.detail and "hop 2: " in skip.detail


def test_triples_are_joined_to_paragraphs_by_name():
    source = comparison(
        "Which film came out first, Ice or Salt?",
        "Ice",
        ("Ice", "Ice is a 1940 film.", "publication date", "1940"),
        ("Salt", "Salt is a 1950 film.", "publication date", "1950"),
    )
    asked = sub_questions(replace(source, evidences=source.evidences[::-1]))
    assert [(record.question, record.answer, record.gold) for record in asked] == [
        ("In what year was Salt released?", "1950", [1]),
        ("In what year was Ice released?", "1940", [0]),
    ]


def test_musique_steps_get_the_earlier_answers():
    _, second = sub_questions(musique(ALBUM, SINGER))
    assert (second.question, second.answer, second.gold) == ("Where was Ivo Brandt born?", "Harlow", [1])


def test_a_step_that_refers_to_a_later_one_is_left_out():
    assert len(sub_questions(musique(ALBUM, ("#2 >> place of birth", *SINGER[1:])))) == 1


@pytest.mark.parametrize(
    ("relation", "value", "sentence", "stated"),
    [
        ("place of birth", "Lund", "Born and raised in Lund, she left early.", "Lund"),
        ("place of birth", "Lund", "Ada Lorn (3 May 1901, Lund – 9 June 1980, Oslo) was a poet.", "Lund"),
        ("place of birth", "Oslo", "Ada Lorn (3 May 1901, Lund – 9 June 1980, Oslo) was a poet.", None),
        ("place of birth", "Lund", "She taught at Lund High School.", None),
        ("place of birth", "Lund", "She was born in Oslo to parents from Lund.", None),
        ("place of birth", "Danish", "Ada Lorn (born 1950) is a Danish poet.", None),
        ("place of birth", "Scania", "Ada Lorn (born 3 May 1901) is a politician in Scania.", None),
        ("place of birth", "Scania", "She was born in Lund, Scania.", None),
        ("place of birth", "New York", "She was born in New York City.", "New York City"),
        ("place of death", "Oslo", "Ada Lorn (Lund, 3 May 1901 – Oslo, 9 June 1980) was a poet.", "Oslo"),
        ("place of death", "Lund", "She was born in Lund and died in Oslo.", None),
        ("date of birth", "9 June 1980", "Ada Lorn (3 May 1901 – 9 June 1980) was a poet.", None),
        ("date of birth", "May 1901", "Ada Lorn (3 May 1901 – 9 June 1980) was a poet.", "3 May 1901"),
        ("date of death", "9 June 1980", "Ada Lorn( 3 May 19019 June 1980) was a poet.", "9 June 1980"),
        ("date of death", "3 May 1901", "Ada Lorn (3 May 1901 – 9 June 1980) was a poet.", None),
        ("date of death", "1980", "Ada Lorn (died 1980 or 1981) was a poet.", None),
        ("country of citizenship", "America", "Ada Lorn is an American poet.", "American"),
        ("country of citizenship", "American", "Ada Lorn is a Danish-born American poet.", "American"),
        ("country of citizenship", "American", "Ada Lorn is a Danish-American poet.", None),
        ("country of citizenship", "France", "She was honoured by France.", None),
        ("educated at", "Lund College", "She studied at Lund College and the Oslo Film School.", None),
        ("cause of death", "cholera", "She died in Oslo of cholera.", "cholera"),
    ],
)
def test_a_hop_is_kept_only_if_the_text_states_it(relation, value, sentence, stated):
    hop = last_hop(relation, value, sentence)
    assert (hop and hop.answer) == (stated and value)
    assert not hop or stated in (value, *hop.answer_aliases)


def test_a_place_with_its_region_is_an_alias():
    assert last_hop("place of birth", "Lund", "She was born in Lund, Scania.").answer_aliases == ["Lund, Scania"]


def test_the_last_step_accepts_whatever_the_whole_question_does():
    first, last = sub_questions(musique(ALBUM, SINGER, answer_aliases=["Harlow New Town"]))
    assert (first.answer_aliases, last.answer_aliases) == ([], ["Harlow, Essex", "Harlow New Town"])


def assert_sound(records, least=0.9):
    asked = [hop for record in records if not isinstance(hops := sub_questions(record), Skip) for hop in hops]
    assert len({hop.id for hop in asked}) == len(asked) >= least * len(records)
    for hop in asked:
        (fact,) = hop.facts
        assert any(spelling in hop.sentence(fact) for spelling in (hop.answer, *hop.answer_aliases))
        assert "#" not in hop.question.replace("# ", "") and ">>" not in hop.question
        assert 1 <= hop.hop <= hop.hop_count


def test_sample_answers_stand_in_their_one_sentence(sample):
    assert_sound(sample)


@pytest.mark.parametrize(("name", "least"), [("2wiki/train.json", 0.9), ("musique/sample.jsonl", 0.25)])
def test_real_answers_stand_in_their_one_sentence(real, name, least):
    assert_sound(real(name), least)
