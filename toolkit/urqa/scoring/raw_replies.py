"""Prediction files may hold an LLM's replies as they came. They are read by the code that reads an endpoint's."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from urqa.core.record import Record
from urqa.formats.labels import Label
from urqa.formats.predictions import Submitted
from urqa.formats.predictions.official import as_in_files
from urqa.llm.replies import Reply, mostly_cut_off, read_reply


def read_raw_replies(said: Submitted, labels: Sequence[Label], records: Callable[[], Iterable[Record]]) -> None:
    """Put the answer in place of each reply. `records` are read only if replies may cite their sentences."""
    replies, predictions = {}, said.predictions
    for label in labels:
        own = predictions.get(key := label.key)
        # What equals the gold is an answer, whatever it looks like, and one with `raw` has been read before.
        if own is None or own.answer is None or own.raw is not None or own.answer == label.answer:
            continue
        reply = Reply(own.answer, key in said.cut_off)
        if (read := read_reply(reply, None, with_support=False)).raw is not None or read.answer != own.answer:
            replies[key] = reply
            predictions[key] = replace(own, answer=read.answer, raw=reply.text, flags=read.flags or own.flags)
    if not replies:
        return
    said.notes.append(f"{len(replies):,} predictions are whole replies, and the answer in each is what is scored")
    has_support = any(own.facts or own.paragraphs for own in predictions.values())
    if not has_support and any("support" in reply.text.lower() for reply in replies.values()):
        _read_citations(said, replies, records())
    for key, reason in mostly_cut_off(predictions).items():
        said.failed[key] = reason
        del predictions[key]


def _read_citations(said: Submitted, replies: dict[str, Reply], records: Iterable[Record]) -> None:
    cited = {}
    for record in records:
        if record.key in replies:
            cited[record.key] = as_in_files(record, read_reply(replies[record.key], record.blind()))
    if any(read.facts or read.paragraphs for read in cited.values()):
        for key, read in cited.items():
            said.predictions[key] = replace(
                said.predictions[key], facts=read.facts, paragraphs=read.paragraphs, flags=read.flags
            )
