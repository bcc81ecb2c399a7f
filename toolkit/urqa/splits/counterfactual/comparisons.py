"""Comparisons: the compared dates or countries change so that the answer flips. The names stay, to tempt memory."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from urqa.chains.comparisons.solving import DATE_RELATIONS, evidence_subjects
from urqa.chains.comparisons.verdict import Verdict, check_comparison
from urqa.chains.sources import check_hop, subject_fact
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.datasets.registry import DATASETS
from urqa.edit.draft import LABELS, Draft, Unsafe, with_old_answer
from urqa.edit.invented import LAST_YEAR, Inventor
from urqa.splits.adversarial.invert import opposite_answer, option_spellings, other_id
from urqa.text.countries import find_countries
from urqa.text.dates import MONTHS, parse_date
from urqa.text.leads import stated_date, subject_name
from urqa.text.tokens import find_words, paragraph_name

IMMOVABLE = "the dates cannot be moved"

# A year, with what makes it a decade ('1940s') or a range ('1984–85'). 2Wiki glues some to the next date's day.
_YEAR = re.compile(
    rf"([12](?<!\d.)\d\d\d)(?:(?=\d\d? (?:{'|'.join(MONTHS)}))|(?!\d)(?:(s)\b|( ?[–/-] ?)(\d\d)\b(?! [A-Z]|-\d))?)"
)
_GLUED_YEARS = re.compile(r"[12]\d{7}")
# A greater number is more likely a count than a year.
_LAST_MOVED = LAST_YEAR + 10


class _Side(NamedTuple):
    """One option: its gold paragraphs, the compared subject's last, and the triples that hold that subject's value."""

    positions: list[int]
    triples: list[int]


def flip(record: Record, seed: int) -> Record:
    verdict = check_comparison(record)
    if verdict is None or verdict.reason:
        raise Unsafe(verdict.reason if verdict else "not a comparison of two options")
    comparison = verdict.comparison
    if not DATASETS[record.dataset].chains_triples and (record.evidences or record.derivation):
        raise Unsafe("free-text evidence cannot follow the change")
    sides = _sides(record, verdict)
    if comparison.attribute == "country" and record.evidences:
        change = _change_countries
    elif comparison.attribute in DATE_RELATIONS and comparison.operator in ("less", "more"):
        change = _change_dates
    else:
        raise Unsafe("the comparison is not of two dates or countries")
    answer, aliases = opposite_answer(record, verdict)
    answer_id = None if comparison.yes_no else other_id(record)
    old = [] if comparison.yes_no else [*option_spellings(verdict, verdict.gold or "").values()]
    # The old answer's spellings go through the change too, since a year in its brackets moves in the question.
    both = replace(record, answer=answer, answer_aliases=aliases + old, answer_id=answer_id)
    changed = change(both, verdict, sides, seed)
    moved = changed.answer_aliases or []
    return with_old_answer(replace(changed, answer_aliases=moved[: len(aliases)]), record, old + moved[len(aliases) :])


def _sides(record: Record, verdict: Verdict) -> list[_Side]:
    gold = {record.paragraphs[position].title: position for position in record.gold}
    sides = [_Side([gold[page.title]], []) for page in verdict.pages or ()]
    if not record.evidences:
        if verdict.comparison.via:
            raise Unsafe("no evidence triples or decomposition")
        return sides
    for side, subjects in zip(sides, evidence_subjects(verdict.comparison, record.evidences) or (), strict=False):
        if len(subjects) > 1:
            raise Unsafe("an option has several people to compare")
        side.triples.extend(record.evidences.index(triple) for triple in subjects[0].triples)
        fact = subject_fact(record, side.triples[0]) if verdict.comparison.via else None
        if fact and fact.paragraph is not None:
            side.positions.append(fact.paragraph)
    positions = [position for side in sides for position in side.positions]
    if sorted(positions) != sorted(record.gold) or sum(p.title in gold for p in record.paragraphs) > len(gold):
        raise Unsafe("the options do not have separate gold paragraphs")
    return sides


def _change_countries(record: Record, verdict: Verdict, sides: list[_Side], seed: int) -> Record:
    """Two from one country: one moves to an invented country. Two from different ones: both move to it."""
    draft, triples = Draft(record), list(record.evidences or ())
    inventor = Inventor(draft, seed, record.id)
    same = (verdict.gold == "yes") == (verdict.comparison.operator == "same")
    moving = [sides[inventor.numbers(1, "side")[0] % 2]] if same else sides
    for side in moving:
        hop = check_hop(record, side.triples[0]) if len(side.triples) == 1 else None
        if hop is None or isinstance(hop, Skip) or hop.doubt:
            raise Unsafe("the text does not state one country for each option")
        if len({found.country for found in find_countries(record.sentence(hop.fact) or "")}) > 1:
            raise Unsafe("the text does not state one country for each option")
        subject, relation, value = triples[hop.index]
        inventor.move_country(hop.answer, side.positions[-1], located=relation == "country")
        triples[hop.index] = subject, relation, inventor.country_like(value)
        if triples[hop.index][2] not in draft.parts[side.positions[-1]]:
            raise Unsafe("the new evidence would not be in the text")
        _forbid_elsewhere(record, draft, side, hop.answer if relation == "country" else f"{hop.answer} director")
    if len({triples[side.triples[0]][2] for side in moving}) > 1:
        raise Unsafe("the evidence would spell one country in two ways")
    changed = draft.finish()
    if any(changed.paragraphs[at].title != record.paragraphs[at].title for at in record.gold):
        raise Unsafe("a name holds the changed value")
    return replace(changed, evidences=triples)


def _change_dates(record: Record, verdict: Verdict, sides: list[_Side], seed: int) -> Record:
    """Every year in an option's paragraphs and those tied to them moves by one amount, so they all still agree."""
    draft = Draft(record)
    years = [_compared_year(record, verdict, side, index) for index, side in enumerate(sides)]
    early = _earlier(verdict)
    moving = [_tied(record, draft, side) for side in sides]
    if shared := moving[0] & moving[1]:
        raise Unsafe("a paragraph is tied to both options", record.paragraphs[min(shared)].title)
    latest = max(int(match[1]) for at in moving[early] for match in _YEAR.finditer(draft.parts[at]))
    distance = abs(years[0] - years[1]) + 3 + Inventor(draft, seed, record.id).numbers(1, "years")[0] % 7
    forward = max(0, min(distance // 2, LAST_YEAR - latest))
    if not DATASETS[record.dataset].chains_triples and _YEAR.search(record.question):
        raise Unsafe(IMMOVABLE, "The question holds a year.")

    values: dict[int, str] = {}
    for index, (side, year) in enumerate(zip(sides, years, strict=True)):
        if shift := forward if index == early else forward - distance:
            for position in sorted(moving[index]):
                _shift_paragraph(record, draft, position, year, shift)
            values |= {at: _shifted((record.evidences or [])[at][2], shift) for at in side.triples}
    changed = draft.finish()
    triples = changed.evidences and [(*old[:2], values.get(at, old[2])) for at, old in enumerate(changed.evidences)]
    changed = replace(changed, evidences=triples)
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
    return {*side.positions, *(at for at in {*draft.naming(names), *named} if _YEAR.search(draft.parts[at]))}


def _short(title: str) -> str:
    """The part of a name that any mention of it holds."""
    return paragraph_name(title).partition(": ")[0].removeprefix("The ")


def _earlier(verdict: Verdict) -> int:
    """The option with the earlier date."""
    comparison = verdict.comparison
    first_wins = verdict.gold in ("yes", comparison.options[0])
    return int(first_wins != (comparison.operator == "less"))


def _compared_year(record: Record, verdict: Verdict, side: _Side, index: int) -> int:
    if record.evidences:
        date = parse_date(record.evidences[side.triples[0]][2]) if len(side.triples) == 1 else None
    else:
        stated = stated_date(verdict.comparison.attribute or "", (verdict.pages or [])[index].support)
        date = stated.date if stated else None
    # Three digits could be anything, and a date that spans years could still overlap the other.
    if date is None or date.year < 1100 or date.high - date.low > 366:
        raise Unsafe(IMMOVABLE, "A date is not one exact year of four digits.")
    if date.year > _LAST_MOVED:
        raise Unsafe(IMMOVABLE, f"A date is later than {_LAST_MOVED}.")
    if all(int(match[1]) != date.year for match in _YEAR.finditer(record.paragraphs[side.positions[-1]].text)):
        raise Unsafe(IMMOVABLE, "The text gives another year, or glues this one to other digits.")
    return date.year


def _shift_paragraph(record: Record, draft: Draft, position: int, year: int, shift: int) -> None:
    text, title = draft.parts[position], record.paragraphs[position].title
    stale_century = "century" in text and year // 100 != (year + shift) // 100
    if stale_century or "29 February" in text or "February 29" in text or _GLUED_YEARS.search(text):
        raise Unsafe(IMMOVABLE, title)
    draft.parts[position] = _shifted(text, shift)
    if not _YEAR.search(title):
        return
    if _YEAR.search(paragraph_name(title)):
        raise Unsafe("a name holds the changed value")
    labels = draft.parts[LABELS]
    for start, end in find_words(title, labels):
        labels = labels[:start] + _shifted(labels[start:end], shift) + labels[end:]
    draft.parts[LABELS] = labels


def _shifted(text: str, shift: int) -> str:
    def move(match: re.Match[str]) -> str:
        year, decade, dash, until = int(match[1]), match[2], match[3], match[4]
        if year > _LAST_MOVED:
            return match[0]
        if year + shift < 1000:
            raise Unsafe(IMMOVABLE, match[0])
        if decade:
            return f"{(year + shift + 5) // 10 * 10}s"
        return f"{year + shift}{dash}{(int(until) + shift) % 100:02}" if dash else str(year + shift)

    return _YEAR.sub(move, text)


def _forbid_elsewhere(record: Record, draft: Draft, side: _Side, value: str) -> None:
    """Give up if a paragraph that does not change names the subject beside its old value."""
    name = paragraph_name(record.paragraphs[side.positions[-1]].title)
    for position, part in enumerate(draft.parts[:LABELS]):
        if name not in part or position in side.positions:
            continue
        if any(name in sentence and value in sentence for sentence in record.paragraphs[position].sentences):
            raise Unsafe("another paragraph gives the old value", name)
