"""A split that removes position bias instead of moving it.

Every paragraph gains the same number of short sentences, divided at random between its two ends. The total is fixed
because a paragraph's length would otherwise tell where its own sentences begin.
"""

from functools import cache, partial
from pathlib import Path

from urqa.core.record import Record
from urqa.core.seeded import draws
from urqa.core.split import Skip, Split
from urqa.edit.chooser import NO_SENTENCE
from urqa.edit.padding import pad
from urqa.edit.pools import Pool, answer_phrases
from urqa.runtime.files import RESOURCES, read_lines

# The least that keeps the position-only predictor within three points of chance by more than sampling error.
ADDED = 10
SHORT = RESOURCES / "short.txt"


@cache
def _pool(sentences: Path) -> Pool:
    return Pool(read_lines(sentences))


def balance(record: Record, seed: int, *, added: int, sentences: Path = SHORT) -> list[Record] | Skip:
    pool = _pool(sentences).without(answer_phrases(record))
    if len(pool) < added:
        return NO_SENTENCE
    numbers = iter(draws(2 * len(record.paragraphs), seed, f"balanced/{record.id}"))
    # Official supporting facts name a title, so paragraphs that share one must move alike.
    # If their lengths differ, a sentence behind the shorter would take the number of one of the longer's own.
    names = [at if record.by_position else paragraph.title for at, paragraph in enumerate(record.paragraphs)]
    sizes = [(name, len(paragraph.sentences)) for name, paragraph in zip(names, record.paragraphs, strict=True)]
    lengths = dict(sizes)
    in_front = {name: added for name, size in sizes if size != lengths[name]}
    fronts, backs = [], []
    for name, where, how_many in zip(names, numbers, numbers, strict=False):
        start = where % (len(pool) - added + 1)
        middle = start + in_front.setdefault(name, how_many % (added + 1))
        fronts.append(pool[start:middle])
        backs.append(pool[middle : start + added])
    return [pad(record, fronts, backs)]


def balanced_split(added: int = ADDED, sentences: Path = SHORT) -> Split:
    return Split(
        name="balanced",
        kind="debias",
        when="a sentence's position no longer says whether it matters",
        make=partial(balance, added=added, sentences=sentences),
        keeps=("question", "answer", "support", "evidence", "sentences", "answerable"),
        seeded=True,
        settings=lambda: {"added": added, "short_sentences_hash": _pool(sentences).hash},
    )


SPLITS = [balanced_split()]
