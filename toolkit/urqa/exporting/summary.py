"""What `export` returns."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

Target = Literal["lm-eval", "inspect", "chat"]


class ExportedSplit(Struct, kw_only=True):
    records: int
    # The records that were not written, by reason.
    left_out: dict[str, int]
    # What the tool calls the split. A training mix has no tasks.
    task: str | None = None


class Exported(Struct, kw_only=True):
    folder: Path
    target: Target
    splits: dict[str, ExportedSplit]
    # Why a whole split was not written.
    left_out: dict[str, str]

    def add(self, name: str, split: ExportedSplit) -> None:
        if split.records:
            self.splits[name] = split
        else:
            self.left_out[name] = "; ".join(split.left_out)
