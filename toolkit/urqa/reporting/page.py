"""Filling in templates/report/page.html."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from urqa.audits.plots import position_plots
from urqa.audits.summary import SplitAudit
from urqa.audits.tables import details
from urqa.core.table import Table
from urqa.core.version import VERSION
from urqa.datasets.registry import DATASETS
from urqa.reporting.comparison import STAR, TESTS, SideBySide, comparison_tables
from urqa.reporting.drops import drop_panels
from urqa.reporting.excerpts import Excerpt, is_probe, read_excerpts
from urqa.reporting.exports import BREAKDOWNS
from urqa.reporting.flips import choose_flips, flips_json, wanted_records
from urqa.reporting.phrases import Finding
from urqa.reporting.systems import System
from urqa.reporting.traces import choose_traces
from urqa.results import Results
from urqa.runtime.files import TEMPLATES, read_text
from urqa.runtime.logs import log
from urqa.scoring.names import SCORE_NAMES
from urqa.scoring.tables import result_notes, result_tables

# The flipped questions get what the rest of the page leaves of this.
PAGE_BYTES = 4_800_000

_FOLDER = TEMPLATES / "report"


class RenderedPage(NamedTuple):
    html: bytes
    flips: int
    flips_shown: int


class _AuditSection(NamedTuple):
    split: str
    n: int
    systems: list[str]
    fewer: list[str]
    plots: dict[str, str]
    tables: list[Table]
    notes: list[str]


def render_page(
    systems: Sequence[System], findings: Sequence[Finding], comparisons: Sequence[SideBySide], files: Mapping[str, str]
) -> RenderedPage:
    candidates, total = choose_flips(systems)
    wanted = wanted_records(candidates)
    traces = {system: chosen for system in systems if (chosen := choose_traces(system))}
    for system, chosen in traces.items():
        wanted.setdefault(system.results.splits[0].data_hash, set()).update(trace.key for trace in chosen)
    excerpts, gaps = read_excerpts(systems, wanted)
    for gap in gaps:
        log.warning("%s", gap)
    scripts = {name: read_text(_FOLDER / f"{name}.js") for name in ("page", "flips")}
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["starred"] = lambda cell: cell.endswith(STAR)
    render = partial(
        environment.get_template("page.html").render,
        version=VERSION,
        systems=systems,
        findings=findings,
        panels=drop_panels(systems),
        side_by_side=comparison_tables(comparisons),
        tables=[(system, result_tables(system.results), result_notes(system.results)) for system in systems],
        downloads={
            name: _data_url("text/plain;charset=utf-8", text.encode())
            for name, text in files.items()
            if name != BREAKDOWNS
        },
        audits=_audit_sections(systems, excerpts),
        gaps=gaps,
        traces=traces,
        excerpts=excerpts,
        score_names={name: SCORE_NAMES[name] for name in systems[0].scores},
        style=read_text(_FOLDER / "style.css"),
        scripts=scripts,
        script_hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts.values()],
        tests=TESTS,
        data=list(dict.fromkeys(_data_name(system.results) for system in systems if system.results.splits)),
        flips_total=total,
    )
    budget = PAGE_BYTES - len(render(flips="", flips_shown=0).encode(errors="replace"))
    flips, shown = flips_json(candidates, excerpts, budget)
    return RenderedPage(render(flips=flips, flips_shown=shown).encode(errors="replace"), total, shown)


def _data_name(results: Results) -> str:
    first = results.splits[0]
    titles = " and ".join(DATASETS[name].title for name in first.datasets or [first.dataset] if name in DATASETS)
    return f"{titles} ({results.gold})" if results.gold else titles


def _fewer(system: System, audit: SplitAudit) -> str | None:
    """Why a run has fewer questions than the audit."""
    results, first = system.results, system.results.splits[0]
    settings = results.settings
    causes = {
        f"--limit {settings.get('limit')} drew them": "limit" in settings,
        f"--budget {settings.get('budget')} drew them": "budget" in settings,
        "only those of the named splits were asked": settings.get("questions") == "paired",
        "only those with a prediction were scored": settings.get("questions") == "predicted",
        f"it was trained on {results.left_out:,} others": results.left_out,
        f"it failed on {first.failed:,} others": first.failed,
    }
    why = ", and ".join(cause for cause, applies in causes.items() if applies) or "the others could not be scored"
    text = f"The audit covers all {audit.n:,} questions of the data. {system.name} was scored on {first.n:,}: {why}."
    return text if first.n != audit.n else None


def _audit_sections(systems: Sequence[System], excerpts: Mapping[str, Excerpt]) -> list[_AuditSection]:
    """One for each dataset, however many systems were scored on it."""
    by_data: dict[str, list[System]] = {}
    for system in systems:
        if system.results.splits:
            by_data.setdefault(system.results.splits[0].data_hash, []).append(system)
    sections = []
    for hash, group in by_data.items():
        if hash not in excerpts or not (audit := excerpts[hash].audit):
            continue
        firsts = ((f, system.results.split(f.splits[0])) for system in group for f in system.results.families)
        shown = (split for family, split in firsts if split.data_hash == hash or not is_probe(family))
        positions = {split.name: excerpts[split.data_hash].position for split in shown if split.data_hash in excerpts}
        images = position_plots(positions, "svg", by_type=[group[0].results.splits[0].name])
        plots = {name: _data_url("image/svg+xml", image) for name, image in images.items()}
        names, fewer = [s.name for s in group], [note for system in group if (note := _fewer(system, audit))]
        sections.append(_AuditSection(audit.name, audit.n, names, fewer, plots, details(audit), audit.notes))
    return sections


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
