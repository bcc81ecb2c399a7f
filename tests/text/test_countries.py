import pytest

from urqa.runtime.files import RESOURCES, read_lines
from urqa.text.countries import find_countries, parse_countries, same_country


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("American", "U.S.", True),
        ("united states", "America", True),
        ("English", "British", True),
        ("British-American", "American and British", True),
        ("French", "Germany", False),
        ("North Korea", "South Korean", False),
        ("Nigerien", "Nigerian", False),
        ("British-American", "American", None),
        ("English", "Scottish", None),
        ("Soviet", "Russian", None),
        ("Atlantis", "French", None),
    ],
)
def test_same_country(first, second, expected):
    assert same_country(parse_countries(first), parse_countries(second)) is expected
    assert same_country(parse_countries(second), parse_countries(first)) is expected


def test_mentions_leave_out_languages_and_look_alikes():
    text = "Lune (French: Lune) is a Canadian- American English- language film, shown to us in New Mexico and Peru."
    found = [(text[mention.start : mention.end], mention.country, mention.demonym) for mention in find_countries(text)]
    assert found == [("Canadian", "Canada", True), ("American", "United States", True), ("Peru", "Peru", False)]


def test_each_spelling_and_link_of_the_list_names_its_country():
    rows = [[cell.strip() for cell in f"{line}|||".split("|")] for line in read_lines(RESOURCES / "countries.txt")]
    names = {row[0] for row in rows}
    for name, others, demonyms, links, *_ in rows:
        for spelling in filter(None, [*others.split(", "), *demonyms.split(", ")]):
            assert parse_countries(spelling) == ({name} - {"-"}), spelling
        assert {link.removeprefix("in ") for link in links.split(", ") if link} <= names
