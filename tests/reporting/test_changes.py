from hypothesis import given
from hypothesis import strategies as st

from urqa import Paragraph
from urqa.reporting.changes import align, mark_sentences, mark_words

TEXT = st.text("ab ,é", max_size=30)


@given(TEXT, TEXT)
def test_the_pieces_spell_each_text_and_the_unmarked_ones_are_common(before, after):
    old, new = mark_words(before, after)
    assert ("".join(old), "".join(new)) == (before, after)
    assert "".join(old[::2]) == "".join(new[::2])


def test_whole_words_and_runs_of_them_are_marked():
    assert mark_words("Was Ada Venn born later?", "Was Bo Tarn born earlier?") == (
        ["Was ", "Ada Venn", " born ", "later", "?"],
        ["Was ", "Bo Tarn", " born ", "earlier", "?"],
    )


def test_text_in_front_of_an_unsegmented_paragraph_is_marked_whole():
    assert mark_words("The mill is old.", "The sea is wide. The mill is old.")[1][1] == "The sea is wide. "


def test_a_leading_space_is_no_change():
    assert mark_sentences(["One.", " Two."], ["New.", " One.", " Two."]) == (
        [["One."], ["Two."]],
        [["", "New."], ["One."], ["Two."]],
    )


def test_paragraphs_are_followed_when_moved_removed_or_renamed():
    first, twin, other = Paragraph("A", ["x"]), Paragraph("A", ["y"]), Paragraph("B", ["z"])
    assert align([first, twin, other], [other, twin]) == [(2, 0), (1, 1), (0, None)]
    assert align([first, other], [Paragraph("C", ["x"]), other]) == [(0, 0), (1, 1)]
