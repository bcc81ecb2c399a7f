import pytest

from urqa.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["J. R. Lorn joined the U.S. Army.", "He left in 1950."],
        ["Dr. Vik lives on Mt. Osk.", '"Why?"', "Nobody knows"],
        ["It has 3.5 stars."],
    ],
)
def test_initials_and_short_forms_end_no_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences
