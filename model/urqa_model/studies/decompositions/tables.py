"""The study's results as tables of text, for the terminal, Markdown and LaTeX."""

from collections.abc import Iterator

from urqa.core import Table
from urqa_model.studies.decompositions.results import DecompositionStudy, Experiment, Score, StrategyRow

_HEADER = ["Strategy", "EM", "F1", "EM minus no decomposition", "p", "Cut inputs"]


def study_tables(study: DecompositionStudy) -> Iterator[Table]:
    for experiment in study.experiments:
        name = f"{_name(experiment)}, {experiment.test:,} test questions"
        yield Table(f"{name}: zero-shot", _HEADER, list(map(_cells, experiment.zero_shot)))
        if experiment.fine_tuned:
            yield Table(f"{name}: trained on {experiment.train:,}", _HEADER, list(map(_cells, experiment.fine_tuned)))
        if experiment.curve:
            points = [[f"{row.size:,}", _score(row.em), _score(row.f1)] for row in experiment.curve]
            yield Table(f"{name}: no decomposition by training size", ["Questions", "EM", "F1"], points)


def study_notes(study: DecompositionStudy) -> Iterator[str]:
    for experiment in study.experiments:
        if experiment.curve:
            yield f"{_name(experiment)}: no decomposition {_catching_up(experiment)}."
    yield "± is the deviation over seeds. [ ] is a 95% interval over the test passages."
    if study.tests:
        yield f"p is from Welch's t-test over seeds, with the Bonferroni correction for {study.tests} tests."
    yield f"Cut inputs are test questions that lost text past {study.settings.max_input_tokens} tokens."


def _name(experiment: Experiment) -> str:
    return f"{experiment.dataset}, {experiment.model}"


def _cells(row: StrategyRow) -> list[str]:
    test = row.against_baseline
    difference = f"{test.difference:+.1f} [{test.interval[0]:+.1f}, {test.interval[1]:+.1f}]" if test else ""
    p = f"{test.p_bonferroni:.3f}" if test and test.p_bonferroni is not None else ""
    return [row.strategy, _score(row.em), _score(row.f1), difference, p, f"{row.truncated:,}"]


def _score(score: Score) -> str:
    deviation = "" if score.deviation is None else f" ± {score.deviation:.1f}"
    return f"{score.mean:.1f}{deviation} [{score.interval[0]:.1f}, {score.interval[1]:.1f}]"


def _catching_up(experiment: Experiment) -> str:
    crossing, rival = experiment.crossing, "zero-shot explicit decomposition"
    if crossing is None:
        return f"stays behind {rival} at every size"
    if crossing.behind is None:
        return f"is at least as good as {rival} without any training"
    between = f"between {crossing.behind:,} and {crossing.reached:,}"
    return f"catches up with {rival} at about {crossing.size:,.0f} questions ({between})"
