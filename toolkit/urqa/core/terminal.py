"""Text from data or a server, made safe to show: a terminal obeys control characters instead of printing them."""

import re

# DEL and the C1 controls, the line and paragraph separators, and the marks that change the direction of writing.
_BEYOND_C0 = r"\x7f-\x9f\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_IN_LINE = re.compile(rf"[\x00-\x1f{_BEYOND_C0}]")
_IN_JSON = re.compile(rf"[{_BEYOND_C0}]")


def printable(text: str) -> str:
    """The text on one line, with each control character spelt out as Python spells it."""
    return _IN_LINE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_json(encoded: str) -> str:
    """The same JSON value, with escapes also for the control characters that JSON allows in a string."""
    return _IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded)
