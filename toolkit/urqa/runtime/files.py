"""Reading bundled data, and writing files so that an interruption leaves nothing half-written."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import xxhash

from urqa.core.errors import UrqaError
from urqa.runtime.decoding import as_text, explained

T = TypeVar("T")
StrPath = str | os.PathLike[str]

TEMPLATES = Path(import_module("urqa.templates").__path__[0])
RESOURCES = Path(import_module("urqa.resources").__path__[0])

PARTIAL = ".urqa-partial"

_BLOCK = 1 << 20
# As for git, a file is text unless it has a zero byte this near its start.
_SNIFFED = 8000
# Some file systems keep times in steps of two seconds, so a file that is newer could change again without a trace.
_SETTLED_NS = 2_000_000_000


def read_text(path: StrPath) -> str:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise UrqaError(f"Cannot read {path}: {error.strerror}.") from error
    return as_text(data, path)


def read_lines(path: StrPath) -> list[str]:
    """The entries of a list with one per line, without blank lines and `# ` comments."""
    lines = (line.strip() for line in read_text(path).split("\n"))
    return [line for line in lines if line and line != "#" and not line.startswith("# ")]


class _Version(msgspec.Struct):
    format_version: int


def read_stored(path: StrPath, type: type[T], *, version: int, expected: str, advice: str) -> T:
    """Read a JSON file that urqa wrote in format `version` or an earlier one. `expected` names it for messages."""
    text = read_text(path)
    try:
        found = msgspec.json.decode(text, type=_Version).format_version
        if found > version:
            raise UrqaError(f"{path} has format version {found}, from a newer urqa. Upgrade urqa to open it.")
        return msgspec.json.decode(text, type=type)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UrqaError(
            f"{path} is not {expected}, or is damaged ({explained(error, 'the file')}). {advice}"
        ) from error


def storable(name: str) -> str:
    """A path may hold bytes that are not UTF-8, which no JSON file or page can. Each becomes a question mark."""
    return name.encode(errors="replace").decode()


def partial_path(path: Path) -> Path:
    """Where `path` is written until it is whole."""
    return path.with_name(f".{path.name}{PARTIAL}")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Open `path` for writing. It appears, or replaces what was there, only when the block ends well."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(target)
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def json_bytes(value: Any, *, indent: int = 2) -> bytes:
    """A JSON file's content; `indent=0` gives one line."""
    encoded = msgspec.json.encode(value)
    return (msgspec.json.format(encoded, indent=indent) if indent else encoded) + b"\n"


def write_json(path: StrPath, value: Any, *, indent: int = 2) -> None:
    with atomic_write(path) as file:
        file.write(json_bytes(value, indent=indent))


class Digest:
    """The hash that manifests and signatures carry: XXH3-128, as `xxh128sum` prints it."""

    def __init__(self, data: bytes = b"") -> None:
        self._state = xxhash.xxh3_128(data)

    def update(self, data: bytes) -> None:
        self._state.update(data)

    # So that it can stand in for a file.
    write = update

    def __str__(self) -> str:
        return self._state.hexdigest()


def file_hash(path: StrPath) -> str:
    """The hash of a file. In text, CRLF counts as LF, so a checkout that converts line ends keeps the hash.

    A file is read only once for as long as it stays unchanged.
    """
    stat = Path(path).stat()
    if time.time_ns() - max(stat.st_mtime_ns, stat.st_ctime_ns) < _SETTLED_NS:
        return _read_hash(path)
    return _known_hash(Path(path).resolve(), (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


def has_hash(path: StrPath, hashes: Collection[str]) -> bool:
    """Whether the file has one of these hashes, which may also be of its exact bytes where it was written with CRLF."""
    if not hashes or not Path(path).is_file():
        return False
    return file_hash(path) in hashes or _read_hash(path, exact=True) in hashes


@lru_cache(maxsize=4096)
def _known_hash(path: Path, version: tuple[int, ...]) -> str:
    return _read_hash(path)


def _read_hash(path: StrPath, *, exact: bool = False) -> str:
    digest, held = Digest(), b""
    with Path(path).open("rb") as file:
        block = file.read(_SNIFFED)
        exact = exact or b"\0" in block
        while block:
            if not exact and (held or b"\r" in block):
                block = (held + block).replace(b"\r\n", b"\n")
                # Its LF may open the next block.
                held = b"\r" if block.endswith(b"\r") else b""
                block = block.removesuffix(held)
            digest.update(block)
            block = file.read(_BLOCK)
    digest.update(held)
    return str(digest)


def render(template: str, /, **values: object) -> str:
    """A bundled template of plain text, filled in. It can include those beside it, and `literal` writes Python."""
    import jinja2

    loader = jinja2.FileSystemLoader([TEMPLATES, (TEMPLATES / template).parent])
    environment = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["literal"] = ascii
    return environment.get_template(template).render(**values)
