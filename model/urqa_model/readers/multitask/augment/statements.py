"""Triples that a sentence states in so many words, each with its paragraph, and records made of them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from urqa.chains import chain_from_triples
from urqa.core import Fact, Paragraph, Record
from urqa.text import has_words, name_tokens, paragraph_name, replace_words


class StatedTriple(NamedTuple):
    subject: str
    relation: str
    object: str
    # The subject's paragraph, and its sentence that has the object.
    paragraph: Paragraph
    sentence: int

    @property
    def title(self) -> str:
        return self.paragraph.title

    @property
    def name(self) -> str:
        return paragraph_name(self.title)

    @property
    def holds(self) -> bool:
        return has_words(self.object, self.paragraph.sentences[self.sentence])

    def rewritten(self, change: Callable[[str], str]) -> "StatedTriple":
        paragraph = Paragraph(change(self.title), list(map(change, self.paragraph.sentences)))
        return self._replace(subject=change(self.subject), object=change(self.object), paragraph=paragraph)

    def within(self, first: int, last: int) -> "StatedTriple":
        """The statement with only these sentences of its paragraph."""
        paragraph = Paragraph(self.title, self.paragraph.sentences[first : last + 1])
        return self._replace(paragraph=paragraph, sentence=self.sentence - first)

    def pointing_at(self, object: str) -> "StatedTriple":
        """The same statement of another object, in the paragraph's text as well."""
        sentences = [
            replace_words(sentence, self.object, object, any_case=True) for sentence in self.paragraph.sentences
        ]
        return self._replace(object=object, paragraph=Paragraph(self.title, sentences))


def statements(record: Record) -> Iterator[StatedTriple]:
    """Leaves out a subject with several objects of one relation, on which a new question would be ambiguous."""
    links = chain.links if (chain := chain_from_triples(record)) else []
    for link in links:
        if link.fact is None or link.fact.paragraph is None:
            continue
        paragraph = record.paragraphs[link.fact.paragraph]
        ambiguous = sum(other.triple[:2] == link.triple[:2] for other in links) > 1
        if (
            ambiguous
            or has_words(link.value, paragraph.title)
            or not name_tokens(link.subject) & name_tokens(paragraph.title)
        ):
            continue
        found = (
            StatedTriple(*link.triple, paragraph, fact.sentence)
            for fact in record.facts or ()
            if fact.paragraph == link.fact.paragraph and fact.sentence is not None and record.sentence(fact)
        )
        yield from islice((each for each in found if each.holds), 1)


def record_of(question: str, answer: str, hops: Sequence[StatedTriple]) -> Record | None:
    """A record with just the hops' paragraphs, in their order. None if two share a name, or a hop is not stated."""
    paragraphs = {hop.name: hop.paragraph for hop in hops}
    if not all(hop.holds and hop.paragraph == paragraphs[hop.name] for hop in hops) or len(paragraphs) < 2:
        return None
    return Record(
        id="new",
        question=question,
        paragraphs=list(paragraphs.values()),
        answer=answer,
        facts=list(dict.fromkeys(Fact(hop.title, hop.sentence, list(paragraphs).index(hop.name)) for hop in hops)),
        evidences=[(hop.subject, hop.relation, hop.object) for hop in hops],
    )
