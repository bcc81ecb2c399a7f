"""How far the position-only predictor stays above chance for each number of added sentences, over five seeds."""

import sys
from statistics import mean

from benchmarks.heldout import data_path, held_out, is_held_out
from urqa import read_records
from urqa.audits.position import audit_position
from urqa.splits.balanced import balanced_split


def main() -> None:
    """Report on the held-out half of dev, or with `--tuning` on the training records and the other half."""
    for dev, train in (("2wiki/dev.json", "2wiki/train.json"), ("hotpotqa/dev_distractor.json", "hotpotqa/train.json")):
        records = held_out(dev)
        if "--tuning" in sys.argv:
            tuning = [record for record in read_records(data_path(dev)) if not is_held_out(record.id)]
            records = read_records(data_path(train)) + tuning
        for added in (0, 4, 5, 6, 7, 8, 9, 10):
            split = balanced_split(added)
            found = [audit_position([split.make(record, seed)[0] for record in records]) for seed in range(1, 6)]
            gaps = [one.position_only - one.chance for one in found]
            print(
                f"{dev} added {added}: predictor {mean(one.position_only for one in found):.1f}, "
                f"chance {found[0].chance:.1f}, gap {mean(gaps):.1f} ({min(gaps):.1f} to {max(gaps):.1f})"
            )


if __name__ == "__main__":
    main()
