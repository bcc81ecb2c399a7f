"""A suite on disk: its manifest, and finding and checking its splits."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.core.split import Declaration
from urqa.formats.mapping import Mapped
from urqa.formats.output import FileFormat
from urqa.formats.sources import local_file, local_path, split_name
from urqa.runtime.files import StrPath, file_hash, read_stored, read_text
from urqa.splits.registry import declaration, seeded_name, split_family

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SKIPPED = "skipped.jsonl"

T = TypeVar("T")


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
    # Records whose question or chain a model wrote and verified. `settings` then names the models.
    model_written: int = 0
    # Records whose supporting facts a model found.
    model_labelled_support: int = 0
    settings: dict[str, Any]
    # Suites of urqa 0.1.0 have none, and their built-in splits are known by name.
    declaration: Declaration | None = None


class SuiteSettings(Struct):
    format: FileFormat


class Manifest(Struct, kw_only=True):
    format_version: int
    urqa_version: str
    # The hash of the input in the official layout, so the same records in another layout are the same input.
    input_hash: str
    settings: SuiteSettings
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
    return (path := local_path(source)) is not None and (path / MANIFEST).is_file()


def find_splits(source: StrPath) -> Mapping[str, StrPath]:
    """Each split's name and what `read_records` takes to read it, with "original" first.

    A suite gives those of its splits that hold a record, and checks a file against the manifest when it is looked up,
    so look up only those that you read. Anything else is one split, named after its stem.
    """
    if is_suite(source):
        if isinstance(source, Mapped):
            raise UrqaError(f"{source} is a suite, whose files have urqa's own columns. Leave out --column.")
        return _Splits(Path(source))
    return {split_name(source): checked(source)}


class _Splits(Mapping[str, StrPath]):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        entries = [(name, entry) for name, entry in read_manifest(folder).splits.items() if entry.records]
        # A cut is scored beside other splits, so it comes after them.
        self._entries = dict(
            sorted(entries, key=lambda each: bool(each[1].declaration and each[1].declaration.cut_from))
        )
        for entry in self._entries.values():
            if not (path := folder / entry.file).is_file():
                raise UrqaError(f"{path} is in the suite's manifest but is missing. Build that split again.")

    def __getitem__(self, name: str) -> Path:
        entry = self._entries[name]
        check_split(self._folder / entry.file, entry.hash)
        return self._folder / entry.file

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class _Listed(Struct):
    file: str
    hash: str | None = None


class _Listing(Struct):
    """What the manifests of a suite and of HotpotQA-small share. The second keeps its splits' hashes in `files`."""

    urqa_version: str
    splits: dict[str, _Listed]
    files: dict[str, str]


def checked(source: T) -> T:
    """`source` itself. A file that urqa's manifest beside it lists as a split is first checked against that."""
    if not (path := local_file(source)):
        return source
    try:
        listing = msgspec.json.decode(read_text(path.with_name(MANIFEST)), type=_Listing)
    except (UrqaError, msgspec.DecodeError, RecursionError):
        return source
    for split in listing.splits.values():
        if split.file == path.name and (hash := split.hash or listing.files.get(split.file)):
            check_split(path, hash)
    return source


def check_split(path: Path, hash: str) -> None:
    """Refuse a split's file unless it has the hash that its manifest gives."""
    if file_hash(path) != hash:
        raise UrqaError(
            f"{path} has changed since it was built: it does not match {MANIFEST}, so it was cut short, replaced or "
            "edited. Restore it, or delete it and build it again. To use it as it is, copy it to another folder."
        )


def split_entry(source: StrPath | None, name: str) -> SplitEntry | None:
    """What the manifest says of the split `name`, where `source` is a suite or a file of one."""
    if source is not None and is_suite(source):
        return read_manifest(source).splits.get(name)
    if path := local_file(source):
        with suppress(UrqaError):
            return read_manifest(path.parent).splits.get(name)
    return None


def declared(source: StrPath | None, name: str) -> Declaration | None:
    """What the split `name` declares: in its manifest, or else by its name."""
    entry = split_entry(source, name)
    return (entry and entry.declaration) or declaration(name)


def chosen_splits(names: list[str], wanted: Sequence[str]) -> list[str]:
    """The first of `names`, and the splits or families that are `wanted`. All of them if none is."""
    families = dict.fromkeys(split_family(name)[0] for name in names)
    for name in wanted:
        if name not in names and name not in families:
            raise UrqaError(f"There is no split called {name!r}. Choose from: {', '.join(families)}.")
    if not wanted:
        return names
    kept = {names[0], *wanted}
    # A cut is measured against the same records uncut.
    for name in wanted:
        if (declared := declaration(name)) and declared.cut_from:
            kept.add(seeded_name(declared.cut_from, split_family(name)[1]))
    return [name for name in names if name in kept or split_family(name)[0] in kept]
