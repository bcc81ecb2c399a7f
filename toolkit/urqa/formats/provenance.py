"""The keys with which a split's row says where it comes from, beyond `source_id`, `rule` and `verified`."""

from operator import attrgetter

from urqa.core.record import Record
from urqa.formats.fields import Row

# Each key's field of `Record`, and its type. A value of another type is the user's own, and stays in `extra`.
PROVENANCE: dict[str, tuple[str, type]] = {
    "dropped": ("dropped", str),
    "hop": ("hop", int),
    "hops": ("hop_count", int),
    "model_written": ("model_written", bool),
    "old_aliases": ("old_aliases", list),
    "old_answer": ("old_answer", str),
    "repaired_from": ("repaired_from", int),
    "rival_aliases": ("rival_aliases", list),
    "rival_answers": ("rival_answers", list),
    "unverified_detail": ("unverified_detail", str),
    "unverified_reason": ("unverified_reason", str),
}

_values = attrgetter(*(field for field, _ in PROVENANCE.values()))
_NONE = (None,) * len(PROVENANCE)


def is_rewritten(row: Row) -> bool:
    """Whether the row has the marks that a built-in split leaves. A user's own may have a `rule` or a `source_id`."""
    if "source_id" in row and ("hop" in row or "dropped" in row):
        return True
    return "old_answer" in row or ("rule" in row and "verified" in row)


def take_provenance(row: Row) -> Row:
    """Take these keys out of a row that urqa wrote, as fields of a `Record`."""
    if row.keys().isdisjoint(("rule", "source_id", "old_answer")):
        return {}
    own = [key for key, (_, kind) in PROVENANCE.items() if type(row.get(key)) is kind]
    fields = {PROVENANCE[key][0]: row.pop(key) for key in own}
    return {name: list(map(str, value)) if isinstance(value, list) else value for name, value in fields.items()}


def provenance_row(record: Record) -> Row:
    if (values := _values(record)) == _NONE:
        return {}
    return {key: value for key, value in zip(PROVENANCE, values, strict=True) if value is not None}
