"""The one loop that runs any system on every split of a suite and scores it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec

from urqa import Results
from urqa.core import Failure, Record, UrqaError
from urqa.llm import HIDDEN, shown_params
from urqa.runtime import StrPath, log, progress, write_json
from urqa.scoring import Scorer
from urqa.splits import split_family
from urqa_model.evaluation.journal import Journal
from urqa_model.evaluation.processes import Processes
from urqa_model.evaluation.searching import Searching
from urqa_model.evaluation.selection import ChosenSplit, Selection, grouped
from urqa_model.evaluation.systems import FunctionReader, System, load_reader
from urqa_model.readers.base import Reader
from urqa_model.readers.retrieval import NoReader


def evaluate(
    source: StrPath,
    model: System = None,
    *,
    out: StrPath | None = None,
    limit: int | None = None,
    seed: int = 0,
    splits: Sequence[str] = (),
    aliases: StrPath | None = None,
    keep_trained: bool = False,
    corpus: StrPath | None = None,
    retriever: str | None = None,
) -> Results:
    """Run a system on a suite or a file, and score it. The system never sees a label.

    `model` is None for the bundled checkpoint, a checkpoint folder, "stepwise", a `Reader`, or a function from a
    record to a `Prediction`, an answer or a `Failure`. With `out`, the run is written there, and calling again
    resumes it. `limit` takes that many source questions, drawn by `seed`, in every split. `splits` names the splits,
    or the seeded families, to run beside the original. Questions that the system was trained on are left out unless
    `keep_trained` is set.

    With `corpus`, a folder from `urqa.corpus`, a function gets a record without paragraphs and the split's `Corpus`.
    `retriever`, "bm25" or "bm25-hops", searches for any system and gives it ten passages. The model "none" has only
    the retriever scored.

    Questions on which the system fails are not scored, and `Results.complete` is then False.
    """
    processes = Processes()
    selection = Selection(source, splits)
    searching = Searching(source, corpus, retriever) if corpus is not None or retriever is not None else None
    reader = load_reader(model)
    _check_fit(reader, searches=corpus is not None and retriever is None, retriever=retriever)
    left_out = selection.leave_out(searching.pools.why_not) if searching else {}
    selection.narrow(limit=limit, seed=seed, trained_on=reader.trained_on, keep_trained=keep_trained)
    folder = out if processes.is_main else None
    with ExitStack() as stack:

        def open_scorer(settings: dict[str, str]) -> Scorer:
            stack.close()
            settings = settings | selection.settings | (searching.settings if searching else {})
            pools = searching.pools if searching else None
            return stack.enter_context(
                Scorer(source, settings=settings, aliases=aliases, out=folder, pooled=bool(searching), pools=pools)
            )

        def chosen() -> Iterator[ChosenSplit]:
            return map(searching.split, selection) if searching else iter(selection)

        scorer = open_scorer(reader.settings())
        _hide_stored_secrets(folder)
        journal = Journal(folder, reader, selection.data_hash, segmented=selection.segmented)
        journal.predictions = processes.from_main(journal.predictions)
        if journal.predictions:
            log.info("Resuming %s, which holds %s predictions.", out, f"{len(journal.predictions):,}")
        stored = set(journal.predictions)
        reader.announce(record for split in chosen() for record in _pending([split], reader, journal, stored).values())
        reasons: Counter[str] = Counter()
        for number, group in enumerate(grouped(chosen())):
            reader.search(group[0].corpus)
            failures = _predict(group, _pending(group, reader, journal, stored), reader, journal, processes)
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
        for name, reason in left_out.items():
            scorer.skip(name, reason)
        notes = [
            f"The system refused the default {name} {reader.settings()[name]}, so this run used {value}."
            for name, value in reader.adapted().items()
        ]
        notes += [f"{count:,} failed: {reason}" for reason, count in reasons.most_common(5)]
        return scorer.finish(left_out=selection.left_out, notes=notes)


def _check_fit(reader: Reader, *, searches: bool, retriever: str | None) -> None:
    if isinstance(reader, NoReader) and retriever is None:
        raise UrqaError("--model none answers nothing, so it needs --retriever bm25 or bm25-hops.")
    if searches and not reader.can_search():
        raise UrqaError(
            "This system reads the paragraphs that it is given, and --corpus gives it none. Add --retriever bm25 or "
            "bm25-hops, or evaluate a function of (record, corpus)."
        )
    if not searches and isinstance(reader, FunctionReader) and not reader.takes(1):
        raise UrqaError(
            "The function needs more than a record. To give it a corpus, pass --corpus without --retriever."
        )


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


def _pending(splits: Sequence[ChosenSplit], reader: Reader, journal: Journal, stored: set[str]) -> dict[str, Record]:
    """The blind records that have no prediction yet, by input hash.

    `stored` has the inputs whose predictions come from an earlier call, and which the reader has yet to revise.
    """
    pending = {}
    for split in splits:
        for key, record in split.shown.items():
            if (input := split.inputs[key]) in stored:
                stored.remove(input)
                if revised := reader.revise(record.blind(), journal.predictions.pop(input)):
                    journal.predictions[input] = revised
            if input not in journal.predictions:
                pending[input] = record.blind()
    return pending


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
