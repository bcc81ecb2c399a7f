"""How much of the unseen records pruning and the sub-questions keep, and why they skip the rest."""

from collections import Counter

from benchmarks.heldout import UNSEEN, unseen
from urqa import Record
from urqa.chains.sources import askable_chain
from urqa.chains.verify import verified
from urqa.core.split import Skip
from urqa.splits.adversarial.prune import prune


def pruning(records: list[Record]) -> list[str | None]:
    results = (prune(record) for record in records if not record.is_comparison)
    return [result.reason if isinstance(result, Skip) else result.unverified_reason for result in results]


def sub_questions(records: list[Record]) -> list[str | None]:
    chains = ((record, chain) for record in records if not isinstance(chain := askable_chain(record), Skip))
    hops = (verified(record, chain, link.index) for record, chain in chains for link in chain.links)
    return [hop.reason if isinstance(hop, Skip) else hop.doubt for hop in hops]


def main() -> None:
    for name in UNSEEN:
        records = unseen(name)
        for measure, unit in ((pruning, "bridge questions"), (sub_questions, "hops")):
            reasons = Counter(measure(records))
            if total := reasons.total():
                print(f"{name}, {measure.__name__}: keeps {reasons.pop(None, 0) / total:.1%} of {total} {unit}")
                for reason, count in reasons.most_common():
                    print(f"  {count:4}  {reason}")


if __name__ == "__main__":
    main()
