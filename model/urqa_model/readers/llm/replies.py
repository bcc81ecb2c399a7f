"""From an LLM's reply to a prediction."""

import re
from typing import Any

import msgspec

from urqa.prediction import Prediction
from urqa.record import Record

_TAG = r"(?:think|thinking|thought|reasoning)"
_OPENS = re.compile(rf"<{_TAG}>|\[THINK\]", re.IGNORECASE)
_CLOSES = re.compile(rf"</{_TAG}>|\[/THINK\]", re.IGNORECASE)

# A label opens its line, in any Markdown dress, or follows the end of a sentence.
_ANSWER = re.compile(
    r"(?:^[ \t>#*_`\d.)-]{0,12}|(?<=[.!?;\]] )\*{0,2})(?:final |short )?answer[*_` ]{0,3}[:：][*_]{0,2}\s*(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_ANSWER_IN_PROSE = re.compile(r"\banswer (?:to (?:the|this|your) question )?is\b:?\s*(.*)", re.IGNORECASE)
_SUPPORT = re.compile(r"\bsupport(?:ing[ _](?:sentence|fact|paragraph)s?)?[*_` ]{0,3}[:：]", re.IGNORECASE)
_NUMBER = r"\d{1,6}(?:\.\d{1,6})?"
_LIST = rf"{_NUMBER}(?:(?:[,;–-]|\band\b|[ \t])+{_NUMBER})*"
_BRACKETED = re.compile(rf"\[ ?({_LIST}) ?\]")
_BARE = re.compile(rf"^[ \t*_(-]*({_LIST})[ \t.,;)*]*$", re.MULTILINE)
_CITATION = re.compile(r"(\d+)(?:\.(\d+)(?: ?[–-] ?\1\.(\d+))?)?")
_OBJECT = re.compile(r"\{[^{}]*\}")
_TRAILING_CITATIONS = re.compile(rf"(?<=\S)(?:[ ,]{{0,2}}\[{_LIST}\]){{1,20}}\.?$")


class Reply(msgspec.Struct, frozen=True):
    text: str
    # The server stopped at its token limit.
    cut_off: bool = False


def read_reply(reply: Reply, record: Record, *, with_support: bool = True) -> Prediction:
    """The prediction in a reply. What cannot be read is flagged and scored as it stands, never dropped."""
    text = strip_reasoning(reply.text)
    answer, support = _from_json(text) or _from_lines(text)
    cited = _citations(support) if with_support else []
    valid = [(p, s) for p, s in cited if _exists(record, p, s)]
    flags = {
        "cut-off": reply.cut_off,
        "empty": not text,
        "unparsed": not answer,
        "no-support": bool(with_support and answer and record.paragraphs and not cited),
        "bad-citation": len(valid) < len(cited),
    }
    facts = [(record.paragraphs[p].title, s) for p, s in valid if s is not None]
    return Prediction(
        # Without the asked-for form, the whole reply is the answer: "Paris" is right, and a wordy one scores low.
        answer=answer or text[: match.start() if (match := _SUPPORT.search(text)) else None].strip(),
        facts=list(dict.fromkeys(facts)) if with_support and record.segmented else None,
        paragraphs=list(dict.fromkeys(p for p, _ in valid)) if with_support and not record.segmented else None,
        raw=reply.text,
        flags=[flag for flag, raised in flags.items() if raised] or None,
    )


def strip_reasoning(text: str) -> str:
    """The reply without its reasoning blocks.

    A closing tag alone ends reasoning that the server's chat template opened. An opening tag alone starts reasoning
    that ran to the token limit.
    """
    kept: list[str] = []
    *closed, rest = _CLOSES.split(text)
    for piece in closed:
        before, *inside = _OPENS.split(piece, maxsplit=1)
        kept = [*kept, before] if inside else []
    return "".join([*kept, _OPENS.split(rest, maxsplit=1)[0]]).strip()


def _from_json(text: str) -> tuple[str, str] | None:
    for candidate in reversed(_OBJECT.findall(text)):
        try:
            fields = {key.lower(): value for key, value in msgspec.json.decode(candidate).items()}
        except (msgspec.DecodeError, RecursionError):
            continue
        if isinstance(answer := fields.get("answer"), str | int | float):
            # Read again with numbers as text: as floats, the citations 2.1 and 2.10 are the same.
            spelt: dict[str, Any] = msgspec.json.Decoder(float_hook=str).decode(candidate)
            support = next((value for key, value in spelt.items() if key.lower().startswith("support")), None)
            cited = "\n".join(map(str, support if isinstance(support, list) else [support or ""]))
            return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer).strip(), cited
    return None


def _from_lines(text: str) -> tuple[str, str]:
    """The last answer and the last support, since a model that corrects itself means the later one."""
    lines = _ANSWER.findall(text) or _ANSWER_IN_PROSE.findall(text)
    answers = [_SUPPORT.split(line, maxsplit=1)[0].strip(" \t\r*_`,;|") for line in lines]
    line = next(filter(None, reversed(answers)), "")
    answer = _TRAILING_CITATIONS.sub("", line).strip(" *_`")
    _, *supports = _SUPPORT.split(text)
    return answer, _ANSWER.split(supports[-1], maxsplit=1)[0] if supports else line[len(answer) :]


def _citations(support: str) -> list[tuple[int, int | None]]:
    """(paragraph, sentence) positions, from 0. Numbers in quoted prose, such as a year, are not citations."""
    lists = _BRACKETED.findall(support) or _BARE.findall(support.replace("\r", ""))
    cited: list[tuple[int, int | None]] = []
    for paragraph, first, last in _CITATION.findall(", ".join(lists)):
        if first:
            end = min(max(int(first), int(last or first)), int(first) + 1000)
            cited += [(int(paragraph) - 1, sentence) for sentence in range(int(first) - 1, end)]
        else:
            cited.append((int(paragraph) - 1, None))
    return cited


def _exists(record: Record, paragraph: int, sentence: int | None) -> bool:
    if not 0 <= paragraph < len(record.paragraphs):
        return False
    if not record.segmented:
        return True
    return sentence is not None and 0 <= sentence < len(record.paragraphs[paragraph].sentences)
