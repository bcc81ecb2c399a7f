"""The hash of records that come from no file, which signatures and checkpoints store."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from urqa.core.record import Record
from urqa.runtime.files import Digest

# Fields that urqa 0.1.0 lacked. They count only where they are set, so that stored hashes still hold.
_LATER_IN_RECORD = ("aliases_count",)
_LATER_IN_HOP = ("extra",)


def records_hash(records: Iterable[Record]) -> str:
    digest, encoder = Digest(b"["), msgspec.json.Encoder(enc_hook=str)
    for number, record in enumerate(records):
        fields = _fields(record, _LATER_IN_RECORD)
        fields["hops"] = record.hops and [_fields(hop, _LATER_IN_HOP) for hop in record.hops]
        digest.update(b"," * bool(number) + encoder.encode(fields))
    digest.update(b"]")
    return str(digest)


def _fields(value: msgspec.Struct, later: tuple[str, ...]) -> dict[str, Any]:
    fields = asdict(value)
    for name in later:
        if not fields[name]:
            del fields[name]
    return fields
