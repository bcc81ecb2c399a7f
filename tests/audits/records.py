"""Small invented records for the tests of audits and of the report."""

from urqa import Fact, Paragraph, Record


def made(question="Who built it?", answer="Ada Venn", gold=(["Ada Venn built it."],), *, at=0, others=(), **fields):
    """A record whose `gold` paragraphs (lists of sentences) each have a supporting fact on sentence `at`."""
    paragraphs = [Paragraph(f"Page {number}", list(text)) for number, text in enumerate([*gold, *others])]
    facts = [Fact(f"Page {number}", at, number) for number in range(len(gold))]
    defaults = {"id": "q", "type": "compositional", "facts": facts, "paragraphs": paragraphs}
    return Record(question=question, answer=answer, **defaults | fields)
