"""Which gold question each row answers: by its id, else by its question, else by the gold answers that it carries."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from urqa.core.errors import UrqaError
from urqa.core.record import key_id
from urqa.formats.answers import GOLD_KEYS, take_answers
from urqa.formats.fields import FILED_UNDER, ID_NAMES, QUESTION_NAMES, LayoutError, answer_text, show
from urqa.formats.jsonfile import duplicate
from urqa.formats.labels import Label
from urqa.formats.predictions.log import Log
from urqa.formats.predictions.official import KEY_COLUMN
from urqa.text.tokens import words

_IDS = (KEY_COLUMN, "custom_id", *ID_NAMES, FILED_UNDER)
# How many rows show whether a column of another name holds the gold's ids or questions.
_TRIED = 50


class Matching(NamedTuple):
    # For each row, the `Record.key` of its question, or a name of its own if the gold has none such.
    keys: list[str]
    # The columns that say which question a row is about.
    columns: list[str]
    by_id: bool = False
    note: str | None = None


def match_rows(log: Log, keys: Sequence[str], gold: Sequence[Label]) -> Matching:
    """`keys` are the gold's. Without its labels, rows are matched by id alone."""
    of_id = _grouped([key_id(key) for key in keys], keys)
    id_column = _id_column(log, of_id)
    ids = [_text(cell) for cell in log.column(id_column)]
    questions = [question_key(label.question) for label in gold] if _may_have_questions(log) else []
    of_question = _grouped(questions, keys)
    question_column = _question_column(log, of_question)
    asked = [question_key(_text(cell)) for cell in log.column(question_column)]
    columns = [column for column in (id_column, question_column) if column]

    # Many files number their rows, so an id may be another question's.
    question_of = dict(zip(map(key_id, keys), questions, strict=False))
    known = [(id, question) for id, question in zip(ids, asked, strict=True) if id in of_id]
    agreeing = sum(not question or question_of.get(id, "") in question for id, question in known)
    if sum(question in of_question for question in asked) > agreeing:
        note = f"Rows were matched by their {question_column!r}, since their ids do not fit the gold's"
        return Matching(_paired(log, asked, of_question, "question"), columns, note=note if id_column else None)
    if 2 * agreeing < len(known):
        id, question = next(pair for pair in known if pair[1] and question_of[pair[0]] not in pair[1])
        raise UrqaError(
            f"{log.path} has the gold's ids, but other questions: {id!r} is {show(question)} there, and "
            f"{show(question_of[id])} in the gold. The predictions may be for another dataset or split."
        )
    if not known and _carries_answers_of(log, gold):
        return Matching(list(keys), columns, note="Rows were matched by their order, which their gold answers confirm")
    if id_column is None:
        cause = "no question matches the gold" if question_column else "the rows have no id and no question"
        raise UrqaError(f"{log.path}: {cause}, so they cannot be paired with it. Its columns are:{log.listing()}")
    return Matching(_paired(log, ids, of_id, "id"), columns, by_id=True)


def question_key(question: str) -> str:
    """Without case and punctuation, which loaders change."""
    return " ".join(words(question))


def _text(cell: Any) -> str:
    return answer_text(cell).strip() if isinstance(cell, str | int | float) else ""


def _grouped(names: Sequence[str], keys: Sequence[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name, key in zip(names, keys, strict=False):
        if name:
            groups[name].append(key)
    return dict(groups)


def _id_column(log: Log, of_id: dict[str, list[str]]) -> str | None:
    """Of the columns named like an id the one that fits best, or else any that holds ids which are no mere numbers."""
    named = log.called(_IDS)
    fits = {name: sum(key_id(_text(cell)) in of_id for cell in log.column(name)) for name in named}
    if any(fits.values()):
        return max(named, key=fits.__getitem__)
    for name, own in log.names.items():
        cells = [_text(cell) for cell in log.column(name)[:_TRIED]]
        if any(cell in of_id and (not cell.isdecimal() or own == "index") for cell in cells):
            return name
    return next((name for name in named if "." not in name), None)


def _may_have_questions(log: Log) -> bool:
    return len(log.names) > 2 or not log.called(ID_NAMES)


def _question_column(log: Log, of_question: dict[str, list[str]]) -> str | None:
    if named := log.called(QUESTION_NAMES):
        return named[0]
    holding = (
        name
        for name in log.names
        if any(question_key(_text(cell)) in of_question for cell in log.column(name)[:_TRIED])
    )
    return next(holding, None) if of_question else None


def _carries_answers_of(log: Log, gold: Sequence[Label]) -> bool:
    """LongBench's rows have neither id nor question."""
    for name in log.called((*GOLD_KEYS, "answer")) if len(log) == len(gold) else ():
        try:
            carried = [take_answers({"answer": cell})[:1] for cell in log.column(name)]
        except LayoutError:
            continue
        if carried == [[label.answer] for label in gold]:
            return True
    return False


def _paired(log: Log, names: list[str], groups: dict[str, list[str]], what: str) -> list[str]:
    """MuSiQue-Full repeats each id and question, so rows that share one are matched to the gold's in their order."""
    rows = defaultdict(list)
    for at, name in enumerate(names):
        if not name:
            raise UrqaError(f"{log.path}, {log.places[at]}: the row has no {what}.")
        rows[name].append(at)
    paired = list(names)
    for name, own in rows.items():
        keys = groups.get(name, [name])
        if len(own) > len(keys):
            raise duplicate(f"{log.path}, {log.places[own[len(keys)]]}", name, what)
        if len(own) < len(keys) and len(set(map(key_id, keys))) > 1:
            raise UrqaError(
                f"{log.path}, {log.places[own[0]]}: the gold has {len(keys)} records with the question {show(name)}, "
                "so it does not tell which is meant. Give each row its id."
            )
        # One row for a pair of twins is taken for the answerable one, whose key is the id.
        for at, key in zip(own, keys if len(own) == len(keys) else [key_id(keys[0])], strict=True):
            paired[at] = key
    return paired
