"""Each trial's outcome, kept in a file, so that a study resumes and several processes can share one."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec

from urqa.core import UrqaError, needs_extra
from urqa.runtime import Digest, write_json
from urqa_model.studies.decompositions.data import Division, draw
from urqa_model.studies.decompositions.results import FORMAT_VERSION, Answered, Outcome, Trial
from urqa_model.studies.decompositions.settings import StudySettings
from urqa_model.studies.trials import run_trials


class Outcomes:
    """The folder of finished trials. Raises UrqaError if any of them had other settings or questions."""

    def __init__(self, folder: Path, divisions: Mapping[str, Division], settings: StudySettings) -> None:
        self._folder, self._divisions, self._settings = folder, divisions, settings
        self._hashes = {dataset: division.hash for dataset, division in divisions.items()}
        self.done = {outcome.trial: outcome for outcome in map(self._read, sorted(folder.glob("*.json")))}

    def finish(self, trials: Sequence[Trial], device: str | None, precision: str | None) -> None:
        """Run those that are not done."""
        left = {self._path(trial): trial for trial in trials if trial not in self.done}
        run_trials(
            {path.stem: partial(self._finish_one, trial, device, precision) for path, trial in left.items()},
            self._folder / ".locks",
        )
        self.done |= {trial: self._read(path) for path, trial in left.items()}

    def _finish_one(self, trial: Trial, device: str | None, precision: str | None) -> None:
        if not self._path(trial).exists():
            write_json(self._path(trial), self._run(trial, device, precision), indent=0)

    def _run(self, trial: Trial, device: str | None, precision: str | None) -> Outcome:
        with needs_extra("model"):
            from urqa_model.studies.decompositions.seq2seq import Seq2SeqAnswerer, study_runtime

        division = self._divisions[trial.dataset]
        runtime = study_runtime(device, precision)
        answerer = Seq2SeqAnswerer(trial, self._settings, runtime)
        best_epoch = answerer.fine_tune(draw(division.train, trial.size, trial.seed)) if trial.size else None
        asked, truncated = answerer.answer(division.test)
        answers = []
        for example, steps in zip(division.test, asked, strict=True):
            em, f1 = example.match(steps[-1].answer)
            gold = list(map(list, example.answers))
            answers.append(Answered(id=example.id, question=example.question, gold=gold, steps=steps, em=em, f1=f1))
        return Outcome(
            trial=trial,
            settings=self._settings,
            data_hash=self._hashes[trial.dataset],
            runtime=runtime.settings(),
            best_epoch=best_epoch,
            truncated=truncated,
            answers=answers,
        )

    def _path(self, trial: Trial) -> Path:
        # The hash keeps apart two models of one name, from different owners or folders.
        model = re.sub(r"[^\w-]+", "-", Path(trial.model).name) + "-" + str(Digest(trial.model.encode()))[:6]
        training = f"n{trial.size}.seed{trial.seed}" if trial.size else "zero-shot"
        return self._folder / f"{trial.dataset}.{model}.{trial.strategy}.{training}.json"

    def _read(self, path: Path) -> Outcome:
        try:
            outcome = msgspec.json.decode(path.read_bytes(), type=Outcome)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UrqaError(f"{path} is damaged or is not a trial. Move it away and run again.") from error
        was, now = msgspec.structs.asdict(outcome.settings), msgspec.structs.asdict(self._settings)
        was |= {"the format": outcome.format_version, "the data's hash": outcome.data_hash}
        now |= {"the format": FORMAT_VERSION, "the data's hash": self._hashes.get(outcome.trial.dataset)}
        for name, value in now.items():
            if value is not None and was[name] != value:
                raise UrqaError(
                    f"{self._folder.parent} holds another study: {name} was {was[name]}, and is {value}. "
                    "Choose another --out."
                )
        return outcome
