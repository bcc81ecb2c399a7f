"""The TOML files of patterns that people edit, with errors that name the file."""

import re
from pathlib import Path
from typing import TypeVar

import msgspec

from urqa.core.errors import UrqaError
from urqa.runtime.decoding import explained
from urqa.runtime.files import read_text

T = TypeVar("T")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.toml.decode(read_text(path), type=shape)
    except msgspec.DecodeError as error:
        raise UrqaError(f"{path} is malformed: {explained(error)}. Its first lines describe the format.") from error


def compiled(pattern: str, path: Path, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise UrqaError(f"{path} is malformed: {pattern!r} is not a regular expression ({error.msg}).") from error
