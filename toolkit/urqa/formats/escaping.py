"""JSON in ASCII alone. On Windows the official scorers read their files as cp1252, and would garble anything else."""

from functools import lru_cache
from json.encoder import encode_basestring_ascii

_ASCII, _CONTINUING = bytes(range(128)), bytes(range(128, 192))
_LEADING_TO_ZERO = _ASCII + bytes(128)


def ascii_json(encoded: bytes) -> bytes:
    """No JSON holds a zero byte, so one can mark the place of each character to escape."""
    if encoded.isascii():
        return encoded
    between = encoded.translate(_LEADING_TO_ZERO, _CONTINUING).split(b"\0")
    pieces = [b""] * (2 * len(between) - 1)
    pieces[::2], pieces[1::2] = between, map(_escaped, encoded.translate(None, _ASCII).decode())
    return b"".join(pieces)


@lru_cache(maxsize=1 << 14)
def _escaped(character: str) -> bytes:
    return encode_basestring_ascii(character)[1:-1].encode()
