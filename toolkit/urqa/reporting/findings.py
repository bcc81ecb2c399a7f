"""Results in plain words. A change is called a fall or a rise only if its 95% interval excludes zero."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from urqa.reporting.comparison import Comparison, p_value
from urqa.reporting.systems import System
from urqa.results import Drop, FamilyResult
from urqa.scoring.names import MEASURE_NAMES, SCORE_NAMES

_EXACT = ("em", "sp_em", "para_em", "evi_em")
_TONES = ("warning", "bad", "neutral", "good")


class Finding(Struct, frozen=True, kw_only=True):
    text: str
    detail: str = ""
    tone: Literal["warning", "bad", "neutral", "good"] = "neutral"
    system: str | None = None
    split: str | None = None
    marks: list[str] = []
    # In points; larger findings come first.
    size: float = 0


def findings(system: System) -> list[Finding]:
    """What is wrong with the run, then the weaknesses from the largest down, then what held."""
    found = list(_warnings(system))
    steady = []
    for family in system.results.families:
        finding = _measured(family) or _changed(family)
        if finding:
            text, detail, tone, size = finding
            marks = system.marks(family)
            found.append(
                Finding(
                    text=text, detail=detail, tone=tone, system=system.name, split=family.name, marks=marks, size=size
                )
            )
        elif family.drops:
            steady.append(family)
    if steady:
        found.append(_steady(system, steady))
    if not any(family.drops for family in system.results.families):
        found += _unpaired(system)
    return sorted(found, key=lambda finding: (_TONES.index(finding.tone), -finding.size))


def comparison_findings(comparisons: Sequence[Comparison]) -> list[Finding]:
    """Answer EM on the first split that each pair of systems shares, and a warning about what could not be paired."""
    found: dict[tuple[str, str | None], Finding] = {}
    for row in comparisons:
        if row.metric == "em" and row.test:
            found.setdefault((row.system, row.against), _difference(row))
    unpaired = dict.fromkeys((row.system, row.unpaired) for row in comparisons if row.unpaired)
    warnings = [
        Finding(
            text=f"{system} is not paired with the runs before it: {reason}.",
            detail="Its scores there are not comparable with theirs: "
            + ", ".join(dict.fromkeys(r.split for r in comparisons if (r.system, r.unpaired) == (system, reason)))
            + ".",
            tone="warning",
        )
        for system, reason in unpaired
    ]
    return warnings + list(found.values())


def _difference(row: Comparison) -> Finding:
    assert row.test
    gap, (low, high) = row.test.difference, row.test.interval
    text = f"{row.system} and {row.against} do not clearly differ in answer EM on {row.split}."
    if row.significant:
        text = f"{row.system} is {_points(gap)} {'above' if gap > 0 else 'below'} {row.against} in answer EM on {row.split}."
    detail = f"Difference {gap:+z.1f} (95% interval {low:z.1f} to {high:z.1f}), p = {p_value(row.test.p)}"
    return Finding(text=text, detail=f"{detail}, on {row.test.n:,} pairs.", marks=row.marks)


_Said = tuple[str, str, Literal["bad", "neutral", "good"], float]


def _changed(family: FamilyResult) -> _Said | None:
    """The split's largest clear change in an exact-match score, a fall before a rise."""
    when = f"when {family.when}" if family.when else f"on {family.name}"
    clear = {name: drop for name in _EXACT if (drop := family.drops.get(name)) and is_clear(drop)}
    answer = family.drops.get("em")
    if not clear:
        # A system that was never right has nothing to lose.
        if family.drop_is == "good" and answer and answer.original:
            text = f"Answer EM does not clearly fall {when}, although a sound system's would."
            return text, _figures("em", family), "bad", answer.score
        return None
    name = max(clear, key=lambda name: (clear[name].points > 0, abs(clear[name].points)))
    points = clear[name].points
    expected = points > 0 and family.drop_is == "good"
    text = f"{_capital(SCORE_NAMES[name])} {'falls' if points > 0 else 'rises'} {_points(points)} {when}"
    detail = " ".join(_figures(shown, family) for shown in dict.fromkeys([name, "em"]) if shown in family.drops)
    if expected:
        return f"{text}, as it should.", detail, "good", points
    return f"{text}.", detail, "bad" if points > 0 or family.drop_is == "good" else "neutral", abs(points)


def _measured(family: FamilyResult) -> _Said | None:
    """A probe with a score of its own is judged by that score."""
    measures = {name: value for name, value in family.measures.items() if value is not None}
    when = f"when {family.when}"
    if (share := measures.get("still_answered")) is not None:
        text, shown = f"{_share(share)} of questions are still answered {when}.", ["still_answered_of_right", "chance"]
        excess = share - measures.get("chance", 0)
    elif (share := measures.get("old_answer")) is not None:
        text, shown, excess = f"{_share(share)} of answers stay the old one {when}.", [], share
    elif (share := measures.get("final_right_hop_wrong")) is not None:
        text, excess = f"{_share(share)} of questions have the final answer right but a hop wrong.", share
        shown = ["final_wrong_hops_right", "all_hops_right"]
    else:
        return None
    details = [f"{_capital(MEASURE_NAMES[name])}: {measures[name]:.1f}%." for name in shown if name in measures]
    if not shown and "em" in family.drops:
        details.append(_figures("em", family))
    return text, " ".join(details), "bad" if excess > 0 else "good", max(excess, 0)


def _figures(name: str, family: FamilyResult) -> str:
    drop = family.drops[name]
    text = f"{_capital(SCORE_NAMES[name])} {drop.original:.1f} → {drop.score:.1f}"
    if drop.points_interval:
        text += (
            f" (drop {drop.points:z.1f}, 95% interval {drop.points_interval[0]:z.1f} to {drop.points_interval[1]:z.1f})"
        )
    chance = family.measures.get("chance")
    return f"{text}; guessing gives {chance:.1f}." if name == "em" and chance is not None else f"{text}."


def is_clear(drop: Drop) -> bool:
    return drop.points_interval is not None and (drop.points_interval[0] > 0 or drop.points_interval[1] < 0)


def _steady(system: System, families: list[FamilyResult]) -> Finding:
    names = [f"{f.name} ({', '.join(marks)})" if (marks := system.marks(f)) else f.name for f in families]
    highs = [d.points_interval[1] for f in families for n in _EXACT if (d := f.drops.get(n)) and d.points_interval]
    detail = f"The intervals still allow a fall of up to {_points(max(highs))}." if max(highs, default=0) > 0 else ""
    return Finding(
        text=f"No exact-match score clearly changes on {', '.join(names)}.", detail=detail, system=system.name
    )


def _warnings(system: System) -> Iterator[Finding]:
    results = system.results
    if not results.complete:
        failed = sum(split.failed for split in results.splits)
        yield Finding(
            text="The run is incomplete, so its figures may change.",
            detail=f"The system failed on {f'{failed:,}' if failed else 'some'} questions of "
            f"{'the scored splits' if failed else 'splits that have no scores'}. They are left out, not counted as wrong.",
            tone="warning",
            system=system.name,
        )
    if missing := sum(split.missing.get("answer", 0) for split in results.splits):
        text = f"Missing answers count as wrong: {missing:,} of {sum(split.n for split in results.splits):,}."
        yield Finding(text=text, tone="warning", system=system.name)


def _unpaired(system: System) -> Iterator[Finding]:
    for family in system.results.families:
        shown = [f"{SCORE_NAMES[n]} is {value:.1f}" for n in _EXACT if (value := family.scores.get(n)) is not None]
        if shown:
            yield Finding(
                text=f"On {family.name}, {', '.join(shown)}.",
                detail="There are no drops, which take a suite's original split and at least one other.",
                system=system.name,
                split=family.name,
                marks=system.marks(family),
            )


def _points(value: float) -> str:
    return f"{abs(value):.0f} points" if abs(value) >= 9.95 else f"{abs(value):.1f} points"


def _share(value: float) -> str:
    return f"{value:.1f}%"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
