"""Features and labels of several records as tensors. Tokens, segments and entities count through the whole batch."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from urqa_model.readers.multitask.features import Features
from urqa_model.readers.multitask.labels import IGNORED, NO_RELATION, Labels


class Batch(NamedTuple):
    ids: Tensor
    lengths: list[int]
    # Rows of (first token, last token, paragraph).
    segments: Tensor
    # Rows of (first token, last token, kind, segment).
    entities: Tensor
    # For each token, one more than the number of the longest entity that holds it, or 0.
    token_entities: Tensor


class Targets(NamedTuple):
    answer_types: Tensor
    # [record, mention, 2]: first and last token within the record, or IGNORED.
    spans: Tensor
    support: Tensor
    # Weights that make a sum over the batch a sum of each record's mean.
    support_weights: Tensor
    # Rows of (subject, object).
    pairs: Tensor
    relations: Tensor
    pair_weights: Tensor


def make_batch(features: Sequence[Features]) -> Batch:
    ids: list[int] = []
    segments: list[tuple[int, int, int]] = []
    entities: list[tuple[int, int, int, int]] = []
    for each in features:
        token, segment = len(ids), len(segments)
        ids += each.ids
        segments += [(token + part.first, token + part.last, part.paragraph) for part in each.segments]
        entities += [(token + e.first, token + e.last, e.kind, segment + e.segment) for e in each.entities]
    token_entities = np.zeros(len(ids), np.int64)
    for number, (first, last, _, _) in sorted(enumerate(entities, 1), key=lambda item: item[1][1] - item[1][0]):
        token_entities[first : last + 1] = number
    lengths = [len(each.ids) for each in features]
    return Batch(_table(ids), lengths, _table(segments, 3), _table(entities, 4), torch.from_numpy(token_entities))


def make_targets(features: Sequence[Features], labels: Sequence[Labels]) -> Targets:
    spans = np.full((len(labels), max(len(each.spans) for each in labels) or 1, 2), IGNORED)
    for row, each in zip(spans, labels, strict=True):
        row[: len(each.spans)] = np.reshape(each.spans, (-1, 2))
    support = [np.array(each.support, np.int64) for each in labels]
    firsts = accumulate((len(each.entities) for each in features), initial=0)
    tables = [_relation_table(len(each.entities), own) for each, own in zip(features, labels, strict=True)]
    pairs = [first + np.argwhere(table != IGNORED) for first, table in zip(firsts, tables, strict=False)]
    relations = [table[table != IGNORED] for table in tables]
    return Targets(
        _table([each.answer_type for each in labels]),
        torch.from_numpy(spans),
        torch.from_numpy(np.concatenate(support)),
        _mean_weights(support),
        torch.from_numpy(np.concatenate(pairs)),
        torch.from_numpy(np.concatenate(relations)),
        _mean_weights(relations),
    )


def _relation_table(entities: int, labels: Labels) -> np.ndarray:
    table = np.full((entities, entities), IGNORED if labels.relations is None else NO_RELATION)
    np.fill_diagonal(table, IGNORED)
    for pair, relation in (labels.relations or {}).items():
        table[pair] = relation
    return table


def _mean_weights(labels: Sequence[np.ndarray]) -> Tensor:
    counted = [each != IGNORED for each in labels]
    return torch.from_numpy(np.concatenate([each / max(each.sum(), 1) for each in counted], dtype=np.float32))


def _table(rows: Sequence[object], *width: int) -> Tensor:
    return torch.from_numpy(np.array(rows, np.int64).reshape(-1, *width))
