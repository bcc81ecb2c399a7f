"""A checkpoint is a folder with checkpoint.json and weights.safetensors. Nothing in it is a pickle."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

import msgspec

from urqa.core import Record, UrqaError
from urqa.runtime import Digest, StrPath, atomic_write, explained, file_hash, locked, log, read_text, write_json
from urqa.text import words

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS = "checkpoint.json", "weights.safetensors"
# The state of a training that has not ended.
STATE = "unfinished.safetensors"

T = TypeVar("T")


class Base(msgspec.Struct, frozen=True):
    """The pretrained model that a training started from."""

    # The commit on the hub. None for a folder.
    revision: str | None
    fingerprint: str


class Checkpoint(msgspec.Struct, Generic[T], frozen=True, kw_only=True):
    """checkpoint.json. `model` is whatever this `kind` of reader needs to rebuild itself."""

    format_version: int
    kind: str
    weights_hash: str
    # Checkpoints of urqa 0.1.0 have none.
    base: Base | None = None
    # The version of the features that it was trained on. Checkpoints of urqa 0.1.0 do not say, and have the first.
    features: Annotated[str, msgspec.Meta(pattern=r"^\d{1,9}(\.\w+)?$")] = "1"
    model: T
    # Digests of the training questions, separated by spaces: see `question_digests`.
    questions: str


class _Header(msgspec.Struct):
    format_version: int
    kind: str


def question_digests(record: Record) -> set[str]:
    """A question is known by its words, and by its source's id and titles, which a rewritten question keeps.

    The id alone would not do: files without ids are numbered, and would seem to share questions.
    """
    titles = sorted(paragraph.title for paragraph in record.paragraphs)
    keys = (words(record.question), [record.source_id or record.id, *titles])
    return {str(Digest("\n".join(key).encode()))[:16] for key in keys}


def training_into(folder: StrPath, *, is_main: bool) -> AbstractContextManager[None]:
    """Keep other trainings out of a folder. Of one training's processes, only the main one writes, and locks."""
    return locked(folder) if is_main else nullcontext()


def refuse_foreign_weights(folder: Path) -> None:
    """Weights without a description are urqa's only beside the state of a training that was killed at its end."""
    if (folder / WEIGHTS).exists() and not (folder / STATE).exists():
        raise UrqaError(f"{folder / WEIGHTS} is not part of a urqa checkpoint. Move it or choose another folder.")


def save_checkpoint(
    folder: StrPath,
    *,
    kind: str,
    features: str,
    base: Base,
    model: object,
    weights: "dict[str, Tensor]",
    trained_on: Iterable[Record],
    started_from: Checkpoint[Any] | None = None,
) -> None:
    from safetensors.torch import save

    encoded = save({name: weight.contiguous() for name, weight in weights.items()})
    with atomic_write(Path(folder, WEIGHTS)) as file:
        file.write(encoded)
    questions = {digest for record in trained_on for digest in question_digests(record)}
    questions.update(started_from.questions.split() if started_from else ())
    checkpoint = Checkpoint(
        format_version=FORMAT_VERSION,
        kind=kind,
        weights_hash=str(Digest(encoded)),
        base=base,
        features=features,
        model=model,
        questions=" ".join(sorted(questions)),
    )
    write_json(Path(folder, DESCRIPTION), checkpoint)


def checkpoint_kind(folder: StrPath) -> str:
    """Which reader a checkpoint is for. Does not import torch."""
    header = _decode(folder, _Header)
    if header.format_version != FORMAT_VERSION:
        raise UrqaError(
            f"{folder} has checkpoint format {header.format_version}, and this urqa reads format {FORMAT_VERSION}. "
            "Upgrade urqa."
        )
    return header.kind


def read_checkpoint(folder: StrPath, kind: str, model: type[T]) -> Checkpoint[T]:
    if (found := checkpoint_kind(folder)) != kind:
        raise UrqaError(f"{folder} is a checkpoint of the {found} reader, not of the {kind} reader.")
    return _decode(folder, Checkpoint[model])  # type: ignore[valid-type]


def features_read(folder: StrPath, checkpoint: Checkpoint[T], current: str) -> str:
    """What a run's signature says of the features: those in use, and those of the training if they were others."""
    if checkpoint.features == current:
        return current
    if int(checkpoint.features.partition(".")[0]) > int(current.partition(".")[0]):
        raise UrqaError(
            f"{folder} was trained on features {checkpoint.features}, and this urqa has {current}. Upgrade urqa."
        )
    log.warning(
        "%s was trained on features %s and is read with %s, so its scores may move.",
        folder,
        checkpoint.features,
        current,
    )
    return f"{current}, trained on {checkpoint.features}"


def read_weights(folder: StrPath, checkpoint: Checkpoint[T]) -> "dict[str, Tensor]":
    from safetensors.torch import load_file

    path = Path(folder, WEIGHTS)
    if not path.is_file() or file_hash(path) != checkpoint.weights_hash:
        raise UrqaError(f"{path} is missing or is not the file that {DESCRIPTION} describes. Copy the folder again.")
    return load_file(path)


def _decode(folder: StrPath, shape: type[T]) -> T:
    path = Path(folder, DESCRIPTION)
    if not path.is_file():
        raise UrqaError(f"{folder} is not a checkpoint: it has no {DESCRIPTION}. If training stopped, run it again.")
    try:
        return msgspec.json.decode(read_text(path), type=shape)
    except msgspec.DecodeError as error:
        raise UrqaError(f"{path} is damaged, or is not a urqa checkpoint: {explained(error)}.") from error
