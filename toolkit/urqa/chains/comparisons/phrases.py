"""The comparing phrases of templates/inversions.toml: finding one in a question, and writing its opposite.

Every question here is masked: {A} and {B} stand for its options.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import msgspec

from urqa.core.errors import UrqaError
from urqa.runtime.files import TEMPLATES
from urqa.text.tables import compiled, read_toml

Operator = Literal["less", "more", "same", "different"]

INVERSIONS_FILE = TEMPLATES / "inversions.toml"

_SYNONYMS = {"nationality": "country"}


class ComparingPhrase(NamedTuple):
    """`question[start:end]` compares, and `inverse` in its place compares the other way round."""

    start: int
    end: int
    inverse: str
    operator: Operator
    attribute: str | None


class _Group(msgspec.Struct, forbid_unknown_fields=True):
    operator: Operator
    phrases: dict[str, str]
    attribute: str | None = None
    followed_by: str | None = None
    only_with: str | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    contexts: dict[str, str]
    events: dict[str, list[str]]
    nouns: dict[str, str]
    group: list[_Group]
    strict: dict[str, str]
    repairs: dict[str, str]


class _Matcher(NamedTuple):
    pattern: re.Pattern[str]
    only_with: re.Pattern[str]
    operator: Operator
    # Each phrase's inverse and attribute.
    phrases: dict[str, tuple[str, str | None]]


class _Rules(NamedTuple):
    matchers: list[_Matcher]
    events: dict[str, re.Pattern[str]]
    strict: dict[str, str]
    repairs: list[tuple[re.Pattern[str], str]]


def find_phrase(question: str) -> ComparingPhrase | None:
    """The question's one comparing phrase, or None if it has none or several."""
    found = list(_candidates(question))
    if not found:
        return None
    best = max(found, key=lambda phrase: phrase.end - phrase.start)
    if any(phrase.end <= best.start or phrase.start >= best.end for phrase in found):
        return None
    if best.attribute != "date":
        return best
    before = question[: best.start]
    return best._replace(attribute=next((name for name, cue in _rules().events.items() if cue.search(before)), None))


def invert_phrase(question: str, phrase: ComparingPhrase) -> str:
    """The question with the phrase's inverse, repaired where that or the source's own wording is ungrammatical."""
    question = (question[: phrase.start] + phrase.inverse + question[phrase.end :]).strip()
    for pattern, replacement in _rules().repairs:
        question = pattern.sub(replacement, question)
    return question[0].upper() + question[1:]


def strictly(inverted: str) -> str:
    """An inverted question that asks for no overlap at all: 'entirely different countries'."""
    for loose, strict in _rules().strict.items():
        if f" {loose} " in inverted:
            return inverted.replace(f" {loose} ", f" {strict} ", 1)
    return inverted


def _candidates(question: str) -> Iterator[ComparingPhrase]:
    for matcher in _rules().matchers:
        for match in matcher.pattern.finditer(question):
            if matcher.only_with.search(question):
                inverse, attribute = matcher.phrases[match[0]]
                yield ComparingPhrase(match.start(), match.end(), inverse, matcher.operator, attribute)


@cache
def _rules() -> _Rules:
    file = read_toml(INVERSIONS_FILE, _File)
    return _Rules(
        [_matcher(group, file) for group in file.group],
        {
            name: re.compile(rf"\b(?:{'|'.join(map(re.escape, verbs))})(?: the| in| at an?)? $")
            for name, verbs in file.events.items()
        },
        file.strict,
        [(compiled(pattern, INVERSIONS_FILE), replacement) for pattern, replacement in file.repairs.items()],
    )


def _matcher(group: _Group, file: _File) -> _Matcher:
    phrases: dict[str, tuple[str, str | None]] = {}
    for phrase, inverse in group.phrases.items():
        if "{noun" not in phrase:
            phrases[phrase] = inverse, group.attribute
            continue
        for noun, nouns in file.nouns.items():
            filled = [text.replace("{noun}", noun).replace("{nouns}", nouns) for text in (phrase, inverse)]
            phrases[filled[0]] = filled[1], _SYNONYMS.get(noun, noun)
    longest_first = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    if unknown := {group.followed_by, group.only_with} - {None, *file.contexts}:
        raise UrqaError(f"{INVERSIONS_FILE} uses the context {unknown.pop()!r}, which [contexts] does not define.")
    followed_by, only_with = (file.contexts[name] if name else "" for name in (group.followed_by, group.only_with))
    pattern = compiled(rf"(?<![\w-])(?:{longest_first})(?![\w-])(?={followed_by})", INVERSIONS_FILE)
    return _Matcher(pattern, compiled(only_with, INVERSIONS_FILE), group.operator, phrases)
