"""Where the gold paragraphs stand. Gold paragraphs keep their order among themselves, and so do distractors."""

from collections.abc import Callable, Collection
from functools import partial

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.rearrange import gold_copies, with_paragraphs

# From the numbers of gold paragraphs and of all paragraphs to the places that the gold ones take.
Places = Callable[[int, int], Collection[int]]

_ORDERS: dict[str, tuple[str, Places]] = {
    "gold-first": ("come first", lambda gold, total: range(gold)),
    "gold-middle": ("stand in the middle", lambda gold, total: range((total - gold) // 2, (total + gold) // 2)),
    "gold-last": ("come last", lambda gold, total: range(total - gold, total)),
    "gold-apart": ("stand far apart", lambda gold, total: {n * (total - 1) // (gold - 1) for n in range(gold)}),
}


def place_gold(record: Record, seed: int, *, places: Places) -> list[Record] | Skip:
    groups = gold_copies(record)
    if isinstance(groups, Skip):
        return groups
    gold = sorted(position for copies in groups for position in copies)
    total = len(record.paragraphs)
    # All four orders skip the same questions, so that their scores can be compared.
    if len(gold) < 2:
        return Skip("there is one gold paragraph")
    if total - len(gold) < 2:
        return Skip("there are fewer than two distractors")
    order = [position for position in range(total) if position not in gold]
    for place, position in zip(sorted(places(len(gold), total)), gold, strict=True):
        order.insert(place, position)
    return [with_paragraphs(record, order)]


SPLITS = [
    Split(
        name=name,
        kind="probe",
        when=f"the gold paragraphs {where}",
        make=partial(place_gold, places=places),
        keeps=("question", "answer", "support", "evidence", "paragraphs", "answerable"),
        workers="if idle",
    )
    for name, (where, places) in _ORDERS.items()
]
