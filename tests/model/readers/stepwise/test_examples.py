from urqa.record import Fact, Paragraph, Record
from urqa_model.readers.stepwise.examples import Epochs, single_hops

RECORD = Record(
    id="1",
    question="What nationality is Ada Venn's husband?",
    paragraphs=[
        Paragraph("Ada Venn", ["Ada Venn rowed with Ravi Sen- Roy.", "She married Ravi Sen- Roy in 1920."]),
        Paragraph("Ravi Sen-Roy (poet)", ["Ravi Sen-Roy (2 May 18903 June 1950) was an Indian poet who wed Ada Venn."]),
    ],
    facts=[Fact("Ada Venn", 1, 0), Fact("Ravi Sen-Roy (poet)", 0, 1)],
    evidences=[
        ("Ada Venn", "spouse", "Ravi Sen-Roy"),
        ("Ravi Sen-Roy", "country of citizenship", "India"),
        ("Ravi Sen-Roy", "place of birth", "Pune"),
        ("Ravi Sen-Roy", "shoe size", "1950"),
    ],
)


def test_triples_become_hops_in_their_supporting_sentence():
    examples, skipped = single_hops([RECORD, RECORD])
    assert [(example.question, example.answer) for example in examples] == [
        ("Who is the spouse of Ada Venn?", "Ravi Sen- Roy"),
        ("Who is the spouse of Ravi Sen-Roy?", "Ada Venn"),
        ("What is the nationality of Ravi Sen-Roy?", "Indian"),
    ]
    assert examples[0].text[: examples[0].start].endswith("She married ")
    assert sorted(skipped.values()) == [2, 2]


def test_a_swap_rewrites_every_mention_and_moves_the_label():
    swapped = single_hops([RECORD])[0][0].with_answer(r"O\1 Li")
    assert swapped.text == r"Ada Venn rowed with O\1 Li. She married O\1 Li in 1920."
    assert swapped.text[swapped.start - 8 : swapped.end] == r"married O\1 Li"


def test_swaps_keep_to_the_relation_and_leave_countries_alone():
    examples = single_hops([RECORD])[0]

    def answers(swap_share, position):
        epochs = Epochs(examples, swap_share=swap_share, seed=1)
        return {epochs.example(epoch, position).answer for epoch in range(20)}

    assert answers(0, 0) == {"Ravi Sen- Roy"}
    assert answers(1, 0) == {"Ravi Sen- Roy", "Ada Venn"}
    assert answers(1, 2) == {"Indian"}
