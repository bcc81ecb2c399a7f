"""A record's text and labels, open for editing together, so that no change can reach one and miss the other."""

from collections.abc import Iterable

from msgspec.structs import replace

from urqa.core.record import DerivationStep, Fact, Paragraph, Record
from urqa.text.tokens import has_words

# Joins strings so that one search covers them all. No word spans it.
_JOINT = "\x1f"
LABELS = -1

OLD_NAME = "an old name would remain"


class Unsafe(Exception):
    """Ends a rewrite, with the reason and perhaps the detail of its skip."""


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
        self._before = [_JOINT.join([paragraph.title, *paragraph.sentences]) for paragraph in record.paragraphs]
        self.parts = [*self._before, _JOINT.join(labels)]
        self._original = _JOINT.join(self.parts)

    def held(self, text: str) -> bool:
        """Whether the record held `text` before any change."""
        return text in self._original

    def title(self, position: int) -> str:
        """A paragraph's title before any change."""
        return self._record.paragraphs[position].title

    def naming(self, names: Iterable[str]) -> list[int]:
        """The paragraphs that hold one of the names, wherever 2Wiki has put its stray spaces."""
        keys = {name.replace(" ", "") for name in names}
        texts = (part.replace(" ", "") for part in self.parts[:LABELS])
        return [position for position, text in enumerate(texts) if any(key in text for key in keys)]

    def substitute(self, old: str, new: str, positions: Iterable[int] | None = None) -> None:
        """Replace whole words in the given parts, or in all."""
        parts = self.parts
        for position in range(len(parts)) if positions is None else positions:
            if old in parts[position]:
                parts[position] = substituted(parts[position], old, new)

    def forbid(self, names: Iterable[str]) -> None:
        """Give up if one of the names is still anywhere, in any case."""
        # Bytes, because lowering them is many times faster than lowering text that is not ASCII.
        everything = _JOINT.join(self.parts).encode(errors="replace").lower()
        for name in names:
            if name.encode(errors="replace").lower() in everything and any(has_words(name, p) for p in self.parts):
                raise Unsafe(OLD_NAME, name)

    def finish(self) -> Record:
        record = self._record
        paragraphs = [
            old if part is before else _paragraph(part, old)
            for old, before, part in zip(record.paragraphs, self._before, self.parts, strict=False)
        ]
        if len({new.title for new in paragraphs}) != len({old.title for old in record.paragraphs}):
            raise Unsafe("a changed title would clash with another")
        titles = {old.title: new.title for old, new in zip(record.paragraphs, paragraphs, strict=True)}
        take = iter(_pieces(self.parts[LABELS], self._label_count)).__next__
        return replace(
            record,
            question=take(),
            answer=take(),
            answer_aliases=[take() for _ in record.answer_aliases or ()],
            evidences=record.evidences and [(take(), relation, take()) for _, relation, _ in record.evidences],
            derivation=record.derivation
            and [
                DerivationStep(titles.get(step.title, step.title), step.sentence, (take(), step.triple[1], take()))
                for step in record.derivation
            ],
            hops=record.hops and [replace(hop, question=take(), answer=take()) for hop in record.hops],
            paragraphs=paragraphs,
            facts=[Fact(titles[fact.title], fact.sentence, fact.paragraph) for fact in record.facts or ()],
            # The official scorer would find the old values' aliases through these ids.
            evidences_id=None if record.evidences_id is None else [],
        )


def substituted(text: str, old: str, new: str) -> str:
    """`text` with `new` for each `old` that stands as whole words."""
    first, *rest = text.split(old)
    pieces = [first]
    for piece in rest:
        inside = pieces[-1][-1:].isalnum() or (piece[:1].isalnum() and old[-1].isalnum())
        pieces += old if inside else new, piece
    return "".join(pieces)


def with_old_answer(changed: Record, source: Record, spellings: Iterable[str] = ()) -> Record:
    """Note the source's answer and its other spellings, by which the scorer tells an answer from memory."""
    accepted = [changed.answer, *(changed.answer_aliases or ())]
    if source.answer in accepted:
        raise Unsafe("the answer would not change")
    old = dict.fromkeys([*(source.answer_aliases or ()), *spellings])
    aliases = [alias for alias in old if alias != source.answer and alias not in accepted]
    return replace(changed, extra=changed.extra | {"old_answer": source.answer, "old_aliases": aliases})


def _paragraph(part: str, old: Paragraph) -> Paragraph:
    title, *sentences = _pieces(part, len(old.sentences) + 1)
    return Paragraph(title, sentences, old.extra)


def _pieces(part: str, count: int) -> list[str]:
    pieces = part.split(_JOINT)
    if len(pieces) != count:
        raise Unsafe("the text holds a control character")
    return pieces
