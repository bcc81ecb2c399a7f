"""What a guess achieves: a blind pick between the options that a question or its rivals offer."""

from collections.abc import Iterable

from urqa.core.record import COMPARISON_TYPES
from urqa.datasets.metrics import normalize
from urqa.formats.labels import Label
from urqa.text.tokens import paragraph_name

_YES_NO = ("yes", "no")


def chance(label: Label) -> float:
    """A guess is right half the time on yes/no and two-option questions. On open ones it can only pick a rival."""
    return 0.5 if offers_two(label) else 1 / (label.rivals + 1) if label.rivals else 0.0


def offers_two(label: Label) -> bool:
    answer, question = normalize(label.answer or ""), f" {normalize(label.question)} "
    comparison = label.type in COMPARISON_TYPES
    if answer in _YES_NO or (comparison and not label.question):
        return True
    named = any(f" {name} " in question for name in map(normalize, [answer, *(label.aliases or ())]) if name)
    # One sign is too few: "What do A and B have in common?" is a comparison, and bridge questions may say "or".
    return comparison + (" or " in question) + named >= 2


def chance_of_any(label: Label, right: bool, wrong_answers: Iterable[str]) -> float:
    """That a guesser is right on at least one of several records which ask the same question.

    One that keeps to its pick has one chance in two. One that tries both options cannot miss, whether it tosses a coin
    for each record or names the option whose paragraph is left. So the chance follows the options that were tried.
    """
    if not (single := chance(label)):
        return 0.0
    return 1.0 if right and any(_is_option(label, answer) for answer in wrong_answers) else single


def _is_option(label: Label, answer: str) -> bool:
    """An option is mostly in the question's words, which a refusal such as "unknown" is not."""
    if normalize(label.answer or "") in _YES_NO:
        return normalize(answer) in _YES_NO
    words, asked = normalize(paragraph_name(answer)).split(), set(normalize(label.question).split())
    return bool(words) and (not asked or 2 * sum(word in asked for word in words) >= len(words))
