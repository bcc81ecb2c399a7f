"""When do decompositions help a reader? The study of Wei et al. (2023)."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from urqa.core import UrqaError, listed
from urqa.runtime import StrPath, updating
from urqa_model.studies.decompositions.data import Division, load_divisions
from urqa_model.studies.decompositions.results import DecompositionStudy, Trial
from urqa_model.studies.decompositions.settings import preset_with
from urqa_model.studies.decompositions.strategies import BASELINE, EXPLICIT, STRATEGIES
from urqa_model.studies.decompositions.summary import correct, summarize
from urqa_model.studies.decompositions.tables import study_notes, study_tables
from urqa_model.studies.decompositions.trials import Outcomes
from urqa_model.studies.files import result_files

SEEDS = (1, 2, 3)
SIZES = (10, 25, 50, 100, 250, 500, 1000, 2500)

_FILES = ("strategies.png", "training-size.png", "tables.md", "tables.tex", "results.json")

Paths = StrPath | Sequence[StrPath]


def study_decompositions(
    qdmr: Paths,
    out: StrPath,
    *,
    hotpot: Paths = (),
    drop: Paths = (),
    preset: str = "small",
    models: Paths = (),
    strategies: Sequence[str] = tuple(STRATEGIES),
    seeds: Sequence[int] = SEEDS,
    sizes: Sequence[int] = SIZES,
    zero_shot: bool = False,
    limit: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    with_question: bool = False,
    device: str | None = None,
    precision: str | None = None,
) -> DecompositionStudy:
    """Test each strategy zero-shot and fine-tuned, and write every step's answer, the results and the plots to `out`.

    `qdmr` is BREAK's high-level CSV files, which are joined by id to the `hotpot` and `drop` files; "sample" for both
    `qdmr` and `hotpot` gives invented questions. `sizes` are the points of the training-size curve. With `zero_shot`
    nothing is trained. `limit` caps the training and the test questions. Calling again resumes the study, and
    several processes may work on one at the same time.
    """
    chosen = preset_with(
        preset, epochs=epochs, learning_rate=learning_rate, batch_size=batch_size, with_question=with_question
    )
    names = _listed(strategies)
    if unknown := [name for name in names if name not in STRATEGIES]:
        raise UrqaError(f"There is no strategy called {unknown[0]!r}. Choose from: {', '.join(STRATEGIES)}.")
    if not seeds or min([1, *sizes]) < 1 or (limit is not None and limit < 1):
        raise UrqaError("Give at least one seed, and sizes and a limit of 1 or more.")
    divisions = load_divisions(_listed(qdmr), _listed(hotpot), _listed(drop), limit)
    seeds = list(dict.fromkeys(seeds))
    curve = bool(sizes) and not zero_shot
    # Every comparison is with the baseline, and the curve is drawn against zero-shot explicit decomposition.
    names = [name for name in STRATEGIES if name in {BASELINE, *names} or (curve and name == EXPLICIT)]
    planned = _plan(divisions, _listed(models) or chosen.models, names, [] if zero_shot else seeds, sizes)

    trials = Outcomes(Path(out, "trials"), divisions, chosen.settings)
    _write(Path(out), {})
    trials.finish(planned, device, precision)
    outcomes = [trials.done[trial] for trial in planned]
    experiments = summarize(outcomes, divisions, curve=curve)
    study = DecompositionStudy(
        settings=chosen.settings,
        seeds=[] if zero_shot else seeds,
        runtimes=list({str(outcome.runtime): outcome.runtime for outcome in outcomes}.values()),
        tests=correct(experiments),
        experiments=experiments,
    )
    _write(Path(out), _rendered(study))
    return study


def _rendered(study: DecompositionStudy) -> dict[str, bytes]:
    from urqa_model.studies.decompositions.plots import study_plots

    return study_plots(study) | result_files(
        "When do decompositions help?", study, study_tables(study), study_notes(study)
    )


def _plan(
    divisions: Mapping[str, Division],
    models: Sequence[str],
    strategies: Sequence[str],
    seeds: Sequence[int],
    sizes: Sequence[int],
) -> list[Trial]:
    """Zero-shot first, which is quick and shows a model that cannot be loaded. Greedy decoding needs no second seed."""
    pairs = [(dataset, model) for dataset in divisions for model in models]
    trials = [Trial(*pair, strategy, 0, 0) for pair in pairs for strategy in strategies]
    for seed in seeds:
        for dataset, model in pairs:
            whole = len(divisions[dataset].train)
            trials += [Trial(dataset, model, strategy, whole, seed) for strategy in strategies]
            trials += [Trial(dataset, model, BASELINE, size, seed) for size in sorted(set(sizes)) if size < whole]
    return trials


def _write(out: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, having checked that none of the study's files would replace one that urqa did not write."""
    # `updating` refuses a second writer, so the processes of one study queue here.
    with FileLock(out / "trials" / ".locks" / "results"), updating(out) as folder:
        for name in _FILES:
            folder.check(name)
        for name, content in files.items():
            folder.write(name, content)


def _listed(values: Paths) -> list[str]:
    return list(dict.fromkeys(map(os.fspath, listed(values))))
