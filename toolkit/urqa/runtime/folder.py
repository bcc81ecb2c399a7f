"""Writing several files into a folder as one step, without harming what is there.

Files are written under hidden names and renamed together at the end, so an error, Ctrl-C, a kill or a full disk leaves
nothing half-written. A hidden ledger holds the hash of every file that urqa wrote; any other file is never replaced.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from urqa.core.errors import UrqaError
from urqa.runtime.files import PARTIAL, Digest, StrPath, file_hash, has_hash, json_bytes, partial_path, write_json

_LEDGER = ".urqa-files.json"
_LOCK = ".urqa-lock"


class PendingFile:
    """A file being written, which hashes what passes through it."""

    def __init__(self, target: Path, start: Path | None = None) -> None:
        self.target = target
        self.digest = Digest()
        self.size = 0
        if start:
            start.replace(partial_path(target))
        self._file = partial_path(target).open("r+b" if start else "wb")
        while start and (block := self._file.read(1 << 20)):
            self.digest.update(block)
            self.size += len(block)

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        self.size += len(data)
        return self._file.write(data)

    def close(self) -> None:
        self._file.close()

    @property
    def closed(self) -> bool:
        return self._file.closed


class Folder:
    """The files of one update. Get one from `updating`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._pending: dict[str, PendingFile] = {}
        self._ours: dict[str, list[str]] = {}
        # Without a readable ledger nothing counts as ours, which errs on the safe side.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self._ours = msgspec.json.decode((path / _LEDGER).read_bytes(), type=dict[str, list[str]])

    def vouch(self, name: str, hash: str) -> None:
        """Count a file with this hash as urqa's, on the word of a manifest: a copied folder may lack the ledger."""
        self._ours.setdefault(name, []).append(hash)

    def adopt(self, listing: str, files: Mapping[str, str]) -> None:
        """Vouch for the file `listing` as it is, and for the `files` that it names, each with its hash."""
        for name, hash in {**files, listing: file_hash(self.path / listing)}.items():
            self.vouch(name, hash)

    def disown(self) -> None:
        """Count no file as urqa's any more. Without its manifest, nobody can say what a file was built from."""
        self._ours.clear()

    def hashes(self) -> dict[str, list[str]]:
        """The hashes of urqa's files as they will be after this update, by name."""
        new = {name: [hash] for name, hash in self.written().items()}
        return {name: sorted(set(hashes)) for name, hashes in sorted((self._ours | new).items())}

    def written(self) -> dict[str, str]:
        """The hashes of this update's files so far, by name."""
        return {name: str(file.digest) for name, file in self._pending.items()}

    def left_over(self, earlier: Iterable[str]) -> list[str]:
        """Those of an earlier update's files that are still there, and that this one does not write anew."""
        return sorted(name for name in earlier if name not in self._pending and (self.path / name).exists())

    def check(self, name: str) -> None:
        """Refuse if `name` exists and is not what urqa wrote. Call it before long work; `open` calls it too."""
        target = self.path / name
        if target.exists() and not has_hash(target, self._ours.get(name, ())):
            raise UrqaError(
                f"{target} was not written by urqa, has been edited since, or has lost its manifest, so it will not be "
                "overwritten. Move it away or choose another folder."
            )

    def scratch(self, name: str) -> Path:
        """Where another process can write the start of a file. It is gone when the update ends."""
        return partial_path(self.path / f"start-{name}")

    def open(self, name: str, start: Path | None = None) -> PendingFile:
        """Start a file, which may be in a subfolder. Files appear in the order of opening, so open a manifest last."""
        self.check(name)
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        self._pending[name] = PendingFile(self.path / name, start)
        return self._pending[name]

    def write(self, name: str, data: bytes) -> str:
        """Write a whole file and return its hash."""
        file = self.open(name)
        file.write(data)
        file.close()
        return str(file.digest)

    def write_json(self, name: str, value: Any, *, indent: int = 2) -> str:
        return self.write(name, json_bytes(value, indent=indent))

    def _commit(self) -> None:
        for file in self._pending.values():
            file.close()
        new = {name: [hash] for name, hash in self.written().items()}
        # Both versions count as ours while the renames run, so that a rerun after a kill may replace either.
        both = {name: self._ours.get(name, []) + hashes for name, hashes in new.items()}
        self._write_ledger(self._ours | both)
        for file in self._pending.values():
            partial_path(file.target).replace(file.target)
        self._write_ledger(self._ours | new)

    def _write_ledger(self, hashes: dict[str, list[str]]) -> None:
        write_json(self.path / _LEDGER, {name: sorted(set(hashes[name])) for name in sorted(hashes)})

    def _discard(self) -> None:
        for file in self._pending.values():
            with suppress(OSError):
                file.close()
            partial_path(file.target).unlink(missing_ok=True)
        self._sweep()

    def _sweep(self) -> None:
        for partial in self.path.glob(f".*{PARTIAL}"):
            partial.unlink()


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Keep other urqa commands from writing to a folder, which is created if need be. A kill releases the lock."""
    directory = Path(path)
    if directory.exists() and not directory.is_dir():
        raise UrqaError(f"{directory} is a file. Name a folder to write into.")
    is_new = not directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    from filelock import FileLock, Timeout

    lock = FileLock(directory / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise UrqaError(f"Another urqa command is writing to {directory}. Run this one when it has ended.") from error
    try:
        yield
    finally:
        with suppress(OSError):
            (directory / _LOCK).unlink()
        lock.release()
        if is_new and sys.exception():
            # A command that fails leaves no empty folder behind.
            with suppress(OSError):
                directory.rmdir()


@contextmanager
def updating(path: StrPath) -> Iterator[Folder]:
    """Lock a folder, creating it if need be. What the block writes appears when it ends well, and otherwise never."""
    with locked(path):
        folder = Folder(Path(path))
        try:
            # A kill may have left some.
            folder._sweep()
            yield folder
            folder._commit()
        except OSError as error:
            raise UrqaError(f"Cannot write {error.filename or folder.path}: {error.strerror or error}.") from error
        finally:
            folder._discard()
