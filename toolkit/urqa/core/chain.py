"""How a question is answered: its hops, where each is stated, the names on the way, and whether each is verified."""

from typing import Literal

from msgspec import Struct

from urqa.core.record import Fact, Triple
from urqa.core.split import Skip

NOT_CHECKED = "the hop has not been checked"


class Link(Struct, frozen=True, gc=False, kw_only=True):
    """One hop, counted from 0: `value` is the `relation` of `subject`, and `fact` says where that stands.

    The source of the chain gives the first fields, and `urqa.chains.verified` fills in the others.
    """

    index: int
    subject: str = ""
    relation: str | None = None
    # As the source spells it, which is also how the dataset spells its answers.
    value: str
    fact: Fact | None
    # The earlier hops whose values this one starts from.
    after: tuple[int, ...] = ()
    # The source's own question. Where it stands in for a missing relation, the earlier values are put in.
    wording: str = ""
    # Wikidata's ids of the subject, the relation and the value.
    ids: Triple | None = None
    # Why the hop cannot be put as a question at all.
    unfit: Skip | None = None

    question: str = ""
    # The value as the text spells it, and its other spellings.
    spelt: str = ""
    aliases: list[str] = []
    # Whether the text states the value, whatever else is in doubt.
    stated: bool = False
    # None once the hop is verified.
    doubt: str | None = NOT_CHECKED
    # The source's sentence number, where another sentence turned out to be the one that states the value.
    repaired_from: int | None = None
    # Whether a model wrote the question and a blind request verified it, where the rules could not.
    model_written: bool = False

    @property
    def triple(self) -> Triple:
        return self.subject, self.relation or "", self.value


class Chain(Struct, frozen=True, gc=False):
    """`source` gave the hops: 2Wiki's triples, MuSiQue's steps, paragraphs that name each other, or a model."""

    source: Literal["triples", "steps", "titles", "annotation"]
    links: list[Link]

    @property
    def triples(self) -> list[Triple]:
        """Empty unless the hops come from triples."""
        return [link.triple for link in self.links] if self.source == "triples" else []
