"""What must stand beside any figure of a split."""

from urqa.results import FamilyResult, Group, Results

UNVERIFIED = "unverified rewrites"
MODEL_WRITTEN = "model-written, model-verified"
# A reader's fallback is marked from this share of the answers on. The notes count every one.
_FALLBACK = 0.1


def marks(results: Results, family: FamilyResult, group: Group | None = None) -> list[str]:
    """Of the whole split, or of one group in it."""
    splits = [results.split(name) for name in family.splits]
    total, fallen = sum(split.n for split in splits), sum(split.flags.get("fallback", 0) for split in splits)
    applying = {
        "incomplete": any(split.failed for split in splits),
        "seen in training": any(split.seen_in_training for split in splits),
        UNVERIFIED: (group or family).unverified > 0,
        MODEL_WRITTEN: (group or family).model_written > 0,
        f"its fallback gave {'all' if fallen >= total else f'{fallen:,} of'} {total:,} answers": (
            fallen >= _FALLBACK * total
        ),
    }
    return [mark for mark, applies in applying.items() if applies]
