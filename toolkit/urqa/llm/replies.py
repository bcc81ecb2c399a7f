"""From an LLM's reply to a prediction."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec

from urqa.core.prediction import Prediction, support_of
from urqa.core.record import Record
from urqa.llm.answers import Found, before_support, find_answer, json_objects, opens_with_answer
from urqa.llm.citations import citations, exists
from urqa.llm.reasoning import split_reasoning

# Every marker and every form of an answer holds one of these, so text without them needs no closer look.
_MARKED = re.compile(r"[<\[{:：◁]|nswer|NSWER|analysis|final")
_MORE_ROOM = "Generate the replies again with a higher token limit, such as max_tokens=16000"

T = TypeVar("T")


class Reply(msgspec.Struct, frozen=True):
    text: str
    # The server stopped at its token limit.
    cut_off: bool = False
    # The sizes of the prompt and of the reply, where the server reports them.
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def read_reply(reply: Reply, record: Record | None, *, with_support: bool = True) -> Prediction:
    """The prediction in a reply. What cannot be read is flagged and scored as it stands, never dropped.

    Without a record, only the answer is read. No form was asked for then, so a plain answer comes back as it is,
    with neither a flag nor `raw`.
    """
    if record is None and not reply.cut_off and not _MARKED.search(reply.text):
        return Prediction(answer=reply.text)
    text, reasoned, still_reasoning = split_reasoning(reply.text)
    if reply.cut_off and not reasoned and not opens_with_answer(text):
        # Many chat templates open the reasoning themselves, so reasoning that never ends has no marker at all.
        text = ""
    found = _finished_answer(text) if reply.cut_off else find_answer(text)
    cut_off = reply.cut_off or (still_reasoning and not found.answer)
    if still_reasoning and not found.answer:
        text = ""
    if record is None and not cut_off and not found.answer and text == reply.text.strip():
        return Prediction(answer=before_support(text) if found.support and "\n" in text else reply.text)

    cited, valid, facts, paragraphs = [], [], None, None
    if record is not None and with_support:
        cited = citations(found.support)
        valid = list(dict.fromkeys(place for place in cited if exists(record, *place)))
        facts, paragraphs = support_of(record, valid)
    flags = {
        "cut-off": cut_off,
        "empty": not text,
        "unparsed": not found.ended if reply.cut_off else not found.answer and (record is not None or not text),
        "no-support": with_support and found.answer and record and record.paragraphs and not cited,
        "bad-citation": len(valid) < len(set(cited)),
    }
    return Prediction(
        # Without the asked-for form, the whole reply is the answer: "Paris" is right, and a wordy one scores low.
        answer=found.answer or before_support(text),
        facts=facts,
        paragraphs=paragraphs,
        raw=reply.text,
        flags=[flag for flag, raised in flags.items() if raised] or None,
    )


def read_object(reply: Reply, key: str, type: type[T]) -> T | None:
    """The last JSON object outside the reasoning that spells `key` and fits `type`. A cut-off reply has none."""
    for found in () if reply.cut_off else json_objects(split_reasoning(reply.text).text, key):
        with suppress(msgspec.ValidationError):
            return msgspec.convert(found, type)
    return None


def unfinished(prediction: Prediction) -> bool:
    """Whether the reply was cut off before it had given a whole answer."""
    flags = prediction.flags or ()
    return "cut-off" in flags and ("unparsed" in flags or not prediction.answer)


def mostly_cut_off(predictions: Mapping[str, Prediction], advice: str = _MORE_ROOM) -> dict[str, str]:
    """The reason to fail each unfinished prediction if most are unfinished, and otherwise nothing.

    Scored as wrong, such replies would measure the token limit and not the system.
    """
    keys = [key for key, prediction in predictions.items() if unfinished(prediction)]
    reason = f"the reply was cut off at the token limit before its answer, as most were. {advice}"
    return dict.fromkeys(keys, reason) if 2 * len(keys) > len(predictions) else {}


def _finished_answer(text: str) -> Found:
    """The answer in a reply that was cut off. One that the cut may have shortened yields to an earlier, whole one."""
    found = find_answer(text)
    if not found.ended and (earlier := find_answer(text[: text.rfind("\n") + 1])).ended:
        return earlier
    return found
