"""The question with invented names, which a blind request has to answer before the splits may rename by the annotation.

A writer rewords a hop to fit its paragraph, so verified hops do not show that the text states the question's own steps.
With the real names, a reader would not notice: it knows who married whom.
"""

from contextlib import suppress

from msgspec.structs import replace

from urqa.core.annotation import Annotation, Rewrite
from urqa.core.chain import NOT_CHECKED
from urqa.core.record import Record
from urqa.core.split import Unsafe
from urqa.edit.recasting import recast_of
from urqa.formats.annotations import with_annotation


def renamed(record: Record, annotation: Annotation) -> Record | None:
    """As if every hop were verified already. None where the rules rename the question, or nothing can."""
    if (
        annotation.compares
        or not annotation.hops
        or any(hop.doubt not in (None, NOT_CHECKED) for hop in annotation.hops)
    ):
        return None
    hops = [replace(hop, doubt=None) for hop in annotation.hops]
    hoped = with_annotation(record, replace(annotation, hops=hops, renamed=Rewrite(question="", answer="", doubt=None)))
    # For rivals, and then for a counterfactual.
    for starts in (True, False):
        with suppress(Unsafe):
            if (recast := recast_of(hoped, starts=starts, copies=4 if starts else 1)).cast.model_written:
                (filling,) = recast.slots.draw(1, 0, f"annotate/{record.id}")
                return recast.filled(filling)
    return None
