"""One chat completion from an OpenAI-compatible server, and which keys go with it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from urqa.core.errors import UrqaError, needs_extra
from urqa.core.prediction import Failure
from urqa.core.version import VERSION
from urqa.llm.completions import read_completion, read_error
from urqa.llm.replies import Reply
from urqa.llm.secrets import Secrets

_OPENAI_KEY = "OPENAI_API_KEY"
_LONGEST_REASON = 300


class Client:
    """Retries, with back-off and respect for Retry-After, are the `openai` library's.

    The value of `key_variable` is the only credential sent. Without one, OpenAI's own host gets whatever the library
    reads from the environment, and any other host gets nothing. `secrets` are further values never to show.
    """

    def __init__(
        self, endpoint: str, *, key_variable: str | None, retries: int, timeout: float, secrets: Iterable[str] = ()
    ) -> None:
        with needs_extra("llm"):
            import openai

            from urqa.llm.transport import Transport

        self.url, query = _parse_url(endpoint)
        ambient = not key_variable and _is_openai(self.url)
        self._key_variable = _OPENAI_KEY if ambient else key_variable
        key = os.environ.get(self._key_variable, "").strip() if self._key_variable else ""
        if not (key.isascii() and key.isprintable()):
            raise UrqaError(f"{self._key_variable} holds a line break or a character that no key has. Set it again.")
        # A short key is a placeholder, and a short value in the query is a version or a switch.
        sent = [key, *query.values(), *(_ambient_values() if ambient else ())]
        self._secrets = Secrets([*(value for value in sent if len(value) >= 10), *secrets])
        self._answered = False
        key = key or "none"
        headers = None if ambient else {"Authorization": f"Bearer {key}", "User-Agent": f"urqa/{VERSION}"}
        self._openai = openai.OpenAI(
            base_url=self.url,
            api_key=key,
            default_query=query,
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            http_client=Transport(timeout, headers),
        )

    def complete(self, body: dict[str, Any]) -> Reply | Failure:
        """Send one request. Raises UrqaError where the first requests show that no request can succeed."""
        import openai

        try:
            # `post` sends the body as it is. The typed method costs more CPU than the rest of a request together.
            outcome = read_completion(self._openai.post("/chat/completions", body=body, cast_to=bytes))
        except openai.APITimeoutError:
            return Failure("the request timed out")
        except openai.APIConnectionError:
            return self._fail(Failure("the connection failed"), "Check the URL, and that the server is running.")
        except openai.APIStatusError as error:
            detail = error.body
            if 300 <= error.status_code < 400:
                detail = f"a redirect to {error.response.headers.get('location', 'nowhere').partition('?')[0]}"
            return self._fail(read_error(detail, error.status_code), self._advice(error.status_code))
        if isinstance(outcome, Failure):
            return self._fail(outcome, None)
        self._answered = True
        return msgspec.structs.replace(outcome, text=self._secrets.hide_in_reply(outcome.text))

    def _advice(self, status: int) -> str | None:
        if 300 <= status < 400:
            return "Requests do not follow a redirect to another server. If you trust it, give its URL to --endpoint."
        if status in (401, 403) and self._key_variable:
            return f"Put a valid key in the environment variable {self._key_variable}."
        if status in (401, 403):
            return (
                f"No key was sent, because {_OPENAI_KEY} goes to OpenAI alone unless you name it. "
                "Put this server's key in an environment variable, and pass --key-variable NAME."
            )
        if status in (404, 405):
            return "Check the name given to --model, and that the URL ends where the API starts, usually in /v1."
        return None

    def _fail(self, failure: Failure, advice: str | None) -> Failure:
        reason = " ".join(self._secrets.hide_in_error(failure.reason).split())
        reason = reason if len(reason) <= _LONGEST_REASON else f"{reason[:_LONGEST_REASON]}...)"
        # The library's JSON reader lets half a surrogate pair through, and no file can hold one.
        reason = reason.encode(errors="replace").decode()
        if advice and not self._answered:
            # Not chained: the library's error holds the request, and with it the key.
            raise UrqaError(f"{self.url}: {reason}. {advice}") from None
        return replace(failure, reason=reason)


def _is_openai(url: str) -> bool:
    """Whether the URL is OpenAI's own API, or one of its regions, over HTTPS."""
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.port in (None, 443) and f".{parts.hostname}".endswith(".api.openai.com")


def _ambient_values() -> list[str]:
    headers = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"
    return [*(line.partition(":")[2].strip() for line in headers), *(os.environ.get(name, "") for name in names)]


def _parse_url(endpoint: str) -> tuple[str, dict[str, str]]:
    """The base URL and, apart from it, the query, which may hold a key and so is never shown or stored."""
    try:
        url = urlsplit(endpoint.strip())
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and "\\" not in url.netloc
    except ValueError:
        valid = False
    if not valid:
        raise UrqaError("--endpoint is not an HTTP URL. Write it as http://localhost:8000/v1.")
    if "@" in url.netloc:
        raise UrqaError(
            "--endpoint holds a user name or password. Put the key in a variable, and pass --key-variable NAME."
        )
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return f"{url.scheme}://{url.netloc}{path}", dict(parse_qsl(url.query))
