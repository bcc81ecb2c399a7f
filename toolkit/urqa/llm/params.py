"""The fields of a request: the user's, urqa's defaults, and what to do when a server refuses one."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import msgspec

from urqa.core.errors import UrqaError
from urqa.core.prediction import Failure
from urqa.llm.completions import ServerError
from urqa.llm.secrets import without_secrets

Fields = dict[str, Any]

_LIMITS = ("max_tokens", "max_completion_tokens")
# The tokens that a reply may take by default.
USUAL_ROOM = 1024
# What stands in for a default if the server refuses it. Ollama ignores `max_completion_tokens`, so `max_tokens` comes
# first. The models that refuse it are OpenAI's reasoning ones, whose reasoning needs the room.
_OTHER_LIMITS: list[Fields] = [{"max_completion_tokens": 25_000}, {}]
_TEMPERATURE_CHOICES: list[Fields] = [{"temperature": 0}, {}]
# Such an error may name the token limit, but it is about this one prompt.
_PROMPT_TOO_LONG = re.compile(r"context[ _](?:length|window|size)|too long|(?:input|prompt)s?\W+tokens", re.IGNORECASE)


class Params:
    """The user's fields over the defaults; None takes a field out. Only the defaults ever give way to a server."""

    def __init__(self, given: Mapping[str, Any], room: int = USUAL_ROOM) -> None:
        if fixed := {"model", "messages"}.intersection(given):
            raise UrqaError(f"The request field {min(fixed)!r} cannot be set. Use --model and --prompt.")
        self._given = {name: value for name, value in given.items() if value is not None}
        self._defaults = [] if "temperature" in given else [_TEMPERATURE_CHOICES]
        if "max_tokens" not in given and "max_completion_tokens" not in self._given:
            limits = [{"max_tokens": room}, *_OTHER_LIMITS]
            self._defaults.append([choice for choice in limits if not choice.keys() & given.keys()])
        self.secrets = without_secrets(self._given)[1]
        # Every set of fields that may be sent, the one that is tried first at the front.
        self.variants: list[Fields] = [
            {name: value for choice in (*choices, self._given) for name, value in choice.items()}
            for choices in product(*self._defaults)
        ]

    @property
    def asked(self) -> str:
        """The fields that are tried first, as a run records them."""
        return shown_params(self.variants[0])

    def instead_of(self, fields: Fields, refused: str) -> Fields | None:
        """The fields to try next, if the refused one is a default."""
        for choices in self._defaults:
            for at, choice in enumerate(choices):
                if refused in choice:
                    return {name: value for name, value in fields.items() if name != refused} | choices[at + 1]
        return None


def blamed_field(error: Failure, fields: Fields) -> str | None:
    """The field for which the server refused the request, if it says so."""
    if (
        not isinstance(error, ServerError)
        or error.status not in (None, 400, 422)
        or _PROMPT_TOO_LONG.search(error.reason)
    ):
        return None
    # A name with a value behind it is only an echo of the request.
    words = re.findall(r"\b\w++(?![\"']: ?[\d{\[\"'TFtf])", error.reason)
    for word in [*re.findall(r"^\w+", error.param or ""), *([] if error.param == "messages" else words)]:
        # OpenAI calls either limit max_tokens.
        if name := next((name for name in (word, *(_LIMITS if word in _LIMITS else ())) if name in fields), None):
            return name
    return None


def more_room(fields: Fields) -> str:
    """The option that gives replies more tokens than `fields` do."""
    names = [name for name in _LIMITS if isinstance(fields.get(name), int)]
    room = max([16_000, *(2 * fields[name] for name in names)])
    return " ".join(f"--param {name}={room}" for name in names or _LIMITS[:1])


def shown_params(fields: Mapping[str, Any]) -> str:
    """The fields as a run records them."""
    return msgspec.json.encode(without_secrets(fields)[0], order="sorted").decode()


def parse_params(options: Iterable[str]) -> Fields:
    """Request fields from NAME=VALUE options. A value is JSON if it can be, and otherwise a string."""
    params = {}
    for number, option in enumerate(options, 1):
        name, equals, value = option.partition("=")
        # The option is not repeated back, since it may hold a key.
        if not equals or not re.fullmatch(r"[\w.-]+", name):
            raise UrqaError(f"--param number {number} is not NAME=VALUE. Write it as max_tokens=4096.")
        try:
            params[name] = msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            if value.startswith("{") and ":" in value:
                raise UrqaError(f"--param {name} is not valid JSON. Check that the shell kept its quotes.") from None
            params[name] = value
    return params
