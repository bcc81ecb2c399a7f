"""The functions behind `build`, `debias`, `adversarial` and `probe`.

Each reads `source` (see `read_records`), writes into the suite `out`, and returns what it wrote. `seeds` defaults
to 1 to 5, and `format` to the suite's own, or "official" for a new one. `rivals` is how many copies a chain has
beside the true one, by default 3. `annotations` is a file from `annotate`.
"""

from collections.abc import Iterable, Sequence

from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.core.split import Split
from urqa.edit.chooser import SentenceChooser
from urqa.formats.annotations import Annotations
from urqa.formats.feed import Feed
from urqa.formats.health import Gaps, hint_at_columns
from urqa.formats.output import FileFormat
from urqa.formats.records import Source, no_paragraphs
from urqa.runtime.files import StrPath
from urqa.runtime.logs import log
from urqa.runtime.memory import collector_paused
from urqa.splits.balanced import balanced_split
from urqa.splits.prefixed import prefixed_splits, sets_adding
from urqa.splits.registry import all_splits
from urqa.splits.rivals import rivals_splits
from urqa.suites.manifest import checked
from urqa.suites.writing import NO_SIDE_JOB, Built, SideJob, Watcher, write_feed


def build(
    source: Source,
    out: StrPath,
    *,
    seeds: Iterable[int] | None = None,
    rivals: int | None = None,
    annotations: StrPath | None = None,
    format: FileFormat | None = None,
) -> Built:
    """Write the six debiased sets and the adversarial one, and audit the original for shortcuts."""
    from urqa.audits.common import Counts
    from urqa.audits.summary import count_records, split_audit

    counts = Counts()
    splits = [
        *prefixed_splits(SentenceChooser()),
        balanced_split(),
        rivals_splits(rivals).whole,
        all_splits()["adversarial"],
    ]
    built = _write(
        _feed(source, annotations), out, splits, seeds, format, side_job=SideJob(count_records, counts.update)
    )
    built.audit = split_audit(counts, "original")
    return built


def debias(
    source: Source,
    out: StrPath,
    *,
    seeds: Iterable[int] | None = None,
    sets: Iterable[str] | None = None,
    sentences: StrPath | None = None,
    templates: StrPath | None = None,
    ner: str | None = None,
    rivals: int | None = None,
    annotations: StrPath | None = None,
    format: FileFormat | None = None,
) -> Built:
    """Write the paper's four sets with added sentences, or those that `sets` names, such as "balanced" and "rivals".

    `sentences` is a file of unrelated sentences, one per line. `templates` is a folder whose TYPE.txt files replace the
    bundled related templates. `ner` ("spacy:NAME" or "flair:NAME") types paragraphs as the paper does. Each is refused
    if no chosen set uses it.
    """
    papers = prefixed_splits(SentenceChooser(sentences, templates, ner))
    splits = papers if sets is None else _named(sets, [*papers, balanced_split(), rivals_splits(rivals).whole])
    related, unrelated = sets_adding("related"), sets_adding("unrelated")
    _refuse_unused("--sentences", sentences, unrelated, splits)
    _refuse_unused("--templates", templates, related, splits)
    _refuse_unused("--rivals", rivals, ["rivals"], splits)
    _refuse_unused("--ner", ner, related, splits)
    return _write(_feed(source, annotations), out, splits, seeds, format)


def adversarial(
    source: Source,
    out: StrPath,
    *,
    unverified: bool = False,
    bpb: StrPath | Iterable[StrPath] = (),
    annotations: StrPath | None = None,
    format: FileFormat | None = None,
) -> Built:
    """Write inverted comparisons and pruned bridge questions, and each file of `bpb` as a split of its own.

    `unverified` also writes the rewrites whose label could not be checked, marked `"verified": false`.
    """
    from urqa.splits.adversarial import adversarial_split
    from urqa.splits.bpb import ContrastSet

    sets = [ContrastSet(path) for path in listed(bpb)]
    splits = [adversarial_split(unverified=unverified), *(each.split for each in sets)]
    return _write(_feed(source, annotations), out, splits, None, format, *sets)


def probe(
    source: Source,
    out: StrPath,
    *,
    seeds: Iterable[int] | None = None,
    sets: Iterable[str] | None = None,
    rivals: int | None = None,
    annotations: StrPath | None = None,
    format: FileFormat | None = None,
) -> Built:
    """Write the probes that `sets` names, or all of them."""
    known = all_splits() | {split.name: split for split in rivals_splits(rivals)}
    probes = [split for split in known.values() if split.kind == "probe"]
    splits = probes if sets is None else _named(sets, probes)
    _refuse_unused("--rivals", rivals, ["rivals-cut"], splits)
    return _write(_feed(source, annotations), out, splits, seeds, format)


def _named(names: Iterable[str], splits: Sequence[Split]) -> list[Split]:
    by_name = {split.name: split for split in splits}
    wanted = list(dict.fromkeys(listed(names)))
    for name in wanted:
        if name not in by_name:
            raise UrqaError(f"There is no set called {name!r} here. Choose from: {', '.join(by_name)}.")
    return [by_name[name] for name in wanted]


def _refuse_unused(option: str, value: object, users: Sequence[str], chosen: Sequence[Split]) -> None:
    names = [split.name for split in chosen]
    if value is not None and not set(users) & set(names):
        raise UrqaError(
            f"{option} has no effect on {', '.join(names)}. Leave it out, or add one of these sets: {', '.join(users)}."
        )


def _feed(source: Source, annotations: StrPath | None) -> Feed:
    return Feed(checked(source), None if annotations is None else Annotations(annotations))


@collector_paused()
def _write(
    feed: Feed,
    out: StrPath,
    splits: Sequence[Split],
    seeds: Iterable[int] | None,
    format: FileFormat | None,
    *watchers: Watcher,
    side_job: SideJob = NO_SIDE_JOB,
) -> Built:
    if not feed.has_paragraphs():
        raise no_paragraphs(feed.name, feed.head[0])
    hint_at_columns(feed.name, feed.head)
    if not all(record.segmented for record in feed.head):
        log.info("%s has no sentence boundaries, so its splits label support by paragraph.", feed.name)
    built = write_feed(
        feed, out, splits, seeds=seeds, format=format, watchers=[Gaps(feed.name), *watchers], side_job=side_job
    )
    for name, entry in built.splits.items():
        if not entry.records:
            log.warning("%s is empty: every question was skipped (%s).", name, ", ".join(entry.skip_reasons))
    return built
