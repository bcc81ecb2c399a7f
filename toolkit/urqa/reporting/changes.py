"""What a split changed in a record: paragraphs set beside their sources, and the words that differ."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from urqa.core.record import Paragraph

# A text cut into pieces that are in turn unchanged and changed, starting with an unchanged one (which may be empty).
Marked = list[str]

_TOKEN = re.compile(r"\w+|\W")
# Matching takes quadratic time at worst. Past this many tokens, all between the common ends counts as changed.
_MOST_TOKENS = 2000


def mark_words(before: str, after: str) -> tuple[Marked, Marked]:
    if before == after:
        return [before], [after]
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    marked = [""], [""]
    old_end = new_end = 0
    for old_start, new_start, size in _matches(old, new):
        same = "".join(old[old_start : old_start + size])
        # A lone space between two changed words reads better as part of the change.
        if size and not same.strip():
            continue
        for pieces, changed in zip(marked, (old[old_end:old_start], new[new_end:new_start]), strict=True):
            if changed:
                pieces += ["".join(changed), same]
            else:
                pieces[-1] += same
        old_end, new_end = old_start + size, new_start + size
    return marked


def _matches(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Matching blocks as difflib gives them. The common ends come first, so that added sentences are marked whole."""
    tail = _common_length(old[::-1], new[::-1])
    old_rest, new_rest = old[: len(old) - tail], new[: len(new) - tail]
    head = _common_length(old_rest, new_rest)
    middle = []
    if max(len(old_rest), len(new_rest)) - head <= _MOST_TOKENS:
        blocks = SequenceMatcher(None, old_rest[head:], new_rest[head:], autojunk=False).get_matching_blocks()[:-1]
        middle = [(head + a, head + b, size) for a, b, size in blocks]
    return [(0, 0, head), *middle, (len(old_rest), len(new_rest), tail), (len(old), len(new), 0)]


def _common_length(old: list[str], new: list[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def mark_sentences(before: Sequence[str], after: Sequence[str]) -> tuple[list[Marked], list[Marked]]:
    # HotpotQA's leading space comes and goes with a sentence's place, and is no change.
    old, new = [sentence.strip() for sentence in before], [sentence.strip() for sentence in after]
    marked: tuple[list[Marked], list[Marked]] = ([], [])
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if len(gone) == len(come):
            for left, right in map(mark_words, gone, come):
                marked[0].append(left)
                marked[1].append(right)
        else:
            marked[0].extend(["", sentence] for sentence in gone)
            marked[1].extend(["", sentence] for sentence in come)
    return marked


def align(before: Sequence[Paragraph], after: Sequence[Paragraph]) -> list[tuple[int | None, int | None]]:
    """Pairs of positions, in the new order and then the removed ones. Titles repeat, so content decides first."""
    sources: dict[int, int] = {}
    tests = (
        lambda old, new: before[old].title == after[new].title and before[old].sentences == after[new].sentences,
        lambda old, new: before[old].title == after[new].title,
        # A paragraph that was renamed in place.
        lambda old, new: old == new and len(before) == len(after),
    )
    free = list(range(len(before)))
    for test in tests:
        for new in range(len(after)):
            if new not in sources and (old := next((old for old in free if test(old, new)), None)) is not None:
                sources[new] = old
                free.remove(old)
    return [*((sources.get(new), new) for new in range(len(after))), *((old, None) for old in free)]
