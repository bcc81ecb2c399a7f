"""How a sentence states each relation: the patterns of resources/hop_checks.toml, which says what each is for."""

import re
from functools import cache
from typing import NamedTuple

from urqa.core.errors import UrqaError
from urqa.runtime.files import RESOURCES
from urqa.text.relations import RELATIONS_FILE, ValueKind, relation_table
from urqa.text.tables import compiled, read_toml

CHECKS_FILE = RESOURCES / "hop_checks.toml"

_PART = re.compile(r"(?<!\?P)<([a-z_]+)>")


class Check(NamedTuple):
    value: ValueKind
    before: re.Pattern[str]
    after: re.Pattern[str] | None
    listed: re.Pattern[str] | None
    preceded: re.Pattern[str] | None
    others: re.Pattern[str] | None
    settled: re.Pattern[str] | None
    repeated: re.Pattern[str] | None


@cache
def check_for(relation: str) -> Check | None:
    """Compiled on first use: a dataset needs few of the checks, and compiling them is slow."""
    known = relation_table()[relation]
    if known.check is None:
        return None
    table = _tables().get(known.check, {})
    if "cue" not in table:
        raise UrqaError(f"{RELATIONS_FILE}: {relation!r} has the check {known.check!r}. Name one of {CHECKS_FILE}.")

    def optional(key: str, then: str = "") -> re.Pattern[str] | None:
        return with_parts(f"(?:{table[key]}){then}") if key in table else None

    return Check(
        value=known.value,
        before=with_parts(f"(?:{table['cue']})(?P<gap>{table.get('gap', '<role>')})$"),
        after=optional("after"),
        listed=optional("listed"),
        preceded=optional("preceded"),
        others=optional("others"),
        settled=optional("settled"),
        repeated=optional("repeated", "(?=(?P<named><someone>))"),
    )


def with_parts(pattern: str) -> re.Pattern[str]:
    parts = _tables()["parts"]
    while _PART.search(pattern):
        pattern = _PART.sub(lambda match: f"(?:{parts[match[1]]})", pattern)
    return compiled(pattern, CHECKS_FILE, re.DOTALL)


@cache
def _tables() -> dict[str, dict[str, str]]:
    return read_toml(CHECKS_FILE, dict[str, dict[str, str]])
