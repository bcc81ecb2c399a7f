"""How models are reached: at a server, or through batch files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from urqa.core.errors import UrqaError
from urqa.llm.batch import BatchFolder, BatchModel
from urqa.llm.chat import Chat
from urqa.llm.params import USUAL_ROOM
from urqa.runtime.files import StrPath

Model = Chat | BatchModel


@dataclass(frozen=True, kw_only=True)
class Access:
    """Either `endpoint`, an OpenAI-compatible server, or `batch`, a folder of files in OpenAI's Batch format.

    `params` are fields of each request, laid over the defaults; None takes a field out. The others are for a server.
    Its key is read from the environment variable `key_variable`. Without one, OPENAI_API_KEY goes to OpenAI's own host,
    and no key to any other. Its replies are kept in the folder `cache`, by default the user's cache folder.
    """

    endpoint: str | None = None
    batch: StrPath | None = None
    params: Mapping[str, Any] | None = None
    key_variable: str | None = None
    concurrency: int = 8
    retries: int = 4
    timeout: float = 300
    cache: StrPath | None = None

    def __post_init__(self) -> None:
        if (self.endpoint is None) == (self.batch is None):
            raise UrqaError("Give either --endpoint URL, for a server, or --batch DIR, for batch files.")
        if self.batch is not None and (self.key_variable or self.cache):
            raise UrqaError("--key-variable and --cache are for --endpoint. With --batch, urqa sends nothing itself.")

    def model(self, name: str, room: int = USUAL_ROOM) -> Model:
        """`room` is the default limit on a reply's tokens."""
        if self.endpoint is None:
            return BatchModel(self._folder, name, params=self.params, room=room)
        return Chat(
            self.endpoint,
            name,
            key_variable=self.key_variable,
            params=self.params,
            concurrency=self.concurrency,
            retries=self.retries,
            timeout=self.timeout,
            cache=self.cache,
            room=room,
        )

    @cached_property
    def _folder(self) -> BatchFolder:
        return BatchFolder(self.batch or "")
