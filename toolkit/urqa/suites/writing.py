"""Writing splits into a suite. Records flow through in batches, so memory does not grow with the input."""

import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.core.split import Split
from urqa.core.version import VERSION
from urqa.datasets.origins import Origins
from urqa.datasets.registry import DATASETS
from urqa.formats.feed import Feed
from urqa.formats.output import Encoding, FileFormat
from urqa.formats.records import Source
from urqa.runtime.files import StrPath
from urqa.runtime.folder import Folder, updating
from urqa.runtime.logs import log
from urqa.runtime.memory import collector_paused
from urqa.splits.registry import ORIGINAL
from urqa.suites.adding import Earlier, InputHash
from urqa.suites.blocks import Block, Blocks, Job, make_blocks
from urqa.suites.card import write_card
from urqa.suites.manifest import FORMAT_VERSION, MANIFEST, SKIPPED, Manifest, SplitEntry, SuiteSettings, checked
from urqa.suites.outputs import Output, write_skips, writing_thread

DEFAULT_SEEDS = (1, 2, 3, 4, 5)

# The most Parquet files that leave room in memory for a first worker, and for a second.
_MOST_FILES = (16, 6)


class Built(Struct):
    """What a command wrote: the suite's folder, and the manifest's entry for each split that it built."""

    folder: Path
    splits: dict[str, SplitEntry]
    # The `SplitAudit` of the original, from `build` alone.
    audit: Any = None


class Watcher(Protocol):
    """Sees every record of the input. An error from `finish` leaves the suite as it was."""

    def see(self, records: Sequence[Record]) -> None: ...

    def finish(self) -> object: ...


class SideJob(NamedTuple):
    """Slow work on each batch besides the splits. `work` may run in another process, and `collect` gets its result."""

    work: Callable[[Sequence[Record]], Any]
    collect: Callable[[Any], None]


NO_SIDE_JOB = SideJob(lambda records: None, lambda result: None)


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
    return write_feed(Feed(checked(source)), out, splits, seeds=seeds, format=format)


def write_feed(
    feed: Feed,
    out: StrPath,
    splits: Sequence[Split],
    *,
    seeds: Iterable[int] | None,
    format: FileFormat | None,
    watchers: Sequence[Watcher] = (),
    side_job: SideJob = NO_SIDE_JOB,
) -> Built:
    jobs = _jobs(splits, list(dict.fromkeys(DEFAULT_SEEDS if seeds is None else listed(seeds))))
    slow = _for_workers(jobs)
    processes = feed.processes() if slow else 0
    if format == "parquet" or Path(out, f"{ORIGINAL.name}.parquet").exists():
        # Converting takes most of the time and the memory, and each open file adds to it.
        processes = min(processes, sum(len(jobs) <= most for most in _MOST_FILES))

    def slow_work(batch: Sequence[Record], encoding: Encoding) -> tuple[Blocks, Any]:
        return make_blocks(slow, batch, encoding), side_job.work(batch)

    # The processes start first, or they would inherit the lock and the open files.
    with feed.workers(slow_work, processes) as start, updating(out) as folder, ExitStack() as stack:
        earlier = Earlier(folder, feed.head[0])
        encoding = Encoding(earlier.format(format), DATASETS[feed.head[0].dataset].by_paragraph)
        outputs = [Output(job, folder, encoding, stack) for job in jobs if job.name not in earlier.kept]
        quick = [output.job for output in outputs if output.job not in slow]
        # A new original in the official layout is the input byte for byte, and its hash serves.
        input_hash = None if encoding.format == "official" and not earlier.kept else InputHash(encoding.by_paragraph)
        origins = Origins()
        with writing_thread(outputs, waiting=2 + processes) as write:
            for number, batch in enumerate(feed.batches(f"Writing {len(outputs)} splits")):
                _check_layout(batch, encoding)
                for watcher in filter(
                    None, [*watchers, input_hash, None if encoding.format == "official" else origins]
                ):
                    watcher.see(batch)
                blocks = _once_done(start(batch, encoding), make_blocks(quick, batch, encoding), side_job)
                if not processes:
                    # A user's split would otherwise run in the writing thread.
                    blocks()
                if number == 0:
                    _announce(blocks().values(), len(batch), feed.expected, encoding, folder.path)
                write(blocks)
        for watcher in watchers:
            watcher.finish()
        built = earlier.kept | {output.job.name: output.finish(feed.settings) for output in outputs}
        hash = input_hash.finish() if input_hash else built[ORIGINAL.name].hash
        earlier.check_input(hash, encoding.by_paragraph)
        manifest = _write_manifest(folder, earlier.manifest, built, outputs, hash, encoding, origins)
    _warn_about_mixed_settings(manifest)
    return Built(Path(out), built)


def _jobs(splits: Sequence[Split], seeds: list[int]) -> list[Job]:
    if not seeds or min(seeds) < 0:
        raise UrqaError(f"Seeds must be whole numbers from 0 up, but got {seeds}.")
    jobs = [Job(split, seed) for split in (ORIGINAL, *splits) for seed in (seeds if split.seeded else [None])]
    for name, count in Counter(job.name for job in jobs).items():
        if count > 1 or Path(name).name != name:
            raise UrqaError(f"Each split needs a plain name of its own, but {count} of them would be called {name!r}.")
    return jobs


def _for_workers(jobs: list[Job]) -> list[Job]:
    wanting = [job for job in jobs if job.split.workers == "always"]
    return wanting or [job for job in jobs if job.split.workers == "if idle"]


def _check_layout(batch: Sequence[Record], encoding: Encoding) -> None:
    if any(DATASETS[record.dataset].by_paragraph != encoding.by_paragraph for record in batch):
        raise UrqaError(
            "The input mixes MuSiQue with another dataset, and their layouts differ. Build a suite of each."
        )


def _once_done(theirs: Callable[[], tuple[Blocks, Any]], ours: Blocks, side_job: SideJob) -> Callable[[], Blocks]:
    """What waits for a batch's slow work, and gives all its blocks. It may be called again."""

    @cache
    def blocks() -> Blocks:
        slow, result = theirs()
        side_job.collect(result)
        return ours | slow

    return blocks


def _announce(blocks: Collection[Block], records: int, expected: int | None, encoding: Encoding, path: Path) -> None:
    """Say how much disk the suite will take, judging by the first batch."""
    size = sum(block.size for block in blocks) * (expected or 1000) / records
    log.info(
        "Writing %d splits to %s: %s %s of disk%s, with %s free.",
        *(len(blocks), path, "at most" if encoding.format == "parquet" else "about", show_size(size)),
        *("" if expected else " for every 1,000 records", show_size(shutil.disk_usage(path).free)),
    )


def show_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def _write_manifest(
    folder: Folder,
    old: Manifest | None,
    built: dict[str, SplitEntry],
    outputs: Sequence[Output],
    input_hash: str,
    encoding: Encoding,
    origins: Origins,
) -> Manifest:
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        urqa_version=VERSION,
        input_hash=old.input_hash if old else input_hash,
        settings=SuiteSettings(encoding.format),
        splits=(old.splits if old else {}) | built,
        files={},
    )
    manifest.files[SKIPPED] = write_skips(folder, outputs, manifest.splits.keys() - {each.job.name for each in outputs})
    if encoding.format != "official":
        write_card(folder, manifest, old, origins, by_paragraph=encoding.by_paragraph)
    folder.write_json(MANIFEST, manifest)
    return manifest


def _warn_about_mixed_settings(manifest: Manifest) -> None:
    for key in ("sentences_hash", "templates_hash", "typing", "rivals", "annotations_hash"):
        if len({entry.settings[key] for entry in manifest.splits.values() if key in entry.settings}) > 1:
            log.warning("The suite's splits now differ in %r. Build them all again to compare them.", key)
