"""Training examples: each evidence triple becomes one question about one paragraph."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from urqa.draws import draws
from urqa.record import Record, Triple
from urqa_model.readers.stepwise.grammar import grammar
from urqa_model.readers.stepwise.linking import Page

_SUBJECT_LIKENESS = 0.4
_MOST_REPEATS = 4


@dataclass(frozen=True, slots=True)
class Example:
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

    def with_answer(self, answer: str) -> "Example":
        """The example with another answer written wherever the text had this one."""
        old = re.compile(rf"(?<!\w){re.escape(self.answer)}(?!\w)")
        before, after = (old.sub(lambda _: answer, part) for part in (self.text[: self.start], self.text[self.end :]))
        return replace(self, text=before + answer + after, start=len(before), end=len(before) + len(answer))


def single_hops(records: Iterable[Record]) -> tuple[list[Example], Counter[str]]:
    """The distinct hops of the records' triples, and how many triples were left out, by reason.

    A triple also gives its inverse ("child" for "father") if the object's paragraph names the subject.
    """
    relations = grammar().relations
    examples: list[Example] = []
    skipped: Counter[str] = Counter()
    for record in records:
        pages = {position: Page(record.paragraphs[position]) for position in record.gold}
        for subject, relation, value in record.evidences or ():
            if relation not in relations:
                skipped["their relation is not in relations.toml"] += 1
            elif example := _locate(record, pages, (subject, relation, value)):
                examples.append(example)
                if (inverse := relations[relation].inverse) and (
                    back := _locate(record, pages, (value, inverse, subject))
                ):
                    examples.append(back)
            else:
                skipped["no gold paragraph about the subject spells the object"] += 1
    return list(dict.fromkeys(examples)), skipped


class Epochs:
    """The examples as training sees them: rare relations repeated, and some answers swapped anew in each epoch."""

    def __init__(self, examples: Sequence[Example], *, swap_share: float, seed: int) -> None:
        self._swap_share, self._seed = swap_share, seed
        self._answers: defaultdict[str, list[str]] = defaultdict(list)
        for example in examples:
            self._answers[example.relation].append(example.answer)
        most = max(map(len, self._answers.values()))
        repeats = {name: min(round((most / len(own)) ** 0.5), _MOST_REPEATS) for name, own in self._answers.items()}
        self._examples = [example for example in examples for _ in range(repeats[example.relation])]

    def __len__(self) -> int:
        return len(self._examples)

    def example(self, epoch: int, position: int) -> Example:
        example = self._examples[position]
        chance, choice = draws(2, self._seed, f"swap/{epoch}/{position}")
        # A country is a noun in one text and an adjective in the next, so another seldom fits its place.
        if chance >= self._swap_share * 2**32 or grammar().relations[example.relation].value == "country":
            return example
        answers = self._answers[example.relation]
        return example.with_answer(answers[choice % len(answers)])


def _locate(record: Record, pages: dict[int, Page], triple: Triple) -> Example | None:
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
    return Example(relation, page.name, page.text, start, end)


def _places(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the text spells a value: as whole words first, then as the start of one ("India" in "Indian").

    2Wiki's text has stray spaces around punctuation, and dates glued to their neighbours.
    """
    spelling = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", value)))
    for ending in (r"(?![^\W\d])", r"[a-z]{1,3}\b") if spelling else ():
        yield from (match.span() for match in re.finditer(rf"(?<![^\W\d]){spelling}{ending}", text, re.IGNORECASE))
