"""Telling which dataset a row is from."""

from collections.abc import Mapping
from typing import Any

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.datasets.base import Dataset, Signs
from urqa.datasets.drop import DROP
from urqa.datasets.generic import GENERIC
from urqa.datasets.hotpotqa import HOTPOTQA
from urqa.datasets.musique import MUSIQUE
from urqa.datasets.two_wiki import TWO_WIKI

# In the order in which they are tried.
DATASETS: dict[str, Dataset] = {dataset.name: dataset for dataset in (DROP, MUSIQUE, HOTPOTQA, TWO_WIKI, GENERIC)}


def recognise(signs: Signs) -> tuple[Dataset, str]:
    """A row's dataset, and the sign that shows it."""
    for dataset in DATASETS.values():
        if reason := dataset.recognise(signs):
            break
    return dataset, reason or ""


def signs_of(record: Record) -> Signs:
    """The signs that a record has once it is written."""
    return Signs(
        id=record.id,
        type=record.type,
        level=record.level,
        named=named_dataset(record.extra),
        has_entity_ids=record.entity_ids is not None,
        has_triples=record.evidences is not None,
        has_sentences=record.segmented and bool(record.paragraphs),
        has_numbered_steps=bool(
            record.hops and any(hop.paragraph is not None and not hop.extra for hop in record.hops)
        ),
    )


def named_dataset(row: Mapping[str, Any]) -> str:
    """What IRCoT's, LongBench's or verl's rows call their dataset."""
    name = row.get("dataset") or row.get("data_source")
    return name.lower() if isinstance(name, str) else ""


def dataset_called(name: str) -> Dataset:
    """The dataset of a `--dataset` option, by its name or its title."""
    for dataset in DATASETS.values():
        if name.lower() in (dataset.name, dataset.title.lower()):
            return dataset
    raise UrqaError(f"There is no dataset called {name!r}. Choose from: {', '.join(DATASETS)}.")
