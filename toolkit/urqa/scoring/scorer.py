"""Scoring a run split by split. Only the original's scores and each family's sums by source are kept."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec.structs import replace

from urqa.core.errors import UrqaError
from urqa.core.prediction import Prediction
from urqa.core.record import Record, source_among
from urqa.core.split import ALL_TASKS, Declaration
from urqa.core.version import VERSION
from urqa.corpora.pools import Pools
from urqa.datasets.base import Dataset
from urqa.formats.labels import Label, data_hash, label_of
from urqa.formats.mapping import column_options
from urqa.formats.predictions.official import as_in_files
from urqa.results import FamilyResult, Results, SplitResult, Usage
from urqa.runtime.files import Digest, StrPath
from urqa.runtime.folder import Folder
from urqa.runtime.logs import log
from urqa.scoring import runs
from urqa.scoring.aliases import read_aliases
from urqa.scoring.by_question import by_question
from urqa.scoring.cautions import cautions, why_this_scorer
from urqa.scoring.intervals import METHOD
from urqa.scoring.locations import gold_name, portable_settings
from urqa.scoring.names import METRICS, checked_metric, right_by
from urqa.scoring.pairing import Original, Pairing
from urqa.scoring.retrieval import Retrieval, Searched
from urqa.scoring.samples import Sample, SeedPart, together
from urqa.scoring.sheet import Column, Sheet, score_questions
from urqa.scoring.summary import FlaggedKeys, Seeds, Tally
from urqa.scoring.survival import Uncut
from urqa.splits.registry import split_family
from urqa.suites.manifest import SplitEntry, declared, split_entry

if TYPE_CHECKING:
    from urqa.scoring.judge import Judge

# Opens the reason why such a split has no scores.
NO_LABELS = "it has no labels"
ALL_FAILED = "the system failed on all"

_NO_PREDICTION = Prediction()


class Scorer:
    """Scores splits as they are handed over, the original first, and with `out` writes them as a run.

    `gold` says where the splits come from, for the report and for the declarations in a suite's manifest. `settings`
    go into the signature. With `audit`, the original's records are audited and every split is broken down by flagged
    and unflagged questions. `pooled` says that the system searched the pooled corpora, and `pools` gives them where
    `gold` does not. `metric` and `judge` are as in `score`.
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
        pooled: bool = False,
        pools: Pools | None = None,
        metric: str | None = None,
        judge: "Judge | None" = None,
    ) -> None:
        self._metric, self._judge = checked_metric(metric), judge
        if metric == "judge_em" and judge is None:
            raise UrqaError("--metric judge_em needs a judge. Name its model with --judge.")
        settings = {**(settings or {}), **(judge.settings if judge else {}), **({"metric": metric} if metric else {})}
        self.audits = audit
        self._pools, self._pooled = pools, pooled
        self._gold, self._out = gold, out
        self._aliases, aliases_hash = ({}, "none") if aliases is None else read_aliases(aliases)
        self._settings = {"aliases": aliases_hash[:12], "intervals": METHOD, **portable_settings(settings)}
        self._stack = ExitStack()
        self._original: Original | None = None
        self._uncut = Uncut()
        self._flagged: FlaggedKeys = {}
        self._splits: list[SplitResult] = []
        self._families: dict[str, Seeds] = {}
        self._source_numbers: dict[str, int] = {}
        self._warned: set[str] = set()
        self._unscored: dict[str, str] = {}
        self._complete = True
        self._why: list[str] = []
        self._sample: Sample | None = None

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

    def sampled(self, pair_only: Collection[str]) -> None:
        """Say that each question comes in one seed only, and which originals are there only to pair with a split.

        Those are no random sample, so the original's own scores leave them out.
        """
        self._sample = Sample(set(pair_only))

    @cached_property
    def _retrieval(self) -> Retrieval:
        if self._pools is None and self._gold is None:
            raise UrqaError("Retrieval is scored against the gold's paragraphs, so give the Scorer its `gold`.")
        return Retrieval(self._pools or Pools.of(self._gold or ""), pooled=self._pooled)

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
        self.explain(labels, records[0])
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

    def explain(self, labels: Sequence[Label], first: Record, named: Dataset | None = None) -> None:
        """Have the results say which scorer the first split got, and why."""
        self._why = self._why or [why_this_scorer(labels, first, named)]

    def audit(self, name: str, records: Iterable[Record]) -> None:
        """Flag the questions of the original, or of a split that stands alone, before it is added."""
        if self.audits and (name == "original" or not self._splits):
            from urqa.audits.summary import flagged_keys

            self._flagged = {audit: set(keys) for audit, keys in flagged_keys(records).items()}

    def save_predictions(
        self,
        name: str,
        labels: Sequence[Label],
        predictions: Mapping[str, Prediction],
        *,
        read_from: Path | None = None,
        plain: bool = True,
    ) -> None:
        """Write predictions into the run, unless that is where they were read from and the file is `plain`."""
        if self._folder is None:
            return
        if not read_from or read_from.parent.resolve() != (self._folder.path / runs.PREDICTIONS).resolve():
            runs.write_predictions(self._folder, name, labels, predictions)
        elif not plain:
            raise UrqaError(f"{read_from} lies where the run keeps predictions by id. Move it out, or change --out.")

    def only_predicted(self) -> None:
        """Have the signature say that questions without a prediction are left out."""
        self._settings["questions"] = "predicted"

    def skip(self, name: str, reason: str, *, failed: bool = False) -> None:
        """List a split in the results as not scored. If the system `failed` on it, the run is incomplete."""
        self._complete &= not failed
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
        if any(split.name == name for split in self._splits) or (name == "original" and self._splits):
            raise UrqaError(f"{name} came out of turn. Add each split once, and the original first.")
        failed = set(failed)
        self._complete &= not failed
        labelled = [self._sourced(name, label) for label in labels if label.answer]
        scored = [label for label in labelled if label.key not in failed]
        if not scored:
            self.skip(name, f"{ALL_FAILED} {len(labelled):,} questions" if labelled else NO_LABELS)
            return None
        searched = self._searched(name, scored, predictions)
        if not searched.labels:
            self.skip(name, searched.notes[0])
            return None
        declaration = declared(self._gold, name)
        result = self._score(name, self._sheet(name, searched, predictions, declaration), hash, declaration)
        result.notes += searched.notes
        result.failed = len(labelled) - len(scored)
        result.unknown_ids = len(predictions.keys() - {label.key for label in labels})
        if len(labelled) < len(labels):
            result.notes.append(f"{len(labels) - len(labelled):,} unlabelled questions are left out")
        self._splits.append(result)
        return result

    def _sourced(self, name: str, label: Label) -> Label:
        if (key := label.key) == label.source_key:
            return label
        source = key if name == "original" else source_among(self._original or (), key, label.source_key)
        return label if source == label.source_key else replace(label, source_key=source)

    def _searched(self, name: str, labels: list[Label], predictions: Mapping[str, Prediction]) -> Searched:
        if not self._pooled and not any(prediction.retrieved for prediction in predictions.values()):
            return Searched(labels)
        searched = self._retrieval.search(name, labels, predictions)
        if self._retrieval.pooled:
            self._pooled = True
            self._settings.setdefault("corpus", "pooled")
        return searched

    def _sheet(
        self, name: str, searched: Searched, predictions: Mapping[str, Prediction], declaration: Declaration | None
    ) -> Sheet:
        tasks = set(declaration.tasks if declaration else ALL_TASKS)
        if self._pooled and self._retrieval.pools.pads(name):
            # The corpus may hold another question's version of the page, whose sentences have other numbers.
            tasks.discard("support")
        sheet = score_questions(
            searched.labels,
            [predictions.get(label.key, _NO_PREDICTION) for label in searched.labels],
            tasks=tasks,
            aliases=self._aliases,
            original=self._original.sheet if self._original else None,
            right=right_by(self._metric),
        )
        sheet.scores.update(searched.scores)
        judge = self._judge if "em" in sheet.scores else None
        own = [*sheet.scores, *["judge_em"] * (judge is not None)]
        if self._metric and not self._splits and self._metric not in own:
            offered = ", ".join(score for score in own if score in METRICS)
            raise UrqaError(f"The predictions for {name} have no {self._metric}. Choose a --metric from: {offered}.")
        if judge:
            judged, notes = judge.verdicts(sheet, self._aliases)
            sheet.scores.update({} if judged is None else {"judge_em": judged})
            searched.notes += notes
            self._complete &= judged is not None
        return sheet

    def _score(self, name: str, sheet: Sheet, hash: str, declaration: Declaration | None) -> SplitResult:
        self._uncut.see(name, sheet, declaration)
        uncut = self._uncut.columns(name, sheet, declaration.cut_from) if declaration and declaration.cut_from else None
        result, tally, pairing = self._result(name, sheet, hash, declaration, uncut)
        if name == "original":
            self._original = Original(sheet)
        result.notes += self._cautions(name, sheet)
        if entry := split_entry(self._gold, name):
            result.notes += _provenance(entry)
        if uncut and np.isnan(uncut[0]).all():
            result.notes.append("which right answers survive the cut takes `rivals` of the same seed and --rivals")
        family = split_family(name)[0]
        self._families.setdefault(family, Seeds(family, declaration)).add(result, tally.sums)
        if self._sample:
            self._sample.parts.setdefault(family, []).append(SeedPart(result, sheet, uncut))
        if self._folder:
            runs.write_questions(self._folder, name, by_question(sheet, pairing, self._pair_only(name)))
        return result

    def _pair_only(self, name: str) -> Collection[str]:
        return self._sample.pair_only if self._sample and name == "original" else ()

    def _result(
        self, name: str, sheet: Sheet, hash: str, declaration: Declaration | None, uncut: tuple[Column, Column] | None
    ) -> tuple[SplitResult, Tally, Pairing | None]:
        pairing = Pairing(sheet, self._original) if self._original else None
        numbers, pair_only = self._source_numbers, self._pair_only(name)
        sources = np.array([numbers.setdefault(label.source_key, len(numbers)) for label in sheet.labels], np.intp)
        tally = Tally(sheet, pairing, declaration, sources, uncut)
        counted = np.array([label.key not in pair_only for label in sheet.labels], float)
        datasets = dict(sorted(Counter(label.dataset for label in sheet.labels).items()))
        result = SplitResult(
            name=name,
            dataset=sheet.labels[0].dataset if len(datasets) == 1 else "mixed",
            datasets=datasets,
            data_hash=hash,
            signature=self._signature(hash, "+".join(datasets)),
            paired=pairing.paired if pairing else 0,
            paired_without_aliases=pairing.without_aliases if pairing else 0,
            identical=pairing is not None and pairing.identical(),
            groups=tally.groups(self._flagged, counted),
            missing=sheet.missing,
            not_predicted=sheet.not_predicted,
            flags=dict(sorted(Counter(flag for p in sheet.predictions if p.flags for flag in set(p.flags)).items())),
            **tally.figures(counted),
        )
        tally.give_intervals(result, counted)
        if others := len(sheet.labels) - result.n:
            result.notes.append(f"{others:,} further questions were asked only to pair with the smaller splits")
        return result, tally, pairing

    def _folded(self, family: str, seeds: Seeds) -> FamilyResult:
        parts = self._sample.parts[family] if self._sample else []
        if len(parts) < 2:
            return seeds.folded()
        sheet, uncut = together(parts)
        declaration = declared(self._gold, parts[0].result.name)
        whole, tally, _ = self._result(family, sheet, "", declaration, uncut)
        for part in parts:
            # A seed has few questions, which a robust system answers as in the original.
            part.result.identical = whole.identical
        (seeds := Seeds(family, declaration)).add(whole, tally.sums)
        return seeds.folded([part.result.name for part in parts])

    def _cautions(self, name: str, sheet: Sheet) -> list[str]:
        """Most splits repeat the original's, so each is logged once."""
        notes = list(cautions(sheet, self._aliases))
        for note in notes:
            if note not in self._warned:
                self._warned.add(note)
                log.warning("%s: %s.", name, note)
        return notes

    def finish(self, *, left_out: int = 0, notes: Sequence[str] = (), usage: Usage | None = None) -> Results:
        """The results, which with `out` are now written. `left_out` counts questions that the system was trained on."""
        if self._judge:
            self._judge.wait()
        hashes = sorted(split.data_hash for split in self._splits)
        datasets = "+".join(sorted({name for split in self._splits for name in split.datasets})) or "none"
        results = Results(
            signature=self._signature(
                hashes[0] if len(hashes) == 1 else str(Digest("".join(hashes).encode())), datasets
            ),
            settings=self._settings,
            gold=None if self._gold is None else gold_name(self._gold),
            gold_columns=column_options(self._gold),
            complete=self._complete and not any(split.failed for split in self._splits),
            left_out=left_out,
            metric=self._metric,
            usage=usage,
            splits=self._splits,
            families=[self._folded(family, seeds) for family, seeds in self._families.items()],
            unscored=self._unscored,
            notes=[*notes, *self._why] if self._splits else list(notes),
        )
        if self._folder:
            runs.write_results(self._folder, results, self._gold)
        self._stack.close()
        return results

    def _signature(self, hash: str, scorer: str) -> str:
        parts = {"urqa": VERSION, "data": hash[:12], "scorer": scorer, **dict(sorted(self._settings.items()))}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def _provenance(entry: SplitEntry) -> list[str]:
    models = entry.settings.get("written_by"), entry.settings.get("verified_by")
    notes = ["the annotations were written by {} and verified by {}".format(*models)] * all(models)
    return notes + ["the supporting facts of questions that had none are model-labelled"] * bool(
        entry.model_labelled_support
    )
