"""`urqa-data`: one module per command, each a thin layer over a public function that it imports when it runs."""

from urqa.cli import llm_options
from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import (
    JsonFlag,
    VerboseFlag,
    add_commands,
    new_app,
    print_json,
    print_results,
    print_tables,
    run,
    say,
)

__all__ = [
    "Columns",
    "JsonFlag",
    "VerboseFlag",
    "add_commands",
    "llm_options",
    "main",
    "mapped",
    "new_app",
    "print_json",
    "print_results",
    "print_tables",
    "run",
    "say",
]


def main() -> None:
    run("Build debiased and adversarial splits of multi-hop QA datasets, audit them and score predictions.", __name__)
