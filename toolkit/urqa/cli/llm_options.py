"""The options with which every command reaches an LLM."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from urqa.core.errors import UrqaError

if TYPE_CHECKING:
    from urqa.scoring.judge import Judge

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

Metric = Annotated[
    str | None,
    Option(metavar="NAME", help="The score behind the findings, drops and tests, such as f1, lenient_em or judge_em."),
]
JudgeName = Annotated[str | None, Option("--judge", metavar="NAME", help="Have this LLM judge answers, for judge_em.")]
JudgeEndpoint = Annotated[str | None, Option(metavar="URL", help="Judge: its OpenAI-compatible server.")]
JudgeBatch = Annotated[Path | None, Option(metavar="DIR", help="Judge: a folder of batch files, in place of a server.")]
JudgeKey = Annotated[str | None, Option(metavar="NAME", help="Judge: the variable that holds its key.")]
JudgeParam = Annotated[list[str] | None, Option(metavar="NAME=JSON", help="Judge: a request field. Repeatable.")]


def judge_of(
    model: str | None,
    *,
    endpoint: str | None,
    batch: Path | None,
    key_variable: str | None,
    params: list[str] | None,
    cache: Path | None,
    **shared: Any,
) -> "Judge | None":
    """`shared` has the options that the judge has in common with a system: `yes`, `concurrency` and so on."""
    if model is None:
        if params or endpoint or batch or key_variable:
            raise UrqaError("The --judge-... options need --judge NAME, the model that judges.")
        return None
    if bool(endpoint) == bool(batch):
        raise UrqaError("--judge needs either --judge-endpoint URL or --judge-batch DIR.")
    from urqa.llm.params import parse_params
    from urqa.scoring.judge import Judge

    return Judge(
        model,
        endpoint=endpoint,
        batch=batch,
        key_variable=key_variable,
        params=parse_params(params or ()),
        cache=None if batch else cache,
        **shared,
    )
