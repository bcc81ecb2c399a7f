"""One chat completion from an OpenAI-compatible server. The key stays inside this module."""

import os
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from urqa.errors import UrqaError, needs_extra
from urqa.llm.replies import Reply
from urqa_model.readers.base import Failure

# Shorter keys are the placeholders that local servers take ("none", "ollama"). Hiding those would garble replies.
_SHORTEST_SECRET = 10


class _Part(msgspec.Struct):
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    # Servers that take the reasoning out of the content send it under one of these names.
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Client:
    """Retries, with back-off and respect for Retry-After, are the `openai` library's."""

    def __init__(self, endpoint: str, *, key_variable: str, retries: int, timeout: float) -> None:
        with needs_extra("llm"):
            import openai

        self.url, query = _parse_url(endpoint, key_variable)
        self._key_variable = key_variable
        key = os.environ.get(key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UrqaError(f"{key_variable} holds a line break or a character that no key has. Set it again.")
        self._secrets = [secret for secret in (key, *query.values()) if len(secret) >= _SHORTEST_SECRET]
        self._answered = False
        self._openai = openai.OpenAI(
            base_url=self.url,
            api_key=key or "none",
            default_query=query,
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
        )

    def complete(self, body: dict[str, Any]) -> Reply | Failure:
        """Send one request. Raises UrqaError where the first requests show that no request can succeed."""
        import openai

        try:
            # `post` sends the body as it is. The typed method costs more CPU than the rest of a request together.
            reply = _decode(self._openai.post("/chat/completions", body=body, cast_to=bytes))
        except openai.APITimeoutError:
            return Failure("the request timed out")
        except openai.APIConnectionError:
            return self._fail("the connection failed", advice="Check the URL, and that the server is running.")
        except openai.APIStatusError as error:
            return self._fail(f"HTTP {error.status_code} ({_detail(error.body)})", self._advice(error.status_code))
        except (msgspec.DecodeError, UnicodeDecodeError):
            return Failure("the response was not a chat completion")
        self._answered = True
        return Reply(self._hide(reply.text), reply.cut_off)

    def _advice(self, status: int) -> str | None:
        if status in (401, 403):
            return f"Put a valid key in the environment variable {self._key_variable}."
        if status in (404, 405):
            return "Check the name given to --model, and that the URL ends where the API starts, usually in /v1."
        return None

    def _fail(self, reason: str, advice: str | None) -> Failure:
        reason = " ".join(self._hide(reason).split())
        reason = reason if len(reason) <= 300 else f"{reason[:300]}...)"
        if advice and not self._answered:
            # Not chained: the library's error holds the request, and with it the key.
            raise UrqaError(f"{self.url}: {reason}. {advice}") from None
        return Failure(reason)

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def _parse_url(endpoint: str, key_variable: str) -> tuple[str, dict[str, str]]:
    """The base URL and, apart from it, the query, which may hold a key and so is never shown or stored."""
    try:
        url = urlsplit(endpoint.strip())
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UrqaError("--endpoint is not an HTTP URL. Write it as http://localhost:8000/v1.")
    if "@" in url.netloc:
        raise UrqaError(f"--endpoint holds a user name or password. Put the key in the variable {key_variable}.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return f"{url.scheme}://{url.netloc}{path}", dict(parse_qsl(url.query))


def _detail(body: object) -> object:
    return body.get("message") or body.get("detail") or body if isinstance(body, dict) else body or "no message"


def _decode(response: bytes) -> Reply:
    """The reply in a response. `transformers serve` before version 5 streams events even when it is not asked to."""
    streamed = response.startswith(b"data:")
    events = [line[5:].strip() for line in response.splitlines() if line.startswith(b"data:")] if streamed else []
    documents = [event for event in events if event != b"[DONE]"] or [response]
    choices = [choice for text in documents for choice in msgspec.json.decode(text, type=_Completion).choices[:1]]
    messages = [message for choice in choices if (message := choice.message or choice.delta)]
    reasons = {choice.finish_reason for choice in choices}
    if not messages or "error" in reasons or (streamed and reasons == {None}):
        raise msgspec.DecodeError("no finished message")
    thought = "".join(message.reasoning_content or message.reasoning or "" for message in messages)
    content = "".join(_text(message.content) for message in messages)
    return Reply(f"<think>{thought}</think>{content}" if thought else content, cut_off="length" in reasons)


def _text(content: str | list[_Part] | None) -> str:
    return "".join(part.text for part in content) if isinstance(content, list) else content or ""
