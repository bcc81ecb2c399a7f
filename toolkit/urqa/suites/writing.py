"""Writing splits into a suite."""

import shutil
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.core.split import Split
from urqa.core.version import VERSION
from urqa.formats.output import Encoding, FileFormat
from urqa.formats.records import Source, read_records
from urqa.runtime.files import Digest, StrPath, file_hash
from urqa.runtime.folder import Folder, updating
from urqa.runtime.logs import log, progress
from urqa.runtime.memory import collector_paused
from urqa.splits.registry import ORIGINAL
from urqa.suites.blocks import Block, Job, make_blocks
from urqa.suites.card import write_card
from urqa.suites.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    SKIPPED,
    Manifest,
    SplitEntry,
    SuiteSettings,
    check_split,
    checked,
    is_suite,
    read_manifest,
)
from urqa.suites.workers import Workers, workers_for

if TYPE_CHECKING:
    from urqa.audits.summary import SplitAudit

DEFAULT_SEEDS = (1, 2, 3, 4, 5)

# Small enough for a batch's bytes to stay in the processor's cache.
_BATCH = 128


class Built(Struct):
    """What a command wrote: the suite's folder, and the manifest's entry for each split that it built."""

    folder: Path
    splits: dict[str, SplitEntry]
    # The audit of the original, from `build` alone.
    audit: "SplitAudit | None" = None


class _SkipLine(Struct, omit_defaults=True):
    split: str
    id: str
    reason: str
    detail: str = ""


@collector_paused()
def write_splits(
    source: Source,
    out: StrPath,
    splits: Sequence[Split],
    *,
    seeds: Iterable[int] | None = None,
    format: FileFormat | None = None,
) -> Built:
    """Write the original and these splits into the suite `out`, which is created or added to.

    `format` defaults to the suite's own, and to "official" for a new one. `out` changes only if all goes well.
    """
    records = read_records(checked(source))
    jobs = _jobs(splits, list(dict.fromkeys(DEFAULT_SEEDS if seeds is None else listed(seeds))))
    with workers_for(jobs, len(records)) as workers, updating(out) as folder:
        old = _open_suite(folder, records)
        kept = _kept_original(folder, old)
        encoding = Encoding(_format(old, format, folder.path), _is_musique(records))
        with ExitStack() as stack:
            outputs = [stack.enter_context(_Output(job, folder, encoding)) for job in jobs if job.name not in kept]
            _announce_size(records, [output.job for output in outputs], encoding, folder.path)
            _stream(records, outputs, encoding, workers)
        built = kept | {output.job.name: output.entry() for output in outputs}
        # The original in the official layout is the input, byte for byte.
        known = built["original"].hash if encoding.format == "official" else None
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            urqa_version=VERSION,
            input_hash=old.input_hash if old else known or input_hash(records),
            settings=SuiteSettings(encoding.format),
            splits=(old.splits if old else {}) | built,
            files={},
        )
        manifest.files[SKIPPED] = folder.write(SKIPPED, _skip_lines(folder, manifest, outputs))
        if encoding.format != "official":
            write_card(folder, manifest, old, musique=encoding.musique)
        folder.write_json(MANIFEST, manifest)
    _warn_about_mixed_settings(manifest)
    return Built(Path(out), built)


def input_hash(records: Sequence[Record]) -> str:
    encoding, digest = Encoding("official", _is_musique(records)), Digest()
    writer = encoding.writer(digest)
    for batch in _batches(records):
        writer.write(encoding.block(batch))
    writer.close()
    return str(digest)


def _jobs(splits: Sequence[Split], seeds: list[int]) -> list[Job]:
    if not seeds or min(seeds) < 0:
        raise UrqaError(f"Seeds must be whole numbers from 0 up, but got {seeds}.")
    jobs = [Job(split, seed) for split in (ORIGINAL, *splits) for seed in (seeds if split.seeded else [None])]
    for name, count in Counter(job.name for job in jobs).items():
        if count > 1 or Path(name).name != name:
            raise UrqaError(f"Each split needs a plain name of its own, but {count} of them would be called {name!r}.")
    return jobs


def _is_musique(records: Sequence[Record]) -> bool:
    kinds = {record.dataset == "musique" for record in records}
    if len(kinds) > 1:
        raise UrqaError(
            "The input mixes MuSiQue with another dataset, and their layouts differ. Build a suite of each."
        )
    return kinds.pop()


def _open_suite(folder: Folder, records: Sequence[Record]) -> Manifest | None:
    if not is_suite(folder.path):
        _check_leftovers(folder, records)
        folder.check(SKIPPED)
        return None
    old = read_manifest(folder.path)
    originals = [folder.path / entry.file for entry in _kept_original(folder, old).values()]
    for path in originals:
        check_split(path, old.splits[ORIGINAL.name].hash)
    # Another release may have encoded the same records in other bytes.
    wanted = input_hash(records)
    if wanted != old.input_hash and not any(wanted == input_hash(read_records(path)) for path in originals):
        raise UrqaError(
            f"{folder.path} was built from another input, and a suite's splits must share one original. "
            "Choose another folder."
        )
    folder.vouch(MANIFEST, file_hash(folder.path / MANIFEST))
    for name, hash in (old.files | {entry.file: entry.hash for entry in old.splits.values()}).items():
        folder.vouch(name, hash)
    folder.check(SKIPPED)
    return old


def _kept_original(folder: Folder, old: Manifest | None) -> dict[str, SplitEntry]:
    """The original's entry if its file is there. It is never written again, so that signatures stay as they are."""
    entry = old.splits.get(ORIGINAL.name) if old else None
    return {ORIGINAL.name: entry} if entry and (folder.path / entry.file).exists() else {}


def _check_leftovers(folder: Folder, records: Sequence[Record]) -> None:
    """Without a manifest, only an original with these records shows that the files are from the same input."""
    paths = (folder.path / f"{ORIGINAL.name}.{suffix}" for suffix in ("json", "jsonl", "parquet"))
    originals = [path for path in paths if path.name in folder.hashes() and path.exists()]
    for path in originals:
        folder.check(path.name)
        if input_hash(read_records(path)) != input_hash(records):
            raise UrqaError(f"{path} holds another input, and its {MANIFEST} is missing. Choose another folder.")
    if not originals:
        folder.disown()


def _format(old: Manifest | None, wanted: FileFormat | None, path: Path) -> FileFormat:
    if wanted not in (None, "official", "jsonl", "parquet"):
        raise UrqaError(f"There is no format {wanted!r}. Choose official, jsonl or parquet.")
    if old and wanted not in (None, old.settings.format):
        raise UrqaError(f"{path} is a suite in the {old.settings.format} format, not {wanted}. Choose another folder.")
    return old.settings.format if old else wanted or "official"


def _batches(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    return (records[start : start + _BATCH] for start in range(0, len(records), _BATCH))


class _Output:
    """One job's file and counts."""

    def __init__(self, job: Job, folder: Folder, encoding: Encoding) -> None:
        self.job = job
        self.skips: list[_SkipLine] = []
        self._settings = ({} if job.seed is None else {"seed": job.seed}) | job.split.settings()
        self._file = folder.open(job.name + encoding.suffix)
        self._writer = encoding.writer(self._file)
        self._records = self._unverified = 0

    def __enter__(self) -> "_Output":
        return self

    def __exit__(self, *error: object) -> None:
        self._writer.close()

    def add(self, block: Block) -> None:
        self._writer.write(block.data)
        self._records += block.records
        self._unverified += block.unverified
        self.skips += [_SkipLine(self.job.name, id, skip.reason, skip.detail) for id, skip in block.skips]

    def entry(self) -> SplitEntry:
        return SplitEntry(
            file=self._file.target.name,
            hash=str(self._file.digest),
            bytes=self._file.size,
            records=self._records,
            skipped=len(self.skips),
            skip_reasons=dict(Counter(skip.reason for skip in self.skips).most_common()),
            unverified=self._unverified,
            settings=self._settings,
            declaration=self.job.split.declaration,
        )


def _stream(records: Sequence[Record], outputs: Sequence[_Output], encoding: Encoding, workers: Workers) -> None:
    """Make blocks while a thread hashes and writes them, which both run without the interpreter lock."""
    queued: deque[Future[None]] = deque()

    def write(finish: Callable[[], dict[str, Block]]) -> None:
        blocks = finish()
        list(each_file(lambda output: output.add(blocks[output.job.name]), outputs))

    with (
        _quick_thread_switches(),
        ThreadPoolExecutor() as converters,
        ThreadPoolExecutor(1) as writer,
        progress(f"Writing {len(outputs)} splits", len(records)) as advance,
    ):
        # Turning a block into Parquet takes longer than making it, so several files are written at a time.
        each_file = converters.map if encoding.format == "parquet" else map
        for batch in _batches(records):
            queued.append(writer.submit(write, workers.start(batch, encoding)))
            if len(queued) > 2 + 2 * workers.processes:
                queued.popleft().result()
            advance(len(batch))
        for future in queued:
            future.result()


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """The writer needs the interpreter lock for a moment after each write, and by default waits 5 ms for it."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(5e-5)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def _announce_size(records: Sequence[Record], jobs: Sequence[Job], encoding: Encoding, path: Path) -> None:
    sample = records[:: max(1, len(records) // 64)]
    size = sum(len(block.data) for block in make_blocks(jobs, sample, encoding).values()) * len(records) / len(sample)
    about = "at most" if encoding.format == "parquet" else "about"
    log.info(
        "Writing %d splits of %s records to %s: %s %s of disk, with %s free.",
        *(len(jobs), f"{len(records):,}", path, about, show_size(size), show_size(shutil.disk_usage(path).free)),
    )


def show_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def _skip_lines(folder: Folder, manifest: Manifest, outputs: Sequence[_Output]) -> bytes:
    """The new skips, and the earlier ones of splits that this command did not rebuild."""
    path = folder.path / SKIPPED
    earlier = msgspec.json.Decoder(_SkipLine).decode_lines(path.read_bytes()) if path.exists() else []
    kept = manifest.splits.keys() - {output.job.name for output in outputs}
    lines = [line for line in earlier if line.split in kept] + [line for output in outputs for line in output.skips]
    return msgspec.json.Encoder().encode_lines(lines)


def _warn_about_mixed_settings(manifest: Manifest) -> None:
    for key in ("sentences_hash", "templates_hash", "typing"):
        if len({entry.settings[key] for entry in manifest.splits.values() if key in entry.settings}) > 1:
            log.warning("The suite's debiased sets now differ in %r. Build them all again to compare them.", key)
