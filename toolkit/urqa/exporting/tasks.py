"""Tasks for lm-eval and Inspect. They hold finished prompts and their own metric, so they run without urqa."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, count
from pathlib import Path

import msgspec
from msgspec.structs import asdict

from urqa.core.record import Record
from urqa.core.split import NO_ANSWER, UNANSWERABLE
from urqa.datasets.registry import DATASETS
from urqa.exporting.summary import Exported, ExportedSplit
from urqa.formats.escaping import ascii_json
from urqa.formats.predictions.samples import AskedRecord, TaskMark
from urqa.formats.records import Source, stream_records
from urqa.formats.sources import expected_rows
from urqa.llm.params import USUAL_ROOM
from urqa.llm.prompt import Prompt
from urqa.runtime.files import render
from urqa.runtime.folder import Folder
from urqa.runtime.logs import track
from urqa.runtime.parallel import forked, processes_for

GROUP = "urqa"
INSPECT_TASKS = "tasks.py"


def write_tasks(folder: Folder, splits: Mapping[str, Source], names: list[str], prompt: Prompt, into: Exported) -> None:
    def write(name: str) -> ExportedSplit:
        start = folder.scratch(str(names.index(name)))
        return _write_questions(start, TaskMark(name, prompt.hash), stream_records(splits[name]), prompt)

    marks: dict[str, TaskMark] = {}
    with forked(write, processes_for(sum(expected_rows(splits[name]) or 0 for name in names))) as begin:
        waiting = [begin(name) for name in names]
        for number, name in enumerate(track(names, "Writing tasks")):
            into.add(name, split := waiting[number]())
            if split.records:
                split.task = _task_name(name, marks)
                marks[split.task] = TaskMark(name, prompt.hash)
                folder.open(f"{split.task}.jsonl", folder.scratch(str(number))).close()
    if into.target == "inspect":
        folder.write(INSPECT_TASKS, _rendered("inspect.py", marks=marks))
        return
    folder.write("urqa_tasks.py", _rendered("lm_eval.py"))
    for task in marks:
        folder.write(f"{task}.yaml", _rendered("lm_eval_task.yaml", task=task))
    folder.write(f"{GROUP}.yaml", _rendered("lm_eval_group.yaml", group=GROUP, tasks=marks))


def _task_name(split: str, taken: Collection[str]) -> str:
    """A name that is safe as a file's, in YAML and in Python. Users name their own splits as they like."""
    plain = f"{GROUP}_{re.sub(r'[^a-z0-9]+', '_', split.lower())}"
    return next(name for name in chain([plain], (f"{plain}_{n}" for n in count(2))) if name not in taken)


def _write_questions(path: Path, mark: TaskMark, records: Iterable[Record], prompt: Prompt) -> ExportedSplit:
    split = ExportedSplit(records=0, left_out={})
    with path.open("wb") as file:
        for record in records:
            if not record.answer or record.answerable is False:
                reason = UNANSWERABLE if record.answer else NO_ANSWER
                split.left_out[reason] = split.left_out.get(reason, 0) + 1
                continue
            asked = AskedRecord(record.key, record.question, DATASETS[record.dataset].accepted(record))
            row = asdict(mark) | asdict(asked) | {"answer": record.answer, "prompt": prompt.render(record.blind())}
            file.write(ascii_json(msgspec.json.encode(row)) + b"\n")
            split.records += 1
    return split


def _rendered(template: str, **values: object) -> bytes:
    return render(f"export/{template}.jinja", room=USUAL_ROOM, **values).encode()
