"""Results in plain words. A change is called a fall or a rise only if its 95% interval excludes zero."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from urqa.reporting.comparison import Comparison, p_value
from urqa.reporting.systems import System
from urqa.results import Drop, FamilyResult
from urqa.scoring.bootstrap import PairedTest
from urqa.scoring.names import EXACT_SCORES, MEASURE_NAMES, SCORE_NAMES

Tone = Literal["warning", "bad", "neutral", "good"]

_TONES = ("warning", "bad", "neutral", "good")
# A probe's own score has no interval, so it counts as a weakness from this many points above a sound system's.
_MARGIN = 5


class Finding(Struct, frozen=True):
    text: str
    detail: str = ""
    tone: Tone = "neutral"
    # In points; larger findings come first.
    size: float = 0
    system: str | None = None
    split: str | None = None
    marks: list[str] = []


def findings(system: System) -> list[Finding]:
    """What is wrong with the run, then the weaknesses from the largest down, then what held."""
    families = system.results.families
    paired = any(family.drops for family in families)
    found = list(_warnings(system))
    steady = []
    for family in families:
        if finding := _measured(family) or (_changed(family) if paired else _scored(family)):
            found.append(replace(finding, split=family.name, marks=system.marks(family)))
        elif family.drops:
            steady.append(family)
    if steady:
        found.append(_steady(system, steady))
    found.sort(key=lambda finding: (_TONES.index(finding.tone), -finding.size))
    return [replace(finding, system=system.name) for finding in found]


def comparison_findings(comparisons: Sequence[Comparison]) -> list[Finding]:
    """A warning about what could not be paired, and answer EM on the first split that two systems share."""
    unpaired: dict[tuple[str, str], dict[str, None]] = {}
    differences: dict[tuple[str, str | None], Finding] = {}
    for row in comparisons:
        if row.unpaired:
            unpaired.setdefault((row.system, row.unpaired), {})[row.split] = None
        elif row.metric == "em" and row.test:
            differences.setdefault((row.system, row.against), _difference(row, row.test))
    warnings = [
        Finding(
            f"{system} is not paired with the runs before it: {reason}.",
            f"Its scores are not comparable with theirs on {', '.join(splits)}.",
            "warning",
        )
        for (system, reason), splits in unpaired.items()
    ]
    return [*warnings, *differences.values()]


def is_clear(drop: Drop) -> bool:
    return drop.points_interval is not None and (drop.points_interval[0] > 0 or drop.points_interval[1] < 0)


def _difference(row: Comparison, test: PairedTest) -> Finding:
    claim = f"{row.system} and {row.against} do not clearly differ"
    if row.significant:
        claim = (
            f"{row.system} is {_points(test.difference)} {'above' if test.difference > 0 else 'below'} {row.against}"
        )
    detail = f"Difference {test.difference:+z.1f}, {_interval(test.interval)}, p {p_value(test.p)}, {test.n:,} pairs."
    return Finding(f"{claim} in answer EM on {row.split}.", detail, marks=row.marks)


def _changed(family: FamilyResult) -> Finding | None:
    """The split's largest clear change in an exact-match score, a fall before a rise."""
    when = f"when {family.when}" if family.when else f"on {family.name}"
    clear = {name: drop.points for name in EXACT_SCORES if (drop := family.drops.get(name)) and is_clear(drop)}
    excess = _above_chance(family)
    if not clear:
        # A system that does no better than guessing has nothing to lose.
        if family.drop_is == "good" and "em" in family.drops and excess >= _MARGIN:
            text = f"Answer EM does not clearly fall {when}, although a sound system's would."
            return Finding(text, _figures("em", family), "bad", excess)
        return None
    name = max(clear, key=lambda name: (clear[name] > 0, abs(clear[name])))
    points = clear[name]
    text = f"{_capital(SCORE_NAMES[name])} {'falls' if points > 0 else 'rises'} {_points(points)} {when}"
    detail = " ".join(_figures(shown, family) for shown in dict.fromkeys([name, "em"]) if shown in family.drops)
    if family.drop_is == "bad":
        return Finding(f"{text}.", detail, "bad" if points > 0 else "neutral", abs(points))
    if points < 0:
        return Finding(f"{text}, although a sound system's would fall.", detail, "bad", excess)
    if "chance" in family.measures and excess >= _MARGIN:
        return Finding(f"{text}, but stays {_points(excess)} above guessing.", detail, "bad", excess)
    return Finding(f"{text}, as it should.", detail, "good", points)


def _measured(family: FamilyResult) -> Finding | None:
    """A probe with a score of its own is judged by that score."""
    measures = {name: value for name, value in family.measures.items() if value is not None}

    def others(*names: str) -> str:
        return " ".join(
            f"{_capital(MEASURE_NAMES[name])}: {measures[name]:.1f}%." for name in names if name in measures
        )

    answer = _figures("em", family) if "em" in family.drops else ""
    if (share := measures.get("still_answered")) is not None:
        text, excess = f"of questions are still answered when {family.when}", _above_chance(family)
        detail = f"{others('still_answered_of_right')} {answer}".strip()
    elif (share := measures.get("old_answer")) is not None:
        text, excess, detail = f"of changed questions get the old answer when {family.when}", share, answer
        # A system can fail on invented names without recalling the old ones.
        if (changed := _changed(family)) and changed.tone == "bad" and changed.size > share:
            return replace(changed, detail=f"{others('old_answer')} {changed.detail}")
    elif (share := measures.get("final_right_hop_wrong")) is not None:
        text, excess = "of questions have the final answer right but a hop wrong", share
        detail = others("final_wrong_hops_right", "all_hops_right")
    else:
        return None
    return Finding(f"{share:.1f}% {text}.", detail, "bad" if excess >= _MARGIN else "neutral", max(excess, 0))


def _scored(family: FamilyResult) -> Finding | None:
    shown = [
        f"{SCORE_NAMES[name]} is {value:.1f}" for name in EXACT_SCORES if (value := family.scores.get(name)) is not None
    ]
    detail = "There are no drops, which take a suite's original split and at least one other."
    return Finding(f"On {family.name}, {', '.join(shown)}.", detail) if shown else None


def _steady(system: System, families: list[FamilyResult]) -> Finding:
    names = [f"{f.name} ({', '.join(marks)})" if (marks := system.marks(f)) else f.name for f in families]
    highs = [
        d.points_interval[1] for f in families for n in EXACT_SCORES if (d := f.drops.get(n)) and d.points_interval
    ]
    detail = f"The intervals still allow a fall of up to {_points(max(highs))}." if max(highs, default=0) > 0 else ""
    return Finding(f"No exact-match score clearly changes on {', '.join(names)}.", detail)


def _warnings(system: System) -> Iterator[Finding]:
    splits = system.results.splits
    if not system.results.complete:
        detail = "Questions on which the system failed are left out, and not counted as wrong."
        if failed := sum(split.failed for split in splits):
            detail += f" The scored splits lack {failed:,}."
        yield Finding("The run is incomplete, so its figures may change.", detail, "warning")
    if missing := sum(split.missing.get("answer", 0) for split in splits):
        total = sum(split.n for split in splits)
        yield Finding(f"Missing answers count as wrong: {missing:,} of {total:,}.", tone="warning")


def _above_chance(family: FamilyResult) -> float:
    return (family.scores.get("em") or 0) - (family.measures.get("chance") or 0)


def _figures(name: str, family: FamilyResult) -> str:
    drop = family.drops[name]
    text = f"{_capital(SCORE_NAMES[name])} {drop.original:.1f} → {drop.score:.1f}"
    if drop.points_interval:
        text += f" (drop {drop.points:z.1f}, {_interval(drop.points_interval)})"
    chance = family.measures.get("chance")
    return f"{text}; guessing gives {chance:.1f}." if name == "em" and chance is not None else f"{text}."


def _interval(ends: tuple[float, float]) -> str:
    return f"95% interval {ends[0]:z.1f} to {ends[1]:z.1f}"


def _points(value: float) -> str:
    return f"{abs(value):.0f} points" if abs(value) >= 9.95 else f"{abs(value):.1f} points"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
