"""Scoring a run again. Its prediction files do not say which questions were asked, or on which the system failed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from urqa.core.errors import UrqaError
from urqa.llm import shown_params
from urqa.results import Results, SplitResult
from urqa.scoring.names import JUDGE_SETTINGS
from urqa.scoring.runs import PREDICTIONS, QUESTIONS, Run, read_run, written_by_urqa
from urqa.scoring.scorer import ALL_FAILED

# Each scoring settles these for itself. The others describe the system, and the choice of its questions.
_OF_SCORING = ("aliases", "intervals", "metric", "answer-key", "corpus", "background", *JUDGE_SETTINGS)
_OF_CHOOSING = ("limit", "budget", "questions")
_WHY_FAILED = re.compile(r"[\d,]+ failed\b")


@dataclass(frozen=True)
class EarlierRun:
    run: Run
    # For each split of the gold whose predictions are as the run wrote them, its name in the run.
    names: dict[str, str]
    # Whether other predictions are the user's own, which the run's system did not make.
    mixed: bool

    @classmethod
    def of(cls, path: Path, files: Mapping[str, Path]) -> Self | None:
        """The run that `path` is or lies in, unless the predictions in `files` are the user's own."""
        folder = path if path.is_dir() else path.parent
        for place in (*[folder] * path.is_dir(), *[folder.parent] * (folder.name == PREDICTIONS)):
            with suppress(UrqaError):
                run = read_run(place)
                names = {name: file.stem for name, file in files.items() if written_by_urqa(run, file)}
                found = cls(run, names, mixed=len(names) < len(files))
                return found if found.names or found.budgeted else None
        return None

    @property
    def results(self) -> Results:
        return self.run.results

    @property
    def budgeted(self) -> bool:
        return "budget" in self.results.settings and bool(self.results.splits)

    @property
    def settings(self) -> dict[str, str]:
        settings = {name: value for name, value in self.results.settings.items() if name not in _OF_SCORING}
        if self.mixed:
            return {name: value for name, value in settings.items() if name == "budget"}
        # urqa 0.1.0 stored `--param` as given, secrets included.
        with suppress(KeyError, msgspec.DecodeError):
            settings["params"] = shown_params(msgspec.json.decode(settings["params"], type=dict))
        return settings

    @property
    def failure_notes(self) -> list[str]:
        return list(filter(_WHY_FAILED.match, self.results.notes))

    def result(self, name: str) -> SplitResult | None:
        return next((split for split in self.results.splits if split.name == self.names.get(name)), None)

    def failed_throughout(self, name: str) -> str | None:
        """The reason why the split has no scores, if it is that."""
        reason = self.results.unscored.get(self.names.get(name, ""), "")
        return reason if reason.startswith(ALL_FAILED) else None

    def scored(self, name: str, hash: str) -> set[str] | None:
        """The keys of the split's scored questions. None if the run took all of some other gold than that of `hash`."""
        results, result = self.results, self.result(name)
        if name not in self.names or not (self.run.path / QUESTIONS / f"{self.names[name]}.json").is_file():
            return None
        chose = results.left_out or any(setting in results.settings for setting in _OF_CHOOSING)
        if chose or (result and (result.failed or result.data_hash == hash)):
            return set(self.run.questions(self.names[name]).keys)
        return None
