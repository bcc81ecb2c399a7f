"""Who and what stands on the way from a bridge question to its answer."""

from msgspec import Struct

from urqa.core.annotation import NameKind


class Role(Struct, frozen=True, kw_only=True):
    """An entity or a value, by its spellings. `home` is the position of the paragraph about it, if there is one."""

    names: list[str]
    kind: NameKind
    home: int | None = None
    # The relation by which it is reached, where that is known.
    relation: str | None = None
    # Spellings that a model listed, such as nicknames. They follow the others' new form.
    variants: list[str] = []
    # For a term, which no invented word could replace: others that could.
    alternatives: list[str] = []


class Cast(Struct, frozen=True, kw_only=True):
    # What the first hops start from, and the subjects of paragraphs that have no other role.
    starts: list[Role]
    bridges: list[Role]
    answer: Role
    # The other spellings of the answer that the text has.
    aliases: list[str]
    # The positions of the first hops' paragraphs, and of the others, with the last hop's at the end.
    first: list[int]
    later: list[int]
    # Each bridge's paragraphs: the one that names it, and then those that go on from it.
    links: list[list[int]]
    # Those who share a hop with a bridge, as a second director does. Under their real names, memory could go on.
    others: list[Role]
    model_written: bool = False

    @property
    def ends_early(self) -> bool:
        """Whether the answer is the last bridge itself, which the last paragraph only describes."""
        return self.answer is self.bridges[-1]
