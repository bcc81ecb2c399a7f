"""The sub-question templates, and the checks that say how a sentence states each relation. Both are data."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec

from urqa.core.errors import UrqaError
from urqa.runtime.decoding import explained
from urqa.runtime.files import RESOURCES, TEMPLATES, read_text

TEMPLATE_FILE = TEMPLATES / "sub_questions.toml"
CHECK_FILE = RESOURCES / "hop_checks.toml"

Value = Literal["person", "place", "date", "country", "name", "phrase"]

_PART = re.compile(r"(?<!\?P)<([a-z_]+)>")


class Check(NamedTuple):
    """A table of hop_checks.toml, compiled. That file says what each pattern is for."""

    value: Value
    before: re.Pattern[str]
    after: re.Pattern[str] | None
    listed: re.Pattern[str] | None
    preceded: re.Pattern[str] | None
    others: re.Pattern[str] | None
    settled: re.Pattern[str] | None
    repeated: re.Pattern[str] | None


class Template(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    question: str
    check: str | None = None
    when: list[tuple[str, str]] = []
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
def templates() -> dict[str, Template]:
    """The template of each relation."""
    try:
        loaded = msgspec.toml.decode(read_text(TEMPLATE_FILE), type=dict[str, Template])
        for relation, template in loaded.items():
            _validate(relation, template)
    except (msgspec.DecodeError, re.error) as error:
        raise UrqaError(
            f"{TEMPLATE_FILE} is malformed: {explained(error)}. Its first lines describe the format."
        ) from error
    return loaded


def relations_asked(question: str) -> Iterator[tuple[Template, str]]:
    """The templates that a worded question may stand for, each with the subject that the question names."""
    for pattern, template in _wordings():
        if (match := pattern.fullmatch(question)) and match.lastindex:
            yield template, match[match.lastindex]


@cache
def _wordings() -> list[tuple[re.Pattern[str], Template]]:
    return [(re.compile(one.asked_as, re.IGNORECASE), one) for one in templates().values() if one.asked_as]


def _validate(relation: str, template: Template) -> None:
    for pattern, wording in [(template.asked_as or "", template.question), *template.when]:
        re.compile(pattern)
        if "#Subject" not in wording:
            raise UrqaError(f"{TEMPLATE_FILE}: the question for {relation!r} names nobody. Put #Subject in it.")
    if template.check is not None and "cue" not in _tables().get(template.check, ()):
        raise UrqaError(f"{TEMPLATE_FILE}: {relation!r} has the check {template.check!r}. Name one of {CHECK_FILE}.")


@cache
def check_named(name: str) -> Check:
    """Compiled on first use: a dataset needs few of the checks, and compiling them is slow."""
    table = _tables()[name]
    gap = table.get("gap", "<role>")

    def optional(key: str, then: str = "") -> re.Pattern[str] | None:
        return _compile(f"(?:{table[key]}){then}") if key in table else None

    return Check(
        value=table["value"],
        before=_compile(f"(?:{table['cue']})(?P<gap>{gap})$"),
        after=optional("after"),
        listed=optional("listed"),
        preceded=optional("preceded"),
        others=optional("others"),
        settled=optional("settled"),
        repeated=optional("repeated", "(?=(?P<named><someone>))"),
    )


def _compile(pattern: str) -> re.Pattern[str]:
    parts = _tables()["parts"]
    while _PART.search(pattern):
        pattern = _PART.sub(lambda match: f"(?:{parts[match[1]]})", pattern)
    return re.compile(pattern, re.DOTALL)


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(read_text(CHECK_FILE))
