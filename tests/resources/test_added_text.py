"""The sentences and templates that splits insert must not be able to state or contradict an answer."""

import re
from collections import Counter

import pytest

from urqa.entity_types.nouns import NEUTRAL, head_nouns
from urqa.runtime.files import RESOURCES, TEMPLATES, read_lines
from urqa.text.countries import find_countries
from urqa.text.tokens import words

UNRELATED = read_lines(RESOURCES / "unrelated.txt")
SHORT = read_lines(RESOURCES / "short.txt")
RELATED = {path.stem: read_lines(path) for path in sorted((TEMPLATES / "related").glob("*.txt"))}

SEX = {"he", "she", "him", "her", "his", "hers", "man", "woman", "male", "female", "actor", "actress"}
TIME = {"was", "were", "born", "died", "dead", "alive", "late", "former", "still", "today", "now", "new", "old", "once"}


def test_unrelated_sentences_are_many_and_of_the_papers_length():
    assert len(set(UNRELATED)) == len(UNRELATED) >= 640
    for sentence in UNRELATED:
        assert len(sentence.split()) >= 12, sentence
        assert len(re.findall(r"\w+|[^\w\s]", sentence)) <= 20, sentence


def test_short_sentences():
    assert len(set(SHORT)) == len(SHORT) >= 200
    assert {len(sentence.split()) for sentence in SHORT} == {3, 4}


@pytest.mark.parametrize("sentences", [UNRELATED, SHORT], ids=["unrelated", "short"])
def test_no_phrase_marks_the_added_sentences(sentences):
    split = [words(sentence) for sentence in sentences]
    trigrams = Counter(gram for tokens in split for gram in zip(tokens, tokens[1:], tokens[2:], strict=False))
    assert max(trigrams.values()) <= len(sentences) / 100
    assert len({word for tokens in split for word in tokens}) > 1.5 * len(sentences)


def test_no_names_places_or_dates():
    templates = [
        template.replace("#Name", "it").replace("TV", "tv") for lines in RELATED.values() for template in lines
    ]
    for sentence in [*UNRELATED, *SHORT, *templates]:
        assert re.fullmatch(r"[A-Za-z][a-z ,']+\.", sentence), sentence
        assert not find_countries(sentence), sentence
        assert SEX.isdisjoint(words(sentence)), sentence


def test_every_type_has_templates():
    assert set(head_nouns().values()) == set(RELATED)
    assert len(RELATED.keys() - {NEUTRAL}) >= 12


@pytest.mark.parametrize("type", RELATED)
def test_templates(type):
    templates = RELATED[type]
    assert len(set(templates)) == len(templates) >= 10
    assert all(template.count("#Name") == 1 for template in templates)
    vocabularies = [set(words(template.replace("#Name", ""))) for template in templates]
    assert not set.intersection(*vocabularies)
    assert not TIME & set.union(*vocabularies)


def test_the_training_text_follows_the_same_rules():
    unrelated, short = (read_lines(RESOURCES / "training" / name) for name in ("unrelated.txt", "short.txt"))
    templates = [line for path in (TEMPLATES / "training" / "related").glob("*.txt") for line in read_lines(path)]
    assert [sentence for sentence in unrelated if not 12 <= len(sentence.split()) <= 20] == []
    assert {len(sentence.split()) for sentence in short} == {3, 4}
    assert [line for line in templates if line.count("#Name") != 1 or TIME & set(words(line))] == []
    for sentence in [*unrelated, *short, *(template.replace("#Name", "it") for template in templates)]:
        assert re.fullmatch(r"[A-Za-z][a-z ,']+\.", sentence), sentence
        assert not find_countries(sentence) and SEX.isdisjoint(words(sentence)), sentence
