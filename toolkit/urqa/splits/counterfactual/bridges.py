"""Bridge questions: the bridges and the answer get invented values, and so do some names in the distractors."""

from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.edit.recasting import Recast, recast_of
from urqa.splits.counterfactual.distractors import rename_distractors
from urqa.splits.counterfactual.old_answer import with_old_answer
from urqa.splits.prepared import once_per_record


def rename(record: Record, seed: int) -> Record | Skip:
    if isinstance(recast := _prepared(record), Skip):
        return recast
    (filling,) = recast.slots.draw(1, seed, f"counterfactual/{record.id}")
    return with_old_answer(recast.filled(filling), record, [*recast.cast.answer.names, *recast.cast.aliases])


@once_per_record
def _prepared(record: Record) -> Recast:
    recast = recast_of(record, starts=False, copies=1)
    rename_distractors(recast)
    return recast
