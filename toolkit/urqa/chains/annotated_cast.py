"""The cast of a bridge question, from the hops and the names that a model has written down."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from urqa.chains.annotated import annotated_chain
from urqa.chains.casting import (
    LAST_ALONE,
    NAMES_BRIDGE,
    NO_VALUE,
    OFFERS_ANSWER,
    cast_of,
    layout,
    subject_role,
)
from urqa.chains.identity import WRONG_PERSON
from urqa.chains.kinds import kind_of_value, names_a_thing
from urqa.core.annotation import Name
from urqa.core.cast import Cast, Role
from urqa.core.record import Record
from urqa.core.split import Skip, Unsafe
from urqa.datasets.metrics import normalize
from urqa.text.countries import find_countries
from urqa.text.name_words import is_telling
from urqa.text.names import is_titled
from urqa.text.tokens import WORD, has_words

_NAMED = ("person", "work", "place", "thing")


def casts_of(record: Record) -> Iterator[Cast | Skip]:
    """The rules' cast, and then the annotation's. A model cannot tell a namesake by the dates, as the rules can."""
    yield (own := cast_of(record))
    annotation = record.annotation
    if not annotation or not annotation.hops or annotation.compares or getattr(own, "reason", "") == WRONG_PERSON:
        return
    rewrites = [*annotation.hops, *filter(None, [annotation.renamed])]
    doubt = next(filter(None, (rewrite.doubt for rewrite in rewrites)), None)
    cast = Skip(doubt) if doubt else _annotated_cast(record, annotation.names)
    if isinstance(cast, Skip):
        yield cast
    elif annotation.renamed:
        yield cast
        if cast.answer.kind in ("date", "number") and cast.answer.alternatives:
            # Where the rules find no safe value, the model's own may serve.
            yield replace(cast, answer=replace(cast.answer, kind="term"))


def _annotated_cast(record: Record, names: list[Name]) -> Cast | Skip:
    *bridges, last = hops = annotated_chain(record).links
    try:
        places, links, first, later = layout(record, hops)
    except Unsafe as unsafe:
        return unsafe.skip
    if any(record.answer in (hop.value, *hop.aliases) for hop in bridges):
        return Skip("the answer also stands in the first paragraph")
    roles = [_role(record, _name_of(hop.value, names), places) for hop in bridges]
    answer = _answer(record, _name_of(last.value, names), places[-1], {role.home for role in roles})
    if answer is None or any(role.kind not in (*_NAMED, "country") for role in roles):
        return Skip(NO_VALUE)
    if any(has_words(role.names[0], record.question) for role in roles):
        return Skip(LAST_ALONE, NAMES_BRIDGE)
    if any(has_words(name, record.question) for name in answer.names):
        return Skip(OFFERS_ANSWER)
    return Cast(
        starts=_starts(record, names, [*roles, answer], first, later),
        bridges=roles,
        answer=answer,
        aliases=[last.value, *last.aliases],
        first=first,
        later=later,
        links=links,
        others=[],
        model_written=True,
    )


def _name_of(value: str, names: list[Name]) -> Name:
    """The name that is the value, or failing that one within it."""
    same = (name for name in names if normalize(value) in map(normalize, name.spellings))
    within = (name for name in reversed(names) if has_words(name.spellings[0], value))
    return next(same, None) or next(within, Name([value], "term"))


def _role(record: Record, name: Name, places: list[int]) -> Role:
    """At home in the paragraph, among `places`, that has the name for its title."""
    titles = {at: record.paragraphs[at].title for at in reversed(places)}
    bare = [each if name.kind == "work" else re.sub(r"^[Tt]he ", "", each) for each in name.spellings]
    home = next(
        (at for at, title in titles.items() if any(is_titled(each, title) for each in [*bare, *name.spellings])), None
    )
    # 'Battle of Vel (1415)' and 'the style called Vellism' change with the name in them.
    own = [each for each in bare if not any(_is_described(each, other) for other in bare)] or bare
    if country := _country_in(own[0], name):
        return Role(names=[country], kind="country", home=home)
    subject = None if home is None else subject_role(record, home)
    known = (
        subject.names if subject else [next((each for each in own if " " in each and name.kind == "person"), own[0])]
    )
    variants = [each for each in own if each not in known and not _is_short_for(each, own, name, record)]
    # A long name of a place is a building's, of which only one word changes.
    is_building = name.kind == "place" and (
        subject.kind == "thing" if subject else known[0].partition(",")[0].count(" ") > 1
    )
    kind = "thing" if is_building else "place" if name.kind == "country" else name.kind
    return Role(names=known, kind=kind, home=home, variants=variants)


def _is_described(spelling: str, name: str) -> bool:
    return (
        name != spelling and name in spelling and " " in name and not any(map(str.isupper, spelling.replace(name, "")))
    )


def _country_in(spelling: str, name: Name) -> str | None:
    """A country is all that tells 'Finnish Navy' from other navies, so the country is what changes."""
    found = find_countries(spelling) if name.kind in ("country", "thing", "place") else []
    rest = spelling[: found[0].start] + spelling[found[0].end :] if len(found) == 1 else None
    return None if rest is None or any(map(is_telling, WORD.findall(rest))) else spelling[found[0].start : found[0].end]


def _is_short_for(spelling: str, own: list[str], name: Name, record: Record) -> bool:
    """The renamer keeps a surname or a given name short, in a paragraph that also has the whole name."""
    whole = [each for each in own if " " in each]
    texts = (f"{each.title} {each.text}" for each in map(record.paragraphs.__getitem__, record.gold))
    is_part = name.kind == "person" and any(spelling in each.split() for each in whole)
    return is_part and all(any(each in text for each in whole) for text in texts if has_words(spelling, text))


def _answer(record: Record, name: Name, position: int, taken: set[int | None]) -> Role | None:
    if "/" in (record.answer or "") or (name.kind == "thing" and not names_a_thing(name.spellings[0])):
        # Either of two names would be right, and so would a name of ordinary words without the invented one.
        return None
    if name.kind in _NAMED:
        role = _role(record, name, [] if position in taken else [position])
        return replace(role, names=name.spellings[:1], kind=name.kind) if role.kind == "country" else role
    value = name.spellings[0]
    if kind_of_value(value, record.question, record.paragraphs[position].text) == name.kind:
        return Role(names=[value], kind=name.kind, alternatives=name.alternatives)
    return Role(names=name.spellings, kind="term", alternatives=name.alternatives) if name.alternatives else None


def _starts(record: Record, names: list[Name], cast: list[Role], first: list[int], later: list[int]) -> list[Role]:
    """What the question names in a first paragraph and in no later one, and the subjects that have no other role."""
    texts = {at: f"{record.paragraphs[at].title}. {record.paragraphs[at].text}" for at in (*first, *later)}
    taken = {normalize(each) for role in cast for each in (*role.names, *role.variants)}
    fitting: dict[int, list[Role]] = {at: [] for at in first}
    for name in (name for name in names if name.kind in _NAMED and taken.isdisjoint(map(normalize, name.spellings))):
        if any(has_words(each, record.question) for each in name.spellings):
            role = _role(record, name, first)
            stands = [at for at in texts if any(has_words(each, texts[at]) for each in (*role.names, *role.variants))]
            if role.home is not None or (len(stands) == 1 and stands[0] in first):
                fitting[stands[0] if role.home is None else role.home].append(role)
    # One name is enough for each first paragraph: its subject, or else its longest. Each more is a chance for a fault.
    starts = [
        max(roles, key=lambda role: (role.home is not None, len(role.names[0]))) for roles in fitting.values() if roles
    ]
    homes = {role.home for role in (*cast, *starts)}
    # Where sentences are numbered, a paragraph is known by its title, so each copy needs its own.
    return starts + [subject_role(record, at) for at in texts if record.by_title and at not in homes]
