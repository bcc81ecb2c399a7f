import pytest

from urqa.core.split import Unsafe
from urqa.edit.years import shift_years


@pytest.mark.parametrize(
    ("text", "shifted"),
    [
        ("3 May 188225 June 1950", "3 May 188925 June 1957"),
        ("the 1984–85 season", "the 1991–92 season"),
        ("in the 1920s", "in the 1930s"),
        ("5000 people, 12 in 19500", "5000 people, 12 in 19500"),
        ("$1950 for 1080p, No. #1200, in 1961", "$1950 for 1080p, No. #1200, in 1968"),
    ],
)
def test_years_shift_and_other_numbers_stay(text, shifted):
    assert shift_years(text, 7) == shifted


def test_a_year_that_would_lose_a_digit_ends_the_rewrite():
    with pytest.raises(Unsafe):
        shift_years("in 1003", -7)
