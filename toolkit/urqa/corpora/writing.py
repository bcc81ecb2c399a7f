"""`corpus`: writing each split's corpus, questions and relevance labels."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.corpora.layouts import LAYOUTS, QRELS, Layout, LayoutName, qrels
from urqa.corpora.pools import Pools
from urqa.corpora.stored import CHANGES, LEFT_OUT, LISTING, POOL, Corpora, CorpusEntry, outline, read_listing
from urqa.formats.passages import Passage, read_passages
from urqa.formats.records import Source, no_paragraphs, source_name, stream_records
from urqa.runtime.files import StrPath, json_bytes
from urqa.runtime.folder import Folder, PendingFile, updating
from urqa.runtime.logs import track
from urqa.runtime.memory import collector_paused
from urqa.runtime.parallel import forked, processes_for
from urqa.suites.manifest import chosen_splits, is_suite
from urqa.text.names import title_key

NO_QUERY = "none of its questions can share a corpus"

# Pooling so many passages takes as long as building one record.
_PASSAGES_PER_RECORD = 25
_BLOCK = 1024


class _Encoded(NamedTuple):
    entry: CorpusEntry
    # The files beside the corpus.
    others: dict[str, bytes]
    left_out: bytes
    titles: set[str]


@collector_paused()
def corpus(
    source: Source,
    out: StrPath,
    *,
    background: StrPath | None = None,
    layout: LayoutName = "beir",
    splits: Sequence[str] = (),
) -> Corpora:
    """Pool the paragraphs of each split of a suite, or of one dataset, into a corpus under `out`.

    `background` is a file of further passages, which every corpus gets. `splits` names the splits, or the seeded
    families, to write beside the original.
    """
    if layout not in LAYOUTS:
        raise UrqaError(f"{layout!r} is not a layout. Choose from: {', '.join(LAYOUTS)}.")
    pools, form = _pools(source), LAYOUTS[layout]
    names = chosen_splits(list(pools.splits), listed(splits))
    result = Corpora(layout=layout, splits={}, left_out={name: why for name in names if (why := pools.why_not(name))})
    names = [name for name in names if name not in result.left_out]
    # A background that cannot be read should fail before the work, and a pipe can be opened only once.
    further = None if background is None else _opened(read_passages(background))
    with updating(out) as folder:
        earlier = _earlier_files(folder)
        corpora: list[PendingFile] = []
        titles, left_out = {passage.title for passage in pools.original.original.values()}, []
        size = len(pools.original.original)
        for name, encoded in track(
            _encoded(partial(_encode, pools, form, folder, bool(further)), names, size), "Pooling splits"
        ):
            left_out.append(encoded.left_out)
            if not encoded.entry.queries:
                _refuse_if_first(name, pools, encoded.entry)
                result.left_out[name] = NO_QUERY
                continue
            result.splits[name], titles = encoded.entry, titles | encoded.titles if further else titles
            corpora.append(folder.open(f"{name}/{form.corpus.format(name)}", folder.scratch(name)))
            for file, content in encoded.others.items():
                folder.write(f"{name}/{file}", content)
        if further:
            _add_background(further, pools, titles, form, corpora, result)
        for each in corpora:
            each.write(form.end)
        folder.write(LEFT_OUT, b"".join(left_out))
        result.files = folder.written()
        if stale := folder.left_over(earlier):
            raise UrqaError(
                f"{out} holds {stale[0]} from another layout or choice of splits, which would no longer fit the other "
                "files. Choose another --out, or delete that folder."
            )
        folder.write_json(LISTING, result)
    return result


def _pools(source: Source) -> Pools:
    is_path = isinstance(source, str | os.PathLike)
    pools = Pools.of(source if is_path else list(stream_records(source)))
    first = next(stream_records(pools.splits[pools.first]))
    if isinstance(source, str | os.PathLike) and not is_suite(source) and len(pools.splits) > 1:
        raise UrqaError(f"{source} is one split of a suite. Give the suite, and name the split with --split.")
    if first.old_answer is not None or first.dropped is not None:
        raise UrqaError(f"{source_name(source)} holds changed paragraphs, which need their original. Give their suite.")
    if not pools.original.original:
        raise no_paragraphs(source_name(source), first)
    return pools


def _refuse_if_first(name: str, pools: Pools, entry: CorpusEntry) -> None:
    if name == pools.first:
        raise UrqaError(f"No question of {name} can be asked of a pooled corpus: {', '.join(entry.left_out)}.")


def _opened(passages: Iterator[Passage]) -> Iterator[Passage]:
    return chain([next(passages)], passages)


def _earlier_files(folder: Folder) -> set[str]:
    if not (folder.path / LISTING).is_file():
        return set()
    files = read_listing(folder.path).files
    folder.adopt(LISTING, files)
    return set(files)


def _encoded(encode: Callable[[str], _Encoded], names: list[str], size: int) -> Iterator[tuple[str, _Encoded]]:
    with forked(encode, processes_for(len(names) * size // _PASSAGES_PER_RECORD) if len(names) > 2 else 0) as start:
        # The original is pooled already, so it is best left to fill the last gap.
        waiting = {name: start(name) for name in reversed(names)}
        for name in names:
            yield name, waiting.pop(name)()


def _encode(pools: Pools, form: Layout, folder: Folder, with_titles: bool, name: str) -> _Encoded:
    """The split's own passages go straight into the folder, since they are too many to hand back."""
    pool = pools.pool(name)
    queries = {key: query for key, query in pool.queries.items() if key not in pool.left_out}
    entry = CorpusEntry(
        data_hash=pools.data_hash(name),
        hash=pool.hash,
        passages=len(pool.ids),
        added=len(pool.added),
        removed=len(pool.removed),
        queries=len(queries),
        left_out=dict(Counter(pool.left_out.values()).most_common()),
    )
    added, removed = [id for id in pool.ids if id in pool.added], sorted(pool.removed)
    others = {
        form.queries.format(name): form.block([form.query(key, each, pool) for key, each in queries.items()])
        + form.end,
        QRELS: qrels(queries),
        POOL: outline(pool, removed, is_first=name == pools.first),
        CHANGES: json_bytes({"added": added, "removed": removed}, indent=0),
    }
    rows = [{"split": name, "id": key, "reason": reason} for key, reason in pool.left_out.items()]
    titles = {passage.title for passage in pool.added.values()} if with_titles else set()
    with folder.scratch(name).open("wb") as file:
        passages = pool.passages()
        while block := list(islice(passages, _BLOCK)):
            file.write(form.passages(block, first=not file.tell()))
    return _Encoded(entry, others, msgspec.json.Encoder().encode_lines(rows), titles)


def _add_background(
    passages: Iterable[Passage], pools: Pools, titles: set[str], form: Layout, files: list[PendingFile], result: Corpora
) -> None:
    """A page that any split has is left out of the background, or the corpus would hold two versions of it."""
    taken = set(map(title_key, titles)) - {""}
    # As numbers, which take half the memory.
    seen = {int(id[1:], 16) for id in pools.original.original}
    rest = iter(track(passages, "Adding the background"))
    while block := list(islice(rest, _BLOCK)):
        new = []
        for passage in block:
            if (number := int(passage.id[1:], 16)) not in seen and title_key(passage.title) not in taken:
                seen.add(number)
                new.append(passage)
        result.background += len(new)
        result.background_dropped += len(block) - len(new)
        encoded = form.passages(new, first=False)
        for file in files:
            file.write(encoded)
