"""What a model has written down about a question, and which of it was verified. `annotate` makes it."""

from typing import Literal

from msgspec import Struct

NameKind = Literal["person", "work", "place", "thing", "country", "date", "number", "term"]


class Rewrite(Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True):
    """A new question. `doubt` is why it is not verified, and None if it is."""

    question: str
    answer: str
    aliases: list[str] = []
    doubt: str | None


class AnnotatedHop(Rewrite, frozen=True, gc=False, kw_only=True, omit_defaults=True):
    # Positions in the record. There is no sentence where the text has no sentence boundaries.
    paragraph: int | None = None
    sentence: int | None = None
    # The earlier hops, from 0, whose answers the question names.
    after: tuple[int, ...] = ()


class Name(Struct, frozen=True, gc=False, omit_defaults=True):
    """A name or a value on the chain, in each spelling that the text or the question has."""

    spellings: list[str]
    kind: NameKind
    # For a term, such as a genre: others that could stand in its place.
    alternatives: list[str] = []


class Annotation(Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True):
    compares: bool = False
    hops: list[AnnotatedHop] = []
    inversion: Rewrite | None = None
    names: list[Name] = []
    # The question with invented names. Once it is verified, the text states each step as the question words it.
    renamed: Rewrite | None = None
    # Why there is nothing else.
    skipped: str | None = None

    @property
    def verified(self) -> bool:
        """Whether there are hops, and every one is verified."""
        return bool(self.hops) and not any(hop.doubt for hop in self.hops)
