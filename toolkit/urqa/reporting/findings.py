"""Results in plain words.

A change is called a fall or a rise only if its 95% interval excludes zero, and a probe's share is called a weakness
only if its interval lies above chance.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from urqa.core.prediction import DEPTHS
from urqa.reporting.comparison import SideBySide, p_value
from urqa.reporting.systems import System
from urqa.results import Drop, FamilyResult, Group, Share, Summary
from urqa.scoring.names import ALL_GOLD, EXACT_SCORES, IDENTICAL_CAUSES, MEASURE_NAMES, PROBE_SHARES, SCORE_NAMES
from urqa.scoring.significance import PairedTest
from urqa.scoring.tables import identical_splits

Tone = Literal["warning", "bad", "neutral", "good"]

_TONES = ("warning", "bad", "neutral", "good")
_ADVERSARIAL_RULES = {"invert": "comparisons are inverted", "prune": "bridge questions are cut to their first hop"}
# A question type counts as open below this chance level, in percent.
_OPEN = 5
_JUDGED = (*EXACT_SCORES, ALL_GOLD)


class Finding(Struct, frozen=True):
    text: str
    detail: str = ""
    tone: Tone = "neutral"
    # Points of change, or for a probe's share points above chance. Larger findings come first.
    size: float = 0
    system: str | None = None
    split: str | None = None
    marks: list[str] = []
    rule: str | None = None


def findings(system: System) -> list[Finding]:
    """What is wrong with the run, then the weaknesses from the largest down, then what held."""
    families = system.results.families
    paired = any(family.drops for family in families)
    found = [*_warnings(system), *filter(None, map(_failures, families[:1]))]
    steady = []
    for family in families:
        own = list(_about(system, family, paired))
        identical = _identical(system, [family])
        found += [replace(each, text=f"{each.text} {identical}".rstrip(), split=family.name) for each in own]
        if family.drops and not own:
            steady.append(family)
    if steady:
        found.append(_steady(system, steady))
    found.sort(key=lambda finding: (_TONES.index(finding.tone), -finding.size))
    return [replace(finding, system=system.name) for finding in found]


def comparison_findings(comparisons: Sequence[SideBySide]) -> list[Finding]:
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


def _difference(row: SideBySide, test: PairedTest) -> Finding:
    claim = f"{row.system} and {row.against} do not clearly differ"
    if row.significant:
        claim = (
            f"{row.system} is {_points(test.difference)} {'above' if test.difference > 0 else 'below'} {row.against}"
        )
    detail = f"Difference {test.difference:+z.1f}, {_interval(test.interval)}, p {p_value(test.p)}, {test.n:,} pairs."
    return Finding(f"{claim} in answer EM on {row.split}.", detail, marks=row.marks)


def _about(system: System, family: FamilyResult, paired: bool) -> Iterator[Finding]:
    whole = _measured(family)
    if whole is None and family.drops and family.rules:
        yield from _by_rule(system, family)
    elif whole := whole or (_changed(family, family) if paired else _scored(family)):
        rival = family.shares.get("rival_of_wrong")
        detail = f"{whole.detail} {_share(MEASURE_NAMES['rival_of_wrong'], rival)}" if rival else whole.detail
        if paired and (failures := _failures(family)):
            detail += f" {failures.text}"
        yield replace(whole, detail=detail, marks=system.marks(family))


def _failures(family: FamilyResult) -> Finding | None:
    """Whether the wrong answers come from retrieval or from reading."""
    retrieval, reading = family.measures.get("retrieval_failure"), family.measures.get("reading_failure")
    if retrieval is None or reading is None or not retrieval + reading:
        return None
    share = 100 * retrieval / (retrieval + reading)
    text = f"On {family.name}, {share:.0f}% of wrong answers are retrieval failures, and the rest reading failures."
    detail = (
        f"{retrieval:.1f}% of questions are wrong and lack a gold passage in the top {DEPTHS[-1]}, and {reading:.1f}% "
        f"are wrong with all of them there. {family.measures['right_without_gold']:.1f}% are right although one is "
        "missing, which points to a shortcut or to memory."
    )
    return Finding(text, detail, size=retrieval + reading, split=family.name)


def _by_rule(system: System, family: FamilyResult) -> Iterator[Finding]:
    """Each rule's own finding. The pooled figure gets one only where it says more than they do, and none opposes it."""
    rules = [rule for rule in family.rules if rule.drops]
    changes = [_changed(family, rule) for rule in rules]
    for rule, change in zip(rules, changes, strict=True):
        yield replace(change or _unchanged(family, rule), rule=rule.name, marks=system.marks(family, rule))
    adds = not any(changes) or sum(rule.n for rule in family.rules) < family.n
    if adds and (name := _largest_change(family)) and (pooled := _changed(family, family)):
        points = [rule.drops[name].points for rule in rules if name in rule.drops]
        if all(each * family.drops[name].points >= 0 for each in points):
            yield replace(pooled, marks=system.marks(family))


def _when(family: FamilyResult, part: Summary) -> str:
    whole = f"when {family.when}" if family.when else f"on {family.name}"
    rules = [part] if isinstance(part, Group) else [group for group in family.groups if group.by == "rule"]
    if family.name == "adversarial" and len(rules) == 1:
        rule, space, mark = rules[0].name.partition(" ")
        if rule in _ADVERSARIAL_RULES:
            return f"when {_ADVERSARIAL_RULES[rule]}{space}{mark}"
    return whole if part is family else f"{whole}, under the rule {part.name}"


def _largest_change(part: Summary) -> str | None:
    """The exact-match score with the largest clear change, a fall before a rise."""
    clear = {name: drop.points for name in _JUDGED if (drop := part.drops.get(name)) and is_clear(drop)}
    return max(clear, key=lambda name: (clear[name] > 0, abs(clear[name])), default=None)


def _changed(family: FamilyResult, part: Summary) -> Finding | None:
    """About the whole split, or the part of it that one rule made."""
    when, name = _when(family, part), _largest_change(part)
    # A system that does no better than guessing has nothing to lose.
    share, where = _above_chance(part, "em") or (None, "")
    beside = f" {_share(f'answer EM{where}', share)}" if share and where else ""
    if name is None:
        if family.drop_is == "good" and "em" in part.drops and share:
            text = f"Answer EM does not clearly fall {when}, although a sound system's would."
            return Finding(text, _figures("em", part) + beside, "bad", share.excess)
        return None
    points = part.drops[name].points
    text = f"{_capital(SCORE_NAMES[name])} {'falls' if points > 0 else 'rises'} {_points(points)} {when}"
    detail = " ".join(_figures(shown, part) for shown in dict.fromkeys([name, "em"]) if shown in part.drops) + beside
    if family.drop_is == "bad":
        return Finding(f"{text}.", detail, "bad" if points > 0 else "neutral", abs(points))
    if points < 0:
        if name == "em" and not share:
            return Finding(f"{text}, but is not shown to be above guessing.", detail)
        size = share.excess if share and name == "em" else -points
        return Finding(f"{text}, although a sound system's would fall.", detail, "bad", size)
    if "chance" in part.measures and "em" not in part.shares:
        return Finding(f"{text}; guessing gives {part.measures['chance']:.1f}.", detail)
    if "chance" in part.measures and share:
        return Finding(f"{text}, but stays {_points(share.excess)} above guessing{where}.", detail, "bad", share.excess)
    return Finding(f"{text}, as it should.", detail, "good", points)


def _unchanged(family: FamilyResult, rule: Group) -> Finding:
    detail = f"{_figures('em', rule) if 'em' in rule.drops else ''} {_allowed([rule])}".strip()
    if not any(drop.points_interval for drop in rule.drops.values()):
        return Finding(f"The run holds no interval for the change {_when(family, rule)}.", detail)
    return Finding(f"No exact-match score clearly changes {_when(family, rule)}.", detail)


def _measured(family: FamilyResult) -> Finding | None:
    """A probe with a share of its own is judged by how far that lies above chance."""
    name = next((name for name in PROBE_SHARES if family.measures.get(name) is not None), None)
    if name is None:
        return None
    questions = "changed questions" if name == "old_answer" else "questions"
    does = PROBE_SHARES[name] + ("" if name == "final_right_hop_wrong" else f" {_when(family, family)}")
    figures = [_share(MEASURE_NAMES[key], share) for key, share in family.shares.items() if key in MEASURE_NAMES]
    # Sub-questions are other questions than their sources, so their drop says nothing.
    answer = [_figures("em", family)] if "em" in family.drops and name != "final_right_hop_wrong" else []
    if above := _above_chance(family, name):
        share, where = above
        figures += [_share(MEASURE_NAMES[name] + where, share)] if where else []
        text = f"{share.value:.1f}% of {questions}{where} {does}; guessing gives {share.chance:.1f}%."
        finding = Finding(text, " ".join(figures + answer), "bad", share.excess)
    else:
        text = f"{family.measures[name]:.1f}% of {questions} {does}"
        if name in family.shares:
            text += f", which is not clearly more than guessing gives ({family.shares[name].chance:.1f}%)"
        finding = Finding(f"{text}.", " ".join(figures + answer))
    # A system can fail on invented names without recalling the old ones.
    changed = _changed(family, family) if name == "old_answer" else None
    if changed and changed.tone == "bad" and changed.size > finding.size:
        return replace(changed, detail=" ".join([*figures, changed.detail]))
    return finding


def _above_chance(part: Summary, name: str) -> tuple[Share, str] | None:
    """The share if it is clearly above chance, and words for the question type if it is so on that type alone.

    Doing better or worse than a coin on two-option questions must not hide what happens on open ones.
    """
    if (share := part.shares.get(name)) and share.above_chance:
        return share, ""
    types = [group for group in part.groups if group.by == "type"] if isinstance(part, FamilyResult) else []
    found = [
        (share, f" in the type {group.name}")
        for group in types
        if (share := group.shares.get(name)) and share.chance < _OPEN and share.above_chance
    ]
    return max(found, key=lambda each: each[0].excess, default=None)


def _scored(family: FamilyResult) -> Finding | None:
    shown = [
        f"{SCORE_NAMES[name]} is {value:.1f}" for name in _JUDGED if (value := family.scores.get(name)) is not None
    ]
    detail = "There are no drops, which take a suite's original split and at least one other."
    return Finding(f"On {family.name}, {', '.join(shown)}.", detail) if shown else None


def _steady(system: System, families: list[FamilyResult]) -> Finding:
    names = [f"{f.name} ({', '.join(marks)})" if (marks := system.marks(f)) else f.name for f in families]
    detail = f"{_allowed(families)} {_identical(system, families)}".strip()
    return Finding(f"No exact-match score clearly changes on {', '.join(names)}.", detail)


def _allowed(parts: Sequence[Summary]) -> str:
    drops = [drop for part in parts for name in _JUDGED if (drop := part.drops.get(name))]
    most = max((drop.points_interval[1] for drop in drops if drop.points_interval), default=0)
    return f"The intervals still allow a fall of up to {_points(most)}." if most > 0 else ""


def _identical(system: System, families: Sequence[FamilyResult]) -> str:
    names = ", ".join(name for family in families for name in identical_splits(system.results, family))
    return names and f"The predictions for {names} are identical to the original's: {IDENTICAL_CAUSES}."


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
    if "intervals" not in system.results.settings and len(splits) > 1:
        detail = (
            "Its intervals are too narrow where few answers flip, its rules have none, its probes have no chance "
            "levels, and unverified rewrites are not marked. Give the run's folder to `score` as the predictions."
        )
        yield Finding(f"urqa {system.results.urqa_version} scored this run, so score it again.", detail, "warning")


def _figures(name: str, part: Summary) -> str:
    drop = part.drops[name]
    text = f"{_capital(SCORE_NAMES[name])} {drop.original:.1f} → {drop.score:.1f}"
    if drop.points_interval:
        text += f" (drop {drop.points:z.1f}, {_interval(drop.points_interval)})"
    if name == "em" and (share := part.shares.get("em")):
        return f"{text}. {_share('records answered', share)}"
    return f"{text}."


def _share(name: str, share: Share) -> str:
    figures = f"{share.value:.1f}% of {share.n:,} ({_interval(share.interval)}; chance {share.chance:.1f})"
    return f"{_capital(name)}: {figures}."


def _interval(ends: tuple[float, float]) -> str:
    return f"95% interval {ends[0]:z.1f} to {ends[1]:z.1f}"


def _points(value: float) -> str:
    return f"{abs(value):.0f} points" if abs(value) >= 9.95 else f"{abs(value):.1f} points"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
