"""The sentences that are added for training. A model that has seen those of the evaluation splits can learn to skip
them, and would then pass those splits with its shortcut intact.
"""

import re
from functools import cache

from urqa.core.record import Record
from urqa.core.split import Split
from urqa.edit.chooser import SentenceChooser
from urqa.edit.pools import NAME, related_pools, unrelated_pool
from urqa.runtime.files import RESOURCES, TEMPLATES, read_lines
from urqa.splits.balanced import SHORT, balanced_split
from urqa.splits.prefixed import prefixed_splits


@cache
def training_splits() -> dict[str, Split]:
    """The splits that add sentences, by name, as they are with the training sentences."""
    chooser = SentenceChooser(RESOURCES / "training" / "unrelated.txt", TEMPLATES / "training" / "related")
    splits = [*prefixed_splits(chooser), balanced_split(sentences=RESOURCES / "training" / "short.txt")]
    return {split.name: split for split in splits}


def has_evaluation_text(record: Record) -> bool:
    """Whether the record comes from an evaluation split. Those add to every paragraph, so the first one tells."""
    sentences, related = _evaluation_text()
    text = record.paragraphs[0].text
    return (
        text.startswith(sentences)
        or text.endswith(sentences)
        or any(pattern.match(text) for words, pattern in related if words in text)
    )


@cache
def _evaluation_text() -> tuple[tuple[str, ...], list[tuple[str, re.Pattern[str]]]]:
    """The fixed sentences, and each template's longest run of words with its pattern, which is slower to look for."""
    templates = (template.split(NAME) for pool in related_pools().values() for template in pool.sentences)
    related = [(max(parts, key=len), re.compile(".{1,200}?".join(map(re.escape, parts)))) for parts in templates]
    return (*unrelated_pool().sentences, *read_lines(SHORT)), related
