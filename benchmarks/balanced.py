"""How far the position-only predictor stays above chance for each number of added sentences, over five seeds."""

import sys
from statistics import mean

from benchmarks.heldout import data_path, is_held_out, unseen
from urqa import read_records
from urqa.audits.position import audit_position
from urqa.splits.balanced import balanced_split


def main() -> None:
    """Report on the unseen records, or with `--tuning` on the training records and the tuning half of dev."""
    for dataset, dev in (("2wiki", "2wiki/dev.json"), ("hotpotqa", "hotpotqa/dev_distractor.json")):
        records = unseen(dataset)
        if "--tuning" in sys.argv:
            tuning = [record for record in read_records(data_path(dev)) if not is_held_out(record.id)]
            records = read_records(data_path(f"{dataset}/train.json")) + tuning
        for added in (0, 4, 5, 6, 7, 8, 9, 10):
            split = balanced_split(added)
            found = [audit_position([split.make(record, seed)[0] for record in records]) for seed in range(1, 6)]
            gaps = [one.position_only - one.chance for one in found]
            print(
                f"{dataset} added {added}: predictor {mean(one.position_only for one in found):.1f}, "
                f"chance {found[0].chance:.1f}, gap {mean(gaps):.1f} ({min(gaps):.1f} to {max(gaps):.1f})"
            )


if __name__ == "__main__":
    main()
