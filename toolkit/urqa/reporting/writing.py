"""`report`: from runs to the page and the tables on disk."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from urqa.core.errors import UrqaError
from urqa.reporting.between import comparison_findings
from urqa.reporting.comparison import SideBySide, compare_systems
from urqa.reporting.exports import exports
from urqa.reporting.findings import findings
from urqa.reporting.headline import leading_scores
from urqa.reporting.page import render_page
from urqa.reporting.phrases import Finding
from urqa.reporting.systems import read_systems
from urqa.runtime.files import StrPath, atomic_write
from urqa.runtime.folder import updating

# How the template starts, and so how an earlier report is known.
_OPENING = b'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="generator" content="urqa '


class Report(Struct, frozen=True, kw_only=True):
    path: Path
    tables: list[Path]
    findings: list[Finding]
    comparisons: list[SideBySide]
    # How many questions flipped, over all runs and splits, and how many of them the page has room for.
    flips: int
    flips_shown: int


def report(
    *runs: StrPath,
    out: StrPath,
    tables: StrPath | None = None,
    names: Sequence[str] | None = None,
    metric: str | None = None,
) -> Report:
    """Write the page `out` about run folders from `score` or `evaluate`.

    `tables` is a folder for results.md, results.tex and the CSV files, which the page also offers for download.
    `names` has one name for each run's system, in place of its model or folder. `metric` is the score behind the
    findings and the first tables, by default the one that the runs were scored by.
    """
    path = Path(out)
    _check_target(path)
    systems = read_systems(runs, names, metric)
    comparisons, metric = compare_systems(systems), systems[0].metric
    leading = next(iter(leading_scores(systems[0].results, metric)), "em")
    found = comparison_findings(comparisons, leading)
    found += [replace(each, system=system.name) for system in systems for each in findings(system.results, metric)]
    files = exports(systems, comparisons, leading)
    page = render_page(systems, found, comparisons, files)
    written = []
    if tables is not None:
        with updating(tables) as folder:
            for name, text in files.items():
                folder.write(name, text.encode())
                written.append(folder.path / name)
    with atomic_write(path) as file:
        file.write(page.html)
    return Report(
        path=path,
        tables=written,
        findings=found,
        comparisons=comparisons,
        flips=page.flips,
        flips_shown=page.flips_shown,
    )


def _check_target(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise UrqaError(
            f"{path} is not the name of an HTML file. Give FILE.html; --tables DIR writes Markdown, CSV and LaTeX."
        )
    if path.exists():
        with path.open("rb") as file:
            # An empty file, as from mktemp, has nothing to lose.
            if file.read(len(_OPENING)) not in (_OPENING, b""):
                raise UrqaError(f"{path} is not a report by urqa, so it will not be overwritten. Choose another name.")
