"""The option with which every command that reads a user's dataset is told the names of its columns."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from urqa.runtime.files import StrPath

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=KEY",
        help="Your file's name for id, question, answer, context, title, supporting_passages, supporting_sentences "
        "or type, or a workbook's sheet. Repeatable.",
    ),
]


def mapped(source: str, options: Iterable[str] | None) -> "StrPath":
    from urqa.formats.mapping import with_columns

    return with_columns(source, options)
