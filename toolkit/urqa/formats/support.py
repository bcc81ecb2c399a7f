"""Support that a user gives as titles or as quoted text, and where it stands in the passages."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from urqa.core.record import Fact, Paragraph
from urqa.formats.fields import LayoutError, cell_items, cell_text, show
from urqa.text.punkt import passage_sentences
from urqa.text.tokens import words

PASSAGES, SENTENCES = "supporting_passages", "supporting_sentences"

# What may stand between several items in one cell, the surest first.
_SEPARATORS = ("\n", "|", ";")
_NUMBERS = re.compile(r"[\d\s,;|]+")
# A shorter piece of a cell is too likely to stand in some passage by chance.
_FEWEST_WORDS = 3

# A paragraph's position, and the sentences meant in it.
_Place = tuple[int, list[int]]


def supporting_facts(paragraphs: list[Paragraph], passages: Any, sentences: Any) -> list[Fact] | None:
    """Sentences only if they are quoted for every supporting passage. Otherwise each fact is a whole passage."""
    named = _passages(paragraphs, cell_items(passages))
    within = named or range(len(paragraphs))
    quoted = list(_places(SENTENCES, cell_items(sentences), partial(_quoting, paragraphs, within), paragraphs))
    if {at for at, _ in quoted}.issuperset(named):
        facts = [Fact(paragraphs[at].title, number, at) for at, numbers in quoted for number in numbers]
    else:
        facts = [Fact(paragraphs[at].title, None, at) for at in named]
    return list(dict.fromkeys(facts)) or None


def _passages(paragraphs: list[Paragraph], items: list[Any]) -> list[int]:
    if any(isinstance(item, bool) for item in items):
        if len(items) != len(paragraphs) or not all(isinstance(item, bool | None) for item in items):
            raise LayoutError(f"{PASSAGES!r} is {show(items)}, which is not one true or false for each passage.")
        return [at for at, item in enumerate(items) if item]

    def find(text: str) -> list[_Place]:
        titles = [paragraph.title.strip() for paragraph in paragraphs]
        titled = [at for at, title in enumerate(titles) if title == text]
        titled = titled or [at for at, title in enumerate(titles) if title.casefold() == text.casefold()]
        return [(at, []) for at in titled] or _quoting(paragraphs, range(len(paragraphs)), text)

    return list(dict.fromkeys(at for at, _ in _places(PASSAGES, items, find, paragraphs)))


def _places(
    field: str, items: list[Any], find: Callable[[str], list[_Place]], paragraphs: list[Paragraph]
) -> Iterator[_Place]:
    for item in map(cell_text, items):
        if not isinstance(item, str | None):
            raise LayoutError(f"{field!r} should hold text, but holds {show(item)}. Name the text's key in --column.")
        for text, places in _pieces(field, item.strip(), find) if item and item.strip() else ():
            # Of exact copies, the first stands for all.
            if len({(paragraphs[at].title, paragraphs[at].text, *numbers) for at, numbers in places}) > 1:
                raise LayoutError(
                    f"{show(text)} in {field!r} fits {len(places)} places in the passages. Quote more of the text."
                )
            yield places[0]


def _pieces(field: str, text: str, find: Callable[[str], list[_Place]]) -> list[tuple[str, list[_Place]]]:
    """The cell as one item, or else divided in the first way by which every piece is found."""
    if whole := find(text):
        return [(text, whole)]
    lost = text
    for pieces in _divisions(text, commas=field == PASSAGES):
        found = [(piece.strip(), find(piece.strip())) for piece in pieces if piece.strip()]
        absent = [piece for piece, places in found if not places]
        if not absent:
            return found
        lost = absent[0] if lost is text and len(absent) < len(found) else lost
    if _NUMBERS.fullmatch(text):
        raise LayoutError(
            f"{field!r} is {show(text)}, and numbers could count from 0 or from 1. Give titles or text, or list the "
            "passages' positions, from 0, under 'supporting_paragraphs'."
        )
    what = "no passage's title, and in no passage" if field == PASSAGES else "in no supporting passage"
    raise LayoutError(
        f"{show(lost)} in {field!r} is {what}. Copy the words as the passage has them, {_FEWEST_WORDS} or more, or "
        "leave the cell empty. Every passage has to be in a column that --column context=KEY names."
    )


def _divisions(text: str, *, commas: bool) -> Iterator[Sequence[str]]:
    yield from (text.split(separator) for separator in (*_SEPARATORS, *[","] * commas) if separator in text)
    yield passage_sentences(text)


def _quoting(paragraphs: list[Paragraph], within: Sequence[int], text: str) -> list[_Place]:
    """Each place that has the words of `text`, in any case and punctuation. Whole sentences come first."""
    wanted = words(text)
    whole: list[_Place] = []
    parts: list[_Place] = []
    for at in within if wanted else ():
        numbered = [(word, number) for number, each in enumerate(paragraphs[at].sentences) for word in words(each)]
        own, numbers = [word for word, _ in numbered], [*(number for _, number in numbered), -1]
        for start in (start for start, word in enumerate(own) if word == wanted[0]):
            if own[start : (end := start + len(wanted))] == wanted:
                is_whole = numbers[start - 1] != numbers[start] and numbers[end - 1] != numbers[end]
                (whole if is_whole else parts).append((at, sorted(set(numbers[start:end]))))
    return whole or (parts if len(wanted) >= _FEWEST_WORDS else [])
