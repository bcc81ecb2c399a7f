"""The wordings in templates/stepwise, compiled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from msgspec import Struct

from urqa.core import UrqaError
from urqa.runtime import TEMPLATES
from urqa.text import RELATIONS_FILE, Relation, compiled, read_toml, relation_table
from urqa_model.readers.stepwise.plans import Test

# The relations to read, hop by hop. Several at one hop are alternatives.
Route = tuple[tuple[str, ...], ...]

FOLDER = TEMPLATES / "stepwise"
_SAMENESS: dict[Test, str] = {"same": "the same", "different": "(?:an? |two )?(?:entirely |completely )?different"}
_SLOT = re.compile(r"\{([a-z]+)\}")


class HopWording(Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of hops.toml."""

    ask: str
    label: str | None = None
    nouns: str | None = None
    verbs: str | None = None
    questions: list[str] = []
    for_person: str | None = None
    stated: str | None = None
    sex: Literal["man", "woman"] | None = None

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
    """The compiled wordings. A pattern's `Route` leads from its group `x` to what the whole pattern stands for."""

    def __init__(self, relations: dict[str, HopWording], wordings: _Wordings) -> None:
        self.relations = relations
        self._known([entry.for_person for entry in relations.values() if entry.for_person])
        if unknown := [name for name, entry in relations.items() if (entry.label or name) not in relation_table()]:
            raise UrqaError(
                f"{FOLDER} words the relation {unknown[0]!r}. Add it to {RELATIONS_FILE}, or give it a label."
            )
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

        self.stated = {
            name: self._compile(rf"\b(?:{entry.stated})\b") for name, entry in relations.items() if entry.stated
        }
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
        self.questions: list[tuple[re.Pattern[str], Route]] = [
            (self._compile(wording), ((name,),)) for name, entry in relations.items() for wording in entry.questions
        ]
        for wording in (
            r"(?:who|(?:what|which) \w+) {verb} {x}",
            "whom? {be} {x} {verb} by",
            "by whom {be} {x} {verb}",
        ):
            self.questions += self._with_verbs(wording)

    def relation(self, name: str) -> Relation:
        """What urqa knows about the relation that a hop reads: "son" reads "child"."""
        return relation_table()[self.relations[name].label or name]

    def path(self, noun: str) -> Route:
        """The hops that the group `noun` of a match stands for."""
        return next(path for pattern, path in self._nouns if pattern.fullmatch(noun))

    def predicate(self, text: str) -> Predicate:
        """What the group `predicate` of a match asks."""
        return next(meaning for pattern, meaning in self._predicates if pattern.fullmatch(text))

    def makes_sense(self, path: Route) -> bool:
        """Dates and countries lead nowhere, and only a work has a director. That settles most of "the A of B's C"."""
        entries = [self.relation(relations[0]) for relations in path]
        dead_end = any(entry.value in ("date", "country") for entry in entries[:-1])
        return not dead_end and not any(entry.of_work for entry in entries[1:])

    def relation_for(self, name: str, text: str) -> str:
        """The relation to read from a paragraph: being "from" a country is citizenship if it is about a person."""
        for_person = self.relations[name].for_person
        if for_person is None:
            return name
        person, thing = self.person.search(text), self.thing.search(text)
        return name if thing and not (person and person.start() < thing.start()) else for_person

    def _noun_paths(self, wordings: _Wordings) -> Iterator[tuple[str, Route]]:
        yield from ((entry.nouns, ((name,),)) for name, entry in self.relations.items() if entry.nouns)
        for noun, hops in wordings.kinship.items():
            yield noun.replace("-", "[- ]?"), tuple(self._known(hop.split("|")) for hop in hops)

    def _claims(self, wordings: _Wordings) -> Iterator[tuple[str, Predicate]]:
        for order in wordings.orders:
            yield order.lowest, Predicate(self._known(order.relations), "lowest")
            yield order.highest, Predicate(self._known(order.relations), "highest")
        shared = [
            (name, f"(?:have |has |share |of )?{{same}} (?:{entry.nouns})s?")
            for name, entry in self.relations.items()
            if entry.nouns
        ]
        for name, wording in [*wordings.sameness.items(), *shared]:
            for test, word in _SAMENESS.items():
                yield wording.replace("{same}", word), Predicate(self._known([name]), test)

    def _with_verbs(self, wording: str) -> list[tuple[re.Pattern[str], Route]]:
        return [
            (self._compile(wording.replace("{verb}", f"(?:{entry.verbs})")), ((name,),))
            for name, entry in self.relations.items()
            if entry.verbs
        ]

    def _known(self, names: Sequence[str]) -> tuple[str, ...]:
        if unknown := [name for name in names if name not in self.relations]:
            raise UrqaError(f"{FOLDER} uses the relation {unknown[0]!r}. Add it to hops.toml, or mend its name.")
        return tuple(names)

    def _expand(self, wording: str) -> str:
        return _SLOT.sub(lambda slot: f"(?:{self._expand(self._slots[slot[1]])})", wording)

    def _compile(self, wording: str) -> re.Pattern[str]:
        try:
            return compiled(self._expand(wording), FOLDER, re.IGNORECASE)
        except KeyError as error:
            raise UrqaError(f"{FOLDER}: {wording!r} uses the short form {error}. Add it to grammar.toml.") from error


@cache
def grammar() -> Grammar:
    return Grammar(
        read_toml(FOLDER / "hops.toml", dict[str, HopWording]), read_toml(FOLDER / "grammar.toml", _Wordings)
    )
