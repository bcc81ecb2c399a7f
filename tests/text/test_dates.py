import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa.text.dates import MONTHS, find_dates, lifespan, order, parse_date, same_year

DAYS = st.dates(datetime.date(100, 1, 1), datetime.date(2099, 12, 31))


def spellings(day):
    month = MONTHS[day.month - 1]
    return [f"{day.day} {month} {day.year}", f"{month} {day.day}, {day.year}", f"{month[:3]} {day.day} {day.year}"]


@given(DAYS)
def test_every_spelling_gives_the_calendar_s_own_day(day):
    for text in [*spellings(day), day.isoformat()]:
        date = parse_date(text)
        assert (date.low, date.high) == (day.toordinal(), day.toordinal())
        assert (date.year, date.month, date.day) == (day.year, day.month, day.day)


@given(DAYS, DAYS)
def test_order_agrees_with_the_calendar(first, second):
    expected = None if first == second else -1 if first < second else 1
    assert order(parse_date(spellings(first)[0]), parse_date(spellings(second)[1])) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("2016", "17 June 2016", None),
        ("June 2016", "17 June 2016", None),
        ("May 2016", "17 June 2016", -1),
        ("2017", "31 December 2016", 1),
        ("c. 1500", "1503", None),
        ("c. 1500", "1510", -1),
        ("1620/21", "1621", None),
        ("1699/00", "June 1700", None),
        ("1699/00", "1650", 1),
        ("300/99 BC", "350 BC", 1),
        ("1621/8", "1627", None),
        ("1920s", "1929", None),
        ("44 BC", "15 March 43 BC", -1),
        ("44 BC", "14", -1),
    ],
)
def test_a_vague_date_is_ordered_only_against_dates_outside_it(first, second, expected):
    assert order(parse_date(first), parse_date(second)) == expected


@pytest.mark.parametrize("value", ["", "June 9", "31 February 1900", "American", "1900 films", "12345"])
def test_other_values_are_no_dates(value):
    assert parse_date(value) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada( 27 July 188225 May 1974) was", ["27 July 1882", "25 May 1974"]),
        ("Ada (May 25, 1902December 5, 1981)", ["May 25, 1902", "December 5, 1981"]),
        ("Ada( 19021981)", ["1902", "1981"]),
        ("(12 January [O.S. 31 December] 1900 – c. 1950)", ["12 January [O.S. 31 December] 1900", "c. 1950"]),
        ("It cost $1999, stands 1500 m high, sold 3,1267 and seats 538.", []),
    ],
)
def test_dates_in_running_text(text, expected):
    found = find_dates(text)
    assert [text[mention.start : mention.end] for mention in found] == expected
    assert all(int(text[slice(*mention.year_span)]) == mention.date.year for mention in found)


def test_lifespans_from_years_alone_need_a_margin():
    def life(birth, death):
        return lifespan(parse_date(birth), parse_date(death))

    assert order(life("1900", "1980"), life("1800", "1881")) is None
    assert order(life("1900", "1980"), life("1800", "1883")) == -1


def test_same_year():
    assert same_year(parse_date("2009"), parse_date("31 December 2009")) is True
    assert same_year(parse_date("1 January 2010"), parse_date("31 December 2009")) is False
    assert same_year(parse_date("c. 2009"), parse_date("2009")) is None
