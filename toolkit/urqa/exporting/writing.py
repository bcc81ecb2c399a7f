"""`export`: a suite in the form that another tool takes."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.exporting.chat import write_mix
from urqa.exporting.summary import Exported, Target
from urqa.exporting.tasks import write_tasks
from urqa.formats.records import Source, source_name, stream_records
from urqa.llm.prompt import Prompt
from urqa.runtime.files import StrPath
from urqa.runtime.folder import updating
from urqa.suites.manifest import chosen_splits, find_splits


def export(
    source: Source, out: StrPath, target: Target, *, splits: Sequence[str] = (), prompt: StrPath | None = None
) -> Exported:
    """Write a suite, or one dataset, into `out` as tasks for "lm-eval" or "inspect", or as a "chat" training mix.

    `splits` names the splits, or the seeded families, to write beside the original. `prompt` is a Jinja template in
    place of the bundled one.
    """
    if target not in get_args(Target):
        raise UrqaError(f"urqa cannot export for {target!r}. Choose from: {', '.join(get_args(Target))}.")
    location = source if isinstance(source, str | os.PathLike) else None
    found: Mapping[str, Source] = (
        {"original": list(stream_records(source))} if location is None else find_splits(location)
    )
    names, template = chosen_splits(list(found), listed(splits)), Prompt(prompt)
    result = Exported(folder=Path(out), target=target, splits={}, left_out={})
    with updating(out) as folder:
        if target == "chat":
            write_mix(folder, location, found, names, template, result)
        else:
            write_tasks(folder, found, names, template, result)
        if not result.splits:
            reasons = "; ".join(dict.fromkeys(result.left_out.values()))
            raise UrqaError(f"{source_name(source)} has nothing that can be exported for {target}: {reasons}.")
        if stale := folder.left_over(folder.hashes()):
            raise UrqaError(
                f"{out} holds {stale[0]} from another command or choice of splits, which would not fit the new files. "
                "Choose another --out."
            )
    return result
