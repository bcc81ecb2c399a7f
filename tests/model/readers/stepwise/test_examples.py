from collections import Counter

from urqa.core.record import Fact, Paragraph, Record
from urqa_model.readers.stepwise.examples import HopExample, balanced, single_hops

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


def test_rare_relations_are_repeated_up_to_four_times():
    counts = {"director": 100, "father": 25, "child": 1}
    examples = [HopExample(relation, str(n), "text", 0, 4) for relation, count in counts.items() for n in range(count)]
    assert Counter(example.relation for example in balanced(examples)) == {"director": 100, "father": 50, "child": 4}
