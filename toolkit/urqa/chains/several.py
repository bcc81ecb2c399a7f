"""Hops that have several answers in the source, and only one once values are invented."""

import re

from urqa.chains.mentions import sure_names
from urqa.core.cast import Role
from urqa.core.chain import Link
from urqa.core.record import Record
from urqa.text.name_words import CAPITAL
from urqa.text.relations import relation_table
from urqa.text.tokens import words

_PERSON = rf"{CAPITAL}[\w-]+(?: [A-Z]\.)?(?: {CAPITAL}[\w-]+){{1,2}}"


def partners(record: Record, hop: Link) -> list[Role] | None:
    """The other people whom a first hop could mean, such as a second director. Invented too, they lead nowhere.

    None if one of them cannot be told from the hop's own, or is told of in another paragraph.
    """
    relation, fact = relation_table().get(hop.relation or ""), hop.fact
    if not relation or relation.value != "person" or relation.kin == "parent" or not fact or fact.paragraph is None:
        return None
    paragraph, sentence, spelt = record.paragraphs[fact.paragraph], record.sentence(fact) or "", re.escape(hop.spelt)
    beside = re.findall(rf"{_PERSON}(?=,? (?:and |& )?{spelt})", sentence)
    beside += re.findall(
        rf"{spelt}(?: \(\w+\))?,? (?:and |& |featuring )?(?:[a-z]+ |[A-Z]\w+ (?=[a-z])){{0,3}}?({_PERSON})", sentence
    )
    own, others = (
        {*words(hop.spelt), *words(paragraph.title)},
        [each for each in record.paragraphs if each is not paragraph],
    )
    elsewhere = " ".join(f"{each.title} {each.text}" for each in others)
    if any(name in elsewhere or words(name)[0] in own for name in beside):
        return None
    # A second wife or a cover's singer may stand anywhere in the paragraph.
    people = [role.names[0] for role in sure_names(paragraph.text) if role.kind == "person"]
    names = beside or [name for name in people if name not in elsewhere and own.isdisjoint(words(name))]
    return [Role(names=[name], kind="person") for name in dict.fromkeys(names)]


def address(record: Record, hop: Link) -> str | None:
    """A place with the smaller ones in front of it, as in 'Chilmark, Wiltshire'. One invented place stands for all."""
    sentence = (hop.fact and record.sentence(hop.fact)) or ""
    found = re.search(rf"\b(?:in|at) ((?:[A-Z]\w+(?: [A-Z]\w+)?, )+{re.escape(hop.spelt)})(?! ?/|,? or\b)", sentence)
    return found[1] if found else None
