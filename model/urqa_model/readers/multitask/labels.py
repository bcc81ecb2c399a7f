"""What a record's labels mean for its features: answer spans, supporting sentences, and related entities."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import product

from urqa.core import Record
from urqa.datasets import normalize
from urqa.text import find_words
from urqa_model.readers.multitask.features import NO_SENTENCE, Features, Segment

# The relation of most pairs, and the label that a loss skips.
NO_RELATION, IGNORED = 0, -100


class AnswerType(IntEnum):
    SPAN = 0
    YES = 1
    NO = 2
    NO_ANSWER = 3


@dataclass(frozen=True, slots=True)
class Labels:
    answer_type: AnswerType
    # The first and last tokens of the answer's mentions. Any of them is right.
    spans: list[tuple[int, int]]
    # For each segment 1, 0 or IGNORED.
    support: list[int]
    # (subject, object) by entity number, where the label is not NO_RELATION. None if the record has no triples.
    relations: dict[tuple[int, int], int] | None
    # How many of the record's triples have both ends among the entities.
    reachable: int


def find_labels(record: Record, features: Features, relations: Mapping[str, int]) -> Labels:
    facts = {(fact.paragraph, fact.sentence) for fact in record.facts or ()}
    gold = record.gold
    # Where whole paragraphs are labelled, each of their sentences supports.
    supports = [
        not facts.isdisjoint({(segment.paragraph, segment.sentence), (segment.paragraph, None)})
        for segment in features.segments
    ]
    # How good a place each segment is for an answer or an end of a triple.
    merit = [
        2
        if supporting or (segment.paragraph in gold and segment.sentence == NO_SENTENCE)
        else segment.paragraph in gold
        for segment, supporting in zip(features.segments, supports, strict=True)
    ]
    answer_type, spans = _answer(record, features.segments, merit)
    support = [
        IGNORED if record.facts is None or segment.sentence == NO_SENTENCE else int(supporting)
        for segment, supporting in zip(features.segments, supports, strict=True)
    ]
    pairs, reachable = _relations(record, features, relations, merit)
    return Labels(answer_type, spans, support, pairs if record.evidences else None, reachable)


def _answer(record: Record, segments: list[Segment], merit: list[int]) -> tuple[AnswerType, list[tuple[int, int]]]:
    if record.answerable is False or not record.answer:
        return AnswerType.NO_ANSWER, []
    if (closed := normalize(record.answer)) in ("yes", "no"):
        return AnswerType[closed.upper()], []
    for answer in (record.answer, *(record.answer_aliases or ())):
        found = [
            (worth, span) for segment, worth in zip(segments, merit, strict=True) for span in _spans(answer, segment)
        ]
        if found:
            best = max(found)[0]
            return AnswerType.SPAN, [span for worth, span in found if worth == best]
    return AnswerType.NO_ANSWER, []


def _spans(answer: str, segment: Segment) -> Iterator[tuple[int, int]]:
    text = segment.piece.text
    places = list(find_words(answer, text))
    # 2Wiki glues dates together, as in 'November 19, 1914January 30, 1999'.
    if not places and " " in answer and answer[-1].isdigit() and (start := text.find(answer)) >= 0:
        places = [(start, start + len(answer))]
    return filter(None, (segment.tokens(*place) for place in places))


def _relations(
    record: Record, features: Features, relations: Mapping[str, int], merit: list[int]
) -> tuple[dict[tuple[int, int], int], int]:
    """Each triple labels its best pair of mentions. Other pairs that spell the same triple are not held against it."""
    spelled: dict[str, list[int]] = {}
    for number, entity in enumerate(features.entities if record.evidences else ()):
        spelled.setdefault(normalize(entity.text), []).append(number)

    def fitness(pair: tuple[int, int]) -> tuple[bool, int, bool, int]:
        subject, object = (features.entities[end].segment for end in pair)
        first, second = features.segments[subject], features.segments[object]
        stated = second.sentence != NO_SENTENCE
        return stated, merit[object], first.paragraph == second.paragraph, merit[subject]

    labels: dict[tuple[int, int], int] = {}
    reachable = 0
    for subject, relation, object in record.evidences or ():
        ends = product(spelled.get(normalize(subject), ()), spelled.get(normalize(object), ()))
        if pairs := [pair for pair in ends if pair[0] != pair[1]]:
            reachable += 1
            labels = dict.fromkeys(pairs, IGNORED) | labels
            labels[max(pairs, key=fitness)] = relations.get(relation, IGNORED)
    return labels, reachable
