"""The samples_TASK_TIME.jsonl files that lm-eval writes with --log_samples."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.core.prediction import Failure
from urqa.formats.jsonfile import JsonFile
from urqa.formats.predictions.samples import AskedRecord, LoggedSample, LogHeader, TaskMark
from urqa.llm.replies import Reply
from urqa.runtime.decoding import explained
from urqa.runtime.files import read_text

_EMPTY = Failure(
    "lm-eval logged no reply, as it does when a request is filtered or the reasoning takes every token. For more "
    "tokens, run it with --gen_kwargs max_gen_toks=16000"
)


class _Doc(AskedRecord):
    urqa_split: str
    urqa_prompt: str


class _Row(Struct):
    doc: _Doc
    # The replies to each request, before any filter.
    resps: list[list[str | None]]
    filter: str = "none"


def lm_eval_header(path: Path) -> LogHeader:
    """The model and the limit are known only if the file of results lies beside the log."""
    doc, model, limited = next(_rows(path))[1].doc, None, False
    time = path.name.partition(".json")[0].rpartition("_")[2]
    with suppress(UrqaError, ValueError, KeyError, TypeError):
        results = json.loads(read_text(path.with_name(f"results_{time}.json")))
        model = str(results["model_name"])
        limited = results["config"]["limit"] is not None
    return LogHeader(TaskMark(doc.urqa_split, doc.urqa_prompt), model, limited)


def lm_eval_samples(path: Path) -> Iterator[LoggedSample]:
    first = None
    for place, row in _rows(path):
        first = first or row
        if row.doc.urqa_split != first.doc.urqa_split:
            raise UrqaError(
                f"{path}, {place}: the log holds both {first.doc.urqa_split} and {row.doc.urqa_split}. Keep each "
                "task's log in a file of its own, as lm-eval writes it."
            )
        if row.filter != first.filter:
            raise UrqaError(
                f"{path} has each question under several filters, such as {first.filter!r} and {row.filter!r}. Keep "
                "the lines of one, or run the task without a filter_list: urqa reads the whole reply."
            )
        replies = [reply for request in row.resps for reply in request]
        if len(replies) != 1:
            raise UrqaError(
                f"{path}, {place}: the question has {len(replies)} replies, and only one can be scored. Run the task "
                "without `repeats`."
            )
        yield LoggedSample(row.doc.key, Reply(replies[0]) if replies[0] else _EMPTY, row.doc, has_ending=False)


def _rows(path: Path) -> Iterator[tuple[str, _Row]]:
    for place, row in JsonFile(path).items("row"):
        try:
            yield place, msgspec.convert(row, _Row)
        except msgspec.ValidationError as error:
            raise UrqaError(
                f"{path}, {place}: {explained(error, 'the row')}. Give the log as lm-eval wrote it."
            ) from error
