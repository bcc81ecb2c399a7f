import pytest

from urqa.text.tokens import article


@pytest.mark.parametrize(
    "phrase",
    [
        "an actress",
        "an English poet",
        "an umpire",
        "an unincorporated community",
        "a university",
        "a European band",
        "a Ukrainian poet",
        "a one-act play",
        "a film",
    ],
)
def test_the_article_goes_by_the_sound(phrase):
    expected, _, rest = phrase.partition(" ")
    assert article(rest) == expected
