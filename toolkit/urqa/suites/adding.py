"""Adding to a folder that holds a suite, or what is left of one. All of a suite's splits share one original."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.formats.feed import Feed
from urqa.formats.output import Encoding, FileFormat
from urqa.formats.records import stream_records
from urqa.runtime.files import Digest
from urqa.runtime.folder import Folder
from urqa.splits.registry import ORIGINAL
from urqa.suites.manifest import MANIFEST, SKIPPED, Manifest, SplitEntry, check_split, is_suite, read_manifest


class InputHash:
    """The hash of records in the official layout, so the same records in another layout are the same input."""

    def __init__(self, by_paragraph: bool) -> None:
        self._encoding, self._digest = Encoding("official", by_paragraph), Digest()
        self._writer = self._encoding.writer(self._digest)

    def see(self, records: Sequence[Record]) -> None:
        self._writer.write(self._encoding.block(records))

    def finish(self) -> str:
        self._writer.close()
        return str(self._digest)


class Earlier:
    """What the folder held before this command. `first` is the input's first record."""

    def __init__(self, folder: Folder, first: Record) -> None:
        self._folder = folder
        self.manifest = read_manifest(folder.path) if is_suite(folder.path) else None
        # The original's entry if its file is there. It is never written again, so that signatures stay as they are.
        self.kept: dict[str, SplitEntry] = {}
        self._original = self._of_suite(self.manifest) if self.manifest else self._of_leftovers()
        folder.check(SKIPPED)
        if self._original and next(stream_records(self._original)).key != first.key:
            raise self._other_input()

    @property
    def has_input(self) -> bool:
        return bool(self.manifest or self._original)

    def check_input(self, hash: str, by_paragraph: bool) -> None:
        if not self.has_input or (self.manifest and self.manifest.input_hash == hash):
            return
        # Another release may have encoded the same records in other bytes.
        stored = InputHash(by_paragraph)
        for batch in Feed(self._original).batches("Reading the original") if self._original else ():
            stored.see(batch)
        if stored.finish() != hash:
            raise self._other_input()

    def format(self, wanted: FileFormat | None) -> FileFormat:
        own = self.manifest.settings.format if self.manifest else None
        if wanted not in (None, *get_args(FileFormat)):
            raise UrqaError(f"There is no format {wanted!r}. Choose official, jsonl or parquet.")
        if own and wanted not in (None, own):
            raise UrqaError(f"{self._folder.path} is a suite in the {own} format, not {wanted}. Choose another folder.")
        return own or wanted or "official"

    def _of_suite(self, manifest: Manifest) -> Path | None:
        folder = self._folder
        folder.adopt(MANIFEST, manifest.files | {entry.file: entry.hash for entry in manifest.splits.values()})
        entry = manifest.splits.get(ORIGINAL.name)
        if entry is None or not (path := folder.path / entry.file).exists():
            return None
        check_split(path, entry.hash)
        self.kept[ORIGINAL.name] = entry
        return path

    def _of_leftovers(self) -> Path | None:
        """Without a manifest, only an original with the same records shows that the files are from the same input."""
        folder = self._folder
        paths = (folder.path / f"{ORIGINAL.name}.{suffix}" for suffix in ("json", "jsonl", "parquet"))
        path = next((path for path in paths if path.name in folder.hashes() and path.exists()), None)
        if path:
            folder.check(path.name)
        else:
            folder.disown()
        return path

    def _other_input(self) -> UrqaError:
        if self.manifest is None:
            return UrqaError(
                f"{self._original} holds another input, and its {MANIFEST} is missing. Choose another folder."
            )
        return UrqaError(
            f"{self._folder.path} was built from another input, and a suite's splits must share one original. "
            "Choose another folder."
        )
