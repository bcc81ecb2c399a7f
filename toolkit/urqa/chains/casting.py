"""The cast of a bridge question, from its chain. What the text does not state has no answer once the names are gone."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from urqa.chains.comparisons.verdict import CONTRADICTS_EVIDENCE
from urqa.chains.identity import WRONG_PERSON
from urqa.chains.kinds import (
    date_in_answer,
    is_name,
    kind_of_name,
    kind_of_subject,
    kind_of_value,
    name_in_answer,
    names_a_thing,
)
from urqa.chains.mentions import names_in, quoted_names, sure_names
from urqa.chains.several import address, partners
from urqa.chains.sources import askable_chain, chain_from_titles, is_subject, lacks_support, unfit_to_rewrite
from urqa.chains.verify import NAMESAKE, SEVERAL, UNCHECKED, verified
from urqa.core.annotation import NameKind
from urqa.core.cast import Cast, Role
from urqa.core.chain import Chain, Link
from urqa.core.record import Paragraph, Record
from urqa.core.split import Skip, Unsafe
from urqa.datasets.registry import DATASETS
from urqa.text.countries import is_demonym, parse_countries
from urqa.text.dates import parse_date
from urqa.text.leads import subject_name
from urqa.text.name_words import without_designation
from urqa.text.names import best_match, find_similar, is_titled, name_tokens
from urqa.text.relations import relation_table, relations_asked
from urqa.text.sentences import whole_sentences
from urqa.text.tokens import WORD, has_words, paragraph_name, stopwords, words

NO_VALUE = "no invented value of this type"
UNSUPPORTED = "the text does not support a hop"
NO_BRIDGE = "no bridge leads from one gold paragraph to an answer in the next"
LAST_ALONE = "the last paragraph answers alone"
OFFERS_ANSWER = "the question offers its answer"
OWN_PARAGRAPHS = "the hops do not have a gold paragraph each"
NAMES_BRIDGE = "The question names the bridge."

_STEM = 4
_REGION = re.compile(r"[A-Z]\w+")
# A step's words that no sentence need repeat.
_ASKING = "name called known year date time period"


class HopPlaces(NamedTuple):
    """The position of each hop's paragraph, and those positions as a `Cast` groups them."""

    places: list[int]
    links: list[list[int]]
    first: list[int]
    later: list[int]


def cast_of(record: Record) -> Cast | Skip:
    if skip := unfit_to_rewrite(record) or lacks_support(record):
        return skip
    if isinstance(chain := askable_chain(record), Skip):
        # Such a dataset's paragraphs were joined by name, and only its triples tell a link from a namesake.
        if DATASETS[record.dataset].labels_triples:
            return chain
        chain = chain_from_titles(record)
    try:
        return _cast(record, chain)
    except Unsafe as unsafe:
        return unsafe.skip


def subject_role(record: Record, position: int, *spellings: str) -> Role:
    paragraph = record.paragraphs[position]
    kind = kind_of_subject(paragraph)
    if (
        kind == "work"
        and paragraph.text.count(paragraph_name(paragraph.title)) > 1
        and re.search(
            rf"\b(?:by|of)(?: [\w-]+){{0,6}} {re.escape(paragraph_name(paragraph.title))}[.,]", paragraph.text
        )
    ):
        # An album that bears its band's name changes with the band.
        kind = "thing"
    return Role(names=_names(paragraph, kind, spellings), kind=kind, home=position)


def layout(record: Record, hops: list[Link]) -> HopPlaces:
    """Unsafe unless each hop has a gold paragraph of its own, and each but the last leads on to another."""
    places = [hop.fact.paragraph for hop in hops if hop.fact and hop.fact.paragraph is not None]
    if not all(WORD.search(paragraph_name(record.paragraphs[at].title)) for at in places):
        raise Unsafe("a gold paragraph has no title")
    if len(set(places)) < len(hops) or set(places) != set(record.gold):
        raise Unsafe(OWN_PARAGRAPHS)
    links = [
        [places[hop.index], *(places[each.index] for each in hops if hop.index in each.after)] for hop in hops[:-1]
    ]
    if min(map(len, links), default=0) < 2:
        raise Unsafe(NO_BRIDGE)
    first, later = ([places[hop.index] for hop in hops if bool(hop.after) == goes_on] for goes_on in (False, True))
    return HopPlaces(places, links, first, later)


def _cast(record: Record, chain: Chain) -> Cast:
    if len(chain.links) < 2:
        raise Unsafe(NO_BRIDGE)
    if chain.source == "triples" and len(chain.links) > 2:
        raise Unsafe("not a chain of two triples")
    hops = chain.links if chain.source == "titles" else [_stated(record, chain, link) for link in chain.links]
    places, links, first, later = layout(record, hops)
    *bridges, last = hops
    roles = [_bridge(record, hop, hops, own) for hop, own in zip(bridges, links, strict=True)]
    ends_early = chain.source == "titles" and is_subject(last.value, record.paragraphs[places[-1]], bridges[0].value)
    if ends_early and roles[0].home == places[-1]:
        if roles[0].kind == "thing" and not names_a_thing(roles[0].names[0]):
            raise Unsafe(NO_VALUE, last.value)
        answer = roles[0] = replace(roles[0], names=list(dict.fromkeys([*roles[0].names, _bare(last.value)])))
    else:
        answer = _answer(record, last, chain, roles)
    if answer.kind == "work" and len(name_tokens(answer.names[0]) & set(words(record.question)) - stopwords()) > 1:
        raise Unsafe(OFFERS_ANSWER, answer.names[0])
    homes = {role.home for role in (*roles, answer)}
    return Cast(
        starts=[
            *(role for hop in hops if not hop.after for role in _starts(record, hop, later, roles)),
            *(subject_role(record, at) for at in later if record.by_title and at not in homes),
        ],
        bridges=roles,
        answer=answer,
        aliases=[last.spelt, *last.aliases] if last.spelt else answer.names * (answer.kind not in ("date", "number")),
        first=first,
        later=later,
        links=links,
        others=[
            role
            for hop in bridges
            if hop.doubt == SEVERAL and chain.source == "triples"
            for role in partners(record, hop) or ()
        ],
    )


def _stated(record: Record, chain: Chain, link: Link) -> Link:
    hop = verified(record, chain, link.index)
    if (
        isinstance(hop, Skip)
        and chain.source == "steps"
        and link.relation
        and link.fact
        and link.value
        and not link.unfit
    ):
        hop = link
    if isinstance(hop, Skip):
        raise Unsafe.of(hop)
    if chain.source == "steps":
        if hop.doubt == SEVERAL and not (hop.relation and relation_table()[hop.relation].open):
            raise Unsafe(SEVERAL, hop.question)
        if hop.doubt and not _tells(record, chain, hop):
            raise Unsafe(UNSUPPORTED, hop.question)
    elif not hop.stated:
        raise Unsafe(UNSUPPORTED, hop.question)
    elif hop.doubt == SEVERAL:
        # One invented demonym stands for 'Danish-American'.
        kind = _kind_by_relation(hop)
        is_one = kind == "country" or (kind == "place" and address(record, hop))
        if not (is_one if hop.after else partners(record, hop) is not None):
            raise Unsafe(SEVERAL)
    elif hop.after and hop.doubt not in (None, NAMESAKE):
        raise Unsafe(hop.doubt or "")
    return hop


def _tells(record: Record, chain: Chain, hop: Link) -> bool:
    """For a step that no check can judge: whether the text joins its value to what it starts from, in its own words."""
    paragraph = record.paragraphs[_position(hop)]
    given = [_bare(chain.links[at].value) for at in hop.after] or [hop.subject] * bool(hop.subject)
    titled = [name for name in given if best_match(name, [paragraph.title]) is not None]
    sentences, value = whole_sentences(paragraph.text), _bare(hop.value)
    if hop.stated and hop.relation:
        return True
    asked = [subject for _, subject in relations_asked(hop.wording)] if not hop.relation else [hop.subject]
    if any(is_titled(subject, paragraph.title) for subject in asked):
        # What a thing's first sentence names is its maker, its owner or its place. A life names many people and places.
        kinds = kind_of_name(value, "", paragraph.text), kind_of_subject(paragraph), _kind_by_relation(hop)
        if "person" not in kinds and "border" not in (hop.relation or "") and has_words(value, "".join(sentences[:1])):
            return True
        if hop.doubt != UNCHECKED:
            return False
    own = _stems(hop.relation or hop.wording) - _stems(" ".join([*given, _ASKING]))
    # All of a paragraph is about its subject.
    about_value = is_subject(value, paragraph, "")
    for number, sentence in enumerate(sentences):
        near = " ".join([paragraph.title, *(sentences if about_value else sentences[max(number - 1, 0) : number + 1])])
        if has_words(value, sentence) and all(name in titled or has_words(name, near) for name in given):
            shared = len(own & _stems(near))
            if 2 * shared >= len(own) or hop.doubt == SEVERAL or (hop.relation and shared):
                return True
    return False


def _starts(record: Record, hop: Link, later: list[int], bridges: list[Role]) -> list[Role]:
    """The subject of a first paragraph, and unless the question names that, another name that the two share."""
    position = _position(hop)
    paragraph = record.paragraphs[position]
    titled = is_titled(hop.subject, paragraph.title) or record.evidences
    subject = subject_role(record, position, hop.subject if titled else "")
    if subject.kind == "thing" and (known := relation_table().get(hop.relation or "")) and known.of_work and titled:
        subject = replace(subject, kind="work")
    if any(has_words(name, record.question) for name in subject.names):
        return [subject]
    if misspelt := next(filter(None, (find_similar(name, record.question) for name in subject.names)), None):
        return [replace(subject, names=[*subject.names, misspelt])]
    others = " ".join(f"{record.paragraphs[at].title} {record.paragraphs[at].text}" for at in later)
    text, sure = paragraph.text, {role.names[0]: role for role in sure_names(paragraph.text)}
    sure |= {role.names[0]: role for role in quoted_names(text) if role.names[0] in record.question}
    names = (*filter(is_name, [hop.subject]), *sure, *names_in(record.question))
    found = (name for name in names if name in text and has_words(name, record.question) and name not in others)
    named = [sure.get(name) or Role(names=[name], kind=kind_of_name(name, "", text)) for name in islice(found, 1)]
    # Where sentences are numbered, a paragraph is known by its title, so each copy needs its own.
    needs_title = record.by_title and all(bridge.home != position for bridge in bridges)
    return [*[subject] * needs_title, *named]


def _bridge(record: Record, hop: Link, hops: list[Link], places: list[int]) -> Role:
    """`places` are the paragraph that states the hop, and those that go on from it."""
    names = [_bare(name) for name in (hop.value, hop.spelt) if name]
    if any(has_words(name, record.question) for name in names):
        raise Unsafe(LAST_ALONE, NAMES_BRIDGE)
    said = (f"{record.paragraphs[at].title}. {record.paragraphs[at].text}" for at in places)
    regions = [
        {found[0] for rest in text.split(f"{names[0]}, ")[1:] if (found := _REGION.match(rest))} for text in said
    ]
    if record.hops and all(regions) and not set.intersection(*regions):
        # 'Columbia County, Oregon' is not 'Columbia County, Pennsylvania'.
        raise Unsafe(WRONG_PERSON, names[0])
    known, home = _kind_by_relation(hop), None
    if record.evidences and not record.hops:
        home, names = places[1], [*names, *(each.subject for each in hops if hop.index in each.after)]
    elif record.hops:
        home = next((at for at in places[::-1] if is_titled(names[0], record.paragraphs[at].title)), None)
    else:
        home = places[not best_match(names[0], [record.paragraphs[at].title for at in places[::-1]])]
    if parse_countries(names[0]) and (home is None or kind_of_subject(record.paragraphs[home]) == "place"):
        # 'United States' and 'Russian Federation' have too many other names.
        if " " in names[0] or is_demonym(names[0]):
            raise Unsafe(NO_VALUE, names[0])
        return Role(names=names[:1], kind="country", home=home, relation=hop.relation)
    if home is None:
        kind = kind_of_value(names[0], hop.wording, record.paragraphs[places[0]].text)
        if kind is None or kind in ("date", "number"):
            raise Unsafe(NO_VALUE, names[0])
        return Role(names=names, kind=known or kind, relation=hop.relation)
    role = subject_role(record, home, *names)
    if role.kind == "thing" and known == "person" and kind_of_name(names[0], "Who", "") == "person":
        role = replace(role, kind="person")
    # 'Texas Tech Red Raiders golf' and 'Horten brothers' have names in them.
    if not is_name(role.names[0]) and role.kind != "work" and not name_in_answer(role.names[0]):
        raise Unsafe(NO_VALUE, role.names[0])
    return replace(role, relation=hop.relation)


def _answer(record: Record, hop: Link, chain: Chain, bridges: list[Role]) -> Role:
    answer, position = record.answer or "", _position(hop)
    if chain.source != "titles" and answer not in (hop.value, hop.spelt, *hop.aliases):
        raise Unsafe(CONTRADICTS_EVIDENCE, hop.value)
    names = list(dict.fromkeys(_bare(name) for name in (answer, hop.spelt, hop.value) if name))
    if any(has_words(name, record.question) for name in names):
        raise Unsafe(OFFERS_ANSWER, answer)
    subject = subject_role(record, position)
    is_own = names[0] in subject.names or (subject.kind == "person" and without_designation(names[0]) in subject.names)
    if all(bridge.home != position for bridge in bridges) and is_own and is_name(names[0]):
        return subject_role(record, position, *names)
    if (
        chain.source != "triples"
        and not is_name(names[0])
        and (inner := name_in_answer(names[0]) or (not parse_date(names[0]) and date_in_answer(names[0])))
    ):
        names = [inner]
    kind = kind_of_value(names[0], hop.wording or record.question, record.paragraphs[position].text)
    if chain.source == "triples":
        kind = _kind_by_relation(hop) or ("thing" if relation_table()[hop.relation or ""].value == "name" else None)
    elif kind in ("person", "place", "thing"):
        kind = _kind_by_relation(hop) or kind
    is_term = kind == "thing" and not names_a_thing(names[0])
    if kind is None or is_term or (kind in ("person", "place", "thing") and not is_name(names[0])):
        raise Unsafe(NO_VALUE, answer)
    fuller = address(record, hop) if kind == "place" and hop.doubt == SEVERAL else None
    return Role(names=[*names, *filter(None, [fuller])], kind=kind, relation=hop.relation)


def _kind_by_relation(hop: Link) -> NameKind | None:
    value = known.value if (known := relation_table().get(hop.relation or "")) else None
    return None if value in ("name", "phrase") else value


def _names(paragraph: Paragraph, kind: NameKind, others: Sequence[str]) -> list[str]:
    name, opening = paragraph_name(paragraph.title), subject_name(paragraph.text)
    # Letters after a name, as in 'Ada Lorn CBE', are no part of it.
    opening = re.sub(r"(?<=[a-z])(?: [A-Z]{2,4})+(?<![IVX])$", "", opening) if kind == "person" else opening.strip('" ')
    is_own = set(words(opening)) & set(words(name)) - stopwords() and len(opening) < 80 and is_name(opening)
    known = [name, *map(paragraph_name, others), opening if is_own else "", name.partition(",")[0] * (kind == "place")]
    return list(dict.fromkeys(each if kind == "work" else each.removeprefix("The ") for each in known if each)) or [""]


def _bare(value: str) -> str:
    return re.sub(r"^(?:(?:[Ii]n|at|on|near|from|by) )?(?:the )?", "", value).strip('"').rstrip(",") or value


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words(text) if word not in stopwords()}


def _position(link: Link) -> int:
    if link.fact is None or link.fact.paragraph is None:
        raise Unsafe(UNSUPPORTED, link.value)
    return link.fact.paragraph
