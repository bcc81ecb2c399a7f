"""Relatives that a paragraph names outright, as in "the son of A and B". The span model saw few of them in training."""

import re
from collections.abc import Iterator

from urqa.text import sex_of
from urqa_model.readers.stepwise.findings import Span
from urqa_model.readers.stepwise.grammar import grammar
from urqa_model.readers.stepwise.linking import Page

_WORD = r"(?![a-z])[^\W\d_]\w*(?:(?:- ?|['’](?!s\b))\w+)*(?:(?<=\b\w)\.)?"
_PARTICLE = "of|de|del|di|du|la|le|van|von|der|zu|ibn|bin|mac"
_NAME = rf"{_WORD}(?: (?:(?:{_PARTICLE}|the) )*{_WORD})*"
_STYLE = rf", (?:\d+\w\w )?{_WORD} (?:of )?{_NAME}(?: and {_WORD}(?=,? and ))?"
_DESCRIBING = rf"(?!(?:{_PARTICLE}|in|at|on|by|with|from|to|as|and|who|had) )[a-z]+,? "
# Words such as "was the Aztec ruler" may stand before the name.
_NAMED = re.compile(
    rf",? (?:(?:{_NAME} )?{_DESCRIBING}(?:and (?=[a-z]))?){{0,6}}(?P<name>{_NAME}(?:{_STYLE})?)(?![\w'’])"
)
_SECOND = re.compile(r"(?:\s*\([^()]*\))?,? (?:and|by)(?= )")
# What comes next is about another person.
_OTHERS = re.compile(r"(?:\b(?:whose|who|which|their|mother|father)\b|['’]s )[^.]*$")
_LOOK_BACK = 60
_OPPOSITE = {"man": "woman", "woman": "man", None: ""}


def corrected(relation: str, page: Page, span: Span) -> Span:
    """The span model's choice of a relative, unless the text names another outright and does not bear that one out."""
    if (pattern := grammar().stated.get(relation)) is None:
        return span
    text, sex = page.text, grammar().relations[relation].sex
    cues = list(pattern.finditer(text))
    sentence = page.sentence_at(span.start)
    is_stated = any(cue.end() <= span.start and page.sentence_at(cue.start()) == sentence for cue in cues)
    if is_stated and _sex(span, text) != _OPPOSITE[sex]:
        return span
    own = (cue for cue in cues if not _OTHERS.search(text, max(cue.start() - _LOOK_BACK, 0), cue.start()))
    name = next(filter(None, (_relative(cue, sex) for cue in own)), span)
    return span if text[span.start : span.end] in text[name.start : name.end] else name


def _relative(cue: re.Match[str], sex: str | None) -> Span | None:
    names = list(_names_after(cue.end(), cue.string))
    sexes = [_sex(name, cue.string) for name in names]
    if sex and sex in sexes:
        return names[sexes.index(sex)]
    # Where the given names do not tell, the father comes first.
    if cue.groupdict().get("both") and (sex == "woman") != (sexes[:1] == ["woman"]):
        names = names[1:]
    return next((name for name in names[:1] if _sex(name, cue.string) != _OPPOSITE[sex]), None)


def _names_after(at: int, text: str) -> Iterator[Span]:
    """One name, or two that are joined by "and"."""
    if first := _NAMED.match(text, at):
        yield Span(*first.span("name"), 1.0)
        if (joint := _SECOND.match(text, first.end())) and (second := _NAMED.match(text, joint.end())):
            yield Span(*second.span("name"), 1.0)


def _sex(name: Span, text: str) -> str | None:
    return sex_of(text[name.start : name.end].split()[0])
