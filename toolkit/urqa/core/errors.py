"""What urqa raises where the user has something to mend or to do."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from urqa.core.terminal import printable


class UrqaError(Exception):
    """Bad input or a missing prerequisite. The message gives the value, the likely cause and the next step."""

    def __str__(self) -> str:
        """Messages quote data and servers, and reach a terminal from a command and from a traceback alike."""
        return "\n".join(map(printable, super().__str__().split("\n")))


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UrqaError(f"{error.name} is not installed. In a clone of urqa, run: pip install '.[{extra}]'") from error


class RepliesAwaited(UrqaError):
    """No fault: the work goes on once the replies to these batch `files` are saved, and it is called again."""

    def __init__(self, message: str, files: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.files = list(files)
