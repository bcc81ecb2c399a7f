"""What a reader can be trained on."""

import os
from collections.abc import Iterable, Mapping

from urqa.core import Record, listed
from urqa.formats import Source
from urqa.suites import checked, find_splits

Sources = Source | Iterable[Source] | Mapping[str, Source]


def named_sources(sources: Sources) -> list[tuple[str, Source]]:
    """Each split of a file, a suite or a list of records, of several of those, or of a mapping from names to them."""
    if isinstance(sources, Mapping):
        return [(name, checked(source)) for name, source in sources.items()]
    several = listed(sources)
    if not several or isinstance(several[0], Record):
        several = [several]
    named: list[tuple[str, Source]] = []
    for source in several:
        named += find_splits(source).items() if isinstance(source, str | os.PathLike) else [("records", source)]
    return named
