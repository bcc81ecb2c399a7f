"""What a run keeps of each question of a split."""

from collections.abc import Collection

from urqa.results import Questions
from urqa.scoring.names import is_paired
from urqa.scoring.pairing import Pairing
from urqa.scoring.sheet import Columns, Sheet


def by_question(sheet: Sheet, pairing: Pairing | None, pair_only: Collection[str]) -> Questions:
    questions = Questions(
        keys=[label.key for label in sheet.labels],
        source_keys=[label.source_key for label in sheet.labels],
        scores=_stored(sheet.scores),
        flips=list(pairing.flips()) if pairing else [],
        pair_only=[label.key for label in sheet.labels if label.key in pair_only],
    )
    if pairing and pairing.without_aliases:
        questions.before, questions.after = _stored(pairing.before), _stored(pairing.after)
    return questions


def _stored(columns: Columns) -> dict[str, list[float | None]]:
    # JSON has no NaN, so it is written, and read back, as null.
    return {name: column.round(6).tolist() for name, column in columns.items() if is_paired(name)}
