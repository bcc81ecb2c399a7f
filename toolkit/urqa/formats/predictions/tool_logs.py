"""The logs that lm-eval and Inspect write for tasks from `export`: finding them, and checking them against the gold."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from urqa.core.errors import UrqaError
from urqa.core.prediction import Failure
from urqa.formats.fields import show
from urqa.formats.labels import Label
from urqa.formats.predictions.inspect_log import ZIP_MAGIC, inspect_header, inspect_samples
from urqa.formats.predictions.lm_eval_log import lm_eval_header, lm_eval_samples
from urqa.formats.predictions.samples import AskedRecord, LoggedSample, TaskMark
from urqa.formats.streams import as_utf8, read_chunks
from urqa.llm.answers import find_answer
from urqa.llm.reasoning import split_reasoning
from urqa.llm.replies import Reply
from urqa.runtime.logs import log

LOGS_NEEDED = "Nor has it a log of a task from `urqa-data export`, which lm-eval writes only with --log_samples."

_SUFFIXES = (".eval", ".json", ".jsonl", ".json.gz", ".jsonl.gz")


@dataclass(frozen=True)
class ToolLog:
    path: Path
    tool: str
    task: TaskMark
    model: str | None
    limited: bool
    samples: Callable[[Path], Iterator[LoggedSample]]

    @property
    def split(self) -> str:
        return self.task.urqa_split

    def replies(self, gold: Sequence[Label]) -> tuple[dict[str, Reply | Failure], list[str]]:
        """The replies by `Record.key`, and what a reader of the scores should know about them."""
        labels = {label.key: label for label in gold if is_exported(label)}
        replies: dict[str, Reply | Failure] = {}
        doubtful, notes = 0, []
        for key, reply, asked, has_ending in self.samples(self.path):
            if key in replies:
                raise UrqaError(f"{self.path} has the question {key!r} twice, as if it held two runs. Keep one.")
            if asked and key in labels:
                self._check(asked, labels[key])
            replies[key] = reply
            doubtful += not has_ending and isinstance(reply, Reply) and not _marks_an_answer(reply)
        if doubtful:
            notes.append(
                f"{doubtful:,} replies have no marked answer, and {self.tool}'s log does not say whether they were cut "
                "off. If they end early, run it again with more tokens"
            )
        return replies, notes

    def _check(self, asked: AskedRecord, label: Label) -> None:
        """Splits and suites share their ids."""
        for logged, own in ((asked.question, label.question), (next(iter(asked.answers), None), label.answer)):
            if logged != own:
                raise UrqaError(
                    f"{self.path} is of other data: {label.key!r} has {show(logged)} there, and {show(own)} in the "
                    "gold. Score it on the suite that was exported, or export this one and run its tasks."
                )


def is_exported(label: Label) -> bool:
    return bool(label.answer) and label.answerable is not False


def open_tool_log(path: Path) -> ToolLog | None:
    """None unless the file is a log of an exported task, which shows in its content."""
    found = _tool_log(path)
    if found is None and path.suffix == ".eval" and path.is_file() and _head(path).startswith(ZIP_MAGIC):
        raise UrqaError(f"{path} is the log of a task that urqa did not write. Run those of `urqa-data export`.")
    return found


def with_tool_logs(named: Mapping[str, Path], folder: Path, splits: Sequence[str]) -> dict[str, Path]:
    """Each split's file: the one that is `named` after it, or its log anywhere under `folder`."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.name.endswith(_SUFFIXES))
    logs = list(filter(None, map(_tool_log, paths)))
    files = defaultdict(list)
    for name, path in named.items():
        if all(path != each.path for each in logs):
            files[name].append(path)
    if strays := ", ".join(sorted({each.split for each in logs} - set(splits))):
        log.warning("%s has logs of splits that the gold lacks, which are ignored: %s.", folder, show(strays))
    logs = [each for each in logs if each.split in splits]
    _check_one_system(folder, logs)
    for each in logs:
        files[each.split].append(each.path)
    for name, (first, *others) in files.items():
        if others:
            raise UrqaError(
                f"{folder} has {len(others) + 1} runs of {name}, such as {first.relative_to(folder)} and "
                f"{others[-1].relative_to(folder)}. Move away all but one, or give a folder that holds one run."
            )
    return {name: path for name, (path,) in files.items()}


def _check_one_system(folder: Path, logs: Sequence[ToolLog]) -> None:
    """A drop between two splits means nothing if their systems differ."""
    for what, found in (
        ("tools", {each.tool for each in logs}),
        ("models", {each.model for each in logs if each.model}),
        ("prompts", {each.task.urqa_prompt for each in logs}),
    ):
        if len(found) > 1:
            raise UrqaError(
                f"{folder} has logs of {len(found)} {what}: {', '.join(map(show, sorted(found)))}. Give a folder that "
                "holds only one system's, and score each on its own."
            )


def _marks_an_answer(reply: Reply) -> bool:
    return bool(find_answer(split_reasoning(reply.text)[0]).answer)


def _tool_log(path: Path) -> ToolLog | None:
    if not path.is_file():
        return None
    try:
        head = _head(path)
    except UrqaError:
        # If it is meant as predictions, their reader says what is wrong with it.
        return None
    is_marked = b'"urqa_split"' in head
    if (head.startswith(ZIP_MAGIC) and path.suffix == ".eval") or (is_marked and b'"task_attribs"' in head):
        header = inspect_header(path)
        return header and ToolLog(path, "Inspect", *header, inspect_samples)
    if is_marked and b'"doc_id"' in head and b'"resps"' in head:
        return ToolLog(path, "lm-eval", *lm_eval_header(path), lm_eval_samples)
    return None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(len(ZIP_MAGIC))
    return start if start == ZIP_MAGIC else next(as_utf8(path, read_chunks(path)), b"")
