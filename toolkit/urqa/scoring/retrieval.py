"""Scores of what a system retrieved, and what it means for a run that the system searched a pooled corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from urqa.core.errors import UrqaError
from urqa.core.prediction import DEPTHS, Prediction
from urqa.core.split import NO_GOLD_PARAGRAPH
from urqa.corpora.pools import Pooled, Pools, Query
from urqa.formats.labels import Label
from urqa.formats.passages import PASSAGE_ID
from urqa.scoring.sheet import Columns
from urqa.text.names import title_key

_TITLE, _MISSED = "title ", DEPTHS[-1]
_NO_QUERY = Query("", [], [], [])


class _Names(dict[str, str]):
    """From what a system calls a passage to its id if the pool has that, and otherwise to its title."""

    def __init__(self, pool: Pooled) -> None:
        self._pool = pool

    def __missing__(self, item: str) -> str:
        id, title = (item[: found.end()], item[found.end() + 1 :]) if (found := PASSAGE_ID.match(item)) else ("", item)
        is_known = id in self._pool.original or id in self._pool.added
        self[item] = name = id if is_known or not title else _title(title)
        return name


@dataclass
class Searched:
    """One split's labels that can be scored, with their retrieval scores."""

    labels: list[Label]
    scores: Columns = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Retrieval:
    """Follows a run from its first split on. With `pooled`, it is known to have searched the pooled corpora.

    Otherwise it has if it retrieved anything that the question's own context lacks.
    """

    def __init__(self, pools: Pools, *, pooled: bool) -> None:
        self.pools, self.pooled = pools, pooled
        self._ranks = False

    def search(self, name: str, labels: Sequence[Label], predictions: Mapping[str, Prediction]) -> Searched:
        said = {label.key: own.retrieved for label in labels if (own := predictions.get(label.key)) and own.retrieved}
        if self.pooled and (reason := self.pools.why_not(name)):
            return Searched([], notes=[reason])
        pool = self.pools.pool(name)
        names = _Names(pool)
        found = {key: items[: DEPTHS[-1]] for key, items in said.items()}
        if not (every := set(chain.from_iterable(found.values()))) - pool.added.keys() <= pool.original.keys():
            found = {key: list(map(names.__getitem__, items)) for key, items in found.items()}
            every = set(names.values())
        named = _Named(pool, every)
        result = Searched(list(labels))
        if said and not named.known and any(query.gold for query in pool.queries.values()):
            problem = (
                f"what was retrieved, such as {next(iter(said.values()))[0]!r}, is no passage id or title of this data"
            )
            if not any(prediction.answer is not None for prediction in predictions.values()):
                raise UrqaError(f"{name}: {problem}. Give the ids of `urqa-data corpus`, or the passages' titles.")
            result.notes.append(f"retrieval is not scored, because {problem}")
            found = {}
        self.pooled = self.pooled or _went_outside(pool, found)
        if self.pooled:
            named.refuse_replaced(name)
            self._leave_out(result, pool, predictions)
        self._ranks = self._ranks or bool(found)
        if found or (self._ranks and not said):
            queries = [pool.queries.get(label.key, _NO_QUERY) for label in result.labels]
            rankings = [found.get(label.key, ()) for label in result.labels]
            result.scores = _scores(queries, rankings)
            result.notes += named.notes(queries, rankings) if result.scores else []
        return result

    def _leave_out(self, result: Searched, pool: Pooled, predictions: Mapping[str, Prediction]) -> None:
        """A question that lacks a gold paragraph still counts if the system was asked it, as on its own Wikipedia."""
        reasons = {
            label.key: reason
            for label in result.labels
            if (reason := pool.left_out.get(label.key))
            and not (reason == NO_GOLD_PARAGRAPH and label.key in predictions)
        }
        result.labels = [label for label in result.labels if label.key not in reasons]
        for reason, count in Counter(reasons.values()).most_common():
            result.notes.append(f"{count:,} questions are not asked of the pooled corpus, because {reason}")


def _title(title: str) -> str:
    return _TITLE + title_key(title)


def _went_outside(pool: Pooled, found: Mapping[str, list[str]]) -> bool:
    for key, names in found.items():
        own = set(map(_title, pool.queries.get(key, _NO_QUERY).titles))
        passages = ((name, pool.added.get(name) or pool.original.get(name)) for name in names)
        if any((_title(passage.title) if passage else name) not in own for name, passage in passages):
            return True
    return False


class _Named:
    """The passages that a run names, beside the pool that it should have searched."""

    def __init__(self, pool: Pooled, names: set[str]) -> None:
        self._pool, self._names = pool, names
        self._titles = {name for name in names if name.startswith(_TITLE)}

    @cached_property
    def _pages(self) -> Counter[str]:
        """How many passages of the pool have each title."""
        return Counter(_title(passage.title) for passage in self._pool.passages()) if self._titles else Counter()

    @cached_property
    def known(self) -> set[str]:
        pool = self._pool
        gold = {_title(each.title) for query in pool.queries.values() for each in query.gold} if self._titles else set()
        ids = (pool.original.keys() & self._names) | (pool.added.keys() & self._names)
        return ids | (self._titles & (gold | self._pages.keys())) | self._replaced

    @cached_property
    def _replaced(self) -> set[str]:
        pool = self._pool
        gone = {_title(pool.original[id].title) for id in pool.removed} - self._pages.keys() if self._titles else set()
        return self._names & (pool.removed | gone)

    def refuse_replaced(self, split: str) -> None:
        if self._replaced:
            first = min(self._replaced)
            title = self._pool.original[first].title if first in self._pool.original else first.removeprefix(_TITLE)
            raise UrqaError(
                f"{split}: the system retrieved {len(self._replaced):,} passages that this split replaces, such as the "
                f"original's {title!r}, so it searched another corpus. Search the one that `urqa-data corpus` writes "
                "for this split."
            )

    def notes(self, queries: Sequence[Query], rankings: Sequence[Sequence[str]]) -> list[str]:
        notes = []
        if absent := sum(bool(query.gold) and not ranked for query, ranked in zip(queries, rankings, strict=True)):
            notes.append(f"nothing was retrieved for {absent:,} questions, whose recall counts as 0")
        if 0 < (deepest := max(map(len, rankings), default=0)) < DEPTHS[-1]:
            notes.append(f"no question has more than {deepest} retrieved passages, so recall stops growing there")
        if others := len(self._names - self.known):
            notes.append(f"{others:,} of the retrieved passages are not the split's own, and count as background")
        if self._titles and any(self._pages[_title(each.title)] > 1 for query in queries for each in query.gold):
            notes.append("several passages share some gold titles, and by title any of them counts. Ids are exact")
        return notes


def _scores(queries: Sequence[Query], rankings: Sequence[Sequence[str]]) -> Columns:
    """Recall is the share of a question's gold passages among the first K, as in trec_eval."""
    owners, hops, ranks = [], [], []
    for at, (query, ranked) in enumerate(zip(queries, rankings, strict=True)):
        free, has_titles = list(ranked), _TITLE in "".join(ranked)
        for each in query.gold:
            rank = free.index(each.id) if each.id in free else _MISSED
            if has_titles and (title := _title(each.title)) in free[:rank]:
                # A title that is named once finds one of the gold passages that share it.
                free[rank := free.index(title)] = ""
            owners.append(at)
            hops.append(each.hop)
            ranks.append(rank)
    if not owners:
        return {}
    owner, hop, rank_of = np.array(owners), np.array(hops), np.array(ranks)

    def recall(depth: int, chosen: np.ndarray) -> np.ndarray:
        hits, counts = (np.bincount(owner, weights, len(queries)) for weights in (chosen & (rank_of < depth), chosen))
        return hits / np.where(counts, counts, np.nan)

    scores = {f"recall@{depth}": recall(depth, hop >= 0) for depth in DEPTHS}
    scores |= {f"all_gold@{depth}": np.floor(scores[f"recall@{depth}"]) for depth in DEPTHS}
    numbers = [number for number in np.unique(hop).tolist() if number]
    return scores | {f"hop{n}_recall@{depth}": recall(depth, hop == n) for n in numbers for depth in DEPTHS}
