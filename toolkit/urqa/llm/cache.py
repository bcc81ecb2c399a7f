"""Replies on disk, by the hash of their request, so that no request is paid for twice."""

from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from urqa.llm.reasoning import split_reasoning
from urqa.llm.replies import Reply
from urqa.runtime.files import StrPath

FORMAT_VERSION = 1

T = TypeVar("T")


class _Entry(msgspec.Struct):
    text: str
    cut_off: bool = False
    # Absent from the entries of urqa 0.1.0, which also stored filtered and refused replies, as empty ones.
    prompt_tokens: int | msgspec.UnsetType | None = msgspec.UNSET
    completion_tokens: int | None = None


def cache_key(*parts: object) -> str:
    return sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


class ReplyCache:
    """One small file per entry: threads, processes and runs can share the folder without a lock."""

    def __init__(self, folder: StrPath | None) -> None:
        from platformdirs import user_cache_path

        self.folder = Path(folder or user_cache_path("urqa")) / f"replies-v{FORMAT_VERSION}"

    def reply(self, key: str) -> Reply | None:
        if (entry := self.get(key, _Entry)) is None:
            return None
        if entry.prompt_tokens is not msgspec.UNSET:
            return Reply(entry.text, entry.cut_off, entry.prompt_tokens, entry.completion_tokens)
        return Reply(entry.text, entry.cut_off) if entry.cut_off or split_reasoning(entry.text).text else None

    def get(self, key: str, type: type[T]) -> T | None:
        """The stored value. One that a kill cut short is not valid JSON, and counts as absent."""
        try:
            return msgspec.json.decode(self._path(key).read_bytes(), type=type)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None

    def put(self, key: str, value: object) -> None:
        # Not `atomic_write`: two runs may store one reply at once, and would take each other's partial file.
        self._path(key).parent.mkdir(parents=True, exist_ok=True)
        self._path(key).write_bytes(msgspec.json.encode(value))

    def drop(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"
