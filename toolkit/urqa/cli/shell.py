"""What both commands share: finding subcommands, printing results, and turning faults into one line."""

import atexit
import gc
import logging
import os
import pkgutil
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

import typer

from urqa.core.errors import RepliesAwaited, UrqaError
from urqa.core.table import Table
from urqa.core.terminal import printable, printable_json
from urqa.core.version import VERSION

if TYPE_CHECKING:
    from urqa.results import Results

Input = Annotated[
    str, typer.Argument(metavar="INPUT", help="A file, a Hugging Face dataset (hf:NAME[:CONFIG]:SPLIT) or 'sample'.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
VerboseFlag = Annotated[bool, typer.Option("--verbose", help="Print every table, and the figures behind each finding.")]

_ANY_WIDTH = 1000


def new_app(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def add_commands(app: typer.Typer, package: str) -> typer.Typer:
    """Add each module of `package` that defines `command` (a function) or `group` (an app), under its own name."""
    for found in pkgutil.iter_modules(import_module(package).__path__):
        module = import_module(f"{package}.{found.name}")
        name = found.name.replace("_", "-")
        if hasattr(module, "command"):
            app.command(name)(module.command)
        elif hasattr(module, "group"):
            app.add_typer(module.group, name=name)
    return app


def run(summary: str, package: str) -> None:
    """Run the commands of `package` as a program."""
    # Most of a short command's time is imports, which the collector would walk again and again, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # To read Parquet, Arrow's own allocator takes a further 40 MB.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    app = add_commands(new_app(summary), package)

    @app.callback()
    def options(
        version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    ) -> None:
        _log_to_stderr()

    # Dataset text must reach a terminal of any locale without an encoding error.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except RepliesAwaited as awaited:
        for file in awaited.files:
            say(file)
        typer.echo(str(awaited), err=True)
    except UrqaError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
        sys.exit(f"error: {printable(cause)}")


def say(text: object) -> None:
    """Print one line of results. Commands print only through this module, which spells out control characters."""
    typer.echo(printable(str(text)))


def print_json(value: Any) -> None:
    import msgspec

    encoded = msgspec.json.format(msgspec.json.encode(value, enc_hook=str)).decode()
    # As bytes, because JSON is UTF-8 in every locale.
    typer.echo(printable_json(encoded).encode())


def print_tables(tables: Iterable[Table], notes: Iterable[str] = ()) -> None:
    for table in tables:
        _print_table(*table)
    for note in notes:
        say(note)


def _print_table(title: str, header: list[str], rows: list[list[str]], left: int, width: int = _ANY_WIDTH) -> None:
    """No cell is cut or styled. Where the table is too wide, its text goes on in the next line."""
    from rich import box
    from rich.console import Console
    from rich.table import Column
    from rich.table import Table as Grid

    columns = [
        Column(printable(name), overflow="fold")
        if at < left
        else Column(printable(name), justify="right", no_wrap=True)
        for at, name in enumerate(header)
    ]
    table = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    console.print(printable(title), style="bold")
    console.print(table)
    console.print()


def print_results(results: "Results", *, verbose: bool = True) -> None:
    from urqa.reporting.terminal import WIDTH, printout

    findings, tables, notes = printout(results, verbose=verbose)
    for line in [*findings, ""] if findings else ():
        say(line)
    for table in tables:
        _print_table(*table, width=_ANY_WIDTH if verbose else WIDTH)
    print_tables((), notes)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"urqa {VERSION}")
        raise typer.Exit


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


def _log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger = logging.getLogger("urqa")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)
