"""HotpotQA contrast sets of 'Break, Perturb, Build' (Geva et al., 2022), imported as splits.

BPB stores them as SQuAD JSON, with ids such as HOTPOT_dev_<source id>+<transformation>+<details>. It gives a question
and an answer, and no supporting facts or triples, so the source's are dropped.
"""

import dataclasses
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.core.split import NO_GOLD_PARAGRAPH, Skip, Split
from urqa.formats.jsonfile import JsonFile
from urqa.formats.sources import split_name
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath, file_hash, storable
from urqa.runtime.logs import log

_ID = re.compile(r"(?:[A-Z]+_(?:train|dev|test)_)?(?P<source>[^+]+)\+(?P<transformation>[^+]+)(?:\+.*)?")
_VALIDATED = re.compile(r"(?<![a-z])(?<!not.)(?<!non.)validated", re.IGNORECASE)


class _Answer(Struct):
    text: str


class _Question(Struct):
    id: str
    question: str
    answers: list[_Answer] | None = None

    @property
    def accepted(self) -> list[str]:
        return list(dict.fromkeys(text for answer in self.answers or () if (text := answer.text.strip())))


class _Passage(Struct):
    qas: list[_Question]


class _Article(Struct):
    paragraphs: list[_Passage]


class _File(Struct):
    data: list[_Article]


_BySource = dict[str, list[_Question]]


class ContrastSet:
    """A BPB file. Once it has seen the whole input, it also counts the questions whose source is not there."""

    def __init__(self, path: StrPath) -> None:
        questions = _read(path)
        answered = [question for question in questions if question.accepted]
        if not answered:
            raise UrqaError(f"{path} holds no question with an answer. Give a contrast set, not a constraint set.")
        by_source: _BySource = {}
        for question in sorted(answered, key=lambda question: question.id):
            by_source.setdefault(_id_parts(question.id)["source"], []).append(question)
        self._path, self._unseen = path, dict(by_source)
        self._counts = {"questions": len(questions), "without_answer": len(questions) - len(answered)}
        stem, file = split_name(path), {"file": storable(Path(path).name), "file_hash": file_hash(path)}
        # Each of the file's questions, with its source's context.
        self.split = dataclasses.replace(
            SPLITS[0],
            name=f"bpb-{stem}",
            make=partial(_make, by_source=by_source, validated=bool(_VALIDATED.search(stem))),
            settings=lambda: file | self._counts,
        )

    def see(self, records: Sequence[Record]) -> None:
        for record in records:
            self._unseen.pop(record.id, None)

    def finish(self) -> None:
        self._counts["without_source"] = sum(map(len, self._unseen.values()))
        _report(self._path, self._counts)


def _read(path: StrPath) -> list[_Question]:
    try:
        file = msgspec.convert(JsonFile(path).whole(), _File)
    except msgspec.ValidationError as error:
        raise UrqaError(
            f"{path} is not a BPB contrast set for HotpotQA, which is SQuAD JSON: {explained(error, 'the file')}. "
            "Give the file whose name ends in contrast_set.json or sample_validated.json."
        ) from error
    questions: dict[str, _Question] = {}
    for question in (found for article in file.data for passage in article.paragraphs for found in passage.qas):
        if not _ID.fullmatch(question.id):
            raise UrqaError(
                f"{path}: the id {question.id!r} names no transformation, so this is not a contrast set. "
                "BPB's orig_subset files hold the unchanged questions."
            )
        if questions.setdefault(question.id, question) is not question:
            raise UrqaError(f"{path}: duplicate id {question.id!r}. Predictions are matched by id, so remove one.")
    return list(questions.values())


def _id_parts(id: str) -> re.Match[str]:
    match = _ID.fullmatch(id)
    assert match, "checked when the file is read"
    return match


def _report(path: StrPath, counts: dict[str, int]) -> None:
    kept = counts["questions"] - counts["without_answer"] - counts["without_source"]
    if not kept:
        raise UrqaError(f"No question of {path} has its source in the input. BPB's sets come from HotpotQA's dev set.")
    log.info(
        f"%s: kept {kept:,} of {counts['questions']:,} questions; {counts['without_source']:,} have no source in the "
        f"input and {counts['without_answer']:,} no answer.",
        path,
    )


def _make(record: Record, seed: int, *, by_source: _BySource, validated: bool) -> list[Record] | Skip:
    if record.id not in by_source:
        return Skip("not in the BPB set")
    if record.lacks_gold:
        return Skip(NO_GOLD_PARAGRAPH)
    return [
        replace(
            record,
            id=question.id,
            source_id=record.id,
            question=question.question,
            answer=question.accepted[0],
            answer_aliases=question.accepted[1:],
            aliases_count=len(question.accepted) > 1,
            rule=_id_parts(question.id)["transformation"],
            verified=validated,
            # The official scorers stop at a record without these keys.
            facts=None if record.facts is None else [],
            evidences=None if record.evidences is None else [],
            derivation=None,
            hops=None,
            answer_id=None,
            evidences_id=None if record.evidences_id is None else [],
            entity_ids=None,
        )
        for question in by_source[record.id]
    ]


SPLITS = (
    Split(
        name="bpb",
        kind="adversarial",
        when="the question's reasoning steps are perturbed by BPB",
        make=partial(_make, by_source={}, validated=False),
        keeps=("context",),
        tasks=("answer",),
    ),
)
