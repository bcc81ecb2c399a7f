"""Finding the answer, and the text that cites its support, in the forms that models write."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from urqa.llm.citations import NUMBER_LIST

_LABEL = r"(?:final |short )?answer[*_` ]{0,3}[:：]"
# A label opens its line, in any Markdown dress, or follows the end of a sentence.
_ANSWER = re.compile(
    rf"(?:^[ \t>#*_`\d.)-]{{0,12}}|(?<=[.!?;\]]) ?\*{{0,2}}){_LABEL}[*_]{{0,2}}\s*(.*)", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(r"^(?:#{1,6} |\*\*)(?:final )?answer\*{0,2}[ \t\r]*\n\s*(.*)", re.IGNORECASE | re.MULTILINE)
# With a capital, "Is" belongs to a title.
_IN_PROSE = re.compile(r"\b[Aa]nswer (?:to (?:the|this|your) question )?is\b:?\s*(.*)")
_OPENING = re.compile(rf"[\s>#*_`]{{0,12}}(?:{_LABEL}|(?:json\s*)?\{{|<answer>)", re.IGNORECASE)
_SUPPORT = re.compile(r"\bsupport(?:ing[ _](?:sentence|fact|paragraph)s?)?[*_` ]{0,3}[:：]|<support>", re.IGNORECASE)
_TRAILING_CITATIONS = re.compile(rf"(?<=\S)(?:[ ,]{{0,2}}\[{NUMBER_LIST}\]){{1,20}}\.?$")
_TAG_OPENS = re.compile(r"<(?:final[_ ])?answer>", re.IGNORECASE)
_TAG_CLOSES = re.compile(r"</(?:final[_ ])?answer>", re.IGNORECASE)

# Braces nest three deep at most and nothing backtracks, so the time is linear in any reply.
_BRACED = r"\{((?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)\}"
_OBJECT = re.compile(_BRACED)
_BOX = re.compile(rf"\\boxed ?{_BRACED}|<\|begin_of_box\|>([^<]*+)<\|end_of_box\|>")
_LATEX = re.compile(r"\\(?:text[a-z]{0,2}|math[a-z]{2}|mbox) ?\{|[{}]|\\(?=[ %&$#_])|\\[,!]")


class Found(NamedTuple):
    answer: str
    support: str
    # Something marks the answer's end, so it is whole even if the reply is not.
    ended: bool


def find_answer(text: str) -> Found:
    """The last answer and the last support, since a model that corrects itself means the later one.

    Where the text has no answer in a known form, `answer` is empty.
    """
    *before, tagged = _TAG_OPENS.split(text)
    if not before:
        return _from_json(text) or _from_lines(text)
    # The closing tag is missing where it served as the stop sequence.
    inside, *after = _TAG_CLOSES.split(tagged, maxsplit=1)
    found = _from_json(inside) or _from_lines(inside)
    answer, cited = (found.answer, "") if found.answer else _without_citations(before_support(inside))
    outside = _support(after[0] if after else "") or _support(before[-1])
    return Found(answer, found.support or outside or cited, found.ended or bool(after))


def opens_with_answer(text: str) -> bool:
    return _OPENING.match(text) is not None


def before_support(text: str) -> str:
    return _SUPPORT.split(text, maxsplit=1)[0].strip()


def json_objects(text: str, key: str) -> Iterator[dict[str, Any]]:
    """The JSON objects in a text that spell `key`, in any case, from the last to the first."""
    for candidate in reversed(list(_OBJECT.finditer(text))):
        if key in candidate[0].lower():
            with suppress(msgspec.DecodeError, ValueError, RecursionError):
                # Numbers are read as text: as floats, the citations 2.1 and 2.10 are the same.
                yield msgspec.json.Decoder(float_hook=str).decode(candidate[0])


def _from_json(text: str) -> Found | None:
    return next(filter(None, map(_from_object, json_objects(text, "answer"))), None)


def _from_object(value: dict[str, Any]) -> Found | None:
    fields = {key.lower(): field for key, field in value.items()}
    answer = fields.get("final_answer", fields.get("answer"))
    if isinstance(answer, list) and len(answer) == 1:
        (answer,) = answer
    if not isinstance(answer, str | int):
        inner = (_from_object(field) for field in reversed(fields.values()) if isinstance(field, dict))
        return next(filter(None, inner), None)
    support = next((field for key, field in fields.items() if key.startswith("support")), None)
    cited = "\n".join(map(str, support if isinstance(support, list) else [support or ""]))
    return Found(("yes" if answer else "no") if isinstance(answer, bool) else str(answer).strip(), cited, True)


def _from_lines(text: str) -> Found:
    text, boxes = _unboxed(text)
    labelled = list(_ANSWER.finditer(text)) or list(_HEADING.finditer(text))
    support = _support(text)
    found, start = Found("", support, False), 0
    for match in reversed(labelled or list(_IN_PROSE.finditer(text))):
        line, *rest = _SUPPORT.split(match[1], maxsplit=1)
        answer, cited = _without_citations(line.strip(" \t\r*_`,;|"))
        if answer:
            found, start = Found(answer, support or cited, bool(rest) or match.end() < len(text)), match.start(1)
            break
    if boxes and boxes[-1][0] >= start and (boxed := before_support(boxes[-1][1])):
        return Found(boxed, found.support, True)
    return found


def _unboxed(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without LaTeX's and GLM's boxes, and the place and content of each box that could hold an answer."""
    pieces, boxes = [], []
    end = length = 0
    for box in _BOX.finditer(text):
        before = text[end : box.start()]
        content = box[2] if box[1] is None else _LATEX.sub("", box[1]).replace("~", " ")
        if not _SUPPORT.search(before.rstrip(" \n$").rpartition("\n")[2]) and not _cites(content):
            boxes.append((length + len(before), content))
        pieces += [before, content]
        end, length = box.end(), length + len(before) + len(content)
    return "".join([*pieces, text[end:]]), boxes


def _cites(content: str) -> bool:
    return re.match(rf"\s*\[{NUMBER_LIST}\]", content) is not None


def _support(text: str) -> str:
    _, *supports = _SUPPORT.split(text)
    return _ANSWER.split(supports[-1], maxsplit=1)[0].partition("</support>")[0] if supports else ""


def _without_citations(line: str) -> tuple[str, str]:
    bare = _TRAILING_CITATIONS.sub("", line)
    return bare.strip(" *_`"), line[len(bare) :]
