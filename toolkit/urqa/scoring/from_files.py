"""`score`: pairing gold splits with prediction files, and saying what does not fit."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from urqa.errors import UrqaError
from urqa.files import StrPath
from urqa.formats import Source, read_records
from urqa.formats.labels import Label, data_hash, label_of, read_labels
from urqa.formats.predictions import SUFFIXES, find_predictions, read_predictions
from urqa.health import warn_about
from urqa.memory import collector_paused
from urqa.prediction import Prediction
from urqa.progress import log, track
from urqa.results import Results, SplitResult
from urqa.runs import PREDICTIONS
from urqa.scoring.scorer import Scorer
from urqa.suite import find_splits, is_suite, split_name


def score(
    gold: Source,
    predictions: StrPath | Mapping[str, Prediction | str | None],
    *,
    aliases: StrPath | None = None,
    out: StrPath | None = None,
    audit: bool | None = None,
) -> Results:
    """Score a file of predictions on a dataset, or a folder of them, named after the splits, on a suite.

    For one split, `gold` may also be records, and `predictions` a dict of answers or `Prediction`s by `Record.key`.
    `aliases` is 2Wiki's id_aliases.json, and `out` a folder to write the run to. `audit` breaks the scores down by
    flagged and unflagged questions; it takes longer than scoring does, so by default only suites get it.
    """
    location = gold if isinstance(gold, str | os.PathLike) else None
    suite = location is not None and is_suite(location)
    splits: Mapping[str, Source] = {"original": read_records(gold)} if location is None else find_splits(location)
    audit = suite if audit is None else audit
    if isinstance(predictions, Mapping):
        if suite:
            raise UrqaError(f"{gold} is a suite, so its predictions are a folder. For dicts, use urqa.Scorer.")
        with Scorer(location, aliases=aliases, out=out, audit=audit) as scorer:
            _add_dict(scorer, *next(iter(splits.items())), predictions)
            return scorer.finish()

    files = _prediction_files(list(splits), Path(predictions), suite)
    with collector_paused(), Scorer(location, aliases=aliases, out=out, audit=audit) as scorer:
        for name, source in track(splits.items(), "Scoring splits"):
            if name in files:
                _add_file(scorer, name, source, files[name], built=suite and name != "original")
            else:
                scorer.skip(name, "it has no prediction file")
        return scorer.finish()


def _add_file(scorer: Scorer, name: str, source: Source, file: Path, *, built: bool) -> None:
    """`built` is for a split that urqa made from the original, which needs no checks or audit of its own."""
    labels, hash = (
        _audited_labels(scorer, name, source) if scorer.audits and not built else read_labels(source, trusted=built)
    )
    if not built:
        _check_gold(name, source, labels)
    said = read_predictions(file, labels)
    _check_ids(file, name, labels, said)
    scorer.save_predictions(name, labels, said, read_from=file)
    _warn(scorer.add_labels(name, labels, said, hash))


def _audited_labels(scorer: Scorer, name: str, source: Source) -> tuple[list[Label], str]:
    records = read_records(source)
    scorer.audit(name, records)
    return [label_of(record) for record in records], data_hash(source, records)


def _add_dict(scorer: Scorer, name: str, source: Source, predictions: Mapping[str, Prediction | str | None]) -> None:
    records = read_records(source)
    labels = [label_of(record) for record in records]
    said = {}
    for key, value in predictions.items():
        if not isinstance(value, Prediction | str | None):
            raise UrqaError(f"The prediction for {key!r} is a {type(value).__name__}. Give a str or urqa.Prediction.")
        said[str(key)] = value if isinstance(value, Prediction) else Prediction(answer=value)
    _check_gold(name, source, labels)
    _check_ids("The dict", name, labels, said)
    _warn(scorer.add(name, records, said, source=source if isinstance(source, str | os.PathLike) else None))


def _prediction_files(splits: list[str], path: Path, suite: bool) -> dict[str, Path]:
    if not path.exists():
        raise UrqaError(f"{path} does not exist. Give a file of predictions, or a folder of them for a suite.")
    if not path.is_dir():
        name = split_name(path) if suite else splits[0]
        if name not in splits:
            raise UrqaError(
                f"{path} is one file, and the suite has no split named {name!r}. Give a folder of predictions named "
                "after the splits, or one split's file as the gold."
            )
        files = {name: path}
    else:
        folder = path / PREDICTIONS if (path / PREDICTIONS).is_dir() else path
        files = {name: file for name in splits if (file := find_predictions(folder, name))}
        if not files:
            raise UrqaError(f"{folder} has no file named after a split of the gold, such as {splits[0]}.json.")
        strays = [file.name for file in sorted(folder.glob("[!.]*")) if file not in files.values()]
        if suite and (strays := [name for name in strays if name.endswith(SUFFIXES)]):
            log.warning("Not named after a split of the suite, so ignored: %s.", _some(strays))
    if absent := [name for name in splits if name not in files]:
        no_drops = " Without the original there are no drops." if "original" in absent else ""
        log.warning("No prediction file for %s of %s splits: %s.%s", len(absent), len(splits), _some(absent), no_drops)
    return files


def _check_gold(name: str, source: Source, labels: Sequence[Label]) -> None:
    unlabelled = [label.id for label in labels if not label.answer]
    if len(unlabelled) == len(labels):
        raise UrqaError(
            f"{source if isinstance(source, str | os.PathLike) else 'The gold'} is unlabelled, as a test file is: "
            "it has no answers, so it cannot be scored. Score on a dev or train file."
        )
    warn_about(
        name,
        len(labels),
        unlabelled=unlabelled,
        lacking_gold=[label.id for label in labels if label.lacks_gold],
        dangling=[label.id for label in labels if label.dangling],
    )


def _check_ids(origin: StrPath, name: str, labels: Sequence[Label], said: Mapping[str, Prediction]) -> None:
    if not said:
        raise UrqaError(f"{origin} holds no predictions.")
    if not any(label.key in said for label in labels):
        raise UrqaError(
            f"{origin}: no id matches the gold. It has {_some(map(repr, said))}, but {name} has "
            f"{_some(repr(label.key) for label in labels)}. The predictions may be for another dataset or split."
        )


def _warn(result: SplitResult | None) -> None:
    if result and result.missing:
        counts = ", ".join(f"{task} {count:,}" for task, count in result.missing.items())
        log.warning("%s: missing predictions count as wrong (%s, of %s).", result.name, counts, f"{result.n:,}")
    if result and result.unknown_ids:
        log.warning("%s: %s predictions have an id that is not in the gold.", result.name, f"{result.unknown_ids:,}")


def _some(names: Iterable[str]) -> str:
    first = list(islice(names, 4))
    return ", ".join(first if len(first) < 4 else [*first[:3], "..."])
