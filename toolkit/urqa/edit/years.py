"""Moving every year of a text by one amount."""

import re

from urqa.core.split import Unsafe
from urqa.text.dates import MONTHS, SIGNS, UNIT

IMMOVABLE = "the dates cannot be moved"

# Wikipedia's text in these datasets is from 2020 at the latest, so no invented date is later.
LAST_YEAR = 2020
# A greater number is more likely a count than a year.
LAST_MOVED = LAST_YEAR + 10

# What makes a number a count or a measure: '1600 articles', '1500 m', '1080p'.
COUNTED = (
    rf"{UNIT}|(?:[pi]|cc|mm|kg|st|nd|rd|th)\b"
    r"| (?:cc|people|men|copies|articles|papers|songs|poems|works|pages|students|pupils|members|employees"
    r"|inhabitants|residents|seats|episodes|recordings|performances|times|years)\b"
)
# A year, with what makes it a decade ('1940s') or a range ('1984–85'). 2Wiki glues some to the next date's day.
YEAR = re.compile(
    rf"([12](?<![\d{SIGNS}].)\d\d\d)(?:(?=\d\d? (?:{'|'.join(MONTHS)}))"
    rf"|(?!\d|{COUNTED})(?:(s)\b|( ?[–/-] ?)(\d\d)\b(?! [A-Z]|-\d))?)"
)


def years_in(text: str) -> list[int]:
    return [year for found in YEAR.finditer(text) if (year := int(found[1])) <= LAST_MOVED]


def shift_years(text: str, shift: int) -> str:
    def move(match: re.Match[str]) -> str:
        year, decade, dash, until = int(match[1]), match[2], match[3], match[4]
        if year > LAST_MOVED:
            return match[0]
        if year + shift < 1000:
            raise Unsafe(IMMOVABLE, match[0])
        if decade:
            return f"{(year + shift + 5) // 10 * 10}s"
        return f"{year + shift}{dash}{(int(until) + shift) % 100:02}" if dash else str(year + shift)

    return YEAR.sub(move, text)
