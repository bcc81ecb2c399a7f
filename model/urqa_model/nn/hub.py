"""Loading pretrained models and tokenizers, quietly, with one line for each failure."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig
from transformers.utils import cached_file, logging

from urqa.core import UrqaError
from urqa.runtime import Digest
from urqa_model.nn.checkpoint import Base

# The commit of the bundled readers' base, which also serves every training and checkpoint that names no other.
PINNED = {"deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf"}

# With only a model's configuration at hand, the tokenizers of transformers 4 raise the last two.
_NOT_THERE = (OSError, ValueError, TypeError, AttributeError)
_FEWEST_ORDINARY_TOKENS = 10
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


def from_hub(loader: Any, name: str, revision: str | None = None, **options: Any) -> Any:
    """`loader.from_pretrained(name)`, for a hub name or a folder. A cached model loads without a network request."""
    revision = revision or PINNED.get(name)
    # Given a hub name, transformers makes some requests in spite of `local_files_only`. Given a folder, it makes none.
    if folder := _local_folder(name, revision):
        with suppress(*_NOT_THERE):
            return _load(loader, str(folder), local_files_only=True, **options)
    try:
        with _no_conversion():
            return _load(loader, name, revision=revision, **options)
    except _NOT_THERE as error:
        download = f"hf download {name}" + (f" --revision {revision}" if revision else "")
        raise UrqaError(
            f"Cannot load the model {name!r}: it is not a model folder, and the Hugging Face hub did not supply it. "
            f"Check the name and the connection, or fetch it elsewhere with `{download}` and copy the cache."
        ) from error


def revision_of(name: str, trained_on: Base | None = None) -> str | None:
    """The commit to load: the checkpoint's, the pinned one, or else the one that the cache or the hub has as main."""
    if Path(name).is_dir():
        return None
    if revision := (trained_on and trained_on.revision) or PINNED.get(name):
        return revision
    from_hub(AutoConfig, name)
    folder = _local_folder(name, None)
    return folder.name if folder else None


def checked_base(name: str, revision: str | None, model: Any, trained_on: Base | None = None) -> Base:
    """What identifies a freshly loaded model. Adapters fit only the weights that they were trained on.

    A copy that was saved in bf16 is the same base. Heads and poolers may be drawn anew on loading, so are left out.
    """
    weights = (weight for key, weight in model.base_model.named_parameters() if "pooler" not in key)
    hashes = sorted(str(Digest(weight.detach().bfloat16().view(torch.int16).numpy().tobytes())) for weight in weights)
    base = Base(revision, str(Digest("".join(hashes).encode())))
    if trained_on and trained_on.fingerprint != base.fingerprint:
        raise other_base(name)
    return base


def other_base(name: str) -> UrqaError:
    return UrqaError(
        f"{name} is no longer the model that the checkpoint was trained on. Restore that version of it (for a hub "
        "model, delete it from the Hugging Face cache so that it is downloaded again), or train again."
    )


def _local_folder(name: str, revision: str | None) -> Path | None:
    """The model's own folder, or its folder in the cache, which is named after the commit."""
    with suppress(*_NOT_THERE):
        return Path(cached_file(name, "config.json", revision=revision, local_files_only=True)).parent
    return None


@contextmanager
def _no_conversion() -> Iterator[None]:
    """For a model without safetensors, transformers would have the hub convert it, and download it a second time."""
    was_set = _NO_CONVERSION in os.environ
    os.environ.setdefault(_NO_CONVERSION, "true")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(_NO_CONVERSION, None)


def _load(loader: Any, name: str, **options: Any) -> Any:
    with quiet_transformers():
        loaded = loader.from_pretrained(name, **options)
    # Without its files, a tokenizer of transformers 5 loads all the same, knowing only its special tokens.
    if hasattr(loaded, "all_special_ids") and len(loaded) < len(loaded.all_special_ids) + _FEWEST_ORDINARY_TOKENS:
        raise OSError(f"{name} has no tokenizer files")
    return loaded


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide transformers' reports on unused weights and its loading bars."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
