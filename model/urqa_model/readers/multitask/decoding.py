"""From the network's scores to one record's answer, supporting sentences and triples."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from urqa.core import Triple
from urqa.datasets import normalize
from urqa_model.readers.multitask.batch import Batch
from urqa_model.readers.multitask.features import NO_SENTENCE, Features
from urqa_model.readers.multitask.labels import NO_RELATION, AnswerType
from urqa_model.readers.multitask.network import PairHead, Scores

_CANDIDATES = 12
_LONGEST_ANSWER = 40
_SUPPORT_LOG_ODDS = 0.0
_RELATION_PROBABILITY = 0.25
# Bounds the memory of the pair head, which is pairs times relations. A CPU is fastest with what fits its cache.
_PAIRS_AT_ONCE, _PAIRS_ON_CPU = 1 << 15, 512


class Reading(NamedTuple):
    """A record's result. Sentences are (paragraph among those selected, sentence)."""

    answer: str
    # In log odds, how far it is ahead of the next best answer.
    lead: float
    answerable: bool
    sentences: list[tuple[int, int]] | None
    triples: list[Triple] | None


def decode(features: Sequence[Features], scores: Scores, triples: Sequence[list[Triple] | None]) -> list[Reading]:
    types = scores.answer_types.float().cpu().numpy()
    spans = _per_record(scores.spans, [len(each.ids) for each in features])
    support = None if scores.support is None else _per_record(scores.support, [len(each.segments) for each in features])
    return [
        Reading(
            *_answer(each, types[at], spans[at]),
            bool(types[at].argmax() != AnswerType.NO_ANSWER),
            None if support is None else _sentences(each, support[at]),
            triples[at],
        )
        for at, each in enumerate(features)
    ]


def _per_record(scores: Tensor, counts: list[int]) -> list[np.ndarray]:
    return np.split(scores.float().cpu().numpy(), np.cumsum(counts)[:-1])


def _answer(features: Features, types: np.ndarray, spans: np.ndarray) -> tuple[str, float]:
    """Where "no answer" wins, this is still the best guess, since an empty answer can only score zero."""
    best = AnswerType(int(types[: AnswerType.NO_ANSWER].argmax()))
    text, lead = _best_span(features, spans) if best == AnswerType.SPAN else (best.name.lower(), np.inf)
    return text, min(lead, _lead(types[: AnswerType.NO_ANSWER].tolist()))


def _best_span(features: Features, scores: np.ndarray) -> tuple[str, float]:
    """The likeliest text of whole words in one segment, and its lead. The probabilities of its mentions add up."""
    allowed = np.zeros(scores.shape, bool)
    for piece, first, last, _, _ in features.segments:
        allowed[first : last + 1, 0] = piece.opens[: last + 1 - first]
        allowed[first : last + 1, 1] = piece.closes[: last + 1 - first]
    scores = np.where(allowed, scores, -np.inf)
    starts, ends = np.argsort(-scores, axis=0, kind="stable")[:_CANDIDATES].T.tolist()
    firsts = [segment.first for segment in features.segments]
    found = []
    for start in (start for start in starts if allowed[start, 0]):
        segment = features.segments[bisect_right(firsts, start) - 1]
        for end in ends:
            if allowed[end, 1] and start <= end <= min(segment.last, start + _LONGEST_ANSWER):
                found.append((float(scores[start, 0] + scores[end, 1]), segment.slice(start, end)))
    found.sort(reverse=True)
    totals: dict[str, float] = {}
    for score, text in found:
        totals[normalize(text)] = float(np.logaddexp(totals.get(normalize(text), -np.inf), score))
    best = max((text for _, text in found), key=lambda text: totals[normalize(text)], default="")
    spellings = {text: score for score, text in reversed(found) if normalize(text) == normalize(best)}
    return best, min(_lead(totals.values()), _lead(spellings.values()))


def _lead(scores: Iterable[float]) -> float:
    top = sorted(scores)[-2:]
    return top[1] - top[0] if len(top) == 2 else np.inf


def _sentences(features: Features, scores: np.ndarray) -> list[tuple[int, int]]:
    scored = [
        (score, (segment.paragraph, segment.sentence))
        for score, segment in zip(scores.tolist(), features.segments, strict=True)
        if segment.sentence != NO_SENTENCE
    ]
    least = min(_SUPPORT_LOG_ODDS, max(scored)[0]) if scored else 0
    return [sentence for score, sentence in scored if score >= least]


def _all_pairs(features: Sequence[Features]) -> Tensor:
    """Rows of (subject, object): every ordered pair of two entities of one record."""
    first, pairs = 0, []
    for each in features:
        pairs.append(first + np.argwhere(~np.eye(len(each.entities), dtype=bool)))
        first += len(each.entities)
    return torch.from_numpy(np.concatenate(pairs))


def find_triples(
    head: PairHead, entities: Tensor, batch: Batch, features: Sequence[Features], relations: Sequence[str]
) -> list[list[Triple]]:
    halves = head.first(entities)
    found = []
    for pairs in _all_pairs(features).to(entities.device).split(_PAIRS_ON_CPU if entities.is_cpu else _PAIRS_AT_ONCE):
        found += _related(head(halves, batch, pairs), pairs)
    return _spell_triples(found, features, relations)


def _related(scores: Tensor, pairs: Tensor) -> list[tuple[float, list[int], int]]:
    """(probability, pair, relation) for the pairs whose best relation is likely enough."""
    probabilities, relations = scores.float().softmax(dim=1)[:, NO_RELATION + 1 :].max(dim=1)
    kept = (probabilities >= _RELATION_PROBABILITY).nonzero().squeeze(1)
    return list(zip(probabilities[kept].tolist(), pairs[kept].tolist(), relations[kept].tolist(), strict=True))


def _spell_triples(
    found: list[tuple[float, list[int], int]], features: Sequence[Features], relations: Sequence[str]
) -> list[list[Triple]]:
    """Each record's triples, in reading order. Of the rival spellings of a triple, the likeliest stays."""
    owners = [(at, entity) for at, each in enumerate(features) for entity in each.entities]
    kept: list[list[tuple[list[int], int]]] = [[] for _ in features]

    def rivals(one: int, other: int) -> bool:
        first, second = owners[one][1], owners[other][1]
        shorter, longer = sorted((normalize(first.text), normalize(second.text)), key=len)
        return (first.first <= second.last and second.first <= first.last) or f" {shorter} " in f" {longer} "

    for _, pair, relation in sorted(found, reverse=True):
        own = kept[owners[pair[0]][0]]
        if not any(relation == earlier and all(map(rivals, pair, ends)) for ends, earlier in own):
            own.append((pair, relation))
    return [
        [(owners[subject][1].text, relations[relation], owners[object][1].text) for (subject, object), relation in own]
        for own in map(sorted, kept)
    ]
