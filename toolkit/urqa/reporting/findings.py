"""Results in plain words.

A change is called a fall or a rise only if its 95% interval excludes zero, and a probe's share is called a weakness
only if its interval lies above chance.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from urqa.core.prediction import DEPTHS
from urqa.reporting.marks import marks
from urqa.reporting.phrases import VERDICTS, Finding, capital, interval, points, vanishes
from urqa.reporting.purposes import purpose
from urqa.results import Drop, FamilyResult, Group, Results, Share, Summary
from urqa.scoring.names import (
    ALL_GOLD,
    EXACT_SCORES,
    IDENTICAL_CAUSES,
    MEASURE_NAMES,
    PROBE_SHARES,
    SCORE_NAMES,
    STRICT,
    right_by,
)
from urqa.scoring.tables import identical_splits
from urqa.splits.registry import declaration

_ADVERSARIAL_RULES = {"invert": "comparisons are inverted", "prune": "bridge questions are cut to their first hop"}
# A question type counts as open below this chance level, in percent.
_OPEN = 5
# In percent. Below this score, the original leaves a split almost nothing to lose.
_FLOOR = 5


class _Run(NamedTuple):
    results: Results
    # The scores whose changes are told, and the one by which the probes' shares were counted.
    judged: tuple[str, ...]
    right: str

    @property
    def subject(self) -> str:
        """Completes "... clearly changes"."""
        return "No exact-match score" if len(self.judged) > 1 else f"No {SCORE_NAMES[self.judged[0]]} score"


def findings(results: Results, metric: str | None = None) -> list[Finding]:
    """What is wrong with the run, then the weaknesses from the largest down, then what held."""
    metric = metric or results.metric
    run = _Run(results, (metric,) if metric else (*EXACT_SCORES, ALL_GOLD), right_by(results.metric))
    families = results.families
    paired = any(family.drops for family in families)
    found = [*_warnings(results), *_too_low(run), *filter(None, map(_failures, families[:1]))]
    steady = []
    for family in families:
        own, identical = list(_about(run, family, paired)), _identical(results, [family])
        for each in own:
            found.append(
                replace(each, text=f"{each.text} {identical}".rstrip(), split=family.name, purpose=purpose(family))
            )
        if family.drops and not own:
            steady.append(family)
    if steady:
        found.append(_steady(run, steady))
    return sorted(found, key=lambda finding: (list(VERDICTS).index(finding.tone), -finding.size))


def is_clear(drop: Drop) -> bool:
    return drop.points_interval is not None and (drop.points_interval[0] > 0 or drop.points_interval[1] < 0)


def _about(run: _Run, family: FamilyResult, paired: bool) -> Iterator[Finding]:
    whole = _measured(run, family)
    if whole is None and family.drops and family.rules:
        yield from _by_rule(run, family)
    elif whole := whole or (_changed(run, family, family) if paired else _scored(run, family)):
        rival = family.shares.get("rival_of_wrong")
        detail = f"{whole.detail} {_share(MEASURE_NAMES['rival_of_wrong'], rival)}" if rival else whole.detail
        if paired and (failures := _failures(family)):
            detail += f" {failures.text}"
        yield replace(whole, detail=detail, marks=marks(run.results, family))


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
    return Finding(text, detail, size=retrieval + reading, split=family.name, heading="Failures")


def _by_rule(run: _Run, family: FamilyResult) -> Iterator[Finding]:
    """Each rule's own finding. The pooled figure gets one only where it says more than they do, and none opposes it."""
    rules = [rule for rule in family.rules if rule.drops]
    changes = [_changed(run, family, rule) for rule in rules]
    for rule, change in zip(rules, changes, strict=True):
        yield replace(change or _unchanged(run, family, rule), rule=rule.name, marks=marks(run.results, family, rule))
    adds = not any(changes) or sum(rule.n for rule in family.rules) < family.n
    if adds and (name := _largest_change(run, family)) and (pooled := _changed(run, family, family)):
        falls = [rule.drops[name].points for rule in rules if name in rule.drops]
        if all(fall * family.drops[name].points >= 0 for fall in falls):
            yield replace(pooled, marks=marks(run.results, family))


def _when(family: FamilyResult, part: Summary) -> str:
    whole = f"when {family.when}" if family.when else f"on {family.name}"
    rules = [part] if isinstance(part, Group) else [group for group in family.groups if group.by == "rule"]
    if family.name == "adversarial" and len(rules) == 1:
        rule, space, mark = rules[0].name.partition(" ")
        if rule in _ADVERSARIAL_RULES:
            return f"when {_ADVERSARIAL_RULES[rule]}{space}{mark}"
    return whole if part is family else f"{whole}, under the rule {part.name}"


def _largest_change(run: _Run, part: Summary) -> str | None:
    """The exact-match score with the largest clear change, a fall before a rise."""
    clear = {name: drop.points for name in run.judged if (drop := part.drops.get(name)) and is_clear(drop)}
    return max(clear, key=lambda name: (clear[name] > 0, abs(clear[name])), default=None)


def _changed(run: _Run, family: FamilyResult, part: Summary) -> Finding | None:
    """About the whole split, or the part of it that one rule made."""
    when, name, right = _when(family, part), _largest_change(run, part), run.right
    # A system that does no better than guessing has nothing to lose.
    share, where = _above_chance(part, "em") or (None, "")
    beside = f" {_share(f'{SCORE_NAMES[right]}{where}', share)}" if share and where else ""
    if name is None:
        shown = run.judged[0]
        if family.drop_is == "good" and shown in part.drops and share:
            text = f"{capital(SCORE_NAMES[shown])} does not clearly fall {when}, although a sound system's would."
            return Finding(text, _figures(run, shown, part) + beside, "bad", share.excess)
        return None
    fall = part.drops[name].points
    text = f"{capital(SCORE_NAMES[name])} {'falls' if fall > 0 else 'rises'} {points(fall)} {when}"
    detail = " ".join(_figures(run, each, part) for each in dict.fromkeys([name, right]) if each in part.drops) + beside
    lenient = part.drops.get("lenient_em") if name in STRICT else None
    if lenient and vanishes(fall, lenient.points, is_clear=is_clear(lenient)):
        text += ". The change vanishes under lenient matching, so it comes from the wording of the answers."
        return Finding(text, f"{detail} {_figures(run, 'lenient_em', part)}", size=abs(fall), heading="Wording only")
    if family.drop_is == "bad":
        return Finding(f"{text}.", detail, "bad" if fall > 0 else "neutral", abs(fall))
    if fall < 0:
        if name == right and not share:
            return Finding(f"{text}, but is not shown to be above guessing.", detail)
        size = share.excess if share and name == right else -fall
        return Finding(f"{text}, although a sound system's would fall.", detail, "bad", size)
    if "chance" in part.measures and "em" not in part.shares:
        return Finding(f"{text}; guessing gives {part.measures['chance']:.1f}.", detail)
    if "chance" in part.measures and share:
        return Finding(f"{text}, but stays {points(share.excess)} above guessing{where}.", detail, "bad", share.excess)
    return Finding(f"{text}, as it should.", detail, "good", fall)


def _unchanged(run: _Run, family: FamilyResult, rule: Group) -> Finding:
    shown = run.judged[0]
    detail = f"{_figures(run, shown, rule) if shown in rule.drops else ''} {_allowed(run, [rule])}".strip()
    if not any(drop.points_interval for drop in rule.drops.values()):
        return Finding(f"The run holds no interval for the change {_when(family, rule)}.", detail)
    return Finding(f"{run.subject} clearly changes {_when(family, rule)}.", detail)


def _measured(run: _Run, family: FamilyResult) -> Finding | None:
    """A probe with a share of its own is judged by how far that lies above chance."""
    name = next((name for name in PROBE_SHARES if family.measures.get(name) is not None), None)
    if name is None:
        uncut = (declared := declaration(family.name)) and declared.cut_from
        text = f"{family.name} shows nothing, since no answer is known to be right on {uncut}, from which it is cut."
        return Finding(text, heading="No result") if uncut and run.right in family.drops else None
    questions = "changed questions" if name == "old_answer" else "questions"
    does = PROBE_SHARES[name] + ("" if name == "final_right_hop_wrong" else f" {_when(family, family)}")
    figures = [_share(MEASURE_NAMES[key], share) for key, share in family.shares.items() if key in MEASURE_NAMES]
    # Sub-questions are other questions than their sources, so their drop says nothing.
    answer = [_figures(run, run.right, family)] if run.right in family.drops and name != "final_right_hop_wrong" else []
    if above := _above_chance(family, name):
        share, where = above
        figures += [_share(MEASURE_NAMES[name] + where, share)] if where else []
        text = f"{_counted(share, questions + where)} {does}; guessing gives {share.chance:.1f}%."
        finding = Finding(text, " ".join(figures + answer), "bad", share.excess)
    else:
        text = f"{family.measures[name]:.1f}% of {questions} {does}"
        if own := family.shares.get(name):
            text = (
                f"{_counted(own, questions)} {does}, which is not clearly more than guessing gives ({own.chance:.1f}%)"
            )
        finding = Finding(f"{text}.", " ".join(figures + answer))
    # A system can fail on invented names without recalling the old ones.
    changed = _changed(run, family, family) if name == "old_answer" else None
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


def _scored(run: _Run, family: FamilyResult) -> Finding | None:
    shown = [
        f"{SCORE_NAMES[name]} is {value:.1f}" for name in run.judged if (value := family.scores.get(name)) is not None
    ]
    detail = "There are no drops, which take a suite's original split and at least one other."
    return Finding(f"On {family.name}, {', '.join(shown)}.", detail, heading="Scores") if shown else None


def _steady(run: _Run, families: list[FamilyResult]) -> Finding:
    names = [f"{f.name} ({', '.join(own)})" if (own := marks(run.results, f)) else f.name for f in families]
    detail = f"{_allowed(run, families)} {_identical(run.results, families)}".strip()
    return Finding(f"{run.subject} clearly changes on {', '.join(names)}.", detail)


def _allowed(run: _Run, parts: Sequence[Summary]) -> str:
    drops = [drop for part in parts for name in run.judged if (drop := part.drops.get(name))]
    most = max((drop.points_interval[1] for drop in drops if drop.points_interval), default=0)
    return f"The intervals still allow a fall of up to {points(most)}." if most > 0 else ""


def _identical(results: Results, families: Sequence[FamilyResult]) -> str:
    names = ", ".join(name for family in families for name in identical_splits(results, family))
    return names and f"The predictions for {names} are identical to the original's: {IDENTICAL_CAUSES}."


def _warnings(results: Results) -> Iterator[Finding]:
    splits = results.splits
    if not results.complete:
        detail = "Questions on which the system failed are left out, and not counted as wrong."
        if failed := sum(split.failed for split in splits):
            detail += f" The scored splits lack {failed:,}."
        yield Finding("The run is incomplete, so its figures may change.", detail, "warning")
    if missing := sum(split.missing.get("answer", 0) for split in splits):
        total = sum(split.n for split in splits)
        yield Finding(f"Missing answers count as wrong: {missing:,} of {total:,}.", tone="warning")
    if "intervals" not in results.settings and len(splits) > 1:
        detail = (
            "Its intervals are too narrow where few answers flip, its rules have none, its probes have no chance "
            "levels, and unverified rewrites are not marked. Give the run's folder to `score` as the predictions."
        )
        yield Finding(f"urqa {results.urqa_version} scored this run, so score it again.", detail, "warning")


def _too_low(run: _Run) -> Iterator[Finding]:
    """That nothing falls is no comfort if little was right to begin with."""
    scores = run.results.families[0].scores if any(family.drops for family in run.results.families) else {}
    if (right := scores.get(run.right)) is None or run.right not in run.judged:
        return
    text = f"{capital(SCORE_NAMES[run.right])} is only {right:.1f} in the original"
    if run.right in STRICT and (lenient := scores.get("lenient_em") or 0) > max(2 * right, right + _FLOOR):
        text += f", but {lenient:.1f} under lenient matching. The answers are wordy, so give --metric lenient_em."
        yield Finding(text, "Exact match misses most right answers, and so can miss their falls.", "warning")
    elif right < _FLOOR:
        yield Finding(f"{text}, so it has little room to fall.", "Check that the answers are read right.", "warning")


def _figures(run: _Run, name: str, part: Summary) -> str:
    drop = part.drops[name]
    text = f"{capital(SCORE_NAMES[name])} on the same questions: {drop.original:.1f} → {drop.score:.1f}"
    if drop.points_interval:
        text += f" (drop {drop.points:z.1f}, {interval(drop.points_interval)})"
    if name == run.right and (share := part.shares.get("em")):
        return f"{text}. {_share('records answered', share)}"
    return f"{text}."


def _hits(share: Share) -> str:
    """A mean over seeds need not be a whole number."""
    hits = share.value * share.n / 100
    return f"{'about ' * (abs(hits - round(hits)) > 0.01)}{round(hits):,} of {share.n:,}"


def _counted(share: Share, things: str) -> str:
    return capital(f"{_hits(share)} {things} ({share.value:.1f}%, {interval(share.interval)})")


def _share(name: str, share: Share) -> str:
    return (
        f"{capital(name)}: {_hits(share)} ({share.value:.1f}%, {interval(share.interval)}; chance {share.chance:.1f})."
    )
