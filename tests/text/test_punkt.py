import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urqa.text.punkt import passage_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. J. R. Venn built it in 1874.| It sank.",
        "She moved to the U.S.| The ship stayed with the U.S. Navy.",
        "It reached No. 5 in Jan. 1990.| He said no.| Nobody minded.",
        "Yahoo! is a firm.| Is it?| Yes!",
        "He said “Stop.”| “Why?” she asked.",
        "It costs 3.5 million.|\N{NO-BREAK SPACE}That is little.",
        "A heading|\n\nA line that is\nwrapped.|\nAnother one. ",
        "all in lower case.| it is split too.",
        "",
    ],
)
def test_sentences_end_at_the_bars(marked):
    assert passage_sentences(marked.replace("|", "")) == tuple(marked.split("|"))


@settings(deadline=None)
@given(st.text(' \n.!?"”)Aab1'))
def test_no_character_is_lost_and_no_sentence_is_blank(text):
    sentences = passage_sentences(text)
    assert "".join(sentences) == text
    assert len(sentences) == 1 or all(map(str.strip, sentences))


def test_data_with_sentences_does_not_import_nltk():
    code = "import sys, urqa; urqa.read_records('sample'); assert not {'nltk', 'python_calamine'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
