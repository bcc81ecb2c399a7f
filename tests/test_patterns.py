"""Under each regular expression of the tables stands `# e.g. "a match", but not "a miss"`. These run them."""

import re
import tomllib
from itertools import pairwise

import pytest

from urqa.chains.checks import CHECKS_FILE, with_parts
from urqa.chains.comparisons.phrases import INVERSIONS_FILE
from urqa.text.relations import RELATIONS_FILE
from urqa_model.readers.stepwise.grammar import FOLDER, grammar

EXAMPLE = re.compile(r'\s*# e\.g\. "(.*)", but not "(.*)"')
FILES = [CHECKS_FILE, RELATIONS_FILE, INVERSIONS_FILE, FOLDER / "hops.toml", FOLDER / "grammar.toml"]


def patterns(file, table, key, value):
    """The regular expressions among one entry of a table. The other entries are plain words."""
    if file == INVERSIONS_FILE:
        return {"contexts": [value], "repairs": [key]}.get(table, [])
    if file == RELATIONS_FILE:
        return [pattern for pattern, _ in value] if key == "when" else [value] if key == "asked_as" else []
    if table == "kinship" or key in ("ask", "label", "for_person", "sex", "relations"):
        return []
    return list(filter(None, value if isinstance(value, list) else [value]))


def entries(content):
    for name, value in content.items():
        tables = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
        yield from [(name, *entry) for table in tables for entry in table.items()] if tables else [("", name, value)]


def listed(file):
    found = entries(tomllib.loads(file.read_text("utf-8")))
    return [(table, key, pattern) for table, key, value in found for pattern in patterns(file, table, key, value)]


def examples(file):
    return [found.groups() for line in file.read_text("utf-8").splitlines() if (found := EXAMPLE.fullmatch(line))]


def matches(file, table, key, pattern, text):
    """Whether the pattern applies to the text, in the way that the code applies it."""
    if file == CHECKS_FILE:
        compiled = with_parts(pattern)
        if table == "parts" or key == "gap":
            return compiled.fullmatch(text)
        return compiled.match(text) if key == "listed" else compiled.search(text)
    if file == INVERSIONS_FILE:
        return re.match(pattern, text) if table == "contexts" else re.search(pattern, text)
    if file == RELATIONS_FILE:
        return re.fullmatch(pattern, text, re.IGNORECASE if key == "asked_as" else 0)
    compiled = grammar()._compile(pattern.replace("{same}", "(?:the same|different)"))
    return compiled.search(text) if table == "given" or key == "person" else compiled.fullmatch(text)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_each_pattern_has_one_example_right_under_it(file):
    assert len(examples(file)) == len(listed(file)) > 20
    for line, following in pairwise(file.read_text("utf-8").splitlines()):
        assert not EXAMPLE.fullmatch(following) or line.strip()[:1] not in ("", "#")


@pytest.mark.parametrize(
    ("file", "entry", "match", "miss"),
    [
        pytest.param(file, entry, *example, id=f"{file.stem}-{entry[0]}-{example[0]}")
        for file in FILES
        for entry, example in zip(listed(file), examples(file), strict=False)
    ],
)
def test_a_pattern_matches_its_example_and_not_the_other(file, entry, match, miss):
    assert matches(file, *entry, match)
    assert not matches(file, *entry, miss)
