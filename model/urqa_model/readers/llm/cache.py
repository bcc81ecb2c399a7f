"""Replies on disk, by the hash of their request, so that no request is paid for twice."""

from pathlib import Path

import msgspec

from urqa.files import StrPath
from urqa.llm.replies import Reply

FORMAT_VERSION = 1


class ReplyCache:
    """One small file per reply: threads, processes and runs can share the folder without a lock."""

    def __init__(self, folder: StrPath | None) -> None:
        from platformdirs import user_cache_path

        self.folder = Path(folder or user_cache_path("urqa")) / f"replies-v{FORMAT_VERSION}"

    def get(self, key: str) -> Reply | None:
        """The stored reply. One that a kill cut short is not valid JSON, and counts as absent."""
        try:
            return msgspec.json.decode(self._path(key).read_bytes(), type=Reply)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def put(self, key: str, reply: Reply) -> None:
        # Not `atomic_write`: two runs may store one reply at once, and would take each other's partial file.
        self._path(key).parent.mkdir(parents=True, exist_ok=True)
        self._path(key).write_bytes(msgspec.json.encode(reply))

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"
