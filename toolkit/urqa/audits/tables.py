"""An audit as rows of text, for the terminal and the report."""

from collections.abc import Sequence

from urqa.audits.common import Flagged
from urqa.audits.position import Shares
from urqa.audits.retrieval import TOP
from urqa.audits.summary import SplitAudit
from urqa.core.table import Table

MISSING = "n/a"


def overview(audits: Sequence[SplitAudit]) -> Table:
    """One line per split."""
    header = ["split", "n", "first sentence", "position only", "chance", "word overlap", "entity type", "label faults"]
    rows = []
    for audit in audits:
        position, faulty = audit.position, audit.label_health.faulty
        name = audit.name + " (position of answers)" * (position.basis == "answer sentences")
        shares = position.first_sentence_share, position.position_only, position.chance
        shortcuts = audit.word_overlap.share, audit.entity_type.gold.share
        faults = _count(None if faulty is None else len(faulty))
        rows.append([name, _count(audit.n), *map(_share, shares + shortcuts), faults])
    return Table("Audit", header, rows)


def among_rivals(audits: Sequence[SplitAudit]) -> list[Table]:
    """A table if any split has rivals, with a line for each that does."""
    picks = {audit.name: audit.rivals for audit in audits if audit.rivals.n}
    names = [name.replace("_", " ") for each in [*picks.values()][:1] for name in each.shares]
    rows = [[name, _count(each.n), *map(_share, [each.chance, *each.shares.values()])] for name, each in picks.items()]
    return [Table("The true answer among its rivals, picked by", ["split", "n", "chance", *names], rows)] * bool(rows)


def details(audit: SplitAudit) -> list[Table]:
    """The tables of one split that have something to show."""
    return [table for table in (_position(audit), _checks(audit), _priors(audit)) if table.rows]


def _position(audit: SplitAudit) -> Table:
    position = audit.position
    overall = Shares(position.facts, position.first_sentence_share, position.other_sentence_share)
    rows = [
        [name, _count(shares.facts), _share(shares.first_sentence_share), _share(shares.other_sentence_share)]
        for name, shares in (*position.by_type.items(), ("all", overall))
        if shares.facts
    ]
    return Table(f"Position of {position.basis}", ["question type", "facts", "first sentence", "other"], rows)


def _checks(audit: SplitAudit) -> Table:
    position, overlap, health = audit.position, audit.word_overlap, audit.label_health
    by_answers = position.basis == "answer sentences"
    checks = {
        "its answer is in a first sentence" if by_answers else "first sentences alone support it": Flagged.of(
            position.ids, position.checked
        ),
        "word overlap around the answer": Flagged.of(overlap.ids, overlap.bridge or 0),
        "one candidate in the gold paragraphs": audit.entity_type.gold,
        "one candidate in the whole context": audit.entity_type.context,
        "answer missing from the context": health.answer_missing,
        "supporting fact past its paragraph": health.dangling_fact,
        "gold paragraph missing": health.gold_missing,
        "answer contradicts its evidence": health.contradicted,
    }
    if (retrieval := audit.retrieval).checked:
        name = f"BM25 finds the last paragraph (top {TOP} of {retrieval.passages:,})"
        checks[name] = Flagged.of(retrieval.ids, retrieval.checked)
    if health.shared.checked:
        checks["also in another input"] = health.shared
    rows = [[name, _count(c.flagged), _count(c.checked), _share(c.share)] for name, c in checks.items()]
    return Table("Shortcuts and label health", ["question", "flagged", "checked", "share"], rows)


def _priors(audit: SplitAudit) -> Table:
    priors = {"yes": audit.answer_priors.yes, "first option": audit.answer_priors.first_option}
    rows = [
        [f"{answer} ({form})", _count(balance.n), _share(balance.share)]
        for answer, prior in priors.items()
        for form, balance in [*prior.by_form.items(), *[("all", prior)] * (len(prior.by_form) > 1)]
    ]
    return Table("Answer priors", ["answer (question form)", "questions", "share"], rows)


def _share(value: float | None) -> str:
    return MISSING if value is None else f"{value:.1f}%"


def _count(value: int | None) -> str:
    return MISSING if value is None else f"{value:,}"
