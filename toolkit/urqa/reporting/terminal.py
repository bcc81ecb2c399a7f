"""What `score` and `evaluate` print: the findings, one table, and the notes, within 100 columns."""

from textwrap import wrap
from typing import NamedTuple

from urqa.core.table import Table
from urqa.reporting.findings import findings
from urqa.reporting.headline import terminal_table
from urqa.results import Results
from urqa.scoring.tables import result_notes, result_tables

WIDTH = 100


class Printout(NamedTuple):
    findings: list[str]
    tables: list[Table]
    notes: list[str]


def printout(results: Results, *, verbose: bool) -> Printout:
    """A run without drops has no findings, and its one table has all its official scores."""
    has_drops = any(family.drops for family in results.families)
    is_brief = not verbose and bool(results.families) and (has_drops or results.metric is not None)
    tables = [terminal_table(results)] if is_brief else result_tables(results)
    found = [
        f"{each.verdict}: {each.text}{''.join(f' ({mark})' for mark in each.marks)}{f' {each.detail}' * verbose}"
        for each in (findings(results) if has_drops else ())
    ]
    notes = result_notes(results)
    if not verbose:
        tables = [table for table in tables if table.title.startswith(("Scores", "Retrieval"))]
        notes.append("--verbose adds the other scores, the breakdowns and the signature.")
    # A signature is quoted whole, so it stays on one line.
    return Printout(_wrapped(found), tables, [*_wrapped(notes), *[f"Signature: {results.signature}"] * verbose])


def _wrapped(texts: list[str]) -> list[str]:
    return [line for text in texts for line in wrap(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)]
