"""`score`: pairing gold splits with prediction files, and saying what does not fit."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from urqa.core.errors import UrqaError
from urqa.core.prediction import Prediction
from urqa.corpora.pools import Pools
from urqa.corpora.stored import StoredPools
from urqa.datasets.base import Dataset
from urqa.datasets.registry import dataset_called
from urqa.formats.answers import GOLD_KEYS
from urqa.formats.fields import show_keys, show_some
from urqa.formats.health import warn_about
from urqa.formats.labels import Gold, Label, read_labels
from urqa.formats.predictions import SUFFIXES, Submitted, find_predictions, find_run, read_predictions
from urqa.formats.predictions.official import as_in_files
from urqa.formats.predictions.tool_logs import LOGS_NEEDED, open_tool_log, with_tool_logs
from urqa.formats.records import Source, source_name, stream_records
from urqa.formats.sources import split_name
from urqa.results import Results
from urqa.runtime.files import StrPath
from urqa.runtime.logs import log, track
from urqa.runtime.memory import collector_paused
from urqa.scoring.earlier import EarlierRun
from urqa.scoring.raw_replies import read_raw_replies
from urqa.scoring.runs import PREDICTIONS
from urqa.scoring.scorer import Scorer
from urqa.splits.registry import declaration
from urqa.suites.manifest import find_splits, is_suite

if TYPE_CHECKING:
    from urqa.scoring.judge import Judge

Answers = Mapping[str, Prediction | str | None]


@collector_paused()
def score(
    gold: Source,
    predictions: StrPath | Answers,
    *,
    aliases: StrPath | None = None,
    out: StrPath | None = None,
    audit: bool | None = None,
    answer_key: str | None = None,
    dataset: str | None = None,
    subset: bool = False,
    corpus: StrPath | None = None,
    metric: str | None = None,
    judge: "Judge | None" = None,
) -> Results:
    """Score a file of predictions on a dataset, or a folder of them, named after the splits, on a suite.

    For one split, `gold` may also be records, and `predictions` a dict of answers or `Prediction`s by `Record.key`.
    `aliases` is 2Wiki's id_aliases.json, and `out` a folder to write the run to. `audit` breaks the scores down by
    flagged and unflagged questions; it takes longer than scoring does, so by default only suites get it.
    `answer_key` names the column that holds the system's answers, and `dataset` the scorer, where the files leave
    that open. With `subset`, questions without a prediction are left out instead of counting as wrong.
    `corpus` is the folder from `urqa.corpus` that the system searched. `metric` is the score behind the findings
    and the probes, such as "lenient_em". A `urqa.Judge` adds the score `judge_em`.
    Where `predictions` is a run, its questions, its failures and its system's settings carry over.
    """
    location = gold if isinstance(gold, str | os.PathLike) else None
    suite = location is not None and is_suite(location)
    splits: Mapping[str, Source] = (
        {"original": list(stream_records(gold, answers_alone=True))} if location is None else find_splits(location)
    )
    chosen = None if dataset is None else dataset_called(dataset)
    earlier = None
    given: Mapping[str, Path | Answers]
    if not isinstance(predictions, Mapping):
        given = files = _prediction_files(list(splits), Path(predictions), suite)
        earlier = EarlierRun.of(Path(predictions), files)
    elif suite:
        raise UrqaError(f"{gold} is a suite, so its predictions are a folder. For dicts, use urqa.Scorer.")
    else:
        given = dict.fromkeys(splits, predictions)
    budgeted = earlier.run if earlier and earlier.budgeted else None
    subset = subset or budgeted is not None
    settings = (earlier.settings if earlier else {}) | ({"answer-key": answer_key} if answer_key else {})
    audit, pools = suite if audit is None else audit, Pools(splits) if location is None else None
    if corpus is not None:
        pools = StoredPools(pools or Pools.of(gold), corpus)
        settings |= pools.settings
    if budgeted:
        # The folder may also hold the files of an earlier run's seeds.
        given = {split.name: given[split.name] for split in budgeted.results.splits if split.name in given}
    with Scorer(
        location,
        settings=settings,
        aliases=aliases,
        out=out,
        audit=audit,
        pooled=corpus is not None,
        pools=pools,
        metric=metric,
        judge=judge,
    ) as scorer:
        if budgeted:
            scorer.sampled(budgeted.questions(budgeted.results.splits[0].name).pair_only)
        in_folder = not isinstance(predictions, Mapping) and Path(predictions).is_dir()
        job = _Job(scorer, answer_key, chosen, subset, in_folder, earlier)
        for name in track(list(splits), "Scoring splits"):
            if reason := earlier and earlier.failed_throughout(name):
                scorer.skip(name, reason, failed=True)
            elif name in given:
                job.add(name, splits[name], given[name], built=suite and name != "original")
            elif not budgeted:
                scorer.skip(name, "it has no prediction file")
        if earlier:
            return scorer.finish(left_out=earlier.results.left_out, notes=[*earlier.failure_notes, *job.notes])
        return scorer.finish(notes=job.notes)


@dataclass
class _Job:
    scorer: Scorer
    answer_key: str | None
    dataset: Dataset | None
    subset: bool
    # Whether the predictions are a folder, where a TREC run may lie beside a split's answers.
    in_folder: bool
    earlier: EarlierRun | None
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, source: Source, given: Path | Answers, *, built: bool) -> None:
        """`built` is for a split that urqa made from the original, which needs no checks or audit of its own."""
        gold = self._gold(name, source, built)
        labels = gold.labels
        if named := self.dataset:
            # BPB's further answers belong to its labels, whichever scorer compares them.
            every = named.counts_aliases or ((split := declaration(name)) is not None and split.name == "bpb")
            labels = [replace(label, dataset=named.name, aliases_count=every) for label in labels]
        file = given if isinstance(given, Path) else None
        if isinstance(given, Path):
            said = read_predictions(given, labels, answer_key=self.answer_key)
            if self.in_folder and (run := find_run(given.parent, name)) and run != given:
                _add_run(said, run, name, labels)
        else:
            said = _from_dict(source, given)
        _check_ids(file or "The dict", name, labels, said)
        read_raw_replies(said, labels, lambda: stream_records(source, answers_alone=True))
        scored = self.earlier.scored(name, gold.hash) if self.earlier else None
        labels = self._asked(file, labels, said, scored)
        self.scorer.save_predictions(name, labels, said.predictions, read_from=file, plain=said.plain)
        result = self.scorer.add_labels(name, labels, said.predictions, gold.hash, failed=said.failed)
        self.notes += [
            f"{count:,} failed in {name}: {why}" for why, count in Counter(said.failed.values()).most_common(3)
        ]
        if result is None:
            return
        result.notes += said.notes
        if before := self.earlier and self.earlier.result(name):
            result.failed += before.failed
            result.seen_in_training = before.seen_in_training
        if result.missing:
            counts = ", ".join(f"{task} {count:,}" for task, count in result.missing.items())
            hint = " --subset scores only the predicted questions." * (len(said.predictions) < len(labels))
            log.warning("%s: missing predictions count as wrong (%s, of %s).%s", name, counts, f"{result.n:,}", hint)
        if result.unknown_ids:
            log.warning(
                "%s: %s predictions are for questions that are not in the gold.", name, f"{result.unknown_ids:,}"
            )

    def _asked(self, file: Path | None, labels: list[Label], said: Submitted, scored: set[str] | None) -> list[Label]:
        """The questions that count. `scored` has those that did in the run which the predictions are from."""
        total = len(labels)
        if scored is not None:
            for key in (label.key for label in labels if label.answer and label.key not in scored):
                said.predictions.pop(key, None)
            labels = [label for label in labels if label.key in scored or not label.answer]
        if self.subset or said.unasked:
            if not self.subset and not said.limited:
                raise UrqaError(
                    f"{file} lacks {said.unasked:,} of the gold's questions, and does not say that its run was "
                    "limited. To score only the questions that it has, give --subset."
                )
            self.scorer.only_predicted()
            labels = [label for label in labels if label.key in said.predictions or label.key in said.failed]
            why = ", because the log says that its run was limited" * bool(said.limited and said.unasked)
            said.notes.append(f"Only the {len(labels):,} predicted questions of {total:,} are scored{why}")
        elif len(labels) < total:
            said.notes.append(f"Only {len(labels):,} of {total:,} questions are scored, as in the earlier run")
        return labels

    def _gold(self, name: str, source: Source, built: bool) -> Gold:
        audit = partial(self.scorer.audit, name) if self.scorer.audits and not built else None
        gold = read_labels(source, trusted=built, reader=audit)
        if not built:
            _check_gold(name, source, gold)
        self.scorer.explain(gold.labels, gold.first, self.dataset)
        return gold


def _add_run(said: Submitted, run: Path, name: str, labels: Sequence[Label]) -> None:
    ranked = read_predictions(run, labels)
    _check_ids(run, name, labels, ranked)
    for key, own in ranked.predictions.items():
        said.predictions[key] = replace(said.predictions.get(key, own), retrieved=own.retrieved)


def _from_dict(source: Source, answers: Answers) -> Submitted:
    said = {}
    for key, value in answers.items():
        if not isinstance(value, Prediction | str | None):
            raise UrqaError(f"The prediction for {key!r} is a {type(value).__name__}. Give a str or urqa.Prediction.")
        said[str(key)] = value if isinstance(value, Prediction) else Prediction(answer=value)
    if any(own.facts or own.paragraphs or own.evidence or own.retrieved for own in said.values()):
        records = stream_records(source, answers_alone=True)
        said |= {record.key: as_in_files(record, said[record.key]) for record in records if record.key in said}
    return Submitted(said)


def _prediction_files(splits: list[str], path: Path, suite: bool) -> dict[str, Path]:
    if not path.exists():
        raise UrqaError(f"{path} does not exist. Give a file of predictions, or a folder of them for a suite.")
    if not path.is_dir():
        logged = open_tool_log(path)
        name = (logged.split if logged else split_name(path)) if suite else splits[0]
        if logged and logged.split != name:
            log.warning("%s is a log of the split %r, and is scored on %r.", path, logged.split, name)
        if name not in splits:
            raise UrqaError(
                f"{path} is one file, and the suite has no split named {name!r}. Give a folder of predictions named "
                "after the splits, or one split's file as the gold."
            )
        files = {name: path}
    else:
        folder = path / PREDICTIONS if (path / PREDICTIONS).is_dir() else path
        named = {name: file for name in splits if (file := find_predictions(folder, name))}
        if not (files := with_tool_logs(named, path, splits)):
            raise UrqaError(
                f"{folder} has no file named after a split of the gold, such as {splits[0]}.json. {LOGS_NEEDED}"
            )
        read = {*files.values(), *(find_run(folder, name) for name in files)}
        strays = [file.name for file in sorted(folder.glob("[!.]*")) if file not in read]
        if suite and named and (strays := [name for name in strays if name.endswith(SUFFIXES)]):
            log.warning("Not named after a split of the suite that holds questions, so ignored: %s.", show_some(strays))
    if absent := [name for name in splits if name not in files]:
        no_drops = " Without the original there are no drops." if "original" in absent else ""
        log.warning(
            "No prediction file for %s of %s splits: %s.%s", len(absent), len(splits), show_some(absent), no_drops
        )
    return files


def _check_gold(name: str, source: Source, gold: Gold) -> None:
    labels = gold.labels
    unlabelled = [label.id for label in labels if not label.answer]
    if len(unlabelled) == len(labels):
        raise UrqaError(
            f"{source_name(source)} is unlabelled, as a test file is, so it cannot be scored. Gold answers stand under "
            f"one of {show_keys(['answer', *GOLD_KEYS[:3], 'answers', 'ground_truth'])}, and its other keys are "
            f"{show_keys(gold.first.extra)}. Name another with --column answer=KEY."
        )
    warn_about(
        name,
        len(labels),
        unlabelled=unlabelled,
        lacking_gold=[label.id for label in labels if label.lacks_gold],
        dangling=[label.id for label in labels if label.dangling],
    )


def _check_ids(origin: StrPath, name: str, labels: Sequence[Label], said: Submitted) -> None:
    keys = said.predictions.keys() | said.failed.keys()
    if not keys:
        raise UrqaError(f"{origin} holds no predictions.")
    if not any(label.key in keys for label in labels):
        theirs, ours = map(repr, [*said.predictions, *said.failed]), (repr(label.key) for label in labels)
        raise UrqaError(
            f"{origin}: no id matches the gold. It has {show_some(theirs)}, but {name} has {show_some(ours)}. The "
            "predictions may be for another dataset or split."
        )
