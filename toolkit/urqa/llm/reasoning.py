"""Telling what a model says from the reasoning that comes before it."""

import re
from typing import NamedTuple


class _Markers(NamedTuple):
    opens: str
    closes: str
    # Whether the closing marker is enough by itself, as when the server's chat template opened the block.
    closes_alone: bool = True


_THINK = r"(?:\w{1,12}:)?(?:think|thinking|thought)(?::\w{1,20})?"
_FINAL_CHANNEL = r"<\|channel\|>\s?final(?:\s?<\|constrain\|>\w{0,12})?\s?(?:<\|message\|>)?"
_FAMILIES = (
    # Qwen, DeepSeek, GLM, Phi, Nemotron and Granite 3.3; <thought> is EXAONE's, and <seed:think> Seed-OSS's.
    _Markers(rf"<{_THINK}>", rf"</{_THINK}>"),
    _Markers("<reasoning>", "</reasoning>"),
    # Mistral.
    _Markers(r"\[THINK\]", r"\[/THINK\]"),
    # gpt-oss: with its special tokens, and as servers that skip those tokens send it.
    _Markers(r"<\|channel\|>\s?(?:analysis|commentary)", _FINAL_CHANNEL),
    _Markers(r"\A(?-i:(?:assistant)?analysis(?=[A-Z]))", r"(?-i:assistant\n?final|\Afinal(?=[A-Z{*]))"),
    # Gemma 4 and MedGemma.
    _Markers(r"<\|channel>", r"<channel\|>"),
    _Markers("<unused94>", "<unused95>"),
    # Kimi.
    _Markers("◁think▷", "◁/think▷"),
    _Markers(r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),
    # Cohere, Apertus, OpenThinker, Apriel and Granite 3.2.
    _Markers(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    _Markers(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    _Markers(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    _Markers(r"\AHere are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
    _Markers(r"\AHere(?: is|'s) my thought process:", r"Here(?: is|'s) my response:", closes_alone=False),
)
_MARKER = re.compile(
    r"(?:(?=[<\[◁ah])|\A)(?:{})".format(
        "|".join(f"(?P<opens{at}>{m.opens})|(?P<closes{at}>{m.closes})" for at, m in enumerate(_FAMILIES))
    ),
    re.IGNORECASE,
)
# What an agent writes before its last search or tool result leads up to the answer, and is not one.
_TOOL_USE = re.compile(r"</(?:search|information|tool_call|tool_response)>")
# Tokens around the response, and the ends of turns. GLM's boxes stay, because they point at the answer.
_WRAPPER = re.compile(
    r"<\|(?:open|close)\|>\w{1,12}<\|sep\|>|<\|start\|>assistant|<[|｜](?!(?:begin|end)_of_box)[\w▁]{1,30}[|｜]>"
    r"|</?response>|\[END FINAL RESPONSE\]|<turn\|>|<end_of_turn>|</s>|<eos>|<seed:eos>|\[\|endofturn\|\]"
)


class Said(NamedTuple):
    text: str
    # A block of reasoning came to its end, so `text` is known not to be reasoning.
    reasoned: bool
    # The reply ends inside a block of reasoning.
    still_reasoning: bool


def split_reasoning(reply: str) -> Said:
    """The reply without its reasoning. Only its own closing marker ends a block, whatever else the block quotes."""
    reply = reply.strip()
    kept: list[str] = []
    start, inside, reasoned = 0, None, False
    for marker in _MARKER.finditer(reply):
        name = marker.lastgroup or ""
        opens, family = name.startswith("opens"), _FAMILIES[int(name.removeprefix("opens").removeprefix("closes"))]
        if opens:
            if inside is None:
                kept.append(reply[start : marker.start()])
                inside = family
        elif family is inside or (inside is None and family.closes_alone):
            if inside is None:
                kept.clear()
            start, inside, reasoned = marker.end(), None, True
    if inside is None:
        kept.append(reply[start:])
    text = _TOOL_USE.split("".join(kept))[-1]
    return Said(_WRAPPER.sub("", text).strip(), reasoned, inside is not None)
