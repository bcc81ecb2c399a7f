"""The blind request: a model answers a new question from the whole context, and sees no label or source question."""

from typing import TypeVar

import msgspec
from msgspec.structs import replace

from urqa.annotating.answers import same_answer
from urqa.annotating.drafts import Support, cited, read_or_skip
from urqa.chains.casting import UNSUPPORTED
from urqa.chains.sources import is_subject
from urqa.chains.verify import SEVERAL, UNSTATED
from urqa.core.annotation import AnnotatedHop, Annotation, Name, Rewrite
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.llm.prompt import Messages, Prompt
from urqa.llm.replies import Reply
from urqa.text.names import distinct, name_tokens
from urqa.text.tokens import has_words

DISAGREES = "the blind answer is another one"
UNCLEAR = "the blind reader finds the question unclear"
ELSEWHERE = "the blind answer rests on other paragraphs"

R = TypeVar("R", bound=Rewrite)


class _BlindAnswer(msgspec.Struct):
    answer: str | bool | int | None
    support: Support
    other_answers: list[str | int] | None
    clear: bool


def blind_request(prompt: Prompt, record: Record, question: str, *, renamed: bool = False) -> Messages:
    return prompt.messages(replace(record.blind(), question=question), renamed=renamed)


def judged(record: Record, rewrite: R, annotation: Annotation, reply: Reply) -> R:
    """The rewrite without its doubt if the reply agrees in everything, and otherwise with the reason."""
    if isinstance(said := read_or_skip(reply, "answer", _BlindAnswer), Skip):
        return replace(rewrite, doubt=said.reason)
    if said.answer is None:
        return replace(rewrite, doubt=UNSTATED)
    answer = ("no", "yes")[said.answer] if isinstance(said.answer, bool) else str(said.answer).strip()
    read = {paragraph for paragraph, _ in cited(said.support)}
    # A guess at one of two options is right half the time, but it hardly cites the very paragraphs.
    hops, names = [rewrite] if isinstance(rewrite, AnnotatedHop) else annotation.hops, annotation.names
    needed = {hop.paragraph for hop in hops} - {None}
    if not _agrees(record, rewrite, names, answer):
        return replace(rewrite, doubt=DISAGREES)
    if not all(_agrees(record, rewrite, names, str(other)) for other in said.other_answers or ()):
        return replace(rewrite, doubt=SEVERAL)
    if not said.clear or not read or not needed <= read:
        return replace(
            rewrite, doubt=ELSEWHERE if said.clear else UNSUPPORTED if rewrite is annotation.renamed else UNCLEAR
        )
    # A mere part of the answer, such as a surname, may be another's name too. 'Albany' is all of 'Albany, New York'.
    is_part = has_words(answer, rewrite.answer) and not same_answer(answer, rewrite.answer)
    is_alias = not is_part and any(has_words(answer, paragraph.text) for paragraph in record.paragraphs)
    return replace(rewrite, aliases=distinct([*rewrite.aliases, *[answer] * is_alias], rewrite.answer), doubt=None)


def _agrees(record: Record, rewrite: Rewrite, names: list[Name], answer: str) -> bool:
    """The writer's own list of variants is not taken on trust: a variant counts if it shares a word with the name."""
    if any(same_answer(answer, each) for each in (rewrite.answer, *rewrite.aliases)):
        return True
    if name_tokens(answer).isdisjoint(name_tokens(rewrite.answer)):
        return False
    if any(is_subject(answer, each, "") and is_subject(rewrite.answer, each, "") for each in record.paragraphs):
        return True
    named = (name.spellings for name in names if name.kind in ("person", "work", "thing"))
    return any(all(any(same_answer(one, each) for each in own) for one in (answer, rewrite.answer)) for own in named)
