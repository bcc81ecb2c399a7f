from .decoding import explained
from .files import (
    RESOURCES,
    TEMPLATES,
    Digest,
    StrPath,
    atomic_write,
    file_hash,
    json_bytes,
    read_lines,
    read_text,
    write_json,
)
from .folder import locked, updating
from .logs import log, progress, track
from .parallel import process_pool

__all__ = [
    "RESOURCES",
    "TEMPLATES",
    "Digest",
    "StrPath",
    "atomic_write",
    "explained",
    "file_hash",
    "json_bytes",
    "locked",
    "log",
    "process_pool",
    "progress",
    "read_lines",
    "read_text",
    "track",
    "updating",
    "write_json",
]
