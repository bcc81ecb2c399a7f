"""Sharing a number of requests among the splits, so that each gets about as many pairs.

Each split takes its questions in the order of `--limit`, passing over those that it lacks. So it has a random sample of
its own questions, the splits mostly share their originals, and a larger budget only adds to a smaller one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from urqa.core import UrqaError, choose
from urqa.splits import split_family

# By split, how many records each source question has there.
Sizes = Mapping[str, Mapping[str, int]]


@dataclass
class Allotment:
    # The source questions of each split. The first split has all that any has.
    questions: dict[str, set[str]] = field(default_factory=dict)
    # Those of the first split that it did not draw itself.
    pair_only: set[str] = field(default_factory=set)


def allot(sizes: Sizes, order: Sequence[str], budget: int, seed: int) -> Allotment:
    """`sizes` has the original first, and `order` lists the questions that may be drawn."""
    original, *_ = sizes
    families: dict[str, list[str]] = {}
    for name in sizes:
        families.setdefault(split_family(name)[0], []).append(name)
    queues = [[id for id in order if any(id in sizes[name] for name in names)] for names in families.values()]
    turns = [
        (turn, names, queue[turn])
        for turn in range(len(queues[0]))
        for names, queue in zip(families.values(), queues, strict=True)
        if turn < len(queue)
    ]
    result, spent = Allotment({name: set() for name in sizes}), 0
    asked = result.questions[original]
    for turn, names, id in turns:
        # By the question alone, so that a cut gets the seed of the split that it is cut from.
        name = choose([name for name in names if id in sizes[name]], seed, f"budget/{id}")
        spent += (id not in asked) * sizes[original].get(id, 0) + (name != original) * sizes[name][id]
        if spent > budget:
            if not turn:
                raise UrqaError(
                    f"--budget {budget} is too small for one question in each split. Raise it, or give --split."
                )
            break
        if name == original:
            result.pair_only.discard(id)
        elif id not in asked:
            result.pair_only.add(id)
        asked.add(id)
        result.questions[name].add(id)
    return result
