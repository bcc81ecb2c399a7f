from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import JsonFlag, print_json, print_tables
from urqa.cli.suite_options import AnnotationsFile
from urqa.core.errors import UrqaError
from urqa.core.table import Table
from urqa.runtime.logs import log

if TYPE_CHECKING:
    from urqa.audits.inputs import Audit
    from urqa.audits.summary import SplitAudit

# Apart from 1 (bad input) and 2 (bad usage), so that a CI job can tell them apart.
OVER_LIMIT = 3


def command(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Files, suites, Hugging Face datasets (hf:NAME[:CONFIG]:SPLIT) or 'sample'."
        ),
    ],
    json: JsonFlag = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write audit.json and the plots here.")] = None,
    shortcut_free: Annotated[
        bool,
        typer.Option(
            "--shortcut-free", help="Also write each split without what position, word_overlap and entity_type flag."
        ),
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AUDIT",
            help="Write each split without what this audit flags: one of those three, answer_prior or label_health.",
        ),
    ] = None,
    threshold: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIGURE=MAX",
            help=f"Exit with {OVER_LIMIT} if a figure of the JSON is higher, as in position.above_chance=3.",
        ),
    ] = None,
    ner: Annotated[
        str | None, typer.Option(metavar="spacy:NAME|flair:NAME", help="Find people and places with this tagger.")
    ] = None,
    annotations: AnnotationsFile = None,
    column: Columns = None,
) -> None:
    """Measure a dataset's shortcuts, answer priors and label faults."""
    from urqa.audits.inputs import audit_bias
    from urqa.audits.summary import SHORTCUTS

    limits = dict(map(_limit, threshold or ()))
    dropped = [*(SHORTCUTS if shortcut_free else ()), *(without or ())]
    inputs = [mapped(source, column) for source in sources]
    audit = audit_bias(*inputs, out=out, without=dropped, limits=limits, ner=ner, annotations=annotations)
    if json:
        print_json(audit)
    else:
        print_audit(*audit.splits)
    if out:
        _log_files(audit, out)
    for breach in audit.breaches:
        found = "could not be measured" if breach.value is None else f"is {breach.value:g}"
        log.warning("%s: %s %s, and its threshold is %g.", breach.split, breach.figure, found, breach.limit)
    if audit.breaches:
        raise typer.Exit(OVER_LIMIT)


def print_audit(*audits: "SplitAudit") -> None:
    """Print a line for each split, and the details of each but a suite's derived ones."""
    from urqa.audits.tables import among_rivals, details, overview

    print_tables([overview(audits), *among_rivals(audits)])
    for audit in audits:
        if audit.derived:
            continue
        for title, header, rows, _ in details(audit):
            print_tables([Table(f"{title}: {audit.name}", header, rows)])
        for note in audit.notes:
            log.info("%s: %s", audit.name, note)


def _limit(text: str) -> tuple[str, float]:
    figure, _, value = text.partition("=")
    try:
        return figure.strip(), float(value.strip().removesuffix("%"))
    except ValueError as error:
        raise UrqaError(f"--threshold {text} is not FIGURE=MAX. An example: position.above_chance=3.") from error


def _log_files(audit: "Audit", out: Path) -> None:
    log.info("The flagged ids are in %s.", out / "audit.json")
    for subset in audit.subsets:
        if subset.file:
            kept, audits = f"{subset.kept:,}", ", ".join(subset.without)
            log.info("%s holds the %s questions that none of these flags: %s.", out / subset.file, kept, audits)
        else:
            reason = "every question is flagged" if subset.without else "none of these audits applies"
            log.warning("%s: %s, so no subset was written.", subset.split, reason)
