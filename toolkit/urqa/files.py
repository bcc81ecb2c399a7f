"""Reading bundled data, and writing files so that an interruption leaves nothing half-written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import xxhash

from urqa.decoding import as_text
from urqa.errors import UrqaError

T = TypeVar("T")
StrPath = str | os.PathLike[str]

TEMPLATES = Path(import_module("urqa.templates").__path__[0])
RESOURCES = Path(import_module("urqa.resources").__path__[0])

PARTIAL = ".urqa-partial"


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
        raise UrqaError(f"{path} is not {expected}, or is damaged ({error}). {advice}") from error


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
    digest = Digest()
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return str(digest)
