"""From the body of a chat completion to its reply, or to the reason that it holds none."""

from dataclasses import dataclass
from typing import Any

import msgspec

from urqa.core.prediction import Failure
from urqa.llm.replies import Reply

# Servers name their own finish reasons. One that is not listed fails its question, since it may mark half a reply.
_FINISHED = {"stop", "eos", "eos_token", "stop_sequence", "end_turn", "complete", "completed", "normal"}
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
_FILTERED = ("filter", "safety", "sensitive", "recitation", "refusal", "prohibited", "blocklist", "guardrail")
_NOT_A_COMPLETION = Failure("the response was not a chat completion")


@dataclass(frozen=True, slots=True)
class Declined(Failure):
    """A filter or the model itself declined this one request, which says nothing of the next."""


@dataclass(frozen=True, slots=True)
class ServerError(Failure):
    """An error in the server's words. `param` is the request field that the server blames, if it names one."""

    status: int | None = None
    param: str | None = None


class _Part(msgspec.Struct):
    type: str = "text"
    text: str | None = None
    thinking: "str | list[_Part] | None" = None
    refusal: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    # Servers that take the reasoning out of the content send it under one of these names.
    reasoning_content: Any = None
    reasoning: Any = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: Any = None


def read_completion(body: bytes | dict[str, Any]) -> Reply | Failure:
    """The reply in a response body. One that was aborted, filtered or refused, or is an error, is a failure."""
    try:
        # `transformers serve` before version 5 streams events even when it is not asked to.
        if isinstance(body, bytes) and (events := _events(body)):
            return _read([msgspec.json.decode(event, type=dict) for event in events], streamed=True)
        return _read([msgspec.json.decode(body, type=dict) if isinstance(body, bytes) else body], streamed=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _NOT_A_COMPLETION


def read_batch_row(row: dict[str, Any]) -> Reply | Failure:
    """The reply in a row of OpenAI's Batch output, or of vLLM's."""
    response, error = row.get("response"), row.get("error")
    fields = response if isinstance(response, dict) else {}
    status, body = fields.get("status_code"), fields.get("body", fields)
    if isinstance(status, int) and status >= 400:
        return read_error(body or error, status)
    if isinstance(body, dict) and body:
        return read_completion(body)
    return read_error(error)


def read_error(error: object, status: int | None = None) -> ServerError:
    """The failure that an error body describes. Without an HTTP `status`, the error came inside a good response."""
    if isinstance(error, dict):
        error = error.get("error") if isinstance(error.get("error"), dict) else error
    fields = error if isinstance(error, dict) else {}
    try:
        detail = str(fields.get("message") or fields.get("detail") or fields.get("error") or error or "no message")
    except RecursionError:
        detail = "no readable message"
    code, param = fields.get("code"), fields.get("param")
    return ServerError(
        f"HTTP {status} ({detail})" if status else f"the server sent an error ({detail})",
        status or (code if isinstance(code, int) else None),
        param if isinstance(param, str) else None,
    )


def _events(body: bytes) -> list[bytes]:
    if not body.lstrip().startswith((b"data:", b"event:", b":")):
        return []
    events = (line[5:].strip() for line in body.splitlines() if line.startswith(b"data:"))
    return [event for event in events if event != b"[DONE]"]


def _read(documents: list[dict[str, Any]], *, streamed: bool) -> Reply | Failure:
    completions = msgspec.convert(documents, list[_Completion])
    choices = [choice for completion in completions for choice in (completion.choices or ())[:1]]
    errors = [document if document.get("object") == "error" else document.get("error") for document in documents]
    if error := next(filter(None, [*errors, *(choice.error for choice in choices)]), None):
        return read_error(error)
    messages = [message for choice in choices if (message := choice.message or choice.delta)]
    parts = [part for message in messages for part in _parts(message.content)]
    if refusal := "".join(filter(None, [m.refusal for m in messages] + [part.refusal for part in parts])):
        return Declined(f"the model refused ({refusal})")
    reasons = {choice.finish_reason.lower() for choice in choices if choice.finish_reason}
    if reason := min(reasons - _FINISHED - _CUT_OFF, default=None):
        if any(word in reason for word in _FILTERED):
            return Declined(f"the reply was filtered (finish reason {reason})")
        return Failure(f"the server did not finish the reply (finish reason {reason})")
    if not messages or (streamed and not reasons):
        return _NOT_A_COMPLETION

    apart = [message.reasoning_content or message.reasoning for message in messages]
    thought = "".join(text for text in apart if isinstance(text, str))
    thought += "".join(_thought(part) for part in parts if _is_reasoning(part))
    content = "".join(part.text or "" for part in parts if not _is_reasoning(part))
    cut_off = bool(reasons & _CUT_OFF)
    if cut_off and content.strip() == thought.strip():
        # A server that finds no end to the reasoning may send it in both places.
        content = ""
    usage = next((completion.usage for completion in reversed(completions) if completion.usage), None)
    written = usage.get("completion_tokens") if isinstance(usage, dict) else None
    text = f"<think>{thought}</think>{content}" if thought else content
    return Reply(text, cut_off, _prompt_tokens(usage), written if isinstance(written, int) else None)


def _parts(content: str | list[_Part] | None) -> list[_Part]:
    return content if isinstance(content, list) else [_Part(text=content)]


def _is_reasoning(part: _Part) -> bool:
    return any(word in part.type for word in ("think", "thought", "reason"))


def _thought(part: _Part) -> str:
    return part.text or "".join(inner.text or "" for inner in _parts(part.thinking))


def _prompt_tokens(usage: object) -> int | None:
    """The whole prompt's tokens. Most servers count those that came from their own cache, and some list them apart."""
    if not isinstance(usage, dict) or not isinstance(counted := usage.get("prompt_tokens"), int):
        return None
    details = usage.get("prompt_tokens_details")
    listed = [usage.get("cache_read_input_tokens"), usage.get("cache_creation_input_tokens")]
    listed.append(details.get("cached_tokens") if isinstance(details, dict) else usage.get("cached_tokens"))
    cached = max((count for count in listed if isinstance(count, int)), default=0)
    return counted + cached if cached > counted else counted
