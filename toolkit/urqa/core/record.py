"""The typed record that every layout is read into.

Records are frozen and share their lists: derive a new one with `msgspec.structs.replace`, and never mutate one.
"""

import re
from collections.abc import Container
from hashlib import shake_128
from typing import Any, Literal

from msgspec import Struct

from urqa.core.annotation import Annotation

DatasetName = Literal["2wiki", "hotpotqa", "musique", "drop", "generic"]
Triple = tuple[str, str, str]

COMPARISON_TYPES = frozenset({"comparison", "bridge_comparison"})
_BRIDGE_TYPES = frozenset({"bridge", "compositional", "inference"})
# In characters. Rules that take a question apart slow down faster than it grows, so they leave a longer one alone.
LONGEST_QUESTION = 2000
_TWIN = "#unanswerable"
_HOPS = re.compile(r"\d[_-]?hop|hop[_-]?\d", re.IGNORECASE)


class Paragraph(Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """A titled paragraph. Where the source has no sentence boundaries, `sentences` holds its text in one piece."""

    title: str
    sentences: list[str]
    extra: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        """The sentences as running text, with one space between them."""
        return " ".join(filter(None, map(str.strip, self.sentences)))


class Fact(Struct, frozen=True, gc=False):
    """A supporting fact.

    `paragraph` is a position in `Record.paragraphs`, or None when the context lacks the title (fullwiki files).
    `sentence` is None where the source labels whole paragraphs. It is kept as given, so it may point past its
    paragraph: `Record.sentence` checks.
    """

    title: str
    sentence: int | None
    paragraph: int | None


class Hop(Struct, frozen=True, gc=False):
    """A step of a gold decomposition (MuSiQue). `#1` in a question stands for the first step's answer."""

    question: str
    answer: str
    paragraph: int | None = None
    id: int | str | None = None
    # The step's other keys, written back unchanged.
    extra: dict[str, Any] | None = None


class DerivationStep(Struct, frozen=True, gc=False, array_like=True):
    """A step of an R4C derivation: a raw triple and the sentence that it comes from."""

    title: str
    sentence: int
    triple: Triple


class Record(Struct, frozen=True, gc=False, kw_only=True):
    """One question with its context and labels. A label that the source lacks is None."""

    id: str
    question: str
    paragraphs: list[Paragraph]
    # Whose official layout and scorer apply. HotpotQA-small is "hotpotqa" with evidences.
    dataset: DatasetName = "2wiki"
    # False where the source has no sentence boundaries (MuSiQue, IRCoT).
    segmented: bool = True
    # True where a user's own passages lack titles or share them, so that a title and a number name no one sentence.
    by_position: bool = False

    answer: str | None = None
    answer_aliases: list[str] | None = None
    # Whether the source lists its aliases as gold answers, so that they count whichever scorer applies.
    aliases_count: bool = False
    type: str | None = None
    level: str | None = None
    facts: list[Fact] | None = None
    evidences: list[Triple] | None = None
    derivation: list[DerivationStep] | None = None
    hops: list[Hop] | None = None
    answerable: bool | None = None

    # 2Wiki's Wikidata ids, which its official scorer reads to find aliases.
    answer_id: str | None = None
    evidences_id: list[Triple] | None = None
    entity_ids: str | None = None

    # Where a split's record comes from. `source_id` is set where a question gives several records.
    source_id: str | None = None
    rule: str | None = None
    verified: bool | None = None
    # Whether a model wrote and verified the question, or the chain that the record was made from.
    model_written: bool | None = None
    unverified_reason: str | None = None
    unverified_detail: str | None = None
    # The sentence index that the source gave, where another sentence states the answer.
    repaired_from: int | None = None
    # Which of the source's hops is asked, from 1, and how many it has.
    hop: int | None = None
    hop_count: int | None = None
    # The title of the paragraph that was removed.
    dropped: str | None = None
    # What the answer was, and its other spellings.
    old_answer: str | None = None
    old_aliases: list[str] | None = None
    # The answers of the chain's other copies, and their other spellings.
    rival_answers: list[str] | None = None
    rival_aliases: list[str] | None = None

    # From `--annotations`. It is no part of the record's content, and is never written with it.
    annotation: Annotation | None = None

    # Every other key of the source, written back unchanged. Splits may add JSON values of their own.
    extra: dict[str, Any] = {}

    @property
    def key(self) -> str:
        """The id, made unique for MuSiQue-Full, whose unanswerable twin repeats it."""
        return record_key(self.id, self.answerable)

    @property
    def source_key(self) -> str:
        """The `key` of the original record that this one was made from."""
        return record_key(self.source_id or self.id, self.answerable)

    @property
    def by_title(self) -> bool:
        """Whether files and systems name a sentence by its paragraph's title and its number."""
        return self.segmented and not self.by_position

    @property
    def labelled(self) -> bool:
        return bool(self.answer)

    @property
    def is_comparison(self) -> bool:
        return self.type in COMPARISON_TYPES

    @property
    def has_known_type(self) -> bool:
        """Whether the type tells a comparison from a bridge question. A user's own, such as 'easy', does not."""
        return self.is_comparison or self.type in _BRIDGE_TYPES or bool(_HOPS.search(self.type or ""))

    @property
    def gold(self) -> list[int]:
        """Positions of the gold paragraphs that the context holds, in the order of the supporting facts."""
        return [*{fact.paragraph: None for fact in self.facts or () if fact.paragraph is not None}]

    @property
    def lacks_gold(self) -> bool:
        """Whether a supporting fact names a paragraph that is not in the context, as in fullwiki files."""
        return None in [fact.paragraph for fact in self.facts or ()]

    @property
    def paragraph_ids(self) -> list[int]:
        """The number by which MuSiQue's files name each paragraph: its position, unless the source says otherwise."""
        return [(paragraph.extra or {}).get("idx", position) for position, paragraph in enumerate(self.paragraphs)]

    def sentence(self, fact: Fact) -> str | None:
        """The text that a fact points at (a whole paragraph if that is what it labels), or None if there is none."""
        if fact.paragraph is None:
            return None
        paragraph = self.paragraphs[fact.paragraph]
        if fact.sentence is None:
            return paragraph.text
        return paragraph.sentences[fact.sentence] if 0 <= fact.sentence < len(paragraph.sentences) else None

    def blind(self) -> "Record":
        """What a system may see: the question and the context, without any label, the question's type included.

        Where titles cannot name a sentence, it is shown whole paragraphs, and so cites those.
        """
        paragraphs = [Paragraph(paragraph.title, paragraph.sentences) for paragraph in self.paragraphs]
        # MuSiQue's ids open with the question's type, and a split's may say which hop is asked or was dropped.
        tells = self.source_id or any(label and label.lower() in self.id.lower() for label in (self.type, self.level))
        id = shake_128(self.id.encode()).hexdigest(12) if tells or _HOPS.search(self.id) else self.id
        return Record(
            id=id, question=self.question, paragraphs=paragraphs, dataset=self.dataset, segmented=self.by_title
        )


def record_key(id: str, answerable: bool | None) -> str:
    return id + _TWIN if answerable is False else id


def source_among(original: Container[str], key: str, source_key: str) -> str:
    """The key of the question that a record stands for. An original's own `source_id`s point outside its suite."""
    return key if key in original else source_key


def key_id(key: str) -> str:
    """The id that a `Record.key` was made from."""
    return key.removesuffix(_TWIN)


def locate(paragraphs: list[Paragraph], title: str, sentence: int) -> int | None:
    """The position that (title, sentence) means: of paragraphs that share the title, the first that is long enough."""
    first = None
    for position, paragraph in enumerate(paragraphs):
        if paragraph.title == title:
            if sentence < len(paragraph.sentences):
                return position
            first = position if first is None else first
    return first
