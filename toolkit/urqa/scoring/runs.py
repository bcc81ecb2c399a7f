"""A run on disk.

RUN/results.json               the `Results`
RUN/predictions/<split>.json   in the official format (.jsonl for MuSiQue)
RUN/questions/<split>.json     the scores of each question, and the questions that flipped
RUN/files.json                 the hashes of those files
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from urqa.core.errors import UrqaError
from urqa.core.prediction import Prediction
from urqa.datasets.registry import DATASETS
from urqa.formats.labels import Label
from urqa.formats.mapping import with_columns
from urqa.formats.predictions import find_predictions, read_keyed_predictions
from urqa.formats.predictions.official import encode_predictions
from urqa.results import FORMAT_VERSION, Questions, Results
from urqa.runtime.files import StrPath, file_hash, has_hash, read_stored
from urqa.runtime.folder import Folder, updating
from urqa.runtime.logs import log
from urqa.scoring.locations import find_gold, portable_message, way_to

RESULTS = "results.json"
PREDICTIONS = "predictions"
QUESTIONS = "questions"
FILES = "files.json"

T = TypeVar("T")


class _Files(msgspec.Struct):
    format_version: int
    files: dict[str, list[str]]


@dataclass(frozen=True)
class Run:
    """A run folder, as `read_run` opens it."""

    path: Path
    results: Results

    def gold(self) -> StrPath | None:
        """Where the suite or file that was scored is now. None if it cannot be found."""
        gold = self.results.gold
        found = None if gold is None else find_gold(gold, self.results.gold_from_run, self.path)
        return None if found is None else with_columns(found, self.results.gold_columns)

    def questions(self, split: str) -> Questions:
        return _read(self.path / QUESTIONS / f"{split}.json", Questions)

    def predictions(self, split: str) -> dict[str, Prediction]:
        """By `Record.key`. `Prediction.paragraphs` holds `Record.paragraph_ids`, as in the file."""
        path = find_predictions(self.path / PREDICTIONS, split)
        if path is None:
            raise UrqaError(f"{self.path / PREDICTIONS} has no file for {split}. Score or evaluate that split again.")
        # A user's own file of MuSiQue-Full, scored where it lay, tells twins apart only by the gold's order.
        datasets = (DATASETS.get(result.dataset) for result in self.results.splits if result.name == split)
        has_twins = any(dataset and dataset.by_paragraph for dataset in datasets)
        return read_keyed_predictions(path, self.questions(split).keys if has_twins else ())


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


@contextmanager
def updating_run(path: StrPath) -> Iterator[Folder]:
    """As `updating`, and the run's files are known as urqa's even in a copy that lacks the hidden ledger."""
    with updating(path) as folder:
        if (folder.path / FILES).is_file():
            listed = _read(folder.path / FILES, _Files, advice="Move it away, or choose another folder.").files
            listed[FILES] = [file_hash(folder.path / FILES)]
        else:
            listed = {} if folder.hashes() else _recognised(folder.path)
        for name, hashes in listed.items():
            for hash in hashes:
                folder.vouch(name, hash)
        yield folder


def written_by_urqa(run: Run, file: Path) -> bool:
    """Whether a file of the run's predictions is as urqa wrote it. A user's own may lie there too."""
    listed = _read(run.path / FILES, _Files).files if (run.path / FILES).is_file() else None
    return _is_compact(file) if listed is None else has_hash(file, listed.get(f"{PREDICTIONS}/{file.name}", ()))


def write_predictions(folder: Folder, split: str, gold: Sequence[Label], predictions: Mapping[str, Prediction]) -> None:
    suffix, content = encode_predictions(gold, predictions)
    folder.write(f"{PREDICTIONS}/{split}{suffix}", content)


def write_questions(folder: Folder, split: str, questions: Questions) -> None:
    folder.write_json(f"{QUESTIONS}/{split}.json", questions, indent=0)


def write_results(folder: Folder, results: Results, gold: StrPath | None) -> None:
    results.gold_from_run = None if gold is None else way_to(gold, folder.path)
    results.notes = list(map(portable_message, results.notes))
    folder.write_json(RESULTS, results)
    hashes = {name: hashes for name, hashes in folder.hashes().items() if name != FILES}
    folder.write_json(FILES, _Files(FORMAT_VERSION, hashes))
    scored = {split.name for split in results.splits}
    if earlier := sorted({path.stem for path in (folder.path / QUESTIONS).glob("[!.]*.json")} - scored):
        log.warning(
            "%s still holds an earlier run's files, which are not in these results: %s.",
            folder.path,
            ", ".join(earlier),
        )


def _recognised(folder: Path) -> dict[str, list[str]]:
    """The hashes of the files of a run by urqa 0.1.0, which has no `FILES`. Its files are known by their form."""
    try:
        results = read_run(folder).results
    except UrqaError:
        return {}
    names = [RESULTS]
    for split in (*(split.name for split in results.splits), *results.unscored):
        candidates = (f"{QUESTIONS}/{split}.json", f"{PREDICTIONS}/{split}.json", f"{PREDICTIONS}/{split}.jsonl")
        names += [name for name in candidates if _is_compact(folder / name)]
    return {name: [file_hash(folder / name)] for name in names}


def _is_compact(path: Path) -> bool:
    """Whether a file is JSON exactly as urqa encodes it. A user's own predictions may lie in the run too."""
    try:
        data = path.read_bytes().replace(b"\r\n", b"\n")
        return data == msgspec.json.Encoder().encode_lines(msgspec.json.Decoder().decode_lines(data))
    except (OSError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return False


def _read(path: Path, type: type[T], advice: str = "Score the run again.") -> T:
    return read_stored(path, type, version=FORMAT_VERSION, expected="a run's file", advice=advice)
