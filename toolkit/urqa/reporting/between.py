"""Findings about two systems: where they differ, and whether one's lead changes on a split."""

from collections.abc import Iterator, Sequence

from urqa.reporting.comparison import SIGNIFICANT, SideBySide
from urqa.reporting.phrases import Finding, capital, interval, p_value, points, vanishes
from urqa.scoring.names import SCORE_NAMES, STRICT
from urqa.scoring.significance import PairedTest, holm

# Differences in drops that get a finding of their own.
_TOLD = 2
_WORDING = "vanishes under lenient matching, so it comes from the wording of the answers"


def comparison_findings(comparisons: Sequence[SideBySide], metric: str) -> list[Finding]:
    """A warning about what could not be paired, and then each pair of systems."""
    unpaired: dict[tuple[str, str], dict[str, None]] = {}
    pairs: dict[tuple[str, str | None], list[SideBySide]] = {}
    for row in comparisons:
        if row.unpaired:
            unpaired.setdefault((row.system, row.unpaired), {})[row.split] = None
        elif row.test:
            pairs.setdefault((row.system, row.against), []).append(row)
    warnings = [
        Finding(
            f"{system} is not paired with the runs before it: {reason}.",
            f"Its scores are not comparable with theirs on {', '.join(splits)}.",
            "warning",
        )
        for (system, reason), splits in unpaired.items()
    ]
    return [*warnings, *(finding for rows in pairs.values() for finding in _of_pair(rows, metric))]


def _of_pair(rows: list[SideBySide], metric: str) -> Iterator[Finding]:
    """The first split, the largest gap if that is another, and the drops."""
    lenient = {row.split: row for row in rows if row.metric == "lenient_em" and metric in STRICT}
    tested = [(row, row.test) for row in rows if row.metric == metric and row.test]
    if not tested:
        return
    corrected = holm([test.p for _, test in tested])
    clear = [pair for pair, p in zip(tested, corrected, strict=True) if p < SIGNIFICANT]
    largest = max(clear, key=lambda pair: abs(pair[1].difference), default=tested[0])
    for row, test in [largest] if largest is tested[0] else [largest, tested[0]]:
        heading = "Largest gap" if clear and row is largest[0] and len(tested) > 1 else "Comparison"
        yield _difference(row, test, lenient.get(row.split), heading)
    drops = [(row, row.drop_test) for row, _ in tested if row.drop_test]
    changed = sorted((pair for pair in drops if pair[0].drops_differ), key=lambda pair: -abs(pair[1].difference))
    for row, test in changed[:_TOLD]:
        yield _drop_difference(row, test, lenient.get(row.split))
    if others := [row.split for row, _ in changed[_TOLD:]]:
        yield Finding(f"Their drops also differ on {', '.join(others)}.", heading="Drops")
    if drops and not changed:
        row, test = max(drops, key=lambda pair: abs(pair[1].difference))
        text = f"No split clearly changes the gap between {row.system} and {row.against} in {SCORE_NAMES[metric]}."
        yield Finding(text, f"Their drops differ most on {row.split}. {_corrected(row, test)}", heading="Drops")


def _difference(row: SideBySide, test: PairedTest, lenient: SideBySide | None, heading: str) -> Finding:
    claim = f"{row.system} and {row.against} do not clearly differ"
    if row.significant:
        claim = f"{row.system} is {points(test.difference)} {'above' if test.difference > 0 else 'below'} {row.against}"
    text = f"{claim} in {SCORE_NAMES[row.metric]} on {row.split}."
    detail = f"{_figures(test)}, p {p_value(test.p)}, {test.n:,} pairs."
    if row.significant and lenient and lenient.test:
        is_gone = vanishes(test.difference, lenient.test.difference, is_clear=lenient.significant)
        text += f" The difference {_WORDING}." * is_gone
        detail += f" {capital(SCORE_NAMES[lenient.metric])}: {_figures(lenient.test).lower()}." * is_gone
    return Finding(text, detail, marks=row.marks, heading=heading)


def _drop_difference(row: SideBySide, test: PairedTest, lenient: SideBySide | None) -> Finding:
    loser, other = (row.system, row.against) if test.difference > 0 else (row.against, row.system)
    text = f"On {row.split}, {loser} loses {points(test.difference)} more {SCORE_NAMES[row.metric]} than {other} does."
    if lenient and lenient.drop_test:
        is_gone = vanishes(test.difference, lenient.drop_test.difference, is_clear=lenient.drops_differ)
        text += f" The difference {_WORDING}." * is_gone
    return Finding(text, _corrected(row, test), marks=row.marks, heading="Drops")


def _figures(test: PairedTest) -> str:
    return f"Difference {test.difference:+z.1f}, {interval(test.interval)}"


def _corrected(row: SideBySide, test: PairedTest) -> str:
    extra = f"The extra drop of {row.system} is {test.difference:+z.1f}, {interval(test.interval)}"
    return f"{extra}, {test.n:,} pairs, p {p_value(row.drop_p or 0)} after Holm's correction for the splits."
