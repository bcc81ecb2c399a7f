"""A run on disk.

RUN/results.json               the `Results`
RUN/predictions/<split>.json   in the official format (.jsonl for MuSiQue)
RUN/questions/<split>.json     the scores of each question, and the questions that flipped
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from urqa.errors import UrqaError
from urqa.files import StrPath, read_stored, storable
from urqa.folder import Folder
from urqa.formats.labels import Label
from urqa.formats.predictions import encode_predictions, find_predictions, read_keyed_predictions
from urqa.prediction import Prediction
from urqa.progress import log
from urqa.results import FORMAT_VERSION, Questions, Results

RESULTS = "results.json"
PREDICTIONS = "predictions"
QUESTIONS = "questions"

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """A run folder, as `read_run` opens it."""

    path: Path
    results: Results

    def gold(self) -> str | None:
        """Where the suite or file that was scored is now, whether or not it has moved with the run. None if gone."""
        gold, from_run = self.results.gold, self.results.gold_from_run
        if gold is None or not _is_path(gold):
            return gold
        places = [Path(gold)] if from_run is None else [self.path / from_run, Path(gold)]
        return next((str(place.resolve()) for place in places if place.exists()), None)

    def questions(self, split: str) -> Questions:
        return _read(self.path / QUESTIONS / f"{split}.json", Questions)

    def predictions(self, split: str) -> dict[str, Prediction]:
        """By `Record.key`. `Prediction.paragraphs` holds `Record.paragraph_ids`, as in the file."""
        path = find_predictions(self.path / PREDICTIONS, split)
        if path is None:
            raise UrqaError(f"{self.path / PREDICTIONS} has no file for {split}. Score or evaluate that split again.")
        # A user's own file of MuSiQue-Full, scored where it lay, tells twins apart only by the gold's order.
        musique = any(result.name == split and result.dataset == "musique" for result in self.results.splits)
        return read_keyed_predictions(path, self.questions(split).keys if musique else ())


def read_run(path: StrPath) -> Run:
    """Open a folder written by `score` or `evaluate` with `out`, given the folder or its results.json."""
    folder = Path(path).parent if Path(path).name == RESULTS else Path(path)
    if not (folder / RESULTS).is_file():
        raise UrqaError(f"{path} is not a run: it has no {RESULTS}. Make one with --out of `score` or `evaluate`.")
    results = _read(folder / RESULTS, Results)
    for split in results.splits:
        if Path(split.name).name != split.name:
            raise UrqaError(f"{folder / RESULTS} names the split {split.name!r}, which is outside the run.")
    return Run(folder, results)


def gold_location(gold: StrPath) -> str:
    """What `Results.gold` holds: a name as it is, and a path in full."""
    return storable(str(Path(gold).resolve())) if _is_path(gold) else os.fspath(gold)


def write_predictions(folder: Folder, split: str, gold: Sequence[Label], predictions: Mapping[str, Prediction]) -> None:
    suffix, content = encode_predictions(gold, predictions)
    folder.write(f"{PREDICTIONS}/{split}{suffix}", content)


def write_questions(folder: Folder, split: str, questions: Questions) -> None:
    folder.write_json(f"{QUESTIONS}/{split}.json", questions, indent=0)


def write_results(folder: Folder, results: Results) -> None:
    if results.gold is not None and _is_path(results.gold):
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            results.gold_from_run = Path(os.path.relpath(results.gold, gold_location(folder.path))).as_posix()
    folder.write_json(RESULTS, results)
    scored = {split.name for split in results.splits}
    if earlier := sorted({path.stem for path in (folder.path / QUESTIONS).glob("[!.]*.json")} - scored):
        log.warning(
            "%s still holds an earlier run's files, which are not in these results: %s.",
            folder.path,
            ", ".join(earlier),
        )


def _is_path(gold: StrPath) -> bool:
    return not (isinstance(gold, str) and (gold == "sample" or gold.startswith("hf:")))


def _read(path: Path, type: type[T]) -> T:
    return read_stored(path, type, version=FORMAT_VERSION, expected="a run's file", advice="Score the run again.")
