"""Dates as intervals of days. '2016' is a whole year, so it is neither before nor after '17 June 2016'."""

import calendar
import datetime
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
CIRCA_YEARS = 5
# A number is no year behind one of these signs, or in front of a unit.
SIGNS = "$£€#"
UNIT = r"\ ?(?:%|(?:km|m|mi|ft|feet|foot|metres|meters|miles|acres)\b)"

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_DAYS_IN_400_YEARS = 146_097


class Interval(Struct, frozen=True, gc=False):
    """A whole number that is known to lie between `low` and `high`, both included."""

    low: int
    high: int


class Date(Interval, frozen=True, gc=False):
    """The days that a date may mean, and its parts as written. A year before Christ is negative."""

    year: int
    month: int | None = None
    day: int | None = None


class DateMention(NamedTuple):
    """A date in running text: `text[start:end]` spells it, and `text[slice(*year_span)]` its year."""

    start: int
    end: int
    date: Date
    year_span: tuple[int, int]


def order(first: Interval, second: Interval) -> Literal[-1, 1] | None:
    """-1 if `first` is surely earlier or smaller, 1 if it is surely later or greater, and None if they overlap."""
    if first.high < second.low:
        return -1
    return 1 if first.low > second.high else None


def lifespan(birth: Interval, death: Interval) -> Interval:
    """The number of days lived."""
    return Interval(death.low - birth.high, death.high - birth.low)


def hull(intervals: Sequence[Interval]) -> Interval:
    """The smallest interval that holds them all."""
    return Interval(min(interval.low for interval in intervals), max(interval.high for interval in intervals))


def same_year(first: Interval, second: Interval) -> bool | None:
    """Whether two dates fall in one calendar year, or None if they may or may not."""
    years = [Interval(_year(date.low), _year(date.high)) for date in (first, second)]
    if order(*years):
        return False
    return True if hull(years).low == hull(years).high else None


@lru_cache(maxsize=1024)
def parse_date(value: str) -> Date | None:
    """The date that a whole value spells, such as 'June 9, 1956', '538', 'c. 1500', '44 BC' or '1956-06-09'."""
    value = value.strip().removesuffix(".")
    match = _pattern(True).fullmatch(value) or _pattern(True).fullmatch(value.title())
    return _date(match) if match else None


@lru_cache(maxsize=512)
def find_dates(text: str, *, short_years: bool = False) -> Sequence[DateMention]:
    """The dates in running text, in order.

    A bare number is a year if it lies between 1000 and 2099 and is no sum or measure. `short_years` also admits smaller
    ones, which suits only text that is known to hold dates, such as the brackets after a person's name.
    """
    return [
        DateMention(match.start(), match.end(), date, match.span("year"))
        for match in _pattern(short_years).finditer(text)
        if (date := _date(match))
    ]


@cache
def _pattern(short_years: bool) -> re.Pattern[str]:
    month = "|".join(MONTHS) + r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?"
    era = r"\ ?(?:BCE?\b|B\.C\.(?:E\.)?|AD\b|CE\b)"
    bare = r"\d{1,4}" if short_years else rf"1\d{{3}}|20\d\d|\d{{1,4}}(?={era})"
    # 2Wiki drops some dashes and so glues dates together: '27 July 188225 May 1974', '19021981'.
    return re.compile(
        rf"""
        (?=[\dcCJFMASOND])
        (?P<circa>\b(?:c\.?|ca\.?|[cC]irca)\s*)?
        (?:(?<![\w{SIGNS}])(?<!\d[.,:])|(?<=\d{{4}}))
        (?P<named>
            (?:(?P<day_before>\d\d?)(?:st|nd|rd|th)?\.?\s+(?:of\s+)?)?
            (?P<month>{month})
            (?:\s*(?P<day_after>\d\d?)(?:st|nd|rd|th)?(?=,?\s*\d{{3}}|\s*\[)\b)?
            (?:\s*\[O\.\ ?S\.[^\]]*\])?
            \s*,?\s*(?:of\s+)?
        )?
        (?P<year>(?(named)(?:\d{{3,4}}|\d\d?(?={era}))|(?:{bare})))
        (?:
            -(?P<iso_month>[01]\d)-(?P<iso_day>[0-3]\d)
            | (?P<decade>(?<=0)'?s)
            | (?:/\ ?|\ or\ )(?P<other_year>\d{{1,4}})(?!\d|\ (?:{month}))
        )?
        (?P<era>{era})?
        (?:
            (?<=\d{{4}})(?=(?:\d\d?\ )?(?:{month})|(?:1\d|20)\d\d\b)
            | (?!\w|[.,:]\d{{1,3}}\b(?!\ (?:{month}))|{UNIT})
        )
        """,
        re.VERBOSE,
    )


def _date(match: re.Match[str]) -> Date | None:
    year = int(match["year"])
    month = _MONTH_NUMBERS[match["month"][:3].lower()] if match["month"] else int(match["iso_month"] or 0)
    day = int(match["day_before"] or match["day_after"] or match["iso_day"] or 0)
    other, sign = match["other_year"], -1 if "B" in (match["era"] or "") else 1
    last_year = _second_year(match["year"], other, sign) if other else year + 9 * bool(match["decade"])
    return _build(sign * year, month, day, sign * last_year, CIRCA_YEARS if match["circa"] else 0)


def _second_year(first: str, other: str, direction: int) -> int:
    """'1620/21' abbreviates its second year, which in '1699/00' and '300/99 BC' lies in the next century."""
    year = int(first[: -len(other)] + other)
    carried = year + direction * 10 ** len(other) * (len(other) < len(first))
    return min(year, carried, key=lambda each: abs(each - int(first)))


@lru_cache(maxsize=4096)
def _build(year: int, month: int, day: int, last_year: int, slack: int) -> Date | None:
    low_year, high_year = min(year, last_year) - slack, max(year, last_year) + slack
    try:
        last_day = day or calendar.monthrange(high_year % 400 + 400, month or 12)[1]
        low, high = _day_number(low_year, month or 1, day or 1), _day_number(high_year, month or 12, last_day)
    except ValueError:
        return None
    return Date(low, high, year, month or None, day or None)


def _day_number(year: int, month: int, day: int) -> int:
    # `datetime` stops at year 1, but the calendar repeats every 400 years.
    cycles, year = divmod(year, 400)
    return datetime.date(year + 400, month, day).toordinal() + (cycles - 1) * _DAYS_IN_400_YEARS


def _year(day_number: int) -> int:
    cycles, day = divmod(day_number - 1, _DAYS_IN_400_YEARS)
    return datetime.date.fromordinal(day + 1).year + 400 * cycles
