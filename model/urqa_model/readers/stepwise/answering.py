"""Answers the steps that are due: reads each from its paragraph, follows the link, or compares in code."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from urqa.text import find_dates, find_words
from urqa_model.readers.stepwise.comparing import compare_answers
from urqa_model.readers.stepwise.findings import ReadSpans, Request, Span, StepAnswer
from urqa_model.readers.stepwise.grammar import grammar
from urqa_model.readers.stepwise.linking import Page, best_page, likeliest_pages
from urqa_model.readers.stepwise.plans import CompareStep, ReadStep
from urqa_model.readers.stepwise.relatives import corrected
from urqa_model.steps.executor import Turn

# A link is scored as the log-probability of its span plus these rewards.
_LIKENESS_REWARD = 16.0
_MENTION_REWARD = 1.0
_WEAKEST_LINK = 0.45
# The probability of a title that the paragraph spells but the model overlooked.
_OVERLOOKED = 1e-4
# Nothing says that a free-form answer has a paragraph, so it needs a closer match, and keeps its span.
_FREE_LINK = 0.6
# 2Wiki writes "Saint- Cyr" and "Chah -e".
_STRAY_SPACE = re.compile(r"(?<=\w-) (?=\w)| (?=-\w)")
_CLAUSE = re.compile(r"\b(?:is|was|were|who|whose|which|he|she|his|her|during|married)\b|;|\w{4}\. [A-Z]")
# A second value counts when the model gives it this share of the first one's probability.
_SECOND_VALUE = 0.1


class _Reading(NamedTuple):
    """A question for one paragraph. A free-form one has no relation, and goes to the model without its adapter."""

    page: int
    question: str
    relation: str | None


class _Candidate(NamedTuple):
    reading: _Reading
    span: Span


@dataclass(frozen=True, slots=True)
class StepAnswerer:
    """The answering function for `steps.execute`. `contexts` holds the pages of each plan."""

    contexts: Sequence[Sequence[Page]]
    read_hops: ReadSpans
    read_free: ReadSpans

    def __call__(self, turns: list[Turn[StepAnswer]]) -> list[StepAnswer]:
        readings = [(turn.plan, reading) for turn in turns for reading in _readings(turn, self.contexts[turn.plan])]
        candidates: dict[int, list[_Candidate]] = {turn.plan: [] for turn in turns}
        for read, free in ((self.read_hops, False), (self.read_free, True)):
            if own := [(plan, reading) for plan, reading in readings if (reading.relation is None) == free]:
                replies = read([Request(r.question, self.contexts[plan][r.page].text) for plan, r in own])
                for (plan, reading), spans in zip(own, replies, strict=True):
                    candidates[plan] += [_Candidate(reading, span) for span in spans]
        return [
            compare_answers(turn.step, turn)
            if isinstance(turn.step, CompareStep)
            else _choose(turn, candidates[turn.plan], self.contexts[turn.plan])
            for turn in turns
        ]


def _readings(turn: Turn[StepAnswer], pages: Sequence[Page]) -> Iterator[_Reading]:
    step = turn.step
    if isinstance(step, CompareStep):
        return
    page = None
    if isinstance(step, ReadStep):
        page = step.page if step.after is None else turn.answers[step.after].link
    if isinstance(step, ReadStep) and page is not None:
        for name in step.relations:
            relation = grammar().relation_for(name, pages[page].text)
            yield _Reading(page, grammar().relations[relation].question(pages[page].name), relation)
    elif all(found.text for found in turn.inputs):
        linked = [found.link for found in turn.inputs if found.link is not None]
        yield from (_Reading(page, turn.question, None) for page in likeliest_pages(turn.question, pages, linked))


def _choose(turn: Turn[StepAnswer], candidates: list[_Candidate], pages: Sequence[Page]) -> StepAnswer:
    candidates = sorted(_typed(turn, candidates, pages), key=lambda candidate: -candidate.span.probability)
    if not candidates:
        return StepAnswer(question=turn.question)
    best, link = _best_link(candidates, pages) if _is_followed(turn) else (_final(candidates[0], pages), None)
    reading, page = best.reading, pages[best.reading.page]
    likely = [other for other in candidates if other.span.probability >= _SECOND_VALUE * best.span.probability]
    return StepAnswer(
        question=reading.question,
        text=_text(best, pages),
        page=reading.page,
        sentence=page.sentence_at(best.span.start),
        relation=reading.relation and (grammar().relations[reading.relation].label or reading.relation),
        others=tuple(_text(other, pages) for other in likely if other is not best),
        link=link,
    )


def _final(best: _Candidate, pages: Sequence[Page]) -> _Candidate:
    """An answer that no later paragraph can confirm."""
    reading = best.reading
    span = corrected(reading.relation, pages[reading.page], best.span) if reading.relation else best.span
    return best if span is best.span else _Candidate(reading, span)


def _text(candidate: _Candidate, pages: Sequence[Page]) -> str:
    return _STRAY_SPACE.sub("", pages[candidate.reading.page].text[candidate.span.start : candidate.span.end])


def _typed(turn: Turn[StepAnswer], candidates: list[_Candidate], pages: Sequence[Page]) -> list[_Candidate]:
    """A hop's candidates of the right kind. For a date, the dates that they touch, with summed probabilities."""
    step = turn.step
    if not isinstance(step, ReadStep):
        return candidates
    if grammar().relation(step.relations[0]).value != "date":
        return [candidate for candidate in candidates if _is_name(_text(candidate, pages))] or candidates
    dates = {page: find_dates(pages[page].text, short_years=True) for page in {c.reading.page for c in candidates}}
    found: dict[tuple[_Reading, int, int], float] = {}
    for reading, span in candidates:
        touched = [date for date in dates[reading.page] if date.start < span.end and span.start < date.end]
        if touched:
            date = max(touched, key=lambda date: min(date.end, span.end) - max(date.start, span.start))
            key = (reading, *(date.year_span if step.year_only else (date.start, date.end)))
            found[key] = found.get(key, 0.0) + span.probability
    return [_Candidate(reading, Span(start, end, probability)) for (reading, start, end), probability in found.items()]


def _is_name(text: str) -> bool:
    """False for a span that starts at one likely name and runs on, through a clause or a bracket, to another."""
    return not _CLAUSE.search(text) and text.count("(") == text.count(")")


def _is_followed(turn: Turn[StepAnswer]) -> bool:
    position = len(turn.answers)
    return any(
        step.after == position if isinstance(step, ReadStep) else position in step.references(earlier)
        for earlier, step in enumerate(turn.steps)
        if earlier > position and not isinstance(step, CompareStep)
    )


def _best_link(candidates: list[_Candidate], pages: Sequence[Page]) -> tuple[_Candidate, int | None]:
    """The candidate and the paragraph that fit each other best. A name that leads somewhere beats one that does not."""
    best = candidates[0]
    if best.reading.relation is None:
        likeness, position = best_page(_text(best, pages), pages)
        return best, position if likeness >= _FREE_LINK else None
    source = pages[best.reading.page]
    others = [(position, page) for position, page in enumerate(pages) if page is not source]
    overlooked = [
        _Candidate(best.reading, Span(*place, _OVERLOOKED))
        for _, page in others
        for place in islice(find_words(page.name, source.text), 1)
    ]
    links = [
        (_link_score(candidate.span, likeness, page.mentions(source)), candidate, position)
        for candidate in candidates + overlooked
        for position, page in others
        if (likeness := page.likeness(_text(candidate, pages))) >= _WEAKEST_LINK
    ]
    return max(links, key=lambda link: link[0], default=(0.0, best, None))[1:]


def _link_score(span: Span, likeness: float, mentions_source: bool) -> float:
    return math.log(span.probability + _OVERLOOKED) + _LIKENESS_REWARD * likeness + _MENTION_REWARD * mentions_source
