"""Whether a comparison's gold answer follows from its evidence and its text."""

from dataclasses import dataclass

from urqa.chains.comparisons.questions import Comparison, comparison_of
from urqa.chains.comparisons.reading import (
    GoldParagraph,
    confirmed_value,
    credits,
    gold_pages,
    role_holders,
    supported_value,
    unlabelled_holders,
    without_origin,
)
from urqa.chains.comparisons.solving import Subject, Value, answer_from_subjects, decide, evidence_subjects, merge
from urqa.chains.identity import WRONG_PERSON, may_be_namesake
from urqa.chains.sources import chain_triples, lacks_support
from urqa.core.record import Record
from urqa.core.split import NO_GOLD_PARAGRAPH, Skip, Unsafe
from urqa.datasets.registry import DATASETS
from urqa.text.leads import stated_countries, subject_name
from urqa.text.names import best_match, name_tokens, pair_up
from urqa.text.relations import relations_dating
from urqa.text.tokens import words

CONTRADICTS_EVIDENCE = "the gold answer contradicts the evidence"
CONTRADICTS_TEXT = "the gold answer contradicts the text"
CONTRADICTIONS = (CONTRADICTS_EVIDENCE, CONTRADICTS_TEXT)
NEITHER_OPTION = "the gold answer is neither option"

# The most words that a gold answer may add to its option, as a full name does.
_EXTRA_WORDS = 4


@dataclass(frozen=True, slots=True)
class Verdict:
    """`reason` is a fixed label for why the gold answer is not verified, and None if it is."""

    comparison: Comparison
    # The gold answer as "yes", "no" or one of the options; None if it is none of them.
    gold: str | None
    # Each option's own paragraph, where the context holds both.
    pages: list[GoldParagraph] | None
    reason: str | None = None
    detail: str = ""
    # Whether the text gives an option several countries, so that a plain 'different' could be read in two ways. It is
    # set whatever the answer is, or the wording that follows from it would give the answer away.
    several: bool = False

    @property
    def verified(self) -> bool:
        return self.reason is None

    @property
    def contradicted(self) -> bool:
        return self.reason in CONTRADICTIONS


def check_comparison(record: Record, *, triples_suffice: bool = False) -> Verdict | None:
    """Recompute a labelled comparison's answer. None if the record has no answer or compares in no known way.

    With `triples_suffice`, the text is not checked where the triples give the gold answer.
    """
    comparison = comparison_of(record) if record.answer else None
    if comparison is None:
        return None
    pages = gold_pages(record)
    if comparison.attribute == "country" and " nationalit" in record.question:
        pages = list(map(without_origin, pages))
    own = _own_pages(comparison, pages)
    gold = _gold_choice(comparison, record.answer or "")
    try:
        if gold is None:
            raise Unsafe(NEITHER_OPTION, record.answer)
        sides = _check_evidence(record, comparison, gold)
        if sides and triples_suffice:
            return Verdict(comparison, gold, own)
        if own is None:
            raise Unsafe.of(lacks_support(record) or Skip("an option has no gold paragraph"))
        values = _read_with_evidence(comparison, own, pages, sides) if sides else _read(comparison, own, pages)
        values = _with_other_holders(record, comparison, own, values)
        if not (sides and gold == "yes" and _overlap(comparison, values, own, pages)):
            _check_text(comparison, gold, values)
        if comparison.attribute == "country" and not (sides or DATASETS[record.dataset].labels_triples):
            raise Unsafe("no date can verify the comparison")
    except Unsafe as doubt:
        return Verdict(comparison, gold, own, *doubt.args)
    several = any(isinstance(value, frozenset) and len(value) > 1 for value in values)
    return Verdict(comparison, gold, own, several=several and _asks_same_country(comparison))


def _own_pages(comparison: Comparison, pages: list[GoldParagraph]) -> list[GoldParagraph] | None:
    own = [pages[index] for index in pair_up(comparison.options, [page.title for page in pages]) or ()]
    # A band's date may stand in its singer's paragraph, which is not the band's own.
    for option, page in zip(comparison.options, own, strict=False):
        if best_match(option, [page.title]) is None and best_match(option, [subject_name(page.text)]) is None:
            return None
    return own or None


def _gold_choice(comparison: Comparison, answer: str) -> str | None:
    if comparison.yes_no:
        return word if (word := " ".join(words(answer))) in ("yes", "no") else None
    index = best_match(answer, comparison.options)
    index = best_match(answer.removesuffix("s"), comparison.options) if index is None else index
    if index is None:
        return None
    # A sentence that merely mentions an option does not choose it.
    extra = name_tokens(answer) - name_tokens(comparison.options[index])
    return comparison.options[index] if len(extra) <= _EXTRA_WORDS else None


def _check_evidence(record: Record, comparison: Comparison, gold: str) -> list[list[Subject]] | None:
    """Each option's subjects, or None where there are no triples to compute with. R4C's are free text."""
    if comparison.attribute is None or not (triples := chain_triples(record)):
        return None
    sides = evidence_subjects(comparison, triples)
    if sides is None:
        raise Unsafe("the evidence does not cover both options")
    answer = answer_from_subjects(comparison, sides)
    if answer != gold:
        values = " against ".join(", ".join(value for subject in side for value in subject.objects()) for side in sides)
        raise Unsafe(CONTRADICTS_EVIDENCE if answer else "the evidence cannot decide the comparison", values)
    return sides


def _read(comparison: Comparison, own: list[GoldParagraph], pages: list[GoldParagraph]) -> list[Value | None]:
    if comparison.attribute not in ("lifespan", "country") and not relations_dating(comparison.attribute):
        raise Unsafe("no date can verify the comparison")
    people = [page for page in pages if page not in own]
    sides = [role_holders(page, comparison.via, people) if comparison.via else [page] for page in own]
    for film, holders in zip(own, sides if comparison.via else (), strict=False):
        for holder in holders:
            _check_identity(film, comparison.via or "", holder)
    return [merge([supported_value(comparison.attribute, page) for page in side]) for side in sides]


def _read_with_evidence(
    comparison: Comparison, own: list[GoldParagraph], pages: list[GoldParagraph], sides: list[list[Subject]]
) -> list[Value | None]:
    people = [page for page in pages if page not in own]
    values = []
    for option_page, subjects, others in zip(own, sides, reversed(sides), strict=True):
        found = []
        for subject in subjects:
            page = _holder_page(option_page, comparison.via, subject, people) if comparison.via else option_page
            found.append(confirmed_value(comparison.attribute, page, subject, others))
        values.append(merge(found))
    return values


def _with_other_holders(
    record: Record, comparison: Comparison, own: list[GoldParagraph], values: list[Value | None]
) -> list[Value | None]:
    """A co-director whom the evidence omits still counts for a reader, if the context describes them."""
    if comparison.via is None:
        return values
    others = [unlabelled_holders(record, film, comparison.via) for film in own]
    return [
        merge([value, *filter(None, (supported_value(comparison.attribute, page) for page in pages))])
        for value, pages in zip(values, others, strict=True)
    ]


def _holder_page(film: GoldParagraph, role: str, subject: Subject, people: list[GoldParagraph]) -> GoldParagraph:
    index = best_match(subject.name, [person.title for person in people])
    if index is None:
        raise Unsafe(NO_GOLD_PARAGRAPH, subject.name)
    if not credits(film, role, [subject.mention or "", subject.name, people[index].title]):
        raise Unsafe("the text does not link an option to the person compared", f"{film.title}, {subject.name}")
    _check_identity(film, role, people[index])
    return people[index]


def _check_identity(film: GoldParagraph, role: str, person: GoldParagraph) -> None:
    if may_be_namesake(role, film.title, film.text, person.text):
        raise Unsafe(WRONG_PERSON, f"{film.title}, {person.title}")


def _asks_same_country(comparison: Comparison) -> bool:
    return (comparison.operator, comparison.attribute) == ("same", "country")


def _overlap(
    comparison: Comparison, values: list[Value | None], own: list[GoldParagraph], pages: list[GoldParagraph]
) -> bool:
    """Whether the values differ in part, though the supporting sentences by themselves give both the same country."""
    if not _asks_same_country(comparison) or decide(comparison, *values):
        return False
    first, second = _read(comparison, own, pages)
    if not isinstance(first, frozenset) or not isinstance(second, frozenset):
        return False
    # 'A Swiss director' who died in France is not French, whatever the supporting sentence names.
    compared = [page for page in pages if page not in own] if comparison.via else own
    described = filter(None, (stated_countries(page.text, places=False) for page in compared))
    return bool(first.intersection(second, *described))


def _check_text(comparison: Comparison, gold: str, values: list[Value | None]) -> None:
    if None in values:
        raise Unsafe("the text does not state a compared value", comparison.options[values.index(None)])
    answer = decide(comparison, *values)
    if answer is None:
        sets = [", ".join(sorted(value)) for value in values if isinstance(value, frozenset)]
        raise Unsafe("the text cannot decide the comparison", " against ".join(sets))
    if answer != gold:
        raise Unsafe(CONTRADICTS_TEXT, f"The gold answer is {gold!r}, but the text gives {answer!r}.")
