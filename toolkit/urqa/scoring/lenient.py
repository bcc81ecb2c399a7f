"""Whether a wordy reply gives the gold answer, and no other that the question offers."""

import re
from collections.abc import Iterator

from urqa.datasets.metrics import lenient_match
from urqa.datasets.registry import DATASETS
from urqa.formats.labels import Label
from urqa.scoring.chance import offers_two
from urqa.text.names import best_match
from urqa.text.tokens import paragraph_name

_HEDGE = re.compile(r"(yes|no) (?:or |and )?(?!\1)(?:yes|no)(?: |$)(?!one|other|longer)")
_LAST_TWO = re.compile(r"[,:?] *([^,:?]+?),? or ([^,:?]+)\W*$")


def is_lenient_match(said: str, golds: tuple[str, ...], label: Label) -> bool:
    normalize = DATASETS[label.dataset].normalize
    if not lenient_match(said, golds, normalize):
        return False
    reply, own = f" {normalize(said)} ", sorted(map(normalize, golds), key=len, reverse=True)
    if own[0] in ("yes", "no"):
        return not _HEDGE.match(reply[1:])
    for other in filter(None, map(normalize, _others(label, golds))):
        rest = reply
        # 'Batman Returns' does not name the option 'Batman'.
        for gold in (gold for gold in own if f" {other} " in f" {gold} "):
            rest = rest.replace(f" {gold} ", " | ")
        if f" {other} " in rest:
            return False
    return True


def _others(label: Label, golds: tuple[str, ...]) -> Iterator[str]:
    """The other option of a choice, or else the rivals' answers."""
    if not offers_two(label):
        yield from label.rival_answers or ()
        return
    from urqa.chains.comparisons.questions import parse_comparison

    titles = label.gold_titles
    if comparison := parse_comparison(label.question, titles):
        options = list(comparison.options)
    else:
        named = [name for name in map(paragraph_name, titles) if name.lower() in label.question.lower()]
        options = named if len(named) == 2 else [*found.groups()] if (found := _LAST_TWO.search(label.question)) else []
    if (chosen := best_match(golds[0], options)) is not None:
        yield paragraph_name(options[1 - chosen])
