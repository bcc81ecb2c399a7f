"""The wordings in templates/stepwise, compiled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.runtime.decoding import explained
from urqa.runtime.files import TEMPLATES, read_text
from urqa_model.readers.stepwise.plans import Test

T = TypeVar("T")
# The relations to read, hop by hop. Several at one hop are alternatives.
Path = tuple[tuple[str, ...], ...]

FOLDER = TEMPLATES / "stepwise"
_SAMENESS: dict[Test, str] = {"same": "the same", "different": "(?:an? |two )?(?:entirely |completely )?different"}
_SLOT = re.compile(r"\{([a-z]+)\}")


class Relation(Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of relations.toml."""

    ask: str
    label: str | None = None
    value: Literal["name", "date", "country"] = "name"
    nouns: list[str] = []
    verbs: list[str] = []
    questions: list[str] = []
    of_work: bool = False
    inverse: str | None = None
    for_person: str | None = None

    def question(self, name: str) -> str:
        return self.ask.replace("{x}", name)


class _Order(Struct, forbid_unknown_fields=True):
    relations: tuple[str, ...]
    lowest: str
    highest: str


class _Wordings(Struct, forbid_unknown_fields=True):
    kinds: str
    described: list[str]
    person: str
    comparisons: list[str]
    given: dict[Test, str]
    shorthand: dict[str, str]
    kinship: dict[str, list[str]]
    orders: list[_Order]
    sameness: dict[str, str]


@dataclass(frozen=True, slots=True)
class Predicate:
    """What a comparison asks, such as "born earlier"."""

    relations: tuple[str, ...]
    test: Test


class Grammar:
    """The compiled wordings. A pattern's `Path` leads from its group `x` to what the whole pattern stands for."""

    def __init__(self, relations: dict[str, Relation], wordings: _Wordings) -> None:
        self.relations = relations
        self._known([name for entry in relations.values() for name in (entry.inverse, entry.for_person) if name])
        self._slots = {
            **wordings.shorthand,
            **{group: f"(?P<{group}>.+?)" for group in ("x", "a", "b", "pair")},
            "kinds": wordings.kinds,
        }
        self._nouns = [(self._compile(noun), path) for noun, path in self._noun_paths(wordings)]
        self._predicates = [(self._compile(wording), meaning) for wording, meaning in self._claims(wordings)]
        self._slots["noun"] = "(?P<noun>" + "|".join(pattern.pattern for pattern, _ in self._nouns) + ")"
        self._slots["predicate"] = "(?P<predicate>" + "|".join(pattern.pattern for pattern, _ in self._predicates) + ")"
        self._slots["claim"] = "(?:(?:{be} (?:the |an? )?|whose |['’]s ){noun} (?:who |that )?)?(?:{be} )?{predicate}"

        self.person = self._compile(wordings.person)
        self.thing = self._compile(r"\b(?:is|was|are|were) (?:an?|the)\b(?: [^.]*?)? {kinds}\b")
        self.described = [self._compile(wording) for wording in wordings.described]
        self.noun_of = self._compile("(?:the |an? )?{noun} (?:of|for|behind) {x}")
        self.possessive = self._compile("{x} ?['’]s? {noun}")
        self.identity = self._compile(
            "(?:(?:who|what|which|(?P<when>{when})|(?P<where>{where})) (?:is|was|are|were) |name )?{x}"
        )
        self.comparisons = [self._compile(wording) for wording in wordings.comparisons]
        self.given = {test: self._compile(wording) for test, wording in wordings.given.items()}
        self.clauses = self._with_verbs(r"(?:the )?\w+ (?:who|that|which) {verb} {x}")
        self.questions: list[tuple[re.Pattern[str], Path]] = [
            (self._compile(wording), ((name,),)) for name, entry in relations.items() for wording in entry.questions
        ]
        for wording in (
            r"(?:who|(?:what|which) \w+) {verb} {x}",
            "whom? {be} {x} {verb} by",
            "by whom {be} {x} {verb}",
        ):
            self.questions += self._with_verbs(wording)

    def path(self, noun: str) -> Path:
        """The hops that the group `noun` of a match stands for."""
        return next(path for pattern, path in self._nouns if pattern.fullmatch(noun))

    def predicate(self, text: str) -> Predicate:
        """What the group `predicate` of a match asks."""
        return next(meaning for pattern, meaning in self._predicates if pattern.fullmatch(text))

    def makes_sense(self, path: Path) -> bool:
        """Dates and countries lead nowhere, and only a work has a director. That settles most of "the A of B's C"."""
        entries = [self.relations[relations[0]] for relations in path]
        return all(entry.value == "name" for entry in entries[:-1]) and not any(entry.of_work for entry in entries[1:])

    def relation_for(self, name: str, text: str) -> str:
        """The relation to read from a paragraph: being "from" a country is citizenship if it is about a person."""
        for_person = self.relations[name].for_person
        if for_person is None:
            return name
        person, thing = self.person.search(text), self.thing.search(text)
        return name if thing and not (person and person.start() < thing.start()) else for_person

    def _noun_paths(self, wordings: _Wordings) -> Iterator[tuple[str, Path]]:
        for name, entry in self.relations.items():
            yield from ((noun, ((name,),)) for noun in entry.nouns)
        for noun, hops in wordings.kinship.items():
            yield noun, tuple(self._known(hop.split("|")) for hop in hops)

    def _claims(self, wordings: _Wordings) -> Iterator[tuple[str, Predicate]]:
        for order in wordings.orders:
            yield order.lowest, Predicate(self._known(order.relations), "lowest")
            yield order.highest, Predicate(self._known(order.relations), "highest")
        shared = [
            (name, f"(?:have |has |share |of )?{{same}} (?:{'|'.join(entry.nouns)})s?")
            for name, entry in self.relations.items()
            if entry.nouns
        ]
        for name, wording in [*wordings.sameness.items(), *shared]:
            for test, word in _SAMENESS.items():
                yield wording.replace("{same}", word), Predicate(self._known([name]), test)

    def _with_verbs(self, wording: str) -> list[tuple[re.Pattern[str], Path]]:
        return [
            (self._compile(wording.replace("{verb}", f"(?:{'|'.join(entry.verbs)})")), ((name,),))
            for name, entry in self.relations.items()
            if entry.verbs
        ]

    def _known(self, names: Sequence[str]) -> tuple[str, ...]:
        if unknown := [name for name in names if name not in self.relations]:
            raise UrqaError(f"{FOLDER} uses the relation {unknown[0]!r}. Add it to relations.toml, or mend its name.")
        return tuple(names)

    def _expand(self, wording: str) -> str:
        return _SLOT.sub(lambda slot: f"(?:{self._expand(self._slots[slot[1]])})", wording)

    def _compile(self, wording: str) -> re.Pattern[str]:
        try:
            return re.compile(self._expand(wording), re.IGNORECASE)
        except KeyError as error:
            raise UrqaError(f"{FOLDER}: {wording!r} uses the short form {error}. Add it to grammar.toml.") from error
        except re.error as error:
            raise UrqaError(f"{FOLDER}: {wording!r} is not a regular expression ({error.msg}).") from error


@cache
def grammar() -> Grammar:
    return Grammar(_read("relations.toml", dict[str, Relation]), _read("grammar.toml", _Wordings))


def _read(name: str, shape: type[T]) -> T:
    try:
        return msgspec.toml.decode(read_text(FOLDER / name), type=shape)
    except msgspec.MsgspecError as error:
        raise UrqaError(f"{FOLDER / name}: {explained(error)}.") from error
