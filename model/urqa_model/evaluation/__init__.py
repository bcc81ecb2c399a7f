"""The one loop that runs any system on every split of a suite and scores it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from urqa import Results
from urqa.core import Failure, Prediction, Record
from urqa.llm import HIDDEN, shown_params
from urqa.runtime import StrPath, log, progress, write_json
from urqa.scoring import Scorer, Usage
from urqa.splits import split_family
from urqa_model.evaluation.journal import Journal
from urqa_model.evaluation.processes import Processes
from urqa_model.evaluation.selection import ChosenSplit, grouped
from urqa_model.evaluation.systems import System
from urqa_model.evaluation.work import Work, pending_inputs
from urqa_model.readers.base import Reader

if TYPE_CHECKING:
    from urqa import Judge


def evaluate(
    source: StrPath,
    model: System = None,
    *,
    out: StrPath | None = None,
    limit: int | None = None,
    budget: int | None = None,
    seed: int = 0,
    splits: Sequence[str] = (),
    aliases: StrPath | None = None,
    keep_trained: bool = False,
    corpus: StrPath | None = None,
    retriever: str | None = None,
    metric: str | None = None,
    judge: "Judge | None" = None,
) -> Results:
    """Run a system on a suite or a file, and score it. The system never sees a label.

    `model` is None for the bundled checkpoint, a checkpoint folder, "stepwise", a `Reader`, or a function from a
    record to a `Prediction`, an answer or a `Failure`. With `out`, the run is written there, and calling again
    resumes it. `limit` takes that many source questions, drawn by `seed`, in every split. `budget` instead shares that
    many predictions among the splits. `splits` names the splits, or the seeded families, to run with their originals.
    Questions that the system was trained on are left out unless `keep_trained` is set. `metric` and `judge` are as in
    `urqa.score`.

    With `corpus`, a folder from `urqa.corpus`, a function gets a record without paragraphs and the split's `Corpus`.
    `retriever`, "bm25" or "bm25-hops", searches for any system and gives it ten passages. The model "none" has only
    the retriever scored.

    Questions on which the system fails are not scored, and `Results.complete` is then False.
    """
    processes = Processes()
    work = Work(
        source,
        model,
        limit=limit,
        budget=budget,
        seed=seed,
        splits=splits,
        keep_trained=keep_trained,
        corpus=corpus,
        retriever=retriever,
    )
    reader, searching = work.reader, work.searching
    folder = out if processes.is_main else None
    with ExitStack() as stack:

        def open_scorer(settings: dict[str, str]) -> Scorer:
            stack.close()
            scorer = Scorer(
                source,
                settings=settings | work.settings,
                aliases=aliases,
                out=folder,
                pooled=searching is not None,
                pools=work.pools,
                metric=metric if processes.is_main else None,
                judge=judge if processes.is_main else None,
            )
            if (pair_only := work.selection.pair_only) is not None:
                scorer.sampled(pair_only)
            return stack.enter_context(scorer)

        scorer = open_scorer(reader.settings())
        _hide_stored_secrets(folder)
        journal = work.journal(folder)
        journal.predictions = processes.from_main(journal.predictions)
        if journal.predictions:
            log.info("Resuming %s, which holds %s predictions.", out, f"{len(journal.predictions):,}")
        stored = set(journal.predictions)
        reader.announce(
            record for split in work for record in pending_inputs([split], reader, journal, stored).values()
        )
        reasons: Counter[str] = Counter()
        used: set[str] = set()
        for number, group in enumerate(grouped(work)):
            reader.search(group[0].corpus)
            failures = _predict(group, pending_inputs(group, reader, journal, stored), reader, journal, processes)
            if number == 0 and reader.adapted():
                # The signature names the settings that were used, and only the first predictions settle those.
                scorer = open_scorer(reader.settings() | reader.adapted())
            for split in group:
                failed = {key: failures[input] for key, input in split.inputs.items() if input in failures}
                predictions = {
                    key: journal.predictions[input] for key, input in split.inputs.items() if key not in failed
                }
                failed |= reader.unusable(predictions)
                if searching:
                    predictions = {key: searching.completed(split.name, key, each) for key, each in predictions.items()}
                scorer.add(
                    split.name,
                    split.records,
                    predictions,
                    source=split.file,
                    failed=failed,
                    seen_in_training=reader.resembles_training(split_family(split.name)[0]),
                )
                reasons.update(failed.values())
                used.update(split.inputs.values())
        for name, reason in work.unscored.items():
            scorer.skip(name, reason)
        notes = [
            f"The system refused the default {name} {reader.settings()[name]}, so this run used {value}."
            for name, value in reader.adapted().items()
        ]
        notes += [f"{count:,} failed: {reason}" for reason, count in reasons.most_common(5)]
        usage = _usage([journal.predictions[input] for input in used if input in journal.predictions])
        return scorer.finish(left_out=work.selection.left_out, notes=[*work.selection.notes, *notes], usage=usage)


def _usage(predictions: Sequence[Prediction]) -> Usage | None:
    if not (counts := [prediction.tokens for prediction in predictions if prediction.tokens]):
        return None
    prompts, replies = map(sum, zip(*counts, strict=True))
    return Usage(requests=len(counts), prompt_tokens=prompts, completion_tokens=replies)


def _hide_stored_secrets(run: StrPath | None) -> None:
    """urqa 0.1.0 stored `--param` as given. Such a run would not resume, and the refusal would print the secret."""
    if run is None:
        return
    path = Path(run, "journal", "settings.json")
    try:
        header = msgspec.json.decode(path.read_bytes())
        shown = shown_params(msgspec.json.decode(params := header["settings"]["params"], type=dict))
    except (OSError, msgspec.DecodeError, ValueError, RecursionError, KeyError, TypeError):
        return
    if shown.count(HIDDEN) > params.count(HIDDEN):
        header["settings"]["params"] = shown
        write_json(path, header)


def _predict(
    splits: Sequence[ChosenSplit], pending: dict[str, Record], reader: Reader, journal: Journal, processes: Processes
) -> dict[str, str]:
    """Journal a prediction for each pending input, and return the reason for each input that got none."""
    inputs = list(pending)
    failures = {}
    names = splits[0].name if len(splits) == 1 else f"{splits[0].name} to {splits[-1].name}"
    with progress(f"Predicting {names}", len(inputs)) as advance, journal.appending() as append:
        for position, outcome in processes.predict(reader, list(pending.values())):
            if isinstance(outcome, Failure):
                failures[inputs[position]] = outcome.reason
            else:
                append(inputs[position], outcome)
            advance(1)
    unanswered = (input for input in inputs if input not in journal.predictions)
    return {input: failures.get(input, "the reader yielded nothing for the record") for input in unanswered}
