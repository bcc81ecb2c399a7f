"""Bytes as text, and what a decoder found wrong in plain words."""

import io
import re

from urqa.core.errors import UrqaError

_KINDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "empty",
}
_WRONG_KIND = re.compile(r"Expected `([^`]*)`, got `(\w+)`")
_WRONG_LENGTH = re.compile(r"Expected `array` of (?:at (least|most) )?length (>= )?(\d+)")
_WRONG_KEY = re.compile(r"Object (missing required|contains unknown) field `(.*)`")
_OUT_OF_RANGE = re.compile(r"Expected `\w+` ([<>]=?) (\S+)")
_BOUNDS = {">=": "at least", ">": "more than", "<=": "at most", "<": "less than"}


def text_encoding(data: bytes, name: object) -> str:
    """UTF-8, UTF-16 as PowerShell writes it, or Windows-1252 as Excel does. Nearly any bytes pass for the last."""
    from charset_normalizer import from_bytes

    fits = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False)
    if not fits:
        raise UrqaError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return min((fit.encoding for fit in fits), key="cp1252".__eq__).replace("utf_8", "utf_8_sig")


def as_text(data: bytes, name: object) -> str:
    """With "\\n" for every kind of line end."""
    return io.TextIOWrapper(io.BytesIO(data), encoding=text_encoding(data, name)).read()


def explained(error: Exception, name: str = "it") -> str:
    """Why JSON or TOML could not be read, as a clause. `name` is what was being read."""
    text = str(error)
    if isinstance(error, RecursionError):
        return f"{name} is nested too deeply"
    if isinstance(error, UnicodeError) or "UTF-8" in text:
        return "the text is not UTF-8; save the file as UTF-8"
    if "truncated" in text:
        return "the JSON is truncated, as after an interrupted download or write"
    if "surrogate" in text or "end of hex escape" in text:
        return "the JSON escapes half of a character, as when text is cut in the middle of an emoji"
    if "trailing characters" in text:
        return "more follows the end of the JSON, as when one file is appended to another"
    if text.startswith("JSON is malformed"):
        return "this is not valid JSON; a quote, a comma or a bracket is missing or out of place"
    if place := re.search(r"\(at (line \d+, column \d+|end of document)\)", text):
        return f"this is not valid TOML at {place[1].replace('end of document', 'its end')}"
    fault, _, path = text.partition(" - at ")
    path = path.rpartition("$")[2].rstrip("`")
    subject = repr(path[1:]) if name.startswith(("the ", "it")) and path.startswith(".") else f"{name}{path}"
    return f"{subject} {_fault(fault)}"


def _fault(text: str) -> str:
    if found := _WRONG_KIND.match(text):
        wanted = [_KINDS.get(kind, kind) for kind in found[1].split(" | ") if kind != "null"] or ["empty"]
        return f"should be {' or '.join(wanted)}, but is {_KINDS.get(found[2], found[2])}"
    if found := _WRONG_LENGTH.match(text):
        bound = f"at {found[1] or 'least'} " if found[1] or found[2] else ""
        return f"should be a list of {bound}{found[3]} {'item' if found[3] == '1' else 'items'}"
    if found := _WRONG_KEY.match(text):
        return f"{'lacks the' if found[1].startswith('missing') else 'has the unknown'} key {found[2]!r}"
    if found := _OUT_OF_RANGE.match(text):
        return f"should be {_BOUNDS[found[1]]} {found[2]}"
    if text.startswith("Invalid enum value"):
        return f"cannot be {text.removeprefix('Invalid enum value ')}"
    return "has a value that is out of range"
