"""What a counterfactual record keeps of its source's answer."""

from collections.abc import Iterable

from msgspec.structs import replace

from urqa.core.record import Record
from urqa.core.split import Unsafe


def with_old_answer(changed: Record, source: Record, spellings: Iterable[str] = ()) -> Record:
    """Note the source's answer and its other spellings, by which the scorer tells an answer from memory."""
    accepted = [changed.answer, *(changed.answer_aliases or ())]
    if source.answer in accepted:
        raise Unsafe("the answer would not change")
    old = dict.fromkeys([*(source.answer_aliases or ()), *spellings])
    aliases = [alias for alias in old if alias != source.answer and alias not in accepted]
    return replace(changed, old_answer=source.answer, old_aliases=aliases)
