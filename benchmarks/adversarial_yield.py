"""The share of unseen dev questions that the adversarial split keeps, and why the others are left out."""

from collections import Counter

from benchmarks.heldout import unseen
from urqa import Record
from urqa.core.split import Skip
from urqa.splits.adversarial import adversarial_split


def report(name: str, records: list[Record]) -> None:
    def skips(*, unverified: bool) -> Counter[str]:
        split = adversarial_split(unverified=unverified)
        return Counter(made.reason for record in records if isinstance(made := split.make(record, 0), Skip))

    def kept(skipped: Counter[str]) -> str:
        count = len(records) - skipped.total()
        return f"{count} ({100 * count / len(records):.1f}%)"

    skipped = skips(unverified=False)
    print(f"{name}: {len(records)} questions, {kept(skipped)} verified, {kept(skips(unverified=True))} with --all")
    for reason, count in skipped.most_common():
        print(f"  {count:5}  {reason}")


def main() -> None:
    for name in ("2wiki", "hotpotqa"):
        records = unseen(name)
        report(f"{name}, comparisons", [record for record in records if record.is_comparison])
        report(f"{name}, bridges", [record for record in records if not record.is_comparison])
        report(f"{name}, all", records)


if __name__ == "__main__":
    main()
