"""The official scorers' metrics for one question. Each gives (EM, F1, precision, recall), from 0 to 1."""

import re
import string
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import lru_cache

from urqa.core.record import Triple

Match = tuple[float, float, float, float]
# Every accepted spelling of a gold triple's subject, its relation, and every spelling of its object.
Spellings = tuple[tuple[str, ...], str, tuple[str, ...]]

RIGHT: Match = (1.0, 1.0, 1.0, 1.0)
WRONG: Match = (0.0, 0.0, 0.0, 0.0)

# The splits of a suite repeat the same gold strings, and most of the same predictions.
_REMEMBERED = 1 << 18
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]+")
ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_CLOSED = frozenset({"yes", "no", "noanswer"})


@lru_cache(_REMEMBERED)
def normalize(text: str) -> str:
    """An answer as the official scorers compare it: lower case, without ASCII punctuation, articles or extra space."""
    return " ".join(ARTICLE.sub(" ", _PUNCTUATION.sub("", text.lower())).split())


@lru_cache(_REMEMBERED)
def answer_match(predicted: str, golds: tuple[str, ...], plain: bool = False) -> Match:
    """Each of the four figures is the best over `golds` by itself, so they may come from different ones.

    `plain` is SQuAD's F1, in which a wordy yes or no earns partial credit and two empty answers agree.
    """
    said = normalize(predicted)
    matches = [_token_match(said, normalize(gold), plain) for gold in golds]
    if len(matches) == 1:
        return matches[0]
    em, f1, precision, recall = map(max, zip(*matches, strict=True))
    return em, f1, precision, recall


@lru_cache(_REMEMBERED)
def lenient_match(predicted: str, golds: tuple[str, ...], normalize: Callable[[str], str] = normalize) -> bool:
    """Whether a wordy answer holds a gold one as whole words. A yes or a no has to come first."""
    said = f" {normalize(predicted)} "
    return any(
        said.startswith(f" {gold} ") if gold in _CLOSED else f" {gold} " in said for gold in map(normalize, golds)
    )


def set_match(predicted: Collection[Hashable], gold: Collection[Hashable], *, plain: bool = False) -> Match:
    """Supporting facts or paragraphs. Where both are empty, only MuSiQue's `plain` scorer gives an F1 of 1."""
    said, wanted = set(predicted), set(gold)
    if said == wanted:
        return RIGHT if said else (1.0, float(plain), 0.0, 0.0)
    return _overlap(len(said & wanted), len(said), len(wanted))


def caseless_fact_match(predicted: Collection[tuple[str, int]], gold: Collection[tuple[str, int]]) -> Match:
    """2Wiki's supporting facts. Its scorer drops repeats before it lowers the titles, so 'A' and 'a' count as two."""
    predicted, gold = set(predicted), set(gold)
    if gold and predicted == gold:
        return RIGHT
    said = [(title.lower(), sentence) for title, sentence in predicted]
    wanted = [(title.lower(), sentence) for title, sentence in gold]
    hits = sum(map(wanted.__contains__, said))
    missed = len(wanted) - sum(map(said.__contains__, wanted))
    return _overlap(hits, len(said), hits + missed)


def triple_match(predicted: Collection[Triple], gold: Collection[Triple]) -> Match:
    """2Wiki's triples. A triple that the gold repeats has to be missed once, as in the official scorer."""
    said = set(map(_normalize_triple, predicted))
    hits = said if predicted == gold else said.intersection(map(_normalize_triple, gold))
    return _overlap(len(hits), len(said), len(gold))


def aliased_triple_match(predicted: Collection[Triple], gold: Sequence[Spellings]) -> Match:
    """As `triple_match`. Unlike in the official scorer, two spellings of one gold triple count as one prediction."""
    said = set(map(_normalize_triple, predicted))
    wanted = [(_normalize_all(subjects), _normalize_part(r), _normalize_all(objects)) for subjects, r, objects in gold]
    fits = [
        [
            at
            for at, (subjects, relation, objects) in enumerate(wanted)
            if r == relation and s in subjects and o in objects
        ]
        for s, r, o in (triple for triple in said if len(triple) == 3)
    ]
    # Those with the fewest gold triples to choose from choose first.
    right = sorted(filter(None, fits), key=lambda places: (len(places), places))
    found: set[int] = set()
    for places in right:
        found.add(next((at for at in places if at not in found), places[0]))
    return _overlap(len(found), len(found) + len(said) - len(right), len(gold))


@lru_cache(_REMEMBERED)
def _normalize_part(text: str) -> str:
    """The parts of a triple keep their articles."""
    return " ".join(_PUNCTUATION.sub("", text.lower()).split())


@lru_cache(_REMEMBERED)
def _normalize_triple(triple: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_normalize_part, triple))


@lru_cache(_REMEMBERED)
def _normalize_all(spellings: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(_normalize_part, spellings))


def _token_match(said: str, gold: str, plain: bool) -> Match:
    if said == gold:
        return RIGHT if said or plain else (1.0, 0.0, 0.0, 0.0)
    if not plain and (said in _CLOSED or gold in _CLOSED):
        return WRONG
    tokens, wanted = said.split(), gold.split()
    shared = sum(min(tokens.count(token), wanted.count(token)) for token in set(wanted).intersection(tokens))
    return (0.0, *_overlap(shared, len(tokens), len(wanted))[1:]) if shared else WRONG


def _overlap(hits: int, said: int, wanted: int) -> Match:
    exact = float(hits == said == wanted)
    if not hits:
        return exact, 0.0, 0.0, 0.0
    return exact, 2 * hits / (said + wanted), hits / said, hits / wanted
