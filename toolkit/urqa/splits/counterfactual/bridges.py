"""Bridge questions: the bridge entity and the answer get invented values."""

import re

from msgspec.structs import replace

from urqa.chains.comparisons.verdict import CONTRADICTS_EVIDENCE
from urqa.chains.verify import NAMESAKE, SEVERAL, verified
from urqa.core.chain import Chain, Link
from urqa.core.record import Paragraph, Record
from urqa.core.split import Skip
from urqa.edit.draft import OLD_NAME, Draft, Unsafe
from urqa.edit.invented import OTHER_SCRIPT, Inventor
from urqa.splits.counterfactual.old_answer import with_old_answer
from urqa.text.countries import find_countries
from urqa.text.leads import lead_readings
from urqa.text.name_words import ends_in_common_word, own_words, proper_words
from urqa.text.names import distinct
from urqa.text.relations import relation_table
from urqa.text.tokens import paragraph_name

NO_NAME = "no invented value of this type"
UNSUPPORTED = "the text does not support a hop"

_RUN = r"""(?:(?:[A-ZÀ-ÖØ-ÞĀ-ſ][\w.'’]*|de|la|von|van|der|bin|ibn|y)["”]?(?:- ?| "?| ?" ?)?)+"""
_ARTICLE = re.compile(r"(?:an?|the|one)\b")
_OPENING_NAME = re.compile(_RUN)
_OTHER_NAME = re.compile(rf'\b(?:born|née|as|name|name of) "?({_RUN})')
# A capitalised answer to one of these is a term, not a name.
_ASKS_FOR_TERM = re.compile(
    r"(?i)\b(?:kind|type|sort|way|position|rank|genre|style|language|religion|profession|occupation|species|genus|sport)\b"
)
_PLAIN_NAME = re.compile(r"(?:(?:[A-ZÀ-ÖØ-ÞĀ-ſ][^\W\d]*+[.'’-]?|of|de|von|van) ?){1,6}")


def rename_typed(record: Record, chain: Chain, seed: int) -> Record:
    """A chain of two relations, the second of which says what type the answer has."""
    hops = _stated_hops(record, chain)
    if len(hops) != 2:
        raise Unsafe("not a chain of two triples")
    first, last = hops
    # With two directors, the other one's paragraph would hold a second answer, or memory would.
    if first.doubt == SEVERAL or last.doubt not in (None, NAMESAKE):
        raise Unsafe(last.doubt or SEVERAL)
    (bridge, relation, value), position = last.triple, _position(last)
    paragraph = record.paragraphs[position]
    names = [first.value, first.spelt, bridge, paragraph_name(paragraph.title)]
    values = list(dict.fromkeys([last.spelt, value, record.answer or ""]))
    if record.answer not in (last.spelt, *last.aliases):
        raise Unsafe(CONTRADICTS_EVIDENCE, value)

    # The answer keeps the source's spelling, and the text's is an alias.
    aliases = [value] if _type(relation) == "country" else last.aliases
    draft = Draft(replace(record, answer_aliases=[last.spelt, *aliases]))
    inventor = Inventor(draft, seed, record.id)
    words = _words(names, _type(first.relation)) + _lead_words(paragraph)
    match _type(relation):
        case "person" | "name" as kind:
            words += _words(values, kind)
        case "place":
            inventor.rename_place(values, position)
        case "country":
            inventor.move_country(last.spelt, position, located=relation == "country")
            for spelling in values:
                inventor.rename_country(spelling)
        case "date":
            others = [*record.gold, *draft.naming(names)]
            # A label without the day that the text adds can follow only a change of year.
            inventor.move_date(value, later=relation == "date of death", positions=[position, *others])
        case _:
            raise Unsafe(NO_NAME, relation)
    inventor.rename(words, record.gold)
    draft.forbid(dict.fromkeys([*names, *values]))
    return _finished(draft, record, values)


def rename_plain(record: Record, chain: Chain, seed: int) -> Record:
    """A chain of steps or titles. No label gives their answers a type, so only plain names are replaced."""
    answer = record.answer or ""
    if not any(answer in record.paragraphs[position].text for position in record.gold):
        raise Unsafe(UNSUPPORTED, answer)
    names = [
        *(_step_bridges(record, chain) if chain.source == "steps" else (link.value for link in chain.links[:-1])),
        answer,
    ]
    if _ASKS_FOR_TERM.search(record.question):
        raise Unsafe(NO_NAME, answer)
    for name in names:
        if not _PLAIN_NAME.fullmatch(name) or any(map(str.isupper, proper_words(name))) or find_countries(name):
            raise Unsafe(NO_NAME, name)
    words = _words(names, "name")
    for position in record.gold:
        if paragraph_name(record.paragraphs[position].title) in names:
            words += _lead_words(record.paragraphs[position])
    # An alias that the renaming does not reach is another name of the old answer.
    aliases = record.answer_aliases or []
    kept = [alias for alias in aliases if set(proper_words(alias)) & set(words)]
    draft = Draft(replace(record, answer_aliases=kept))
    Inventor(draft, seed, record.id).rename(words + _words(kept, "name"), record.gold)
    draft.forbid([*names, *(alias for alias in aliases if len(alias) > 3)])
    return _finished(draft, record, [])


def _finished(draft: Draft, source: Record, spellings: list[str]) -> Record:
    changed = draft.finish()
    answer = (changed.answer or "").replace("- ", "-")
    if not any(answer in draft.parts[position].replace("- ", "-") for position in source.gold):
        raise Unsafe("the new answer would not be in the text")
    changed = replace(
        changed,
        answer_aliases=distinct(changed.answer_aliases or [], changed.answer or ""),
        answer_id=None,
        entity_ids=None if source.entity_ids is None else "",
    )
    return with_old_answer(changed, source, spellings)


def _stated_hops(record: Record, chain: Chain) -> list[Link]:
    """Every hop. One that only memory could answer would have no answer once the names are gone."""
    hops = []
    for index in reversed(range(len(chain.links))):
        hop = verified(record, chain, index)
        if isinstance(hop, Skip):
            raise Unsafe(hop.reason, hop.detail)
        if not hop.stated:
            raise Unsafe(UNSUPPORTED, hop.question)
        hops.append(hop)
    return hops[::-1]


def _step_bridges(record: Record, chain: Chain) -> list[str]:
    hops = _stated_hops(record, chain)
    for hop in hops:
        paragraph = record.paragraphs[_position(hop)]
        text = f"{paragraph.title} {paragraph.text}"
        if not all(any(word in text for word in proper_words(hops[at].spelt)) for at in hop.after):
            raise Unsafe(UNSUPPORTED, hop.question)
    return [hop.spelt.removeprefix("the ").removeprefix("The ") for hop in hops[:-1]]


def _position(link: Link) -> int:
    assert link.fact and link.fact.paragraph is not None, "a hop without a paragraph cannot be stated"
    return link.fact.paragraph


def _type(relation: str | None) -> str:
    return relation_table()[relation or ""].value


def _words(names: list[str], kind: str) -> list[str]:
    """The words to replace, so that none of the names is left whole or in part."""
    words = []
    for name in dict.fromkeys(names):
        found = own_words(name) if kind == "person" else proper_words(name)
        if not found or (kind == "person" and ends_in_common_word(name)):
            raise Unsafe(OLD_NAME, name)
        words += found
    return words


def _lead_words(paragraph: Paragraph) -> list[str]:
    """The fuller and other names with which a paragraph opens: 'Donald Muller, known as Don Medford'."""
    opening = " ".join(paragraph.sentences[:3])
    described = (each for each in lead_readings(opening) if _ARTICLE.match(opening, each.at - len(each.article)))
    lead = next((each.subject for each in described if each.verb.islower()), "")
    if OTHER_SCRIPT.search(lead):
        raise Unsafe(OLD_NAME, "The paragraph also spells the name in another script.")
    name = _OPENING_NAME.match(lead)
    own = proper_words(name[0]) if name else []
    if not any(word in paragraph.title for word in own) and "(" not in lead:
        own = []
    return own + [word for other in _OTHER_NAME.findall(lead) for word in proper_words(other)]
