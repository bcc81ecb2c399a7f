from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa.entity_types.nouns import NEUTRAL, head_nouns
from urqa.entity_types.rules import paragraph_type
from urqa.runtime.files import RESOURCES, read_lines

TYPED = [
    ("Ada Vey", "Ada Vey( born 3 May 1950) is a British film director.", "person"),
    ("Ada Vey", "Adelaide Mary Vey is a film and television actress, known for comedies.", "person"),
    ("Ada Vey", "Ada Vey (6 July 1908 – 21 May 1996) was an Italian road racing cyclist.", "person"),
    ("Ada Vey", "Ada Vey is a National Basketball Association (NBA) player.", "person"),
    ("Ada Veyová", "Ada Veyova is a singer and phrenologist.", "person"),
    ("Aldric II of Vellmark", "Aldric II was Count of Vellmark from 1441.", "person"),
    ("Steno (director)", "The name was first used in 1950.", "person"),
    ("Ada Vey", "Ada Vey is a fictional detective character in a novel.", "character"),
    ("Red Dusk", "Red Dusk is a 1950 film noir starring Ada Vey.", "film"),
    ("Red Dusk", "Red Dusk is a 1950 drama film, written and directed by Ada Vey.", "film"),
    ("Red Dusk (TV series)", "Red Dusk ran for two years.", "television"),
    ("Salt &amp; Smoke", "Salt & Smoke is the second studio album by a rock band.", "album"),
    ("Red Dusk", "``Red Dusk ''is a song by singer Ada Vey. It is a ballad.", "song"),
    ("WQZX", "WQZX (90.1 FM) is a radio station licensed to Dorvash.", "broadcaster"),
    ("Dorvash Halt", "Dorvash Halt is a railway station in Dorvash.", "building"),
    ("Dorvash, Vellmark", "Dorvash is a village and civil parish in Vellmark.", "place"),
    ("Ash Creek (Salt River)", "Ash Creek is a tributary of the Salt River.", "landform"),
    ("Vellmark Civil War", "The Vellmark Civil War (7 May 1417 – 2 June 1422) was a multi-party war.", "event"),
]
NOT_TYPED = [
    ("Ada Vey", "Ada Vey was an Italian road racing cyclist."),
    ("Vellmark Troubles", "The Vellmark Troubles (7 May 1417 – 2 June 1422) divided the county."),
    ("Bold Heron", "Bold Heron (March 30, 1970 – October 4, 1989) was a champion racehorse."),
    ("Red Dusk", "Red Dusk may refer to:"),
    ("List of awards received by Red Dusk (2011 film)", '"Red Dusk" is a 2011 crime film.'),
    ("Murder of Ada Vey", "Ada Vey (born 1950) was a teacher who disappeared."),
    ("Ada Vey filmography", "Ada Vey is an actress."),
    ("Mayor of Dorvash", "The Mayor of Dorvash is the leader of the town council."),
    ("Dorvash", "Dorvash is a fictional town in a sitcom."),
    ("Quill (text editor)", "Quill is a text editor."),
    ("Red Dusk", "Red Dusk is a film series."),
    # MuSiQue's paragraphs come from anywhere in an article.
    ("Dorvash", "Dorvash High School is a public school."),
    ("Dorvash", "Dorvash, like many of the towns in the area, grew around a market. Its mill is a museum."),
    ("Dorvash", "In 1991, Ada Vey was the first elected mayor of Dorvash."),
    ("", " is a film."),
    ("Red Dusk", ""),
]


@pytest.mark.parametrize(("title", "sentence", "type"), TYPED)
def test_the_head_noun_gives_the_type(title, sentence, type):
    assert paragraph_type(title, sentence) == type


@pytest.mark.parametrize(("title", "sentence"), NOT_TYPED)
def test_doubt_gives_neutral(title, sentence):
    assert paragraph_type(title, sentence) == NEUTRAL


PIECES = st.lists(st.sampled_from([*'(),." ', " (", ", ", "Ada", "The ", " is a ", "film", " actor", "born ", "1950"]))


@given(PIECES.map("".join) | st.text(), PIECES.map("".join) | st.text())
def test_any_text_gets_a_type(title, sentence):
    assert paragraph_type(title, sentence) in head_nouns().values()


def test_no_noun_is_listed_twice():
    nouns = Counter(noun for line in read_lines(RESOURCES / "head_nouns.txt") for noun in line.split()[1:])
    assert [noun for noun, count in nouns.items() if count > 1] == []


def types_of(record):
    return {paragraph.title: paragraph_type(paragraph.title, paragraph.sentences[0]) for paragraph in record.paragraphs}


def test_films_and_directors_of_the_sample(sample):
    pairs = [
        (types_of(record)[record.facts[index].title], types_of(record)[director])
        for record in sample
        for index, (_, relation, director) in enumerate(record.evidences)
        if relation == "director"
    ]
    assert set(pairs) == {("film", "person")}


def test_hard_case_people_in_a_question_about_films(hard_case):
    typed = types_of(hard_case("cd80e22a"))
    assert Counter(typed.values()) == {"person": 8, "film": 2}
    assert typed["Steno (director)"] == "person"


def test_hard_case_war_with_dates_like_a_life(hard_case):
    assert types_of(hard_case("5ab5f9a0"))["Russian Civil War"] in ("event", NEUTRAL)
