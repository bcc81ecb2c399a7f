"""The datasets, one module each. Other code asks a `Dataset` what it does, and never tests its name."""

from urqa.datasets.base import Dataset, Signs
from urqa.datasets.generic import GENERIC
from urqa.datasets.hotpotqa import HOTPOTQA
from urqa.datasets.musique import MUSIQUE
from urqa.datasets.two_wiki import TWO_WIKI

__all__ = ["DATASETS", "Dataset", "Signs"]

# In the order in which they are tried. The last one takes every row.
DATASETS: dict[str, Dataset] = {dataset.name: dataset for dataset in (MUSIQUE, HOTPOTQA, TWO_WIKI, GENERIC)}
