"""The options with which every command reaches an LLM."""

from pathlib import Path
from typing import Annotated

from typer import Option

Endpoint = Annotated[str | None, Option("--endpoint", metavar="URL", help="An OpenAI-compatible server, up to /v1.")]
BatchDir = Annotated[
    Path | None,
    Option("--batch", metavar="DIR", help="In place of a server: write requests here in OpenAI's Batch format."),
]
KeyVariable = Annotated[
    str | None,
    Option(metavar="NAME", help="LLM: the key's variable. Default: OPENAI_API_KEY for OpenAI, and no key elsewhere."),
]
Param = Annotated[
    list[str] | None, Option(metavar="NAME=JSON", help="LLM: a request field, as max_tokens=4096. Repeatable.")
]
Concurrency = Annotated[int, Option(min=1, max=512, help="LLM: requests in flight.")]
Retries = Annotated[int, Option(min=0, help="LLM: further tries of a failed request.")]
Timeout = Annotated[float, Option(min=0.001, help="LLM: seconds that one try of a request may take.")]
Cache = Annotated[Path | None, Option(metavar="DIR", help="LLM: the reply cache's folder. Default: the user's cache.")]
Yes = Annotated[bool, Option("--yes", help="LLM: allow more than 5,000 requests.")]
