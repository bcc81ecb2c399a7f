"""A record's text and labels, open for editing together, so that no change can reach one and miss the other."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from urqa.core.record import DerivationStep, Fact, Paragraph, Record
from urqa.core.split import Unsafe
from urqa.text.sentences import whole_sentences

# Joins strings so that one search covers them all. No word spans it.
JOINT = "\x1f"
LABELS = -1
# Stands in place of a sentence that is left out.
_OMITTED = "\x1e"

OLD_NAME = "an old name would remain"


class Draft:
    """`parts` has one string for each paragraph, title included, and at `LABELS` one for question and labels."""

    def __init__(self, record: Record) -> None:
        self._record = record
        labels = [record.question, record.answer or "", *(record.answer_aliases or ())]
        for subject, _, value in [*(record.evidences or ()), *(step.triple for step in record.derivation or ())]:
            labels += subject, value
        for hop in record.hops or ():
            labels += hop.question, hop.answer
        self._label_count = len(labels)
        self._before = [JOINT.join([paragraph.title, *paragraph.sentences]) for paragraph in record.paragraphs]
        self.parts = [*self._before, JOINT.join(labels)]
        self._original = JOINT.join(self.parts)

    def held(self, text: str) -> bool:
        """Whether the record held `text` before any change."""
        return text in self._original

    def title(self, position: int) -> str:
        """A paragraph's title before any change."""
        return self._record.paragraphs[position].title

    def naming(self, names: Iterable[str]) -> list[int]:
        """The paragraphs that hold one of the names, wherever 2Wiki has put its stray spaces."""
        keys = {name.replace(" ", "") for name in names}
        texts = [part.replace(" ", "") for part in self.parts[:LABELS]]
        return sorted({position for key in keys for position, text in enumerate(texts) if key in text})

    def change(self, change: Callable[[str], str]) -> None:
        """Put every part through `change`."""
        self.parts = list(map(change, self.parts))

    def change_answer(self, change: Callable[[str], str]) -> None:
        """Put the labels through `change`, but of the steps only the last one's answer: '#2' is not the answer 2."""
        labels, steps = self.parts[LABELS].split(JOINT), 2 * len(self._record.hops or ())
        kept = range(len(labels) - steps, len(labels) - 1)
        self.parts[LABELS] = JOINT.join(each if at in kept else change(each) for at, each in enumerate(labels))

    def omit(self, position: int, unwanted: Callable[[str], bool]) -> None:
        """Leave out such sentences of a paragraph, other than its first and those that a label points to."""
        record, (title, *sentences) = self._record, self.parts[position].split(JOINT)
        if not record.segmented:
            for sentence in filter(unwanted, whole_sentences(sentences[0])[1:] if len(sentences) == 1 else ()):
                self.parts[position] = self.parts[position].replace(f" {sentence}", "", 1)
            return
        needed = {0, *(fact.sentence for fact in record.facts or () if fact.paragraph == position)}
        needed |= {step.sentence for step in record.derivation or () if step.title == self.title(position)}
        # A title that stands twice is told apart by how many sentences its paragraphs have.
        if sum(other.title == self.title(position) for other in record.paragraphs) == 1:
            kept = [_OMITTED if at not in needed and unwanted(each) else each for at, each in enumerate(sentences)]
            if kept != sentences:
                self.parts[position] = JOINT.join([title, *kept])

    def finish(self, fill: Callable[[str], str] = str) -> Record:
        """The changed record. `fill` gives each changed part its last form, and leaves the draft as it is."""
        record = self._record
        paragraphs = [
            old if part is before else _paragraph(fill(part), old)
            for old, before, part in zip(record.paragraphs, self._before, self.parts, strict=False)
        ]
        if len({new.title for new in paragraphs}) != len({old.title for old in record.paragraphs}):
            raise Unsafe("a changed title would clash with another")
        titles = {old.title: new.title for old, new in zip(record.paragraphs, paragraphs, strict=True)}
        omitting = {
            old.title: part.split(JOINT)[1:]
            for old, part in zip(record.paragraphs, self.parts, strict=False)
            if _OMITTED in part
        }

        def number(title: str, old: int) -> int:
            return old - omitting[title][: max(old, 0)].count(_OMITTED) if title in omitting else old

        take = iter(_pieces(fill(self.parts[LABELS]), self._label_count)).__next__
        return replace(
            record,
            question=take(),
            answer=take() or record.answer,
            answer_aliases=[take() for _ in record.answer_aliases or ()],
            evidences=record.evidences and [(take(), relation, take()) for _, relation, _ in record.evidences],
            derivation=record.derivation
            and [
                DerivationStep(
                    titles.get(step.title, step.title),
                    number(step.title, step.sentence),
                    (take(), step.triple[1], take()),
                )
                for step in record.derivation
            ],
            hops=record.hops and [replace(hop, question=take(), answer=take()) for hop in record.hops],
            paragraphs=paragraphs,
            facts=record.facts
            and [
                Fact(
                    titles.get(fact.title, fact.title),
                    fact.sentence and number(fact.title, fact.sentence),
                    fact.paragraph,
                )
                for fact in record.facts
            ],
            # The official scorer would find the old values' aliases through these ids.
            evidences_id=None if record.evidences_id is None else [],
        )


def _paragraph(part: str, old: Paragraph) -> Paragraph:
    title, *sentences = _pieces(part, len(old.sentences) + 1)
    return Paragraph(title, [each for each in sentences if each != _OMITTED], old.extra)


def _pieces(part: str, count: int) -> list[str]:
    pieces = part.split(JOINT)
    if len(pieces) != count:
        raise Unsafe("the text holds a control character")
    return pieces
