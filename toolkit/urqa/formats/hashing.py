"""The hash of records that come from no file, which signatures and checkpoints store."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from urqa.core.record import Record
from urqa.formats.provenance import PROVENANCE, provenance_row
from urqa.runtime.files import Digest

# Fields that urqa 0.1.0 lacked. They count only where they are set, so that stored hashes still hold.
_LATER_IN_RECORD, _LATER_IN_HOP = ("aliases_count", "by_position"), ("extra",)


class RecordsDigest:
    def __init__(self) -> None:
        self._digest, self._encoder, self._opening = Digest(), msgspec.json.Encoder(enc_hook=str), b"["

    def add(self, record: Record) -> None:
        fields = _fields(record, _LATER_IN_RECORD)
        del fields["annotation"]
        # That release kept these in `extra`, in the order of its files.
        for field, _ in PROVENANCE.values():
            del fields[field]
        if provenance := provenance_row(record):
            fields["extra"] = dict(sorted((record.extra | provenance).items()))
        fields["hops"] = record.hops and [_fields(hop, _LATER_IN_HOP) for hop in record.hops]
        self._digest.update(self._opening + self._encoder.encode(fields))
        self._opening = b","

    def finish(self) -> str:
        self._digest.update(b"]")
        return str(self._digest)


def records_hash(records: Iterable[Record]) -> str:
    digest = RecordsDigest()
    for record in records:
        digest.add(record)
    return digest.finish()


def _fields(value: msgspec.Struct, later: tuple[str, ...]) -> dict[str, Any]:
    fields = asdict(value)
    for name in later:
        if not fields[name]:
            del fields[name]
    return fields
