"""Training examples: each evidence triple becomes one question about one paragraph."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from urqa.core import Record, Triple
from urqa_model.readers.stepwise.grammar import grammar
from urqa_model.readers.stepwise.linking import Page

_SUBJECT_LIKENESS = 0.35
_MOST_REPEATS = 4


@dataclass(frozen=True, slots=True)
class HopExample:
    """`text[start:end]` is the `relation` of `name`."""

    relation: str
    name: str
    text: str
    start: int
    end: int

    @property
    def question(self) -> str:
        return grammar().relations[self.relation].question(self.name)

    @property
    def answer(self) -> str:
        return self.text[self.start : self.end]


def single_hops(records: Iterable[Record]) -> tuple[list[HopExample], Counter[str]]:
    """The distinct hops of the records' triples, and how many triples were left out, by reason.

    A triple also gives its inverse ("child" for "father") if the object's paragraph names the subject.
    """
    relations = grammar().relations
    examples: list[HopExample] = []
    skipped: Counter[str] = Counter()
    for record in records:
        pages = {position: Page(record.paragraphs[position]) for position in record.gold}
        for subject, relation, value in record.evidences or ():
            if relation not in relations:
                skipped["their relation is not in hops.toml"] += 1
            elif example := _locate(record, pages, (subject, relation, value)):
                examples.append(example)
                if (inverse := grammar().relation(relation).inverse) and (
                    back := _locate(record, pages, (value, inverse, subject))
                ):
                    examples.append(back)
            else:
                skipped["no gold paragraph about the subject spells the object"] += 1
    return list(dict.fromkeys(examples)), skipped


def balanced(examples: Sequence[HopExample]) -> list[HopExample]:
    """The examples with those of rare relations repeated, so that the many directors do not drown the few mothers."""
    counts = Counter(example.relation for example in examples)
    most = max(counts.values())
    repeats = {relation: min(round((most / count) ** 0.5), _MOST_REPEATS) for relation, count in counts.items()}
    return [example for example in examples for _ in range(repeats[example.relation])]


def _locate(record: Record, pages: dict[int, Page], triple: Triple) -> HopExample | None:
    subject, relation, value = triple
    likeness = {position: page.likeness(subject) for position, page in pages.items()}
    position = max(likeness, key=likeness.__getitem__, default=None)
    if position is None or likeness[position] < _SUBJECT_LIKENESS:
        return None
    page = pages[position]
    supporting = {fact.sentence for fact in record.facts or () if fact.paragraph == position}
    places = list(_places(value, page.text))
    if not places:
        return None
    start, end = next((place for place in places if page.sentence_at(place[0]) in supporting), places[0])
    return HopExample(relation, page.name, page.text, start, end)


def _places(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the text spells a value: as whole words first, then as the start of one ("India" in "Indian").

    2Wiki's text has stray spaces around punctuation, and dates glued to their neighbours.
    """
    spelling = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", value)))
    for ending in (r"(?![^\W\d])", r"[a-z]{1,3}\b") if spelling else ():
        yield from (match.span() for match in re.finditer(rf"(?<![^\W\d]){spelling}{ending}", text, re.IGNORECASE))
