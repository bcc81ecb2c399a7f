"""Scoring a run split by split. Only the original's scores are kept, so memory does not grow with the suite."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from math import nan
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from urqa import runs
from urqa.errors import UrqaError
from urqa.files import Digest, StrPath
from urqa.folder import Folder
from urqa.formats.labels import Label, data_hash, label_of
from urqa.locations import gold_name, portable_settings
from urqa.prediction import Prediction
from urqa.record import Record
from urqa.results import Questions, Results, SplitResult
from urqa.scoring.aliases import read_aliases
from urqa.scoring.bootstrap import RESAMPLES
from urqa.scoring.measures import measure
from urqa.scoring.sheet import Sheet, score_questions
from urqa.scoring.summary import Flagged, Original, Pairing, Resampled, Tally, add_intervals, fold_seeds
from urqa.splits import declaration, split_family
from urqa.splits.base import ALL_TASKS
from urqa.version import VERSION

_NO_PREDICTION = Prediction()


class Scorer:
    """Scores splits as they are handed over, the original first, and with `out` writes them as a run.

    `gold` says where the splits come from, for the report. `settings` go into the signature. With `audit`, the
    original's records are audited and every split is broken down by flagged and unflagged questions.
    As a context manager it checks and locks `out` at once. Nothing appears there before `finish`.
    """

    def __init__(
        self,
        gold: StrPath | None = None,
        *,
        settings: Mapping[str, str] | None = None,
        aliases: StrPath | None = None,
        out: StrPath | None = None,
        audit: bool = True,
    ) -> None:
        self.audits = audit
        self._gold, self._out = gold, out
        self._aliases, aliases_hash = ({}, "none") if aliases is None else read_aliases(aliases)
        self._settings = {
            "aliases": aliases_hash[:12],
            "resamples": str(RESAMPLES),
            **portable_settings(settings or {}),
        }
        self._stack = ExitStack()
        self._original: Original | None = None
        self._flagged: Flagged = {}
        self._splits: list[SplitResult] = []
        self._resampled: dict[str, Resampled] = {}
        self._unscored: dict[str, str] = {}
        self._complete = True

    def __enter__(self) -> Self:
        with ExitStack() as on_error:
            on_error.push(self._stack)
            if self._folder:
                self._folder.check(runs.RESULTS)
            on_error.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    @cached_property
    def _folder(self) -> Folder | None:
        return None if self._out is None else self._stack.enter_context(runs.updating_run(self._out))

    def add(
        self,
        name: str,
        records: Sequence[Record],
        predictions: Mapping[str, Prediction],
        *,
        source: StrPath | None = None,
        failed: Collection[str] = (),
        seen_in_training: str | None = None,
        notes: Sequence[str] = (),
    ) -> SplitResult | None:
        """Score `records`, all or part of the split in the file `source`, on predictions by `Record.key`.

        `failed` has the keys on which the system itself failed: they are left out, and the run is incomplete.
        Returns None for a split that cannot be scored, such as an unlabelled one; its predictions are still written.
        """
        if not records:
            self.skip(name, "none of its questions was chosen")
            return None
        self.audit(name, records)
        labels = [label_of(record) for record in records]
        in_files = dict(predictions)
        for record in records:
            if record.key in predictions:
                in_files[record.key] = as_in_files(record, predictions[record.key])
        self.save_predictions(name, labels, in_files)
        result = self.add_labels(name, labels, in_files, data_hash(source, records), failed=failed)
        if result:
            result.seen_in_training = seen_in_training
            result.notes += notes
        return result

    def audit(self, name: str, records: Sequence[Record]) -> None:
        """Flag the questions of the original, or of a split that stands alone, before it is added."""
        if self.audits and (name == "original" or not self._splits) and any(record.labelled for record in records):
            from urqa.audits import flagged_keys

            self._flagged = {audit: set(keys) for audit, keys in flagged_keys(records).items()}

    def save_predictions(
        self,
        name: str,
        labels: Sequence[Label],
        predictions: Mapping[str, Prediction],
        *,
        read_from: Path | None = None,
    ) -> None:
        """Write predictions into the run, unless that is where they were read from."""
        if self._folder and not (
            read_from and read_from.parent.resolve() == (self._folder.path / runs.PREDICTIONS).resolve()
        ):
            runs.write_predictions(self._folder, name, labels, predictions)

    def skip(self, name: str, reason: str) -> None:
        """List a split in the results as not scored."""
        self._unscored[name] = reason

    def add_labels(
        self,
        name: str,
        labels: Sequence[Label],
        predictions: Mapping[str, Prediction],
        hash: str,
        *,
        failed: Collection[str] = (),
    ) -> SplitResult | None:
        """As `add`, for labels and predictions that were read from files."""
        if name in self._resampled or (name == "original" and self._splits):
            raise UrqaError(f"{name} came out of turn. Add each split once, and the original first.")
        failed = set(failed)
        self._complete &= not failed
        labelled = [self._sourced(name, label) for label in labels if label.answer]
        scored = [label for label in labelled if label.key not in failed]
        if not scored:
            self.skip(name, f"the system failed on all {len(labelled):,} questions" if labelled else "it has no labels")
            return None
        result = self._score(name, self._sheet(name, scored, predictions), hash)
        result.failed = len(labelled) - len(scored)
        result.unknown_ids = len(predictions.keys() - {label.key for label in labels})
        if len(labelled) < len(labels):
            result.notes.append(f"{len(labels) - len(labelled):,} unlabelled questions are left out")
        self._splits.append(result)
        return result

    def _sourced(self, name: str, label: Label) -> Label:
        """Where the original is itself a derived split, its `source_id`s name questions outside the suite."""
        if label.source_key != label.key and (name == "original" or (self._original and label.key in self._original)):
            return replace(label, source_key=label.key)
        return label

    def _sheet(self, name: str, labels: list[Label], predictions: Mapping[str, Prediction]) -> Sheet:
        declared = declaration(name)
        return score_questions(
            labels,
            [predictions.get(label.key, _NO_PREDICTION) for label in labels],
            tasks=declared.tasks if declared else ALL_TASKS,
            aliases=self._aliases,
            original=self._original.sheet if self._original else None,
        )

    def _score(self, name: str, sheet: Sheet, hash: str) -> SplitResult:
        pairing = Pairing(sheet, self._original, self._original.sources(sheet)) if self._original else None
        if name == "original":
            self._original = Original(sheet)
        unpaired = np.full(len(sheet.labels), nan)
        source_em = pairing.before.get("em", unpaired) if pairing else unpaired
        tally = Tally(sheet, measure(sheet, source_em, declaration(name)), pairing)
        dataset = sheet.labels[0].dataset
        result = SplitResult(
            name=name,
            dataset=dataset,
            data_hash=hash,
            signature=self._signature(hash, dataset),
            paired=int((pairing.sources >= 0).sum()) if pairing else 0,
            groups=tally.groups(self._flagged),
            missing=sheet.missing,
            not_predicted=sheet.not_predicted,
            flags=dict(sorted(Counter(flag for p in sheet.predictions if p.flags for flag in set(p.flags)).items())),
            **tally.figures(np.ones(len(sheet.labels))),
        )
        self._resampled[name] = pairing.resample() if pairing else {}
        add_intervals(result.drops, [self._resampled[name]])
        if self._folder:
            runs.write_questions(self._folder, name, _questions(sheet, pairing))
        return result

    def finish(self, *, left_out: int = 0, notes: Sequence[str] = ()) -> Results:
        """The results, which with `out` are now written. `left_out` counts questions that the system was trained on."""
        seeds = defaultdict(list)
        for split in self._splits:
            seeds[split_family(split.name)[0]].append(split)
        hashes = sorted(split.data_hash for split in self._splits)
        datasets = "+".join(sorted({split.dataset for split in self._splits})) or "none"
        results = Results(
            signature=self._signature(
                hashes[0] if len(hashes) == 1 else str(Digest("".join(hashes).encode())), datasets
            ),
            settings=self._settings,
            gold=None if self._gold is None else gold_name(self._gold),
            complete=self._complete,
            left_out=left_out,
            splits=self._splits,
            families=[fold_seeds(name, of, [self._resampled[s.name] for s in of]) for name, of in seeds.items()],
            unscored=self._unscored,
            notes=list(notes),
        )
        if self._folder:
            runs.write_results(self._folder, results, self._gold)
        self._stack.close()
        return results

    def _signature(self, hash: str, scorer: str) -> str:
        parts = {"urqa": VERSION, "data": hash[:12], "scorer": scorer, **dict(sorted(self._settings.items()))}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def as_in_files(record: Record, prediction: Prediction) -> Prediction:
    """With paragraphs by id, and tuples where a user's function may have given lists."""
    ids = dict(enumerate(record.paragraph_ids)) if prediction.paragraphs else {}
    return replace(
        prediction,
        facts=prediction.facts and list(map(tuple, prediction.facts)),
        paragraphs=prediction.paragraphs and [ids.get(at, -1) for at in prediction.paragraphs],
        evidence=prediction.evidence and list(map(tuple, prediction.evidence)),
    )


def _questions(sheet: Sheet, pairing: Pairing | None) -> Questions:
    return Questions(
        keys=[label.key for label in sheet.labels],
        source_keys=[label.source_key for label in sheet.labels],
        # JSON has no NaN, so it is written, and read back, as null.
        scores={name: column.round(6).tolist() for name, column in sheet.scores.items() if name.endswith(("em", "f1"))},
        flips=list(pairing.flips()) if pairing else [],
    )
