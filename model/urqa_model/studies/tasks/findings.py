"""Paired tests between the settings, and a verdict on each of the paper's findings and on the fifth setting's aim."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from urqa.scoring import rounded
from urqa_model.studies.tasks.bootstrap import p_value
from urqa_model.studies.tasks.design import ALL_TASKS, ANSWER_ONLY, DEBIASED, FIFTH, LABELS, TASKS
from urqa_model.studies.tasks.estimates import Estimates, figure
from urqa_model.studies.tasks.published import Published
from urqa_model.studies.tasks.results import Claim, Contrast, Ruling

# The largest difference, in points, that counts as none. A claim of "no gain" or "no loss" needs such a margin.
MARGIN = 2
# The bootstrap's intervals are too narrow on few questions.
MIN_QUESTIONS = 100

_NUMBERS = {setting: label.split()[0] for setting, label in LABELS.items()}


class _Measure(NamedTuple):
    """A setting's figure, from ours or from the published ones. `split` holds the questions that it rests on."""

    name: str
    split: str
    of: Callable[[Estimates | Published, str], Any]


def _score(metric: str) -> _Measure:
    return _Measure(f"original {metric.upper()}", "original", lambda x, setting: x.score(setting, "original", metric))


def _drop(name: str, *splits: str, metric: str = "em") -> _Measure:
    return _Measure(
        f"{name} EM drop",
        splits[0],
        lambda x, setting: sum(x.drop(setting, split, metric) for split in splits) / len(splits),
    )


_EM, _F1, _SHORTCUTS = _score("em"), _score("f1"), _drop("mean debiased", *DEBIASED)
_SUPPORT = _drop("mean debiased sentence", *DEBIASED, metric="sp_em")


class Assessor:
    """`rewritten` names the adversarial splits that were tested."""

    def __init__(self, ours: Estimates, paper: Published, rewritten: tuple[str, ...]) -> None:
        self._ours, self._paper = ours, paper
        self._rewritten = {split: _drop(split, split) for split in rewritten}

    def tests(self) -> list[Contrast]:
        """Each of the paper's settings against its first, and the fifth against the fourth."""
        pairs = [
            (setting, ALL_TASKS if setting == FIFTH else ANSWER_ONLY) for setting in TASKS if setting != ANSWER_ONLY
        ]
        measures = (_EM, _F1, _SHORTCUTS, *self._rewritten.values())
        answers = [self._contrast(measure, *pair) for measure in measures for pair in pairs]
        return [*answers, self._contrast(_SUPPORT, FIFTH, ALL_TASKS)]

    def findings(self, robustness_split: str) -> list[Claim]:
        robustness = _drop(robustness_split, robustness_split)
        aims = [
            self._halved("The fifth setting halves the debiased drops", _SHORTCUTS),
            self._halved("The fifth setting halves the adversarial drop", robustness),
            judge("The fifth setting loses no accuracy", self._contrast(_EM, FIFTH, ALL_TASKS), margin=MARGIN),
        ]
        return [
            judge("1. The reasoning tasks improve answers", self._contrast(_F1, ALL_TASKS, ANSWER_ONLY)),
            judge("2. They reduce shortcuts", self._contrast(_SHORTCUTS, ANSWER_ONLY, ALL_TASKS)),
            judge("3. They add no robustness", self._contrast(robustness, ALL_TASKS, ANSWER_ONLY), margin=MARGIN),
            *aims,
            Claim("The fifth setting meets its whole aim", _all_of(aims), "needs the three above"),
        ]

    def _halved(self, claim: str, measure: _Measure) -> Claim:
        test = self._contrast(measure, ALL_TASKS, FIFTH, half=True)
        before = figure(measure.of(self._ours, ALL_TASKS)).interval
        if test.n >= MIN_QUESTIONS and (before is None or before[0] <= 0):
            return Claim(claim, "inconclusive", "(4) has no clear drop to halve", test)
        return judge(claim, test)

    def _contrast(self, measure: _Measure, first: str, second: str, *, half: bool = False) -> Contrast:
        ours, published = (
            measure.of(source, first) / (2 if half else 1) - measure.of(source, second)
            for source in (self._ours, self._paper)
        )
        p = None if np.isnan(ours[0]) else rounded(p_value(ours[1:]))
        name = f"{measure.name}: {'half of ' * half}{_NUMBERS[first]} minus {_NUMBERS[second]}"
        return Contrast(name, len(set(self._ours.questions(measure.split))), figure(ours, published), p)


def judge(claim: str, test: Contrast, *, margin: int = 0) -> Claim:
    """The verdict on a claim that the difference is positive or, with a `margin`, that it is not negative."""
    if test.n < MIN_QUESTIONS:
        return Claim(claim, "inconclusive", f"fewer than {MIN_QUESTIONS} questions", test)
    if test.figure.interval is None:
        return Claim(claim, "inconclusive", "no answer is right, so there is no drop", test)
    low, high = test.figure.interval
    if high < 0:
        return Claim(claim, "does not hold", "the interval is below 0", test)
    if low > -margin:
        return Claim(claim, "holds", f"the interval is above {-margin}", test)
    return Claim(claim, "inconclusive", f"the interval holds {'0 and ' * bool(margin)}{-margin}", test)


def _all_of(parts: list[Claim]) -> Ruling:
    verdicts = {part.verdict for part in parts}
    if "does not hold" in verdicts:
        return "does not hold"
    return "holds" if verdicts == {"holds"} else "inconclusive"
