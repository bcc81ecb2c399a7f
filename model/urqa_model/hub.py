"""Loading pretrained models and tokenizers, quietly, with one line for each failure."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from transformers.utils import logging

from urqa.errors import UrqaError

# With only a model's configuration at hand, the tokenizers of transformers 4 raise the last two.
_NOT_THERE = (OSError, ValueError, TypeError, AttributeError)
_FEWEST_ORDINARY_TOKENS = 10


def from_hub(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained(name)`, for a hub name or a folder. A cached model loads without a network request."""
    with suppress(*_NOT_THERE):
        return _load(loader, name, local_files_only=True, **options)
    try:
        return _load(loader, name, **options)
    except _NOT_THERE as error:
        raise UrqaError(
            f"Cannot load the model {name!r}: it is not a model folder, and the Hugging Face hub did not supply it. "
            f"Check the name and the connection, or fetch it elsewhere with `hf download {name}` and copy the cache."
        ) from error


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
