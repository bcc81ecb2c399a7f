"""JSON in ASCII alone. On Windows the official scorers read their files as cp1252, and would garble anything else."""

import codecs
from json.encoder import encode_basestring_ascii

_HANDLER = "urqa-json"


def ascii_json(encoded: bytes) -> bytes:
    return encoded if encoded.isascii() else encoded.decode().encode("ascii", _HANDLER)


def _escaped(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return encode_basestring_ascii(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_HANDLER, _escaped)
