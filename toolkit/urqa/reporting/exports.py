"""The result tables as Markdown and LaTeX, and the figures behind them as CSV. Names from the user stay text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from urqa.core.table import Table
from urqa.reporting.comparison import TESTS, SideBySide, comparison_tables
from urqa.reporting.headline import paper_table
from urqa.reporting.systems import System
from urqa.results import Drop, FamilyResult, Group, Share, Summary
from urqa.scoring.names import right_by
from urqa.scoring.tables import result_notes, result_tables, rule_name

# Too large for the page to offer.
BREAKDOWNS = "breakdowns.csv"
_SUMMARY = "Summary"

_Cell = str | float | None
# The cells "split", "breakdown" and "group", and the figures.
_Parts = list[tuple[str, str, str, Summary]]

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&#~$]")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}\allowbreak{}",
    }
    # A bracket or star that starts a row would be read as an option of the line break before it.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "≤": r"$\leq$"}
    | {"†": r"$^\dagger$", "‡": r"$^\ddagger$", "§": r"$^\S$", "¶": r"$^\P$"}
)
_SCORE_COLUMNS = (
    "system,split,seeds,breakdown,group,n,metric,value,deviation,original,drop_points,drop_points_low,"
    "drop_points_high,drop_relative,drop_relative_low,drop_relative_high,drop_is,marks,share_n,share_low,share_high,share_chance"
)
_COMPARISON_COLUMNS = (
    "split,metric,system,score,against,difference,low,high,p,pairs,not_paired,marks,"
    "drop_difference,drop_low,drop_high,drop_p,drop_p_holm"
)


def exports(systems: Sequence[System], comparisons: Sequence[SideBySide], metric: str) -> dict[str, str]:
    """Each file's name and text."""
    sections = [(_SUMMARY, [paper_table({system.name: system.results for system in systems}, metric)], list[str]())]
    sections += [(system.name, result_tables(system.results), _notes(system)) for system in systems]
    if tables := comparison_tables(comparisons):
        sections.append(("Systems", tables, [TESTS]))
    files = {
        "results.md": "\n".join(markdown_tables(*section) for section in sections),
        "results.tex": "% Needs \\usepackage{booktabs,graphicx}.\n"
        + "\n".join(latex_tables(*section, label=f"urqa-{at}") for at, section in enumerate(sections)),
        "results.csv": _csv(_SCORE_COLUMNS, _score_rows(systems, _headlines)),
        BREAKDOWNS: _csv(_SCORE_COLUMNS, _score_rows(systems, _breakdowns)),
    }
    if comparisons:
        files["comparisons.csv"] = _csv(_COMPARISON_COLUMNS, map(_comparison_row, comparisons))
    return files


def _notes(system: System) -> list[str]:
    return [*result_notes(system.results), f"Signature: {system.results.signature}"]


def _one_line(text: str) -> str:
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def markdown_tables(name: str, tables: list[Table], notes: list[str]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _one_line(text))

    lines = [f"## {escaped(name)}", ""]
    for title, header, rows, left in tables:
        rule = ["---" if column < left else "---:" for column in range(len(header))]
        grid = [list(map(escaped, header)), rule, *(list(map(escaped, row)) for row in rows)]
        lines += [f"### {escaped(title)}", "", *(f"| {' | '.join(row)} |" for row in grid), ""]
    return "\n".join([*lines, *(f"- {escaped(note)}" for note in notes), ""])


def latex_tables(name: str, tables: list[Table], notes: list[str], label: str = "urqa") -> str:
    def escaped(text: str) -> str:
        return _one_line(text).translate(_LATEX)

    def line(cells: list[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    lines = []
    for number, (title, header, rows, left) in enumerate(tables, 1):
        lines += [
            r"\begin{table*}\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(header) - left)}}}",
            *(r"\toprule", line(header), r"\midrule", *map(line, rows), r"\bottomrule"),
            r"\end{tabular}}",
            rf"\caption{{{escaped(title if name is _SUMMARY else f'{name}: {title}')}}}",
            rf"\label{{tab:{label}-{number}}}",
            r"\end{table*}",
            "",
        ]
    return "\n".join([*lines, *(rf"\noindent {escaped(f'{name}: {note}')}\par" for note in notes), ""])


def _csv(columns: str, rows: Iterable[Sequence[_Cell]]) -> str:
    def inert(cell: _Cell) -> _Cell:
        """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
        if not isinstance(cell, str):
            return cell
        text = _one_line(cell)
        return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text

    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows([columns.split(","), *(map(inert, row) for row in rows)])
    return file.getvalue()


def _headlines(system: System, family: FamilyResult) -> _Parts:
    """A rule's row has a name of its own, so that system, split and metric still name one row."""
    return [(family.name, "", "", family), *((rule_name(family, r), r.by, r.name, r) for r in family.rules)]


def _breakdowns(system: System, family: FamilyResult) -> _Parts:
    seeds = family.splits if len(family.splits) > 1 else []
    groups: _Parts = [(family.name, group.by, group.name, group) for group in family.groups]
    return [*groups, *((family.name, "seed", name, system.results.split(name)) for name in seeds)]


def _score_rows(systems: Sequence[System], parts: Callable[[System, FamilyResult], _Parts]) -> Iterator[list[_Cell]]:
    for system, family in ((each, family) for each in systems for family in each.results.families):
        for split, breakdown, group, part in parts(system, family):
            where: list[_Cell] = [system.name, split, len(family.splits), breakdown, group]
            about = [family.drop_is, "; ".join(system.marks(family, part if isinstance(part, Group) else None))]
            # The share of right answers is called "em" whichever score counted them.
            shares = {right_by(system.results.metric) if name == "em" else name: s for name, s in part.shares.items()}
            deviations = family.deviations if part is family else {}
            for metric, value in (part.scores | part.measures).items():
                if value is not None:
                    figures = [value, deviations.get(metric), *_drop_cells(part.drops.get(metric))]
                    share = shares.get(metric)
                    yield [*where, share.n if share else part.n, metric, *figures, *about, *_share_cells(share)]


def _share_cells(share: Share | None) -> list[_Cell]:
    return [share.n, *share.interval, share.chance] if share else [None] * 4


def _drop_cells(drop: Drop | None) -> list[_Cell]:
    if drop is None:
        return [None] * 7
    none = (None, None)
    return [drop.original, drop.points, *(drop.points_interval or none), drop.relative, *(drop.interval or none)]


def _comparison_row(row: SideBySide) -> list[_Cell]:
    test = row.test
    figures: list[_Cell] = [test.difference, *test.interval, test.p, test.n] if test else [None] * 5
    drops: list[_Cell] = [own.difference, *own.interval, own.p, row.drop_p] if (own := row.drop_test) else [None] * 5
    names: list[_Cell] = [row.split, row.metric, row.system, row.score, row.against]
    return [*names, *figures, row.unpaired, "; ".join(row.marks), *drops]
