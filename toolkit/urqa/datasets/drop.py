"""DROP (Dua et al. 2019), with its own exact match and F1."""

import re
import string

from urqa.datasets.base import Dataset, Signs
from urqa.datasets.credit import Credit, bibtex
from urqa.datasets.metrics import ARTICLE, Match

# Joins the spans of one answer. A number or a date is one span.
BETWEEN_SPANS = "; "

_PUNCTUATION = str.maketrans("", "", string.punctuation)
# A point may open a number.
_OPENING = string.punctuation.replace(".", "")


def _recognise(signs: Signs) -> str | None:
    return "its rows are in DROP's layout" if signs.named == "drop" else None


def drop_match(predicted: str, answers: tuple[str, ...]) -> Match:
    """EM and F1 are each the best over the accepted answers. DROP has no precision or recall, so they repeat its F1."""
    said, *golds = (list(map(_normalize, answer.split(BETWEEN_SPANS))) for answer in (predicted, *answers))
    exact = any(len(said) == len(gold) and set(said) == set(gold) for gold in golds)
    f1 = max(_aligned_f1(said, gold) for gold in golds)
    return float(exact), f1, f1, f1


def _aligned_f1(said: list[str], gold: list[str]) -> float:
    """Spans are paired one to one for the best total, and a span without a partner scores zero."""
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    scores = np.array([[_bag_f1(set(ours.split()), set(theirs.split())) for ours in said] for theirs in gold])
    total = scores[linear_sum_assignment(scores, maximize=True)].sum()
    # The official scorer rounds each question's F1.
    return float(np.round(total / max(scores.shape), 2))


def _bag_f1(said: set[str], gold: set[str]) -> float:
    numbers = {word for word in gold if _as_number(word)}
    if numbers and not numbers & said:
        return 0.0
    if not said & gold:
        return float(said == gold)
    precision, recall = len(said & gold) / len(said), len(said & gold) / len(gold)
    return 2 * precision * recall / (precision + recall)


def _normalize(span: str) -> str:
    """Unlike HotpotQA's, this divides words at hyphens and spells every number one way."""
    words = []
    for word in re.split("[ -]", span.lower()):
        bare = word.translate(_PUNCTUATION)
        words += ARTICLE.sub(" ", _as_number(word) or _as_number(bare) or bare).split()
    return " ".join(words)


def _normalize_prose(text: str) -> str:
    """Without the marks around each word, or a full stop after '3.5' would make it 35."""
    return _normalize(" ".join(word.rstrip(string.punctuation).lstrip(_OPENING) for word in text.split()))


def _as_number(word: str) -> str | None:
    try:
        return str(float(word))
    except ValueError:
        return None


DROP = Dataset(
    name="drop",
    title="DROP",
    recognise=_recognise,
    scorer="DROP's scorer",
    credit=Credit(
        title="DROP",
        url="https://allenai.org/data/drop",
        licence=None,
        citation=bibtex(
            "inproceedings",
            "dua2019drop",
            authors=[
                "Dua, Dheeru",
                "Wang, Yizhong",
                "Dasigi, Pradeep",
                "Stanovsky, Gabriel",
                "Singh, Sameer",
                "Gardner, Matt",
            ],
            title="DROP: A Reading Comprehension Benchmark Requiring Discrete Reasoning Over Paragraphs",
            booktitle="Conference of the North American Chapter of the Association for Computational Linguistics",
            year="2019",
        ),
    ),
    computes_answers=True,
    counts_aliases=True,
    match_answer=drop_match,
    normalize=_normalize_prose,
)
