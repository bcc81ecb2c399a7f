"""Loading pretrained models and tokenizers, quietly, with one line for each failure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from transformers.utils import logging

from urqa.errors import UrqaError


def from_hub(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained(name)`, for a hub name or a folder. A cached model loads without a network request."""
    with quiet_transformers():
        try:
            return loader.from_pretrained(name, local_files_only=True, **options)
        # With only a model's configuration in the cache, the tokenizers of transformers 4 raise the last two.
        except (OSError, ValueError, TypeError, AttributeError):
            return _download(loader, name, options)


def _download(loader: Any, name: str, options: dict[str, Any]) -> Any:
    try:
        return loader.from_pretrained(name, **options)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise UrqaError(
            f"Cannot load the model {name!r}: it is not a model folder, and the Hugging Face hub did not supply it. "
            f"Check the name and the connection, or fetch it elsewhere with `hf download {name}` and copy the cache."
        ) from error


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
