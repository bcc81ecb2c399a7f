"""DROP (Dua et al., 2019): its files, and its own exact match and F1."""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.formats.jsonfile import decode
from urqa.formats.objects import JsonObject
from urqa.formats.sources import open_file
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath

T = TypeVar("T")

# An answer is one or more spans. A number or a date is one span.
Spans = tuple[str, ...]

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


@dataclass(frozen=True, slots=True)
class DropQuestion:
    # The passage's id and the question's, joined as in BREAK.
    id: str
    question: str
    passage: str
    # The accepted answers, the writer's own first.
    answers: tuple[Spans, ...]


class _Answer(Struct):
    number: str | int | float | None = None
    spans: list[str] | None = None
    date: dict[str, str | int | None] | None = None

    def as_spans(self) -> Spans:
        if self.number not in (None, ""):
            return (str(self.number),)
        date = " ".join(str(part) for name in ("day", "month", "year") if (part := (self.date or {}).get(name)))
        return tuple(self.spans or [date])


class _Pair(Struct):
    query_id: str
    question: str
    answer: _Answer | None = None
    validated_answers: list[_Answer] | None = None


class _Section(Struct):
    passage: str
    qa_pairs: list[_Pair]


class _Row(Struct):
    section_id: str
    query_id: str
    passage: str
    question: str
    ref_text: str | None


def read_drop(path: StrPath) -> Iterator[DropQuestion]:
    """Read DROP's own layout, or rows whose `ref_text` lists the accepted answers with `|` between them."""
    content = open_file(path, "record")
    if isinstance(content, JsonObject) and "question" not in content.members:
        for name, piece in content.members.items():
            value = decode(path, piece)
            section = _convert(value, _Section, path, f"passage {name!r}")
            for pair in section.qa_pairs:
                answers = [answer.as_spans() for answer in (pair.answer, *(pair.validated_answers or ())) if answer]
                yield DropQuestion(f"{name}_{pair.query_id}", pair.question, section.passage, _accepted(answers))
        return
    for place, value in content.rows("record") if isinstance(content, JsonObject) else content:
        row = _convert(value, _Row, path, place)
        answers = [(text.strip(),) for text in (row.ref_text or "").split("|")]
        yield DropQuestion(f"{row.section_id}_{row.query_id}", row.question, row.passage, _accepted(answers))


def _convert(value: Any, shape: type[T], path: StrPath, place: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise UrqaError(
            f"{path}, {place}: {explained(error)}. Give DROP in its own layout, or as rows with "
            f"{', '.join(_Row.__struct_fields__)}."
        ) from error


def _accepted(answers: list[Spans]) -> tuple[Spans, ...]:
    return tuple(dict.fromkeys(spans for spans in answers if spans[0].strip()))


def drop_match(predicted: Spans, answers: Sequence[Spans]) -> tuple[float, float]:
    """EM and F1, from 0 to 1. Each is the best over the accepted answers."""
    said = list(map(_normalize, predicted))
    golds = [list(map(_normalize, spans)) for spans in answers]
    exact = any(len(said) == len(gold) and set(said) == set(gold) for gold in golds)
    return float(exact), max(_aligned_f1(said, gold) for gold in golds)


def _aligned_f1(said: list[str], gold: list[str]) -> float:
    """Spans are paired one to one for the best total, and a span without a partner scores zero."""
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    scores = np.array([[_bag_f1(set(ours.split()), set(theirs.split())) for ours in said] for theirs in gold])
    total = scores[linear_sum_assignment(scores, maximize=True)].sum()
    # The official scorer rounds each question's F1.
    return float(np.round(total / max(scores.shape), 2))


def _bag_f1(said: set[str], gold: set[str]) -> float:
    numbers = {word for word in gold if _as_number(word)}
    if numbers and not numbers & said:
        return 0.0
    if not said & gold:
        return float(said == gold)
    precision, recall = len(said & gold) / len(said), len(said & gold) / len(gold)
    return 2 * precision * recall / (precision + recall)


def _normalize(span: str) -> str:
    """Unlike HotpotQA's, this divides words at hyphens and spells every number one way."""
    words = []
    for word in re.split("[ -]", span.lower()):
        bare = word.translate(_PUNCTUATION)
        words += _ARTICLE.sub(" ", _as_number(word) or _as_number(bare) or bare).split()
    return " ".join(words)


def _as_number(word: str) -> str | None:
    try:
        return str(float(word))
    except ValueError:
        return None
