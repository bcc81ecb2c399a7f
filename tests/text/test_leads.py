import pytest

from urqa.text.leads import stated_countries, stated_date, subject_name


@pytest.mark.parametrize(
    ("text", "birth", "death"),
    [
        ("Ada Lorn( 3 May 1900 – 4 June 1980) was a poet.", "3 May 1900", "4 June 1980"),
        ("Ada Lorn (born Ada Vik; May 3, 1950 in Lund) is a poet.", "May 3, 1950", None),
        ("Ada Lorn (died 4 June 1980) was a poet.", None, "4 June 1980"),
        ("Ada Lorn (– 4 June 1980) was a poet.", None, "4 June 1980"),
        ("Ada Lorn (4 June 1980) was a poet.", None, None),
        ("Ada of Lorn (538 – 594) was a queen.", "538", "594"),
        ("Ada of Lorn (fl. 1200 – 1230) was a queen.", None, None),
        ("Ada Lorn is a poet. She was born in Lund on 3 May 1950. Her father died in 1960.", "3 May 1950", None),
    ],
)
def test_life_dates(text, birth, death):
    found = [stated_date(event, text) for event in ("birth", "death")]
    assert [mention and text[mention.start : mention.end] for mention in found] == [birth, death]


@pytest.mark.parametrize(
    ("attribute", "text", "year"),
    [
        ("publication", "Summer of 1942 is a 1971 drama film set in 1942.", 1971),
        ("inception", "Formed in 2008 by Ada Lorn (born June 12, 1986), the band is from Lund.", 2008),
        ("inception", "Ada Lorn (born June 12, 1986) is a singer. She formed a band in 2008.", None),
        ("age", "Lorn v. Vik, 429 U.S. 190 (1976), was a court case.", 1976),
    ],
)
def test_beginnings(attribute, text, year):
    found = stated_date(attribute, text)
    assert (found and found.date.year) == year


@pytest.mark.parametrize(
    ("text", "countries"),
    [
        ("Ada Lorn (born in Peru) is a Canadian- American poet who lives in France.", {"Canada", "United States"}),
        ("Lorn High is a school in Macon, Georgia, United States. It has a twin in Peru.", {"United States"}),
        ("Lorn is a film by the French director Ada Vik.", set()),
    ],
)
def test_countries(text, countries):
    assert stated_countries(text) == countries


def test_subject_name():
    assert subject_name("Prof. Dr. Ada May Lorn (born 1950) is a poet.") == "Ada May Lorn"
