"""How often each shortcut picks the true answer from among its rivals' answers, without following the first hop."""

from collections.abc import Callable
from difflib import SequenceMatcher
from math import fsum

from msgspec import Struct

from urqa.audits.common import Counts, has_answer, is_bridge
from urqa.audits.entity_type import asked_kind, mentions_by_rule
from urqa.core.record import Paragraph, Record
from urqa.text.tokens import has_words, stopwords, words


class Picks(Struct, frozen=True):
    """The percentage of `n` questions on which each shortcut picks the true answer. Ties are shared out."""

    n: int = 0
    chance: float | None = None
    shares: dict[str, float] = {}


def _overlap(record: Record, _: str, holder: Paragraph) -> float:
    return len(set(words(record.question)) - stopwords() & set(words(f"{holder.title} {holder.text}")))


def _is_of_kind(record: Record, answer: str, holder: Paragraph) -> float:
    kind = asked_kind(record)
    return bool(kind) and any(has_words(found, answer) for found in mentions_by_rule(kind or "", holder.text))


# What each shortcut scores an answer by, given the first paragraph that holds it.
_SHORTCUTS: dict[str, Callable[[Record, str, Paragraph], float]] = {
    "position": lambda record, _, holder: -record.paragraphs.index(holder),
    "word_overlap": _overlap,
    "entity_type": _is_of_kind,
    "mentions": lambda record, answer, _: sum(each.text.count(answer) for each in record.paragraphs),
    "length": lambda _, answer, holder: len(answer) + len(holder.text),
    "memory": lambda record, answer, _: SequenceMatcher(None, answer, record.old_answer or "").ratio(),
}


def count_rivals(record: Record, counts: Counts) -> None:
    if not (record.rival_answers and has_answer(record) and is_bridge(record)):
        return
    answers = [record.answer or "", *record.rival_answers]
    holders = [next((each for each in record.paragraphs if has_words(answer, each.text)), None) for answer in answers]
    if found := [(answer, holder) for answer, holder in zip(answers, holders, strict=True) if holder and all(holders)]:
        counts.numbers["rivals", None, len(answers)] += 1
        for name, score in _SHORTCUTS.items():
            scores = [score(record, *each) for each in found]
            counts.numbers["rivals", name, scores.count(scores[0])] += scores[0] == max(scores)


def picks_of(counts: Counts) -> Picks:
    counted = counts.under("rivals")
    total = sum(count for (name, _), count in counted.items() if name is None)

    def share(wanted: str | None) -> float:
        return 100 * fsum(count / among for (name, among), count in counted.items() if name == wanted) / total

    return Picks(total, share(None), {name: share(name) for name in _SHORTCUTS}) if total else Picks()
