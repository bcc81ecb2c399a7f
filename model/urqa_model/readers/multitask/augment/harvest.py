"""More statements, read by rule from all the training records' paragraphs. The labelled triples hold few relatives."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from urqa.chains import check_for, statement
from urqa.core import Paragraph, Record
from urqa.entity_types import paragraph_type
from urqa.text import (
    find_countries,
    has_words,
    name_tokens,
    paragraph_name,
    parse_countries,
    relation_table,
    sex_by_pronouns,
    sex_of,
    stated_countries,
    stated_date,
    words,
)
from urqa_model.readers.multitask.augment.statements import StatedTriple
from urqa_model.readers.multitask.mentions import Kind, MentionFinder, outermost

_WORK = {"publication": "publication date"}, "country of origin"
_FOUNDED = {"inception": "inception"}, "country of origin"
_SITE = {"inception": "inception"}, "country"
# By a paragraph's type: the relations of its dates, and that of its country.
_LEADS: dict[str, tuple[dict[str, str], str]] = {
    "person": ({"birth": "date of birth", "death": "date of death"}, "country of citizenship"),
    **dict.fromkeys(("film", "album", "song", "book", "game"), _WORK),
    **dict.fromkeys(("band", "periodical", "company", "organization", "team"), _FOUNDED),
    **dict.fromkeys(("school", "building"), _SITE),
    **dict.fromkeys(("place", "landform"), ({}, "country")),
}
# Only a sentence with such a word is put to a relation's check, which is slow.
_CUES = {
    relation: re.compile(cue)
    for relation, cue in {
        "father": r"\b(?:son|daughter|child) of |father|parents|\b[Bb]orn\b.* to ",
        "mother": r"\b(?:son|daughter|child) of |mother|parents|\b[Bb]orn\b.* to ",
        "spouse": r"arried|wife|husband|consort",
        "child": r"(?:is|er|ir) (?:son|daughter)|\b(?:fa|mo)ther of",
        "sibling": r"\b(?:brother|sister)\b",
        "place of birth": r"[Bb]orn|\d,? [A-Z].*–",
        "place of death": r"\bdied\b|\([^()]*\d ?– ?[^()]*\d(?:,| in) [A-Z]",
        "place of burial": r"buried|interred",
        "educated at": r"ducated|tudied|raduate|ttended",
        "employer": r"rofessor|worked|taught",
        "award received": r"Award|Prize|Medal",
    }.items()
}
_KIN = re.compile(r"(?:son|daughter|child|father|mother|parents|brother|sister|married|wife|husband|consort)s?\b")
_PARENTS_SPOUSE = re.compile(r" (?:and|by) (?:his|her) (?:\w+ )?(?:wife|husband|consort)")
_LONGEST_GAP = 6
_INSTITUTION = re.compile("Universit|College|School|Institute|Academy|Conservato")
_OPENINGS = frozenset({"he", "she", "his", "her", "born", "the", "in", "on"})
_PARENT_IS_WOMAN = {"father": False, "mother": True}
_PLACES = ("place of birth", "place of death")


def harvest(records: Iterable[Record]) -> list[StatedTriple]:
    typed = {
        paragraph.title: (paragraph, paragraph_type(paragraph.title, paragraph.sentences[0]))
        for record in records
        if record.segmented
        for paragraph in record.paragraphs
        if paragraph.sentences
    }
    people = [paragraph for paragraph, type in typed.values() if type == "person"]
    find, is_woman = MentionFinder(), _women(people)
    return [
        *(each for paragraph, type in typed.values() if type in _LEADS for each in _of_lead(paragraph, *_LEADS[type])),
        *(each for paragraph in people for each in _of_person(paragraph, find, is_woman)),
    ]


def _of_lead(paragraph: Paragraph, dates: Mapping[str, str], country: str) -> Iterator[StatedTriple]:
    text, lead = paragraph.text, paragraph.sentences[0]
    values = {
        relation: text[date.start : date.end] for event, relation in dates.items() if (date := stated_date(event, text))
    }
    if len(countries := stated_countries(lead, places=country == "country")) == 1:
        values[country] = [lead[start:end] for start, end, found, _ in find_countries(lead) if found in countries][-1]
    for relation, value in values.items():
        stating = (number for number, sentence in enumerate(paragraph.sentences) if has_words(value, sentence))
        if (number := next(stating, None)) is not None and not has_words(value, paragraph_name(paragraph.title)):
            yield StatedTriple(paragraph.title, relation, value, paragraph, number)


def _of_person(paragraph: Paragraph, find: MentionFinder, is_woman: Mapping[str, bool]) -> Iterator[StatedTriple]:
    """For each relation, the first name that a sentence about the person gives, unless it lists a second."""
    waiting, own = dict(_CUES), name_tokens(paragraph.title)
    for number, sentence in enumerate(paragraph.sentences):
        cued = [relation for relation, cue in waiting.items() if cue.search(sentence)]
        if not cued or (number and (_OPENINGS | own).isdisjoint(words(sentence)[:1])):
            continue
        names = [(name, sentence[:start]) for start, name in _whole_names(sentence, find) if name_tokens(name) != own]
        for relation in cued:
            check = check_for(relation)
            fitting = (name for name, before in names if _fits(relation, name, before, is_woman))
            if check and (found := next(filter(None, (statement(check, name, sentence) for name in fitting)), None)):
                del waiting[relation]
                if not found.shared:
                    yield StatedTriple(paragraph.title, relation, found.value, paragraph, number)


def _fits(relation: str, name: str, before: str, is_woman: Mapping[str, bool]) -> bool:
    """Whether a name, after these words, may be the subject's `relation`. The checks take that for granted."""
    if relation in _PARENT_IS_WOMAN:
        before = _PARENTS_SPOUSE.sub(" and", before)
    kin = list(_KIN.finditer(before))
    # In 'He married Ada, the daughter of Ivo', Ivo is not his father.
    if len(kin) > (relation not in _PLACES) or parse_countries(name):
        return False
    if relation_table()[relation].value != "person":
        return relation not in ("employer", "educated at") or bool(_INSTITUTION.search(name))
    if " " not in name and name not in is_woman:
        return False
    cue, gap = (kin[0][0], before[kin[0].end() :]) if kin else ("", before.rpartition(" to ")[2])
    second, gap = " and " in gap, gap.rpartition(" and ")[2]
    if "grand" in before or len(gap.split()) > _LONGEST_GAP or gap.endswith((" in ", " at ", " the ", '"', '" ')):
        return False
    if relation not in _PARENT_IS_WOMAN:
        return not second
    if cue in _PARENT_IS_WOMAN:
        return cue == relation and not second and " of " not in gap
    # Any other name in between makes this one a place or an office: 'Ivo Lorn, a farmer from Lund'.
    if any(word.istitle() for word in gap.split()) and not find_countries(gap):
        return False
    given = name.split()[0]
    # Where the name does not tell, the father stands first.
    by_list = {"woman": True, "man": False}.get(sex_of(given) or "", second)
    return is_woman.get(given, by_list) == _PARENT_IS_WOMAN[relation]


def _whole_names(sentence: str, find: MentionFinder) -> Iterator[tuple[int, str]]:
    """The names that no longer one holds, apart from the first word and those that open with a nationality."""
    (mentions,) = find([sentence])
    values = {start for start, _, kind in mentions if kind in (Kind.DATE, Kind.DEMONYM)}
    for start, end, _ in outermost(mentions):
        if start not in values and sentence[:start].strip():
            yield start, sentence[start:end]


def _women(people: Iterable[Paragraph]) -> dict[str, bool]:
    """Whether a first name or a rank is a woman's, by the pronouns in the paragraphs of those who bear it."""
    counts: Counter[tuple[str, bool]] = Counter()
    for person in people:
        if sex := sex_by_pronouns(person.text):
            counts[person.title.split(" ")[0], sex == "woman"] += 1
    return {name: counts[name, True] > counts[name, False] for name, _ in counts}
