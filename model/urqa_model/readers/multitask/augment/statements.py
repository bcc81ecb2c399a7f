"""The training triples that a supporting sentence states in so many words, each with its paragraph."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from urqa.core.record import Paragraph, Record
from urqa.text.tokens import find_words, has_words, paragraph_name, words
from urqa_model.readers.multitask.augment.swaps import rewrite_paragraph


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
        paragraph = rewrite_paragraph(self.paragraph, change)
        return self._replace(subject=change(self.subject), object=change(self.object), paragraph=paragraph)

    def cut_after(self, sentence: int) -> "StatedTriple":
        return self._replace(paragraph=Paragraph(self.title, self.paragraph.sentences[: sentence + 1]))

    def pointing_at(self, object: str) -> "StatedTriple":
        """The same statement of another object, in the paragraph's text as well."""
        sentences = [replace_words(sentence, self.object, object) for sentence in self.paragraph.sentences]
        return self._replace(object=object, paragraph=Paragraph(self.title, sentences))


def replace_words(text: str, old: str, new: str) -> str:
    for start, end in reversed(list(find_words(old, text))):
        text = text[:start] + new + text[end:]
    return text


def statements(record: Record) -> Iterator[StatedTriple]:
    """Leaves out a subject with several objects of one relation, on which a new question would be ambiguous."""
    triples = record.evidences or []
    for subject, relation, object in triples:
        if sum(triple[:2] == (subject, relation) for triple in triples) > 1:
            continue
        found = [
            StatedTriple(subject, relation, object, record.paragraphs[fact.paragraph], fact.sentence)
            for fact in record.facts or ()
            if fact.paragraph is not None and fact.sentence is not None and record.sentence(fact)
        ]
        closest = max((_likeness(subject, each.title) for each in found), default=0)
        own = [each for each in found if closest and _likeness(subject, each.title) == closest and each.holds]
        if own and not has_words(object, own[0].title):
            yield own[0]


def _likeness(subject: str, title: str) -> float:
    one = set(words(subject))
    spellings = (set(words(spelling)) for spelling in (title, paragraph_name(title)))
    return max(len(one & other) / (len(one | other) or 1) for other in spellings)
