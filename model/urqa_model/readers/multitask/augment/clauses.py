"""What a sentence says of its paragraph's subject, in words that a question can borrow."""

import re

from urqa.core import Paragraph
from urqa.text import lead_readings, without_brackets
from urqa_model.readers.multitask.augment.dice import Dice

_SUBJECT = re.compile(r"(?:He|She|It|They|The [a-z]+) (?=[a-z])")
_NAMED = re.compile(r"[^;:]{1,90} ")
_DESCRIPTION = re.compile(
    r"(?:is|was) an? ((?:[\w-]+ ){0,5}?[a-z]{3,}(?<!ed)(?<!ing))"
    r"(?=[,.]| (?:and|of|in|on|by|for|from|with|who|that|which|best|known|written|\w+ed|starring)\b)"
)
_LONGEST_CLAUSE = 16


def described(paragraph: Paragraph) -> str | None:
    """What the first sentence says that the subject is: 'Danish actress'."""
    found = paragraph.sentences and _DESCRIPTION.match(predicate_of(paragraph.sentences[0]))
    return found[1] if found else None


def predicate_of(sentence: str) -> str:
    """What a sentence says of its paragraph's subject, or nothing if it may be about something else."""
    text = " ".join(without_brackets(sentence).split()).replace(" ,", ",").replace(" .", ".")
    if subject := _SUBJECT.match(text):
        return text[subject.end() :]
    lead = next(
        (lead for lead in lead_readings(text) if lead.verb in ("is", "was") and lead.article in ("a ", "an ", "the ")),
        None,
    )
    return text[len(lead.subject) :] if lead and _NAMED.fullmatch(lead.subject) else ""


def shortened(clause: str, dice: Dice) -> str:
    """Without some words of its middle, as people leave them out, so that copying alone does not find the answer."""
    words = clause.split()
    if len(words) > _LONGEST_CLAUSE or (len(words) > 8 and dice.chance(30)):
        cut = max(len(words) - _LONGEST_CLAUSE, dice.below(len(words) - 7))
        start = 4 + dice.below(len(words) - cut - 7)
        del words[start : start + cut]
    return " ".join(words)
