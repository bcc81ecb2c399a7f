"""What the writer is shown of a record, and what its reply says before any check."""

from typing import NamedTuple, TypeVar

from msgspec import Struct

from urqa.chains.sources import chain_of
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.edit.rearrange import with_paragraphs
from urqa.llm.citations import citations
from urqa.llm.prompt import Messages, Prompt, one_line
from urqa.llm.replies import Reply, read_object

CUT_OFF = "the reply was cut off at the token limit"
UNREADABLE = "the reply is not in the form that was asked for"

T = TypeVar("T")
Support = str | int | list[str | int] | None


class DraftQuestion(Struct):
    question: str
    answer: str | int
    support: Support = None


class DraftName(Struct):
    name: str | int
    type: str = "thing"
    variants: list[str | int] | None = None
    alternatives: list[str] | None = None


class ChainDraft(Struct):
    hops: list[DraftQuestion] | None
    kind: str = "bridge"
    inverted: DraftQuestion | None = None
    names: list[DraftName] | None = None


class _Step(NamedTuple):
    question: str
    answer: str


def shown_paragraphs(record: Record) -> list[int]:
    """The positions of the gold paragraphs, or of all where none is known."""
    return record.gold or list(range(len(record.paragraphs)))


def draft_request(prompt: Prompt, record: Record) -> Messages:
    chain = chain_of(record)
    steps = [
        _Step(one_line(f"{link.subject} >> {link.relation}" if link.relation else link.wording), one_line(link.value))
        for link in (chain.links if chain else ())
    ]
    shown = with_paragraphs(record, shown_paragraphs(record))
    return prompt.messages(shown, answer=one_line(record.answer or ""), steps=steps, gold=bool(record.gold))


def read_draft(reply: Reply) -> ChainDraft | Skip:
    return read_or_skip(reply, "hops", ChainDraft)


def read_or_skip(reply: Reply, key: str, shape: type[T]) -> T | Skip:
    return read_object(reply, key, shape) or Skip(CUT_OFF if reply.cut_off else UNREADABLE)


def cited(support: Support) -> list[tuple[int, int | None]]:
    return citations("\n".join(map(str, support if isinstance(support, list) else [support])))
