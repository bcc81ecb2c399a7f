"""Invented records for the tests of pruning, sub-questions and counterfactuals."""

from urqa.core.record import Fact, Hop, Paragraph, Record

BIOGRAPHY = "Ada Lorn (3 May 1901 – 9 June 1980) was a Danish film director."


def bridge(
    sentences,
    relation="director",
    value="Ada Lorn",
    *,
    title="Salt Road",
    labelled=0,
    biography=(BIOGRAPHY,),
    last=("date of birth", "3 May 1901"),
    last_labelled=0,
    others=(),
    **fields,
):
    """A 2Wiki bridge question from `title` to `value` and on to `last`."""
    sentences = [sentences] if isinstance(sentences, str) else list(sentences)
    defaults = {
        "id": "q1",
        "type": "compositional",
        "question": f"What is the {last[0]} of the {relation} of {title.title()}?",
        "paragraphs": [Paragraph(title, sentences), Paragraph(value, list(biography)), *others],
        "facts": [Fact(title, labelled, 0), Fact(value, last_labelled, 1)],
        "evidences": [(title, relation, value), (value, *last)],
        "answer": last[1],
    }
    return Record(**defaults | fields)


def comparison(question, answer, *sides, others=()):
    """A 2Wiki comparison of two (title, sentence, relation, value)."""
    return Record(
        id="c1",
        type="comparison",
        question=question,
        answer=answer,
        paragraphs=[*(Paragraph(title, [sentence]) for title, sentence, _, _ in sides), *others],
        facts=[Fact(side[0], 0, position) for position, side in enumerate(sides)],
        evidences=[(title, relation, value) for title, _, relation, value in sides],
    )


def musique(*steps, **fields):
    """A MuSiQue record of (step, answer, title, text)."""
    defaults = {
        "id": "2hop__1_2",
        "dataset": "musique",
        "segmented": False,
        "question": "Where was the singer of Low Tide born?",
        "answer": steps[-1][1],
        "answer_aliases": [],
        "paragraphs": [Paragraph(title, [text]) for _, _, title, text in steps],
        "facts": [Fact(step[2], None, position) for position, step in enumerate(steps)],
        "hops": [Hop(step, answer, position, position + 1) for position, (step, answer, _, _) in enumerate(steps)],
    }
    return Record(**defaults | fields)


ALBUM = ("Low Tide >> performer", "Ivo Brandt", "Low Tide", "Low Tide is the second album by singer Ivo Brandt.")
SINGER = ("#1 >> place of birth", "Harlow", "Ivo Brandt", "Ivo Brandt is a singer. He was born in Harlow, Essex.")
