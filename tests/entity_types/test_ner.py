import pytest

from urqa.core.record import Paragraph, Record
from urqa.entity_types import ner
from urqa.entity_types.nouns import NEUTRAL
from urqa.text.taggers import TaggedSpan

pytest_plugins = ["tests.flair_fixture"]

DIRECTOR = Paragraph("Ada Vey", ["Ada Vey is a film director."])
FILM = Paragraph("Red Dusk", ["Red Dusk is a 1950 film."])
PAINTER = Paragraph("Ivo Senn", ["Ivo Senn, a painter, lived by the sea."])


def typed(monkeypatch, label, question, paragraphs, type=None):
    """The types when the tagger gives `label` to the first eight characters of every paragraph."""
    entities = [TaggedSpan(0, 8, label)] if label else []
    monkeypatch.setattr(ner, "load_tagger", lambda spec: lambda texts: [entities for _ in texts])
    return ner.ner_typing("spacy:any")(Record(id="1", question=question, paragraphs=paragraphs, type=type))


def test_a_keyword_never_makes_a_person_a_film(monkeypatch):
    assert typed(monkeypatch, None, "Which film came first?", [DIRECTOR, FILM]) == [NEUTRAL, "film"]


def test_a_film_tagged_as_a_person_is_not_one(monkeypatch):
    assert typed(monkeypatch, "PERSON", "When was that?", [DIRECTOR, FILM]) == ["person", NEUTRAL]


def test_the_question_type_counts(monkeypatch):
    assert typed(monkeypatch, None, "Which?", [DIRECTOR, FILM], "bridge_comparison") == ["person", "film"]


def test_the_tagger_types_what_the_rules_cannot(monkeypatch):
    assert typed(monkeypatch, "PER", "When?", [PAINTER, Paragraph("Empty", [])]) == ["person", NEUTRAL]
    assert typed(monkeypatch, None, "When?", [PAINTER]) == [NEUTRAL]


@pytest.fixture(scope="module")
def with_spacy():
    pytest.importorskip("en_core_web_sm")
    return ner.ner_typing("spacy:en_core_web_sm")


def test_spacy_on_the_sample(with_spacy, sample):
    for record in [record for record in sample if record.type == "bridge_comparison"][:4]:
        given = with_spacy(record)
        assert [given[position] for position in record.gold] == ["film", "film", "person", "person"]


def test_hard_case_people_in_a_question_about_films(with_spacy, hard_case):
    assert sorted(with_spacy(hard_case("cd80e22a"))) == ["film"] * 2 + ["person"] * 8


def test_flair(flair_tagger):
    paragraphs = [Paragraph("Ivy Calloden", ["Ivy Calloden was born in Dorvash, a daughter of farmers."]), FILM]
    record = Record(id="1", question="When?", paragraphs=paragraphs)
    assert ner.ner_typing(f"flair:{flair_tagger}")(record) == ["person", NEUTRAL]
