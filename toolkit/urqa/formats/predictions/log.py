"""A system's rows as columns. A nested key is a column too, such as `output.pred`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from urqa.core.errors import UrqaError
from urqa.formats.context import CONTEXT_KEYS
from urqa.formats.fields import FILED_UNDER, Row, Rows, plain_name, show
from urqa.formats.passages import PASSAGE_ID
from urqa.llm.completions import read_batch_row, read_completion
from urqa.llm.replies import Reply
from urqa.runtime.files import StrPath

_DEEPEST = 3
# What stands for a context, which may be large and is never scored.
_PARAGRAPHS = ["..."]


class Log:
    def __init__(self, path: StrPath, rows: Rows) -> None:
        self.path = Path(path)
        self.places: list[str] = []
        self._rows: list[Row] = []
        for place, row in rows:
            if not isinstance(row, dict):
                raise UrqaError(f"{path}, {place}: expected an object with an id and an answer, but found {show(row)}.")
            self.places.append(place)
            self._rows.append(dict(_cells(row, "", 0)))
        # Each column, with the last part of its name as code would spell it.
        self.names = {
            name: plain_name(name.rpartition(".")[2])
            for name in dict.fromkeys(name for row in self._rows for name in row)
        }

    def __len__(self) -> int:
        return len(self._rows)

    def column(self, name: str | None) -> list[Any]:
        return [row.get(name) for row in self._rows] if name else [None] * len(self)

    def called(self, names: Iterable[str]) -> list[str]:
        """The columns with these names: in that order, and those of the row itself before nested ones."""
        found = [column for name in names for column, own in self.names.items() if own == name]
        return sorted(found, key=lambda column: column.count("."))

    def sample(self, name: str) -> Any:
        return next((value for row in self._rows if (value := row.get(name)) not in (None, "", [])), None)

    def listing(self) -> str:
        """A line for each column, with one of its values."""
        samples = ((name, self.sample(name)) for name in self.names if name != FILED_UNDER)
        return "".join(f"\n  {name}: {show(s.text if isinstance(s, Reply) else s)}" for name, s in samples)


def _cells(row: Row, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    if "custom_id" in row and ("response" in row or "error" in row):
        row = {"custom_id": row["custom_id"], "response": _batch_reply(row)}
    for key, value in row.items():
        if key in CONTEXT_KEYS and value and not (isinstance(value, list) and isinstance(value[0], int)):
            yield prefix + key, _PARAGRAPHS
        elif isinstance(value, dict) and isinstance(value.get("choices"), list) and _are_replies(value["choices"]):
            yield prefix + key, read_completion(value)
        elif isinstance(value, dict) and PASSAGE_ID.fullmatch(next(iter(value), "")):
            yield prefix + key, value
        elif isinstance(value, dict) and depth < _DEEPEST and "sent_id" not in value:
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def _are_replies(choices: list[Any]) -> bool:
    return all(isinstance(choice, dict) for choice in choices)


def _batch_reply(row: Row) -> Any:
    """What a row of OpenAI's Batch output holds."""
    response = row.get("response")
    is_wrapped = isinstance(response, dict) and "body" in response
    return read_batch_row(row) if is_wrapped or response is None or row.get("error") else response
