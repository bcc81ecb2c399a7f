"""The gold chain several times over, each copy with names of its own, so that only the first hop tells them apart."""

from functools import partial
from typing import NamedTuple

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.core.split import Skip, Split

DEFAULT_RIVALS, MOST_RIVALS = 3, 9


class RivalsSplits(NamedTuple):
    whole: Split
    cut: Split


def rivals_splits(wanted: int | None = None) -> RivalsSplits:
    """`rivals` and `rivals-cut`, with so many copies beside the true one."""
    rivals = DEFAULT_RIVALS if wanted is None else wanted
    if not 0 <= rivals <= MOST_RIVALS:
        raise UrqaError(f"--rivals is {rivals}. Give a number from 0 to {MOST_RIVALS}.")
    return RivalsSplits(
        Split(
            name="rivals",
            kind="debias",
            when="the chain has rivals that differ only in their names" if rivals else "the chain's names are invented",
            make=partial(_make, rivals=rivals, cut=False),
            keeps=("answerable",),
            seeded=True,
            measure="rival-answer",
            beside_chance=True,
            settings=lambda: {"rivals": rivals},
        ),
        Split(
            name="rivals-cut",
            kind="probe",
            when="the first hop is removed from every copy of the chain",
            make=partial(_make, rivals=rivals, cut=True),
            keeps=(),
            tasks=("answer",),
            drop="good",
            seeded=True,
            measure="survives-cut",
            cut_from="rivals",
            beside_chance=True,
            settings=lambda: {"rivals": rivals},
        ),
    )


def _make(record: Record, seed: int, *, rivals: int, cut: bool) -> list[Record] | Skip:
    # Imported here, since every command loads every split's declaration.
    from urqa.splits.rivals.assembly import with_rivals

    made = with_rivals(record, seed, rivals, cut=cut)
    return made if isinstance(made, Skip) else [made]


SPLITS = rivals_splits()
