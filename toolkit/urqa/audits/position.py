"""Position bias: where in their paragraphs the supporting sentences stand, and how well position alone finds them.

Where no sentence is labelled, the one that holds the answer stands in. That is for this audit alone, and is no label.
"""

from collections import Counter
from collections.abc import Iterable
from math import fsum
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from urqa.audits.common import Counts, has_answer, percent, yes_or_no
from urqa.core.record import COMPARISON_TYPES, Fact, Record
from urqa.core.seeded import draws
from urqa.text.tokens import has_words

FOLDS = 5

Basis = Literal["supporting facts", "answer sentences"]

# A gold paragraph as the predictor sees it: the fold, the number of sentences, and the supporting indices.
_Shape = tuple[int, int, frozenset[int]]


class Shares(Struct, frozen=True):
    facts: int
    first_sentence_share: float | None
    other_sentence_share: float | None


class Predictor(Struct, frozen=True):
    """The percentage of gold paragraphs in which the chosen sentence is a supporting one."""

    position_only: float | None
    chance: float | None
    paragraphs: int


class Position(Struct, frozen=True, kw_only=True):
    first_sentence_share: float | None
    other_sentence_share: float | None
    position_only: float | None
    chance: float | None
    above_chance: float | None
    facts: int
    paragraphs: int
    by_type: dict[str, Shares]
    # The paper's two groups: "comparison" and "bridge".
    by_group: dict[str, Shares]
    # Questions whose supporting facts are all first sentences.
    flagged: int | None
    checked: int
    share: float | None
    ids: list[str]
    # The sentences that all these figures are about.
    basis: Basis = "supporting facts"


def audit_position(records: Iterable[Record]) -> Position:
    counts = Counts()
    for record in records:
        count_position(record, counts)
    return position_of(counts)


def count_position(record: Record, counts: Counts) -> None:
    basis: Basis = "supporting facts"
    facts = [fact for fact in record.facts or () if fact.sentence is not None]
    if not facts and (found := answer_sentence(record)):
        basis, facts = "answer sentences", [found]
    if indices := [fact.sentence for fact in facts]:
        counts.check(record, not any(indices), "first sentences", basis)
        counts.numbers[basis, record.type, True] += indices.count(0)
        counts.numbers[basis, record.type, False] += len(indices) - indices.count(0)
        counts.numbers.update((f"shapes of {basis}", *shape) for shape in _shapes(record, facts))


def answer_sentence(record: Record) -> Fact | None:
    """The only sentence of the gold paragraphs that holds the answer. Without gold paragraphs, the only one at all."""
    if not record.segmented or not has_answer(record) or yes_or_no(record) or record.facts == []:
        return None
    found = [
        Fact(record.paragraphs[at].title, number, at)
        for at in (record.gold if record.facts else range(len(record.paragraphs)))
        for number, sentence in enumerate(record.paragraphs[at].sentences)
        if has_words(record.answer or "", sentence)
    ]
    return found[0] if len(found) == 1 else None


def position_of(counts: Counts) -> Position:
    # The two are never mixed, and labels come first.
    by_answers = not counts.under("supporting facts") and counts.under("answer sentences")
    basis: Basis = "answer sentences" if by_answers else "supporting facts"
    facts = counts.under(basis)
    types = sorted({type for type, _ in facts if type})
    groups = {"bridge": set(types) - COMPARISON_TYPES, "comparison": set(types) & COMPARISON_TYPES}

    def shares(types: Iterable[str | None]) -> Shares:
        first, other = (sum(facts.get((type, is_first), 0) for type in types) for is_first in (True, False))
        return Shares(first + other, percent(first, first + other), percent(other, first + other))

    overall, predictor = shares({type for type, _ in facts}), _predictor(Counter(counts.under(f"shapes of {basis}")))
    flagged = counts.flagged("first sentences", basis)
    return Position(
        first_sentence_share=overall.first_sentence_share,
        other_sentence_share=overall.other_sentence_share,
        position_only=predictor.position_only,
        chance=predictor.chance,
        above_chance=None if predictor.position_only is None else predictor.position_only - (predictor.chance or 0),
        facts=overall.facts,
        paragraphs=predictor.paragraphs,
        by_type={type: shares([type]) for type in types},
        by_group={group: shares(own) for group, own in groups.items() if own},
        basis=basis,
        **asdict(flagged),
    )


def _predictor(shapes: Counter[_Shape]) -> Predictor:
    """Cross-validate picking, for each paragraph length, the index that was most often a supporting one.

    A record's fold comes from its id and only counts are kept, so the order of the records changes nothing.
    """
    total = shapes.total()
    chance = fsum(count * len(gold) / length for (_, length, gold), count in shapes.items())
    folds = {fold for fold, _, _ in shapes}
    hits = sum(_hits(shapes, fold) for fold in folds)
    # With one fold there is nothing to fit on.
    return Predictor(percent(hits, total) if len(folds) > 1 else None, percent(chance, total), total)


def _hits(shapes: Counter[_Shape], held: int) -> int:
    at_length: Counter[tuple[int, int]] = Counter()
    anywhere: Counter[int] = Counter()
    for (fold, length, gold), count in shapes.items():
        if fold != held:
            for index in gold:
                at_length[length, index] += count
                anywhere[index] += count
    tested = [(length, gold, count) for (fold, length, gold), count in shapes.items() if fold == held]
    # Counts over all lengths break ties, and so also decide for a length that training never saw.
    picks = {
        length: max(range(length), key=lambda index: (at_length[length, index], anywhere[index]))
        for length in {length for length, _, _ in tested}
    }
    return sum(count for length, gold, count in tested if picks[length] in gold)


def _shapes(record: Record, facts: list[Fact]) -> list[_Shape]:
    gold: dict[int, set[int]] = {}
    for fact in facts:
        if fact.paragraph is not None and fact.sentence is not None and record.sentence(fact) is not None:
            gold.setdefault(fact.paragraph, set()).add(fact.sentence)
    fold = draws(1, 0, f"fold/{record.source_key}")[0] % FOLDS
    return [(fold, len(record.paragraphs[at].sentences), frozenset(indices)) for at, indices in gold.items()]
