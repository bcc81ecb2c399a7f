"""Finding the built-in splits, and how their files are named."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from urqa.core.split import Split

ORIGINAL = Split(
    name="original",
    kind="original",
    when="nothing is changed",
    make=lambda record, seed: [record],
    keeps=("question", "answer", "support", "evidence", "context"),
    workers="never",
)


@cache
def all_splits() -> dict[str, Split]:
    """Every built-in split with its default settings, by name."""
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    modules = (import_module(f"{__package__}.{module.name}") for module in found)
    return {"original": ORIGINAL} | {split.name: split for module in modules for split in getattr(module, "SPLITS", ())}


def seeded_name(family: str, seed: int | None) -> str:
    return family if seed is None else f"{family}.seed{seed}"


def split_family(name: str) -> tuple[str, int | None]:
    """'add2.seed3' gives ('add2', 3), and 'adversarial' gives ('adversarial', None)."""
    family, _, seed = name.rpartition(".seed")
    return (family, int(seed)) if family and seed.isdecimal() else (name, None)


def declaration(name: str) -> Split | None:
    """The split that a file name such as 'add2.seed3' or 'bpb-validated' belongs to; None for a user's own name."""
    family, _ = split_family(name)
    return all_splits().get("bpb" if family.startswith("bpb-") else family)
