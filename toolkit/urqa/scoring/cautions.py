"""Where an official score is not what it seems. The figures stay official, and these say why to doubt them."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from urqa.core.prediction import Prediction
from urqa.core.record import Record
from urqa.datasets.base import Dataset
from urqa.datasets.metrics import normalize
from urqa.datasets.registry import DATASETS, recognise, signs_of
from urqa.formats.labels import Label
from urqa.scoring.aliases import Aliases
from urqa.scoring.sheet import Sheet, official_answers

# What was predicted, what the gold has, and the form in which the scorer compares them.
_Compared = tuple[Iterable[str], Iterable[str], Callable[[str], str]]


def cautions(sheet: Sheet, aliases: Aliases) -> Iterator[str]:
    if "em" in sheet.scores:
        yield from _empty_answers(sheet)
    for what, scores, compared in (
        ("answers", ("em",), lambda label, said: ([said.answer or ""], official_answers(label, aliases), normalize)),
        ("titles", ("sp_em", "para_em"), _titles),
        ("triples", ("evi_em",), _triples),
    ):
        wrong = np.flatnonzero(np.any([sheet.scores[n] == 0 for n in scores if n in sheet.scores], axis=0)).tolist()
        found = [pair for at in wrong if (pair := _lookalikes(*compared(sheet.labels[at], sheet.predictions[at])))]
        if found:
            said, gold = found[0]
            yield (
                f"on {len(found):,} of {len(sheet.labels):,} questions, predicted {what} differ from the gold only in "
                f"Unicode normalisation, as {said!a} does from {gold!a}. The official scorer counts them as wrong, and "
                "so does urqa. Write accents as the gold does, with unicodedata.normalize"
            )


def _empty_answers(sheet: Sheet) -> Iterator[str]:
    empty = [label for label in sheet.labels if label.answerable is not False and not normalize(label.answer or "")]
    if empty:
        yield (
            f"on {len(empty):,} of {len(sheet.labels):,} questions the gold answer is only articles and punctuation, "
            f"as {empty[0].answer!r} is for {empty[0].id!r}. The official scorer removes those, so any prediction that "
            "is as empty is an exact match, and F1 cannot tell a right one from a wrong one"
        )


def _titles(label: Label, said: Prediction) -> _Compared:
    caseless = label.facts is not None and DATASETS[label.dataset].caseless_titles
    return (title for title, _ in said.facts or ()), label.gold_titles, str.lower if caseless else str


def _triples(label: Label, said: Prediction) -> _Compared:
    return map(" | ".join, said.evidence or ()), map(" | ".join, label.evidences or ()), normalize


def _lookalikes(predicted: Iterable[str], gold: Iterable[str], form: Callable[[str], str]) -> tuple[str, str] | None:
    """A prediction and a gold text that differ for the scorer, and would not if both had composed accents."""
    accented = [text for text in predicted if not text.isascii()]
    if not accented:
        return None
    golds = list(gold)
    exact = set(map(form, golds))
    composed = {form(unicodedata.normalize("NFC", text)): text for text in golds}
    for text in accented:
        if form(text) not in exact and (twin := composed.get(form(unicodedata.normalize("NFC", text)))):
            return text, twin
    return None


def why_this_scorer(labels: Sequence[Label], first: Record, named: Dataset | None) -> str:
    if named:
        return f"Scored with {named.scorer}, because --dataset names it."
    other = "score --dataset chooses another."
    counts = Counter(label.dataset for label in labels)
    if len(counts) > 1:
        shares = "; ".join(f"{count:,} with {DATASETS[name].scorer}" for name, count in counts.most_common())
        return f"The gold mixes datasets, so each question has its own scorer: {shares}. {other}"
    dataset, (shown, reason) = DATASETS[first.dataset], recognise(signs_of(first))
    note = f"Scored with {dataset.scorer}, because {reason if shown is dataset else 'its rows show that dataset'}."
    if listing := sum(label.aliases_count for label in labels if not dataset.counts_aliases):
        note += f" {listing:,} questions list several gold answers, and each counts."
    return f"{note} {other}"
