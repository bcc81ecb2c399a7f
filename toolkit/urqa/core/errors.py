"""The one exception that urqa raises for a fault the user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager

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
