"""The questions that flipped, as the page's script reads them: as many as fit, taken evenly from all splits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec

from urqa.core.prediction import Prediction
from urqa.core.record import Record
from urqa.core.seeded import draws
from urqa.reporting.changes import Marked, align, mark_sentences, mark_words
from urqa.reporting.excerpts import Excerpt
from urqa.reporting.marks import MODEL_WRITTEN, UNVERIFIED
from urqa.reporting.systems import System
from urqa.reporting.traces import clipped, clipped_lines
from urqa.results import FamilyResult, Flip, SplitResult

MOST_FLIPS = 1500

Json = dict[str, Any]


class Candidate(NamedTuple):
    system: System
    family: FamilyResult
    split: SplitResult
    flip: Flip


def choose_flips(systems: Sequence[System]) -> tuple[list[Candidate], int]:
    """The flips to show, in order of priority, and how many there are in all."""
    candidates = [
        Candidate(system, family, split, flip)
        for system in systems
        for family in system.results.families
        for split in map(system.results.split, family.splits)
        if split.paired
        for flip in system.questions(split.name).flips
    ]
    # Where a sample must do, one seed serves, and spares reading the others.
    seeds: dict[tuple[str, str], str] = {}
    groups = defaultdict(list)
    for candidate in candidates:
        system, family, split, flip = candidate
        if len(candidates) <= MOST_FLIPS or seeds.setdefault((system.name, family.name), split.name) == split.name:
            # Answers flip less often than supporting facts, and would be crowded out.
            groups["em" not in flip.lost + flip.gained, system.name, family.name].append(candidate)
    rank = cache(lambda key: draws(1, 0, f"report/{key}"))
    shuffled = [
        sorted(groups[group], key=lambda candidate: rank(candidate.flip.source_key))
        for group in sorted(groups, key=lambda group: group[0])
    ]
    return [c for turn in zip_longest(*shuffled) for c in turn if c][:MOST_FLIPS], len(candidates)


def wanted_records(candidates: Sequence[Candidate]) -> dict[str, set[str]]:
    wanted = defaultdict(set)
    for system, _, split, flip in candidates:
        wanted[split.data_hash].add(flip.key)
        wanted[system.results.split("original").data_hash].add(flip.source_key)
    return dict(wanted)


def flips_json(candidates: Sequence[Candidate], excerpts: Mapping[str, Excerpt], budget: int) -> tuple[str, int]:
    """JSON of at most about `budget` bytes that is safe inside a script element, and the number of flips in it."""
    predictions = _predictions(candidates)
    texts = _Texts()
    items = []
    for candidate in candidates:
        known = len(texts.numbers)
        item = _encode(_item(candidate, excerpts, predictions, texts))
        size = len(item) + len(_encode(texts.since(known))) + 1
        if size > budget:
            texts.forget(known)
            continue
        budget -= size
        items.append(item)
    return (b'{"texts":%b,"flips":[%b]}' % (_encode(texts.since(0)), b",".join(items))).decode(), len(items)


class _Texts:
    """Each piece of text is stored once and named by number, because most of a changed record is its source."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._texts: list[str] = []

    def __call__(self, marked: Marked) -> list[int]:
        for piece in marked:
            if self.numbers.setdefault(piece, len(self._texts)) == len(self._texts):
                self._texts.append(piece)
        return [self.numbers[piece] for piece in marked]

    def since(self, count: int) -> list[str]:
        return self._texts[count:]

    def forget(self, count: int) -> None:
        while len(self._texts) > count:
            del self.numbers[self._texts.pop()]


def _encode(value: Any) -> bytes:
    # Without '<', no text can close the script element or open a comment in it.
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


_Predictions = dict[tuple[System, str], dict[str, Prediction]]


def _predictions(candidates: Sequence[Candidate]) -> _Predictions:
    keys: dict[tuple[System, str], set[str]] = defaultdict(set)
    for system, _, split, flip in candidates:
        keys[system, split.name].add(flip.key)
        keys[system, "original"].add(flip.source_key)
    return {
        (system, split): {key: found for key, found in system.run.predictions(split).items() if key in wanted}
        for (system, split), wanted in keys.items()
    }


def _item(candidate: Candidate, excerpts: Mapping[str, Excerpt], predictions: _Predictions, texts: _Texts) -> Json:
    system, family, split, flip = candidate
    sides = (system.results.split("original"), flip.source_key), (split, flip.key)
    said = [predictions[system, result.name].get(key, Prediction()) for result, key in sides]
    old, new = (excerpts[s.data_hash].records.get(key) if s.data_hash in excerpts else None for s, key in sides)
    questions = mark_words(flip.original_question, flip.question)
    answers = mark_words(flip.original_answer, flip.answer)
    applies = {UNVERIFIED: flip.verified is False, MODEL_WRITTEN: flip.model_written}
    return {
        "system": system.name,
        "family": family.name,
        "split": split.name,
        "id": flip.key,
        "type": flip.type,
        "rule": flip.rule,
        "lost": flip.lost,
        "gained": flip.gained,
        "dropIs": family.drop_is,
        "marks": [mark for mark in system.marks(family) if applies.get(mark, True)],
        "sides": [
            _side(texts(question), texts(answer), record, prediction)
            for question, answer, record, prediction in zip(questions, answers, (old, new), said, strict=True)
        ],
        "segmented": bool(old and old.segmented),
        "paragraphs": _paragraphs(old, new, said, texts) if old and new else None,
    }


def _side(question: list[int], answer: list[int], record: Record | None, prediction: Prediction) -> Json:
    lists = {
        "facts": [f"{title}, sentence {index}" for title, index in prediction.facts or ()],
        "evidence": [" | ".join(triple) for triple in prediction.evidence or ()],
        "trace": prediction.trace or [],
        "flags": prediction.flags or [],
    }
    if record and prediction.evidence is not None:
        lists["goldEvidence"] = [" | ".join(triple) for triple in record.evidences or ()]
    outputs = {"predicted": clipped(prediction.answer or ""), "raw": clipped(prediction.raw or "")}
    shown = outputs | {name: clipped_lines(lines) for name, lines in lists.items()}
    return {"question": question, "answer": answer} | {name: value for name, value in shown.items() if value}


def _paragraphs(old: Record, new: Record, said: list[Prediction], texts: _Texts) -> list[list[Any]]:
    """Rows of two paragraphs. Each is None or [position, title, sentences, supporting indices, predicted indices]."""
    rows = []
    for positions in align(old.paragraphs, new.paragraphs):
        pair = [None if at is None else record.paragraphs[at] for record, at in zip((old, new), positions, strict=True)]
        titles = mark_words(*(paragraph.title if paragraph else "" for paragraph in pair))
        sentences = mark_sentences(*(paragraph.sentences if paragraph else [] for paragraph in pair))
        sides = zip((old, new), positions, titles, sentences, said, strict=True)
        rows.append(
            [
                None if at is None else [at, texts(title), list(map(texts, marked)), *_support(record, at, prediction)]
                for record, at, title, marked, prediction in sides
            ]
        )
    return rows


def _support(record: Record, at: int, prediction: Prediction) -> tuple[list[int], list[int]]:
    paragraph = record.paragraphs[at]
    whole = list(range(len(paragraph.sentences)))
    gold = {fact.sentence for fact in record.facts or () if fact.paragraph == at}
    named = {index for title, index in prediction.facts or () if title == paragraph.title}
    listed = record.paragraph_ids[at] in (prediction.paragraphs or ())
    if record.segmented and prediction.facts is not None:
        predicted = [index for index in whole if index in named]
    else:
        predicted = whole if listed or (named and prediction.paragraphs is None) else []
    return [index for index in whole if index in gold or None in gold], predicted
