"""What the logs of lm-eval and Inspect have in common: the fields that `export` gives a task, and a logged sample."""

from typing import NamedTuple

from msgspec import Struct

from urqa.core.prediction import Failure
from urqa.llm.replies import Reply


class TaskMark(Struct):
    """What an exported task says of itself. The tools copy it into their logs."""

    urqa_split: str
    # `Prompt.hash`.
    urqa_prompt: str


class AskedRecord(Struct):
    """Which record a sample is. The tools keep this beside the prompt, and show the model none of it."""

    key: str
    question: str
    # Every answer that counts, the record's own first.
    answers: list[str]


class LogHeader(NamedTuple):
    task: TaskMark
    model: str | None
    # Whether the log says that the tool was told to ask only some of the questions.
    limited: bool


class LoggedSample(NamedTuple):
    key: str
    reply: Reply | Failure
    # None for a sample that was never run.
    asked: AskedRecord | None = None
    # Whether the log says why the reply ended.
    has_ending: bool = True
