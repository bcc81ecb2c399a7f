"""Tasks for lm-eval and Inspect. They hold finished prompts and their own metric, so they run without urqa."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, count

import msgspec
from msgspec.structs import asdict

from urqa.core.record import Record
from urqa.core.split import NO_ANSWER
from urqa.exporting.summary import Exported, ExportedSplit
from urqa.formats.escaping import ascii_json
from urqa.formats.labels import label_of
from urqa.formats.predictions.samples import AskedRecord, TaskMark
from urqa.formats.records import Source, stream_records
from urqa.llm.params import USUAL_ROOM
from urqa.llm.prompt import Prompt
from urqa.runtime.files import TEMPLATES
from urqa.runtime.folder import Folder
from urqa.runtime.logs import track

GROUP = "urqa"
INSPECT_TASKS = "tasks.py"


def write_tasks(folder: Folder, splits: Mapping[str, Source], names: list[str], prompt: Prompt, into: Exported) -> None:
    marks: dict[str, TaskMark] = {}
    for name in track(names, "Writing tasks"):
        task, mark = _task_name(name, marks), TaskMark(name, prompt.hash)
        into.add(name, _write_questions(folder, task, mark, stream_records(splits[name]), prompt))
        if name in into.splits:
            marks[task] = mark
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


def _write_questions(
    folder: Folder, task: str, mark: TaskMark, records: Iterable[Record], prompt: Prompt
) -> ExportedSplit:
    split, file = ExportedSplit(records=0, left_out={}, task=task), None
    for record in records:
        if not record.answer:
            split.left_out[NO_ANSWER] = split.left_out.get(NO_ANSWER, 0) + 1
            continue
        aliases = record.answer_aliases if label_of(record).aliases_count else None
        asked = AskedRecord(record.key, record.question, [record.answer, *(aliases or ())])
        row = asdict(mark) | asdict(asked) | {"answer": record.answer, "prompt": prompt.render(record.blind())}
        file = file or folder.open(f"{task}.jsonl")
        file.write(ascii_json(msgspec.json.encode(row)) + b"\n")
        split.records += 1
    if file:
        file.close()
    return split


def _rendered(template: str, **values: object) -> bytes:
    import jinja2

    loader = jinja2.FileSystemLoader(TEMPLATES / "export")
    environment = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["literal"] = ascii
    return environment.get_template(f"{template}.jinja").render(room=USUAL_ROOM, **values).encode()
