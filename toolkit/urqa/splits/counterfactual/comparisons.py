"""Comparisons: the compared dates or countries change so that the answer flips. The names stay, to tempt memory."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from urqa.chains.comparisons.solving import evidence_subjects
from urqa.chains.comparisons.verdict import Verdict, check_comparison
from urqa.chains.sources import NO_CHAIN, triple_chain
from urqa.chains.verify import NAMESAKE, verified
from urqa.core.chain import Chain, Link
from urqa.core.record import Record
from urqa.core.seeded import draws
from urqa.core.split import Skip, Unsafe
from urqa.edit.draft import LABELS, Draft
from urqa.edit.hops import with_values
from urqa.edit.new_values import country_like, new_country
from urqa.edit.slots import Slots, fill
from urqa.edit.soundness import OLD_VALUE
from urqa.edit.years import IMMOVABLE, LAST_MOVED, LAST_YEAR, YEAR, shift_years
from urqa.splits.adversarial.invert import opposite_answer, option_spellings, other_id
from urqa.splits.counterfactual.exchange import exchange_names
from urqa.splits.counterfactual.old_answer import with_old_answer
from urqa.splits.prepared import once_per_record
from urqa.text.countries import find_countries
from urqa.text.dates import parse_date
from urqa.text.leads import stated_date, subject_name
from urqa.text.relations import relations_dating
from urqa.text.tokens import find_words, paragraph_name

# In years: by how much the dates pass each other, and the gap that any text can bear.
_MOST_PASSED, _HARMLESS = 2, 3
# How far a date moves rather than the options change names, and how far it may move where they cannot.
_NEAR, _FARTHEST = 4, 25
_OF_AN_ERA = re.compile(
    r"(?i)\b(?:blu-? ?ray|dvd|vhs|laserdisc|silent|sound film|talkie|pre-? ?code|technicolor|black[- ]+and[- ]+white"
    r"|internet|online|youtube|netflix|itunes|download|digital|streaming|war\b(?! film| drama)|nazi|soviet|weimar"
    r"|olympic|world cup|depression|revolution|dynasty|reign|president|\d+(?:st|nd|rd|th) [A-Z]|golden age|new wave"
    r"|era\b|centur)"
)
_GLUED_YEARS = re.compile(r"[12]\d{7}")


class _Side(NamedTuple):
    """One option: its gold paragraphs, the compared subject's last, and the hops that give that subject's value."""

    positions: list[int]
    links: list[Link]


_verdict = once_per_record(check_comparison)


def flip(record: Record, seed: int) -> Record:
    verdict = _verdict(record)
    if not isinstance(verdict, Verdict):
        raise Unsafe(verdict.reason if verdict else "not a comparison of two options")
    if verdict.reason:
        raise Unsafe(verdict.reason, verdict.detail)
    comparison = verdict.comparison
    chain = triple_chain(record)
    if chain and record.hops:
        raise Unsafe("the decomposition's answers cannot follow the change")
    if chain is None and (record.evidences or record.derivation):
        raise Unsafe("free-text evidence cannot follow the change")
    sides = _sides(record, verdict, chain)
    if comparison.attribute == "country" and chain:
        return _with_values_changed(record, verdict, partial(_change_countries, chain), sides, seed)
    if comparison.attribute == "country" or comparison.operator not in ("less", "more"):
        raise Unsafe("the comparison is not of two dates or countries")
    moves = [partial(_change_dates, most) for most in (_NEAR, _FARTHEST) if relations_dating(comparison.attribute)]
    ways = [partial(_with_values_changed, record, verdict, move, sides, seed) for move in moves]
    # The less the dates move, the better they fit what the text says around them.
    ways.insert(1, partial(_exchanged, record, tuple(side.positions[0] for side in sides)))
    for way in ways[:-1]:
        with suppress(Unsafe):
            return way()
    return ways[-1]()


def _exchanged(record: Record, homes: tuple[int, ...]) -> Record:
    if isinstance(changed := _exchange(record, homes), Skip):
        raise Unsafe.of(changed)
    return changed


@once_per_record
def _exchange(record: Record, homes: tuple[int, ...]) -> Record:
    verdict = _verdict(record)
    assert isinstance(verdict, Verdict)
    return exchange_names(record, verdict, homes)


def _with_values_changed(
    record: Record, verdict: Verdict, change: Callable[..., Record], sides: list[_Side], seed: int
) -> Record:
    comparison = verdict.comparison
    answer, aliases = opposite_answer(record, verdict)
    answer_id = None if comparison.yes_no else other_id(record)
    old = [] if comparison.yes_no else [*option_spellings(verdict, verdict.gold or "").values()]
    # The old answer's spellings go through the change too, since a year in its brackets moves in the question.
    both = replace(record, answer=answer, answer_aliases=aliases + old, answer_id=answer_id)
    changed = change(both, verdict, sides, seed)
    moved = changed.answer_aliases or []
    return with_old_answer(replace(changed, answer_aliases=moved[: len(aliases)]), record, old + moved[len(aliases) :])


def _sides(record: Record, verdict: Verdict, chain: Chain | None) -> list[_Side]:
    gold = {record.paragraphs[position].title: position for position in record.gold}
    sides = [_Side([gold[page.title]], []) for page in verdict.pages or ()]
    if chain is None:
        if verdict.comparison.via:
            raise Unsafe(NO_CHAIN)
        return sides
    for side, subjects in zip(sides, evidence_subjects(verdict.comparison, chain.triples) or (), strict=False):
        if len(subjects) > 1:
            raise Unsafe("an option has several people to compare")
        side.links.extend(link for link in chain.links if link.triple in subjects[0].triples)
        fact = side.links[0].fact if verdict.comparison.via else None
        if fact and fact.paragraph is not None:
            side.positions.append(fact.paragraph)
    positions = [position for side in sides for position in side.positions]
    if sorted(positions) != sorted(record.gold) or sum(p.title in gold for p in record.paragraphs) > len(gold):
        raise Unsafe("the options do not have separate gold paragraphs")
    return sides


def _change_countries(chain: Chain, record: Record, verdict: Verdict, sides: list[_Side], seed: int) -> Record:
    """Two from one country: one moves to an invented country. Two from different ones: both move to it."""
    draft, values = Draft(record), {}
    slots = Slots(draft.held)
    country = slots.word("country")
    same = (verdict.gold == "yes") == (verdict.comparison.operator == "same")
    moving = [sides[draws(1, seed, f"counterfactual/{record.id}/side")[0] % 2]] if same else sides
    for side in moving:
        hop = verified(record, chain, side.links[0].index) if len(side.links) == 1 else None
        if hop is None or isinstance(hop, Skip) or hop.doubt or not hop.fact:
            raise Unsafe("the text does not state one country for each option")
        if len({found.country for found in find_countries(record.sentence(hop.fact) or "")}) > 1:
            raise Unsafe("the text does not state one country for each option")
        located = hop.relation == "country"
        new_country(draft, slots, country, hop.spelt, side.positions[-1], located=located)
        values[hop.index] = country_like(hop.value, country)
        if values[hop.index] not in draft.parts[side.positions[-1]]:
            raise Unsafe("the new evidence would not be in the text")
        _forbid_elsewhere(record, draft, side, hop.spelt, located=located)
    if len(set(values.values())) > 1:
        raise Unsafe("the evidence would spell one country in two ways")
    (filling,) = slots.draw(1, seed, f"counterfactual/{record.id}")
    changed = draft.finish(lambda part: fill(part, filling))
    if any(changed.paragraphs[at].title != record.paragraphs[at].title for at in record.gold):
        raise Unsafe("a name holds the changed value")
    return with_values(
        replace(changed, evidences=record.evidences), {at: fill(new, filling) for at, new in values.items()}
    )


def _change_dates(most: int, record: Record, verdict: Verdict, sides: list[_Side], seed: int) -> Record:
    """Every year in an option's paragraphs and those tied to them moves by one amount, so they all still agree."""
    draft = Draft(record)
    years = [_compared_year(record, verdict, side, index) for index, side in enumerate(sides)]
    early = _earlier(verdict)
    moving = [_tied(record, draft, side) for side in sides]
    if shared := moving[0] & moving[1]:
        raise Unsafe("a paragraph is tied to both options", record.paragraphs[min(shared)].title)
    latest = max(int(match[1]) for at in moving[early] for match in YEAR.finditer(draft.parts[at]))
    distance = abs(years[0] - years[1]) + 1 + draws(1, seed, f"counterfactual/{record.id}/years")[0] % _MOST_PASSED
    forward = max(0, min(distance // 2, LAST_YEAR - latest))
    # The same records are kept whatever the seed.
    if (farthest := abs(years[0] - years[1]) + _MOST_PASSED) - max(0, min(farthest // 2, LAST_YEAR - latest)) > most:
        raise Unsafe("the dates lie too far apart to move")
    if abs(years[0] - years[1]) > _HARMLESS and (
        era := _OF_AN_ERA.search(" ".join(draft.parts[at] for at in moving[0] | moving[1]))
    ):
        raise Unsafe("the text ties the dates to an era", era[0])
    names = {paragraph_name(record.paragraphs[side.positions[0]].title) for side in sides}
    if any(paragraph_name(each.title) in names for at, each in enumerate(record.paragraphs) if at not in record.gold):
        raise Unsafe(NAMESAKE)
    if not sides[0].links and YEAR.search(record.question):
        raise Unsafe(IMMOVABLE, "The question holds a year.")

    values: dict[int, str] = {}
    for index, (side, year) in enumerate(zip(sides, years, strict=True)):
        if shift := forward if index == early else forward - distance:
            for position in sorted(moving[index]):
                _shift_paragraph(record, draft, position, year, shift)
            values |= {link.index: shift_years(link.value, shift) for link in side.links}
    changed = with_values(draft.finish(), values)
    # A year in a form that does not move, such as other digits, would leave the old answer right.
    if (after := check_comparison(changed)) and after.contradicted:
        raise Unsafe(IMMOVABLE, "The changed dates do not give the new answer.")
    return changed


def _tied(record: Record, draft: Draft, side: _Side) -> set[int]:
    """An option's paragraphs, and the dated ones that name their subjects or are named in them, as a sequel is."""
    own = [record.paragraphs[position] for position in side.positions]
    names = [_short(name) for one in own for name in (one.title, subject_name(one.text)) if name]
    text = " ".join(draft.parts[position] for position in side.positions)
    named = [position for position, other in enumerate(record.paragraphs) if _short(other.title) in text]
    return {*side.positions, *(at for at in {*draft.naming(names), *named} if YEAR.search(draft.parts[at]))}


@lru_cache(maxsize=64)
def _short(title: str) -> str:
    """The part of a name that any mention of it holds."""
    return paragraph_name(title).partition(": ")[0].removeprefix("The ")


def _earlier(verdict: Verdict) -> int:
    """The option with the earlier date."""
    comparison = verdict.comparison
    first_wins = verdict.gold in ("yes", comparison.options[0])
    return int(first_wins != (comparison.operator == "less"))


def _compared_year(record: Record, verdict: Verdict, side: _Side, index: int) -> int:
    if side.links:
        date = parse_date(side.links[0].value) if len(side.links) == 1 else None
    else:
        stated = stated_date(verdict.comparison.attribute or "", (verdict.pages or [])[index].support)
        date = stated.date if stated else None
    # Three digits could be anything, and a date that spans years could still overlap the other.
    if date is None or date.year < 1100 or date.high - date.low > 366:
        raise Unsafe(IMMOVABLE, "A date is not one exact year of four digits.")
    if date.year > LAST_MOVED:
        raise Unsafe(IMMOVABLE, f"A date is later than {LAST_MOVED}.")
    if all(int(match[1]) != date.year for match in YEAR.finditer(record.paragraphs[side.positions[-1]].text)):
        raise Unsafe(IMMOVABLE, "The text gives another year, or glues this one to other digits.")
    return date.year


def _shift_paragraph(record: Record, draft: Draft, position: int, year: int, shift: int) -> None:
    text, title = draft.parts[position], record.paragraphs[position].title
    stale_century = "century" in text and year // 100 != (year + shift) // 100
    if stale_century or "29 February" in text or "February 29" in text or _GLUED_YEARS.search(text):
        raise Unsafe(IMMOVABLE, title)
    draft.parts[position] = shift_years(text, shift)
    if not YEAR.search(title):
        return
    if YEAR.search(paragraph_name(title)):
        raise Unsafe("a name holds the changed value")
    labels = draft.parts[LABELS]
    for start, end in find_words(title, labels):
        labels = labels[:start] + shift_years(labels[start:end], shift) + labels[end:]
    draft.parts[LABELS] = labels


def _forbid_elsewhere(record: Record, draft: Draft, side: _Side, value: str, *, located: bool) -> None:
    """Give up if a paragraph that does not change names the subject beside its old value."""
    name = paragraph_name(record.paragraphs[side.positions[-1]].title)
    for position, part in enumerate(draft.parts[:LABELS]):
        if name not in part or position in side.positions:
            continue
        # 'A French film by Ada Lorn' says nothing of her, and 'by the French filmmaker Ada Lorn' does.
        said = rf"{re.escape(value)} (?:director|(?:(?!by )[\w-]+,? ){{0,4}}{re.escape(name)})"
        sentences = (each for each in record.paragraphs[position].sentences if name in each)
        if any(value in each if located else re.search(said, each) for each in sentences):
            raise Unsafe(OLD_VALUE, name)
