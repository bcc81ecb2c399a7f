"""What urqa knows about each relation, from templates/relations.toml. Its first lines describe the keys."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

import msgspec

from urqa.core.errors import UrqaError
from urqa.runtime.files import TEMPLATES
from urqa.text.tables import compiled, read_toml

RELATIONS_FILE = TEMPLATES / "relations.toml"

ValueKind = Literal["person", "place", "date", "country", "name", "phrase"]


class Relation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    question: str
    value: ValueKind = "name"
    dates: tuple[Literal["birth", "death", "publication", "inception", "age"], ...] = ()
    kin: Literal["parent", "child", "peer"] | None = None
    made_by: Literal["film", "music", "anyone"] | None = None
    of_work: bool = False
    inverse: str | None = None
    check: str | None = None
    when: tuple[tuple[str, str], ...] = ()
    asked_as: str | None = None
    open: bool = False

    def is_open(self, answer: str) -> bool:
        """Whether this answer gets a wording that other answers fit too."""
        return self.open and not any(re.fullmatch(pattern, answer) for pattern, _ in self.when)

    def ask(self, subject: str, answer: str) -> str:
        question = self.question
        for pattern, wording in self.when:
            if match := re.fullmatch(pattern, answer):
                question = wording.replace("#Kind", match[1 if match.lastindex else 0].lower())
                break
        return question.replace("#Subject", subject).replace("??", "?")


@cache
def relation_table() -> dict[str, Relation]:
    table = read_toml(RELATIONS_FILE, dict[str, Relation])
    for name, relation in table.items():
        for pattern, wording in [(relation.asked_as or "", relation.question), *relation.when]:
            compiled(pattern, RELATIONS_FILE, re.IGNORECASE)
            if "#Subject" not in wording:
                raise UrqaError(f"{RELATIONS_FILE}: the question for {name!r} names nobody. Put #Subject in it.")
    return table


@cache
def relations_dating(attribute: str | None) -> tuple[str, ...]:
    """The relations whose date answers a comparison of "birth", "age" and the like. Empty for any other attribute."""
    return tuple(name for name, relation in relation_table().items() if attribute in relation.dates)


def relations_asked(question: str) -> Iterator[tuple[str, str]]:
    """The relations that a worded question may ask for, each with the subject that the question names."""
    for name, relation in relation_table().items():
        match = relation.asked_as and re.fullmatch(relation.asked_as, question, re.IGNORECASE)
        if match and match.lastindex:
            yield name, match[match.lastindex]
