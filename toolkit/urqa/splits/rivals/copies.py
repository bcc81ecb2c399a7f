"""Copies of a question's gold chain. Each is a whole record of its gold paragraphs alone."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from urqa.chains.comparisons.questions import Comparison, compares
from urqa.chains.comparisons.solving import country_set, decide
from urqa.chains.comparisons.verdict import check_comparison
from urqa.chains.sources import lacks_support, triple_chain, unfit_to_rewrite
from urqa.core.record import Record
from urqa.core.seeded import draws, shuffled
from urqa.core.split import Skip, Unsafe
from urqa.edit.draft import JOINT, LABELS
from urqa.edit.rearrange import with_paragraphs
from urqa.edit.recasting import Recast, recast_of
from urqa.edit.slots import SLOT, Filling
from urqa.text.dates import parse_date
from urqa.text.name_words import is_telling
from urqa.text.names import distinct
from urqa.text.tokens import paragraph_name, replace_words


class Copier(NamedTuple):
    """`copies(seed)` all have their paragraphs in one order, in which those of the first hops stand at `first`."""

    copies: Callable[[int], list[Record]]
    first: list[int]
    # The source's names, which no distractor may hold, and the position of its first paragraph.
    old_names: list[str]
    source_first: int


def copier(record: Record, count: int) -> Copier:
    if skip := unfit_to_rewrite(record):
        raise Unsafe.of(skip)
    if compares(record):
        return _of_comparison(record, count)
    recast = _recast(record, count)

    def copies(seed: int) -> list[Record]:
        return [recast.filled(filling) for filling in recast.slots.draw(count, seed, f"rivals/{record.id}")]

    return Copier(copies, recast.cast.first, _old_names(recast), record.gold[recast.cast.first[0]])


def _recast(record: Record, count: int) -> Recast:
    chain = record if lacks_support(record) else with_paragraphs(record, record.gold)
    return recast_of(chain, starts=True, copies=count)


def _old_names(recast: Recast) -> list[str]:
    """Their spellings and their surnames."""
    whole = [old for name in recast.names for old in name.forms if len(old) > 2]
    return [*whole, *(word.title() for name in recast.names for word in name.telling if is_telling(word.title()))]


def _of_comparison(record: Record, count: int) -> Copier:
    """Both options of each copy are made from one of the source's, so that not even a film's year tells the answer."""
    verdict = check_comparison(record)
    chain = None if record.hops else triple_chain(record)
    if verdict is None or chain is None or not verdict.comparison.via:
        raise Unsafe("the question has no bridge")
    if count == 1:
        raise Unsafe("a comparison is made anew, which is more than renaming")
    # An exception that is kept would hold this frame in a cycle, and builds run without the collector.
    comparison, failure = verdict.comparison, Skip("the comparison is not of two dates or countries")
    for first in (link for link in chain.links if link.relation == comparison.via):
        values = [
            link for link in chain.links if link.fact and link.relation != comparison.via and first.index in link.after
        ]
        if len(values) != 1 or not first.fact or sum(link.subject == first.subject for link in chain.links) > 1:
            continue
        (last,) = values
        side = replace(
            record,
            type="compositional",
            question=first.fact.title,
            answer=last.value,
            answer_aliases=None,
            facts=[first.fact, last.fact],
            evidences=[first.triple, last.triple],
            evidences_id=record.evidences_id and [],
            annotation=None,
        )
        try:
            recast = _recast(side, 2 * count)
        except Unsafe as unsafe:
            failure = unsafe.skip
            continue
        if recast.cast.answer.kind in ("date", "country") and comparison.attribute != "lifespan":
            names = [*_old_names(recast), *(link.subject for link in chain.links)]
            return Copier(lambda seed: _pairs(record, comparison, recast, count, seed), [0, 1], names, side.gold[0])  # noqa: B023
    raise Unsafe.of(failure)


def _pairs(record: Record, comparison: Comparison, recast: Recast, count: int, seed: int) -> list[Record]:
    fillings = recast.slots.draw(2 * count, seed, f"rivals/{record.id}")
    pairs = list(zip(fillings[::2], fillings[1::2], strict=True))
    if recast.cast.answer.kind == "country":
        (country,) = SLOT.findall(recast.draft.parts[LABELS].split(JOINT)[1])
        # Every country has two people, in one copy or in two, so counting them tells nothing.
        odd, either = draws(2, seed, f"rivals/{record.id}/same")
        size = (count + odd % 2) // 2
        size = 2 * (either % 2) if size == 1 else size
        apart = shuffled(pairs, seed, f"rivals/{record.id}/apart")[:size]
        for one, other in pairs:
            other[country] = one[country]
        for (one, _), (_, other) in zip(apart, apart[1:] + apart[:1], strict=True):
            other[country] = one[country]
    return [_pair(record, comparison, recast, *pair) for pair in pairs]


def _pair(record: Record, comparison: Comparison, recast: Recast, *fillings: Filling) -> Record:
    one, other = sides = [recast.filled(filling) for filling in fillings]
    names, rest = (one.question, other.question), comparison.with_options("", "")
    is_named_again = any(replace_words(rest, option, "") != rest for option in comparison.options)
    value = country_set if recast.cast.answer.kind == "country" else parse_date
    answer = decide(replace(comparison, options=names), *(value(side.answer or "") for side in sides))
    if answer is None or is_named_again:
        raise Unsafe("the new options cannot be compared")
    in_turn = [(side, hop) for hop in (0, 1) for side in sides]
    return replace(
        one,
        type=record.type,
        question=comparison.with_options(*names),
        answer=answer,
        answer_aliases=distinct([paragraph_name(answer)], answer) or None,
        paragraphs=[side.paragraphs[hop] for side, hop in in_turn],
        facts=[replace((side.facts or [])[hop], paragraph=at) for at, (side, hop) in enumerate(in_turn)],
        evidences=[(side.evidences or [])[hop] for side, hop in in_turn],
    )
