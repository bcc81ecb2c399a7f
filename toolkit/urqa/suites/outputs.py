"""One split's file as it is being written, with its counts and the questions that it skipped."""

import shutil
import sys
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from tempfile import SpooledTemporaryFile

import msgspec
from msgspec import Struct

from urqa.formats.output import Encoding
from urqa.runtime.folder import Folder
from urqa.suites.blocks import Block, Blocks, Job
from urqa.suites.manifest import SKIPPED, SplitEntry

_SKIPS_IN_MEMORY = 1 << 16
# Each takes about 40 MB.
_CONVERTERS = 2


class _SkipLine(Struct, omit_defaults=True):
    split: str
    id: str
    reason: str
    detail: str = ""


class Output:
    def __init__(self, job: Job, folder: Folder, encoding: Encoding, stack: ExitStack) -> None:
        self.job = job
        # Asked for now, so that a faulty option stops the command before any work.
        job.split.settings()
        self._file = folder.open(job.name + encoding.suffix)
        self._writer = stack.enter_context(closing(encoding.writer(self._file, folder.path)))
        self._counts: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self.skips = stack.enter_context(SpooledTemporaryFile(_SKIPS_IN_MEMORY, dir=str(folder.path)))  # noqa: SIM115

    def add(self, block: Block) -> None:
        self._writer.write(block.joined())
        self._counts.update(block.counts)
        if block.skips:
            self._reasons.update(skip.reason for _, skip in block.skips)
            lines = [_SkipLine(self.job.name, id, skip.reason, skip.detail) for id, skip in block.skips]
            self.skips.write(msgspec.json.Encoder().encode_lines(lines))

    def finish(self, annotations: dict[str, str]) -> SplitEntry:
        """`annotations` are the settings to name if any record rests on them."""
        self._writer.close()
        job, counts = self.job, self._counts
        used = annotations if counts["model_written"] or counts["model_labelled"] else {}
        return SplitEntry(
            file=self._file.target.name,
            hash=str(self._file.digest),
            bytes=self._file.size,
            records=counts["records"],
            skipped=self._reasons.total(),
            skip_reasons=dict(self._reasons.most_common()),
            unverified=counts["unverified"],
            model_written=counts["model_written"],
            model_labelled_support=counts["model_labelled"],
            settings=({} if job.seed is None else {"seed": job.seed}) | job.split.settings() | used,
            declaration=job.split.declaration,
        )


def write_skips(folder: Folder, outputs: Sequence[Output], kept: Collection[str]) -> str:
    """Write the earlier skips of the `kept` splits and then the new ones, and give the file's hash."""
    file, earlier = folder.open(SKIPPED), folder.path / SKIPPED
    if earlier.exists():
        decode = msgspec.json.Decoder(_SkipLine).decode
        with earlier.open("rb") as lines:
            for line in lines:
                if decode(line).split in kept:
                    file.write(line.rstrip() + b"\n")
    for output in outputs:
        output.skips.seek(0)
        shutil.copyfileobj(output.skips, file)
    file.close()
    return str(file.digest)


@contextmanager
def writing_thread(outputs: Sequence[Output], *, waiting: int) -> Iterator[Callable[[Callable[[], Blocks]], None]]:
    """Yield a function to call with what waits for each batch's blocks. At most `waiting` batches are held.

    A thread hashes and writes the blocks, which both run without the interpreter lock.
    """
    queued: deque[Future[None]] = deque()

    def write(finished: Callable[[], Blocks]) -> None:
        blocks = finished()
        # Writing a block can take longer than making it, so several files are written at a time.
        list(converters.map(lambda output: output.add(blocks[output.job.name]), outputs))

    def submit(finished: Callable[[], Blocks]) -> None:
        queued.append(writer.submit(write, finished))
        if len(queued) > waiting:
            queued.popleft().result()

    with _quick_thread_switches(), ThreadPoolExecutor(_CONVERTERS) as converters, ThreadPoolExecutor(1) as writer:
        yield submit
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
