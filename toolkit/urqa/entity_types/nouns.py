"""The nouns that name each type, from resources/head_nouns.txt."""

from functools import cache

from urqa.runtime.files import RESOURCES, read_lines

NEUTRAL = "neutral"


@cache
def head_nouns() -> dict[str, str]:
    """The type of each lower-case noun. A noun that is ambiguous alone comes with its modifier: 'radio station'."""
    entries = (line.split(":") for line in read_lines(RESOURCES / "head_nouns.txt"))
    return {noun.replace("_", " "): type for type, nouns in entries for noun in nouns.split()}
