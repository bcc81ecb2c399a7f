"""How many requests --budget needs for intervals as narrow as those of --limit, simulated from a real run.

    python -m benchmarks.budget RUN

RUN has every seed of a suite, as from `urqa-model evaluate SUITE --limit 150 --out RUN`. Each trial draws a dataset
from its questions with replacement, so the run's own drop is the truth that an interval has to cover.
"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
import typer

import urqa
from urqa.scoring import difference_interval
from urqa.splits import split_family
from urqa_model.evaluation.budget import allot

# By split and source question, the fall of each record.
Falls = dict[str, dict[str, list[float]]]
QUESTIONS = 2000


def falls_of(run: Path, score: str) -> Falls:
    stored = urqa.read_run(run)
    original = stored.questions("original")
    before, falls = dict(zip(original.keys, original.scores[score], strict=True)), {}
    for split in stored.results.splits:
        own, falls[split.name] = stored.questions(split.name), defaultdict(list)
        for source, after in zip(own.source_keys, own.scores[score], strict=True):
            falls[split.name][source].append(before[source] - after)
    return falls


def intervals(falls: Falls, asked: dict[str, set[str]]) -> dict[str, tuple[float, float]]:
    """A drawn question is called by its source and its place in the draw."""
    sums = defaultdict(lambda: defaultdict(list))
    for name, ids in list(asked.items())[1:]:
        for id in ids:
            sums[split_family(name)[0]][id] += falls[name][id.rpartition("@")[0]]
    return {
        family: difference_interval(*(np.array([of(each) for each in own.values()], float) for of in (sum, len)))
        for family, own in sums.items()
    }


def main(run: Path, score: str = "em", trials: int = 200) -> None:
    falls, draw = falls_of(run, score), random.Random(0)
    pooled = defaultdict(list)
    for name, own in list(falls.items())[1:]:
        pooled[split_family(name)[0]] += [fall for each in own.values() for fall in each]
    truth = {family: 100 * fmean(own) for family, own in pooled.items()}
    datasets = []
    for _ in range(trials):
        order = [f"{source}@{at}" for at, source in enumerate(draw.choices(list(falls["original"]), k=QUESTIONS))]
        sources = [id.rpartition("@")[0] for id in order]
        sizes = {
            name: {id: len(own[s]) for id, s in zip(order, sources, strict=True) if s in own}
            for name, own in falls.items()
        }
        datasets.append((sizes, order))

    def summary(found: list[dict[str, tuple[float, float]]]) -> tuple[float, float]:
        """The mean width over splits, and the lowest coverage of any. A split without a question knows nothing."""
        ends = {family: [each.get(family, (-100, 100)) for each in found] for family in truth}
        covered = (fmean(low <= truth[family] <= high for low, high in own) for family, own in ends.items())
        return fmean(high - low for own in ends.values() for low, high in own), 100 * min(covered)

    def budgeted(budget: int, count: int) -> tuple[float, float]:
        return summary(
            [intervals(falls, allot(sizes, order, budget, 0).questions) for sizes, order in datasets[:count]]
        )

    print("| `--limit` | Requests | Width | `--budget` | Share | Its lowest coverage |")
    for limit in (25, 50, 100, 200):
        drawn = [{name: own.keys() & order[:limit] for name, own in sizes.items()} for sizes, order in datasets]
        cost = fmean(
            sum(sizes[name][id] for name in asked for id in asked[name])
            for asked, (sizes, _) in zip(drawn, datasets, strict=True)
        )
        width, _ = summary([intervals(falls, asked) for asked in drawn])
        low, high = round(cost / 8), round(cost)
        while high - low > cost / 200:
            middle = (low + high) // 2
            low, high = (low, middle) if budgeted(middle, trials // 10)[0] <= width else (middle, high)
        _, coverage = budgeted(high, trials)
        print(f"| {limit} | {cost:,.0f} | {width:.1f} | {high:,} | {100 * high / cost:.0f}% | {coverage:.1f}% |")


if __name__ == "__main__":
    typer.run(main)
