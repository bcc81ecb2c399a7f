"""Invented facts in place of Wikipedia's, so that an answer from memory is wrong."""

from urqa.core.record import Record
from urqa.core.split import Skip, Split


def _make(record: Record, seed: int) -> list[Record] | Skip:
    # Imported here, since every command loads every split's declaration.
    from urqa.splits.counterfactual.changing import counterfactual

    changed = counterfactual(record, seed)
    return changed if isinstance(changed, Skip) else [changed]


SPLITS = [
    Split(
        name="counterfactual",
        kind="probe",
        when="the context contradicts what Wikipedia says",
        make=_make,
        keeps=("answerable",),
        seeded=True,
        measure="old-answer",
    )
]
