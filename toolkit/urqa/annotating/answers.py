"""Whether two answers name one thing."""

import re

from urqa.datasets.metrics import answer_match, normalize
from urqa.text.dates import parse_date
from urqa.text.names import name_key
from urqa.text.tokens import WORD, has_words


def same_answer(one: str, other: str) -> bool:
    """One may add a region after a comma, or lower-case words: 'Lewiston, Maine', '9,984 people'.

    A further name or number makes another thing of it, as in 'New York Yankees'.
    """
    if not normalize(one) or not normalize(other):
        return False
    if name_key(normalize(one)) == name_key(normalize(other)):
        return True
    if (date := parse_date(one)) and (theirs := parse_date(other)):
        return date == theirs
    short, long = sorted((one.strip(' ."'), other.strip(' ."')), key=len)
    if not has_words(short, long) or re.search(
        r"\b(?:and|or|not|non|million|billion|thousand)\b", long.replace(short, "")
    ):
        return False
    if long.startswith(f"{short}, "):
        return True
    return _marked(short) == _marked(long) and answer_match(short, (long,))[1] >= 0.5


def _marked(text: str) -> set[str]:
    return {word for word in WORD.findall(text) if not word.islower()} - {"The", "A", "An"}
