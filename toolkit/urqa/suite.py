"""A suite on disk: its manifest, and finding its splits."""

import os
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from urqa.errors import UrqaError
from urqa.files import StrPath, read_stored, storable
from urqa.splits import declaration
from urqa.splits.base import Declaration

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SKIPPED = "skipped.jsonl"

# "official" is a JSON array in the dataset's own layout (JSON Lines for MuSiQue). The others are for `datasets`.
FileFormat = Literal["official", "jsonl", "parquet"]


class SplitEntry(Struct, kw_only=True):
    """What the manifest says of one split."""

    file: str
    hash: str
    bytes: int
    records: int
    # Source questions that were left out, in all and by reason.
    skipped: int
    skip_reasons: dict[str, int]
    # Rewrites that are in the file although they could not be verified (`adversarial --all`).
    unverified: int
    settings: dict[str, Any]
    # Suites of urqa 0.1.0 have none, and their built-in splits are known by name.
    declaration: Declaration | None = None


class Settings(Struct):
    format: FileFormat


class Manifest(Struct, kw_only=True):
    format_version: int
    urqa_version: str
    # The hash of the input in the official layout, so the same records in another layout are the same input.
    input_hash: str
    settings: Settings
    splits: dict[str, SplitEntry]
    # Hashes of the suite's other files.
    files: dict[str, str]


def read_manifest(folder: StrPath) -> Manifest:
    path = Path(folder) / MANIFEST
    advice = "Choose another folder, or to read a dataset in this one, name its file."
    manifest = read_stored(path, Manifest, version=FORMAT_VERSION, expected="the manifest of a suite", advice=advice)
    for entry in manifest.splits.values():
        if Path(entry.file).name != entry.file:
            raise UrqaError(f"{path} names the file {entry.file!r}, which is outside the suite.")
    return manifest


def is_suite(source: StrPath) -> bool:
    return source != "sample" and (Path(source) / MANIFEST).is_file()


def find_splits(source: StrPath) -> dict[str, StrPath]:
    """Each split's name and what `read_records` takes to read it, with "original" first.

    A suite gives those of its splits that hold a record. Anything else is one split, named after its stem.
    """
    if not is_suite(source):
        return {split_name(source): source}
    splits: dict[str, StrPath] = {}
    for name, entry in read_manifest(source).splits.items():
        if entry.records:
            splits[name] = path = Path(source) / entry.file
            if not path.is_file():
                raise UrqaError(f"{path} is in the suite's manifest but is missing. Build that split again.")
    return splits


def declared(source: StrPath | None, name: str) -> Declaration | None:
    """What the split `name` declares: in the manifest where `source` is a suite, and otherwise by its built-in name."""
    entry = read_manifest(source).splits.get(name) if source is not None and is_suite(source) else None
    return (entry and entry.declaration) or declaration(name)


def split_name(source: StrPath) -> str:
    """'suite/add2.seed1.json.gz' gives 'add2.seed1', and 'hf:NAME:validation' gives 'validation'."""
    text = os.fspath(source)
    if isinstance(source, str) and text.startswith("hf:"):
        return text.rpartition(":")[2].partition("[")[0]
    path = Path(text.removesuffix(".gz"))
    return storable(path.resolve().name if path.is_dir() else path.stem)
