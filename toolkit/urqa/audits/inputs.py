"""Auditing files, suites and records together, and writing the results."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from urqa.audits.common import Flagged
from urqa.audits.limits import Breach, breaches, check_limits
from urqa.audits.plots import position_plots
from urqa.audits.summary import AUDITS, SplitAudit, audit_records
from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.core.record import Record, key_id
from urqa.core.version import VERSION
from urqa.datasets.registry import DATASETS
from urqa.formats.annotations import Annotations
from urqa.formats.feed import Feed
from urqa.formats.output import Encoding
from urqa.formats.records import Source, read_records, stream_records
from urqa.runtime.files import Digest, StrPath, storable
from urqa.runtime.folder import Folder, updating
from urqa.runtime.logs import track
from urqa.runtime.memory import collector_paused
from urqa.suites.manifest import find_splits, is_suite
from urqa.text.tokens import words

FORMAT_VERSION = 1
AUDIT_FILE = "audit.json"


class Subset(Struct, frozen=True):
    """A split without its flagged questions. `file` is None if no question is left, or no audit applies."""

    split: str
    file: str | None
    kept: int
    # The audits that were applied: those asked for that could examine the split.
    without: list[str]


class Audit(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    urqa_version: str = VERSION
    ner: str | None
    splits: list[SplitAudit]
    subsets: list[Subset]
    breaches: list[Breach]


class _Part(NamedTuple):
    input: int
    name: str
    source: Source
    derived: bool


@dataclass(frozen=True)
class _Annotated:
    """A source with its annotations, which can be read more than once."""

    source: Source
    annotations: StrPath

    def __iter__(self) -> Iterator[Record]:
        return Annotations(self.annotations).attached(stream_records(self.source))


@collector_paused()
def audit_bias(
    *sources: Source,
    out: StrPath | None = None,
    without: Iterable[str] = (),
    limits: Mapping[str, float] | None = None,
    ner: str | None = None,
    annotations: StrPath | None = None,
) -> Audit:
    """Audit each source (a file, a suite, a hub dataset, "sample" or records) for shortcuts and faulty labels.

    `out` is a folder for audit.json and the plots. `without` names audits, such as `urqa.audits.SHORTCUTS`: each split
    is also written there without the questions that they flag. `limits` maps figures such as "position.above_chance"
    to their highest allowed value, and what exceeds one is listed in `breaches`. `ner` ("spacy:NAME" or "flair:NAME")
    finds people and places for the entity-type audit, in place of rules. `annotations`, from `annotate`, gives a single
    source the supporting facts that it lacks.
    """
    without, limits = list(dict.fromkeys(listed(without))), limits or {}
    _check_options(sources, out, without)
    check_limits(limits)
    has_splits = len(sources) > 1 or (isinstance(sources[0], str | os.PathLike) and is_suite(sources[0]))
    if annotations is not None and has_splits:
        raise UrqaError("--annotations goes with one dataset. A suite that was built with them has their labels.")
    # A subset is written on a second pass, which an iterator cannot give.
    parts = _parts([list(source) if without and isinstance(source, Iterator) else source for source in sources])
    tagger = None
    if ner:
        from urqa.text.taggers import load_tagger

        tagger = load_tagger(ner)
    with nullcontext() if out is None else updating(out) as folder:
        if folder:
            folder.check(AUDIT_FILE)
        splits, subsets, questions = [], [], []
        for part in track(parts, "Auditing splits") if len(parts) > 1 else parts:
            asked: dict[str, str] = {}
            whole = read_records(part.source) if without and _is_pipe(part.source) else part.source
            whole = _Annotated(whole, annotations) if annotations else whole
            source = _noting(whole, asked) if len(sources) > 1 else whole
            own = audit_records(source, part.name, tagger=tagger, pool=not part.derived)
            splits.append(replace(own, derived=part.derived))
            questions += [asked] * bool(asked)
            if folder and without:
                subsets.append(_write_subset(folder, whole, splits[-1], without))
        if questions:
            splits = _with_shared(splits, parts, questions)
        over = [breach for split in splits for breach in breaches(split, limits)]
        audit = Audit(ner=ner, splits=splits, subsets=subsets, breaches=over)
        if folder:
            positions = {split.name: split.position for split in splits}
            detailed = [split.name for split in splits if not split.derived]
            for name, image in position_plots(positions, "png", by_type=detailed).items():
                folder.write(f"{name}.png", image)
            folder.write_json(AUDIT_FILE, audit)
    return audit


def _check_options(sources: Sequence[Source], out: StrPath | None, without: list[str]) -> None:
    if not sources:
        raise UrqaError("There is nothing to audit. Give a file, a suite or 'sample'.")
    if unknown := [name for name in without if name not in AUDITS]:
        raise UrqaError(f"{unknown[0]!r} is not an audit. Choose from: {', '.join(AUDITS)}.")
    if without and out is None:
        raise UrqaError("The shortcut-free subset needs a folder to go in. Give one with --out.")


def _parts(sources: Sequence[Source]) -> list[_Part]:
    """Every split of every source. Names that repeat get their folder in front, or failing that the input's number."""
    parts = []
    for number, source in enumerate(sources, 1):
        splits = find_splits(source) if isinstance(source, str | os.PathLike) else {"records": source}
        parts += [_Part(number, name, split, at > 0) for at, (name, split) in enumerate(splits.items())]
    by_folder = _renamed(parts, [f"{_folder_name(part)}-{part.name}" for part in parts])
    if len({part.name.casefold() for part in by_folder}) == len(parts):
        return by_folder
    return [part._replace(name=f"{part.input}-{part.name}") for part in parts]


def _renamed(parts: list[_Part], longer: list[str]) -> list[_Part]:
    uses = Counter(part.name.casefold() for part in parts)
    return [p._replace(name=name) if uses[p.name.casefold()] > 1 else p for p, name in zip(parts, longer, strict=True)]


def _folder_name(part: _Part) -> str:
    on_disk = isinstance(part.source, str | os.PathLike) and Path(part.source).exists()
    return storable(Path(str(part.source)).resolve().parent.name) if on_disk else str(part.input)


def _noting(source: Source, asked: dict[str, str]) -> Iterator[Record]:
    """The source's records, with a hash of each question's words put into `asked`."""
    for record in stream_records(source):
        asked[record.key] = str(Digest(" ".join(words(record.question)).encode()))
        yield record


def _with_shared(splits: list[SplitAudit], parts: list[_Part], questions: list[dict[str, str]]) -> list[SplitAudit]:
    """Mark questions whose words another input has too. Ids are no guide: many layouts just number their rows."""
    inputs: dict[str, set[int]] = {}
    for part, asked in zip(parts, questions, strict=True):
        for question in asked.values():
            inputs.setdefault(question, set()).add(part.input)
    marked = []
    for split, asked in zip(splits, questions, strict=True):
        shared = Flagged.of([key for key, question in asked.items() if len(inputs[question]) > 1], len(asked))
        marked.append(replace(split, label_health=replace(split.label_health, shared=shared)))
    return marked


def _is_pipe(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).is_fifo()


def _write_subset(folder: Folder, source: Source, audit: SplitAudit, without: list[str]) -> Subset:
    flagged = {name: keys for name, keys in audit.flagged.items() if name in without}
    if not flagged and not audit.derived:
        raise UrqaError(
            f"{audit.name} cannot be audited for {' or '.join(without)}, so no subset of it is known to be free of "
            f"that. {' '.join(audit.notes)}".strip()
        )
    # MuSiQue-Full's twins share an id, and its scorer needs both.
    dropped = {key_id(key) for keys in flagged.values() for key in keys}
    records = (record for record in stream_records(source) if record.id not in dropped)
    if not flagged or (first := next(records, None)) is None:
        return Subset(audit.name, None, 0, list(flagged))
    encoding = Encoding("official", DATASETS[first.dataset].by_paragraph)
    name, kept = f"{audit.name}.shortcut-free{encoding.suffix}", 0
    with closing(encoding.writer(folder.open(name))) as writer:
        for batch in Feed(chain([first], records)).batches(f"Writing {name}"):
            writer.write(encoding.block(batch))
            kept += len(batch)
    return Subset(audit.name, name, kept, list(flagged))
