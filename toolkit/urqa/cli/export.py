import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import JsonFlag, print_json, print_tables
from urqa.core.table import Table

if TYPE_CHECKING:
    from urqa.exporting.summary import Exported


def command(
    source: Annotated[str, typer.Argument(metavar="SUITE", help="A suite, or one dataset in any layout.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    target: Annotated[Literal["lm-eval", "inspect", "chat"], Option("--for", help="The tool, or 'chat' for training.")],
    split: Annotated[list[str] | None, Option(help="Write only this split beside the original. Repeatable.")] = None,
    prompt: Annotated[Path | None, Option(metavar="FILE", help="A Jinja template in place of urqa's prompt.")] = None,
    json: JsonFlag = False,
    column: Columns = None,
) -> None:
    """Write a suite as tasks for lm-eval or Inspect, whose logs `score` reads, or as a training mix of chats."""
    from urqa.exporting.writing import export

    written = export(mapped(source, column), out, target, splits=split or (), prompt=prompt)
    if json:
        print_json(written)
    else:
        _print(written, source)


def _print(written: "Exported", source: str) -> None:
    rows, reasons = [], Counter[str]()
    for name, each in written.splits.items():
        rows.append([each.task or name, f"{each.records:,}", f"{sum(each.left_out.values()):,}"])
        reasons.update(each.left_out)
    notes = [f"{count:,} records are left out: {reason}." for reason, count in reasons.most_common()]
    for reason in dict.fromkeys(written.left_out.values()):
        names = ", ".join(name for name, own in written.left_out.items() if own == reason)
        notes.append(f"Not written: {names} ({reason}).")
    title, first = ("Training mix", "split") if written.target == "chat" else (f"Tasks for {written.target}", "task")
    print_tables([Table(title, [first, "records", "left out"], rows)], [*notes, *_next_steps(written, source)])


def _next_steps(written: "Exported", source: str) -> list[str]:
    from urqa.exporting.chat import MIX
    from urqa.exporting.tasks import GROUP, INSPECT_TASKS

    if written.target == "chat":
        return [f"The mix is {written.folder / MIX}. Evaluate on a suite of other questions than these."]
    if written.target == "inspect":
        run = f"inspect eval {shlex.quote(str(written.folder / INSPECT_TASKS))} --model MODEL --log-dir logs"
    else:
        tasks = f"--include_path {shlex.quote(str(written.folder))} --tasks {GROUP}"
        run = f"lm_eval {tasks} --model MODEL --apply_chat_template --log_samples --output_path logs"
    return ["Run them, and score the logs:", f"  {run}", f"  urqa-data score {shlex.quote(source)} logs"]
