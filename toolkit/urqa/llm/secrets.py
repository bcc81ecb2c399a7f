"""Keeping keys out of whatever is printed or stored."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

HIDDEN = "[key]"

# Shorter values are the placeholders that local servers take ("none", "ollama"). Hiding those would garble replies.
_SHORTEST_IN_REPLIES = 10
_SHORTEST_IN_ERRORS = 4
_SECRET_NAME = re.compile(
    r"(?:key|token|auth|pass|pwd|jwt|pat|headers?)$|secret|passw|passphrase|credential|authorization|bearer|cookie",
    re.IGNORECASE,
)
# These only sound like secrets, and some of them decide the replies.
_PLAIN_NAME = re.compile(r"(?:cache_key|(?:eos|bos|pad|stop|start|end|max|min|special|new)_?token)$", re.IGNORECASE)
_SECRET_VALUE = re.compile(
    r"(?:\bsk-|\bhf_|\bgsk_|\bxai-|\bAIza|\bBearer |\bBasic (?=\S*[\d=]))[\w.=+/-]{8}|://[^/\s]+@"
)


class Secrets:
    def __init__(self, values: Iterable[str]) -> None:
        spellings = {spelt for value in values for spelt in (value, value.removeprefix("Bearer "), repr(value)[1:-1])}
        # The longest first, since one may hold another.
        self._values = sorted(spellings, key=len, reverse=True)

    def hide_in_reply(self, text: str) -> str:
        return self._hide(text, _SHORTEST_IN_REPLIES)

    def hide_in_error(self, text: str) -> str:
        return self._hide(text, _SHORTEST_IN_ERRORS)

    def _hide(self, text: str, shortest: int) -> str:
        for value in self._values:
            if len(value) >= shortest:
                text = text.replace(value, HIDDEN)
        return text


def without_secrets(fields: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Request fields as they may be shown, and the values taken out. A secret is known by its name or its look."""
    found: list[str] = []

    def shown(value: Any, secret: bool) -> Any:
        if isinstance(value, Mapping):
            return {name: shown(field, secret or _names_secret(str(name))) for name, field in value.items()}
        if isinstance(value, list | tuple):
            return [shown(item, secret) for item in value]
        if value is None or isinstance(value, bool) or not (secret or _SECRET_VALUE.search(str(value))):
            return value
        found.append(str(value))
        return HIDDEN

    return shown(fields, False), found


def _names_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _PLAIN_NAME.search(name)
