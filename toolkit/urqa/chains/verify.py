"""Putting one hop of a chain as a question, and checking it against its paragraph."""

import re
from functools import lru_cache

from msgspec.structs import replace

from urqa.chains.checks import check_for
from urqa.chains.identity import WRONG_PERSON, may_be_namesake
from urqa.chains.statements import Statement, names_another, spellings, statement
from urqa.core.chain import Chain, Link
from urqa.core.record import Paragraph, Record, locate
from urqa.core.split import NO_ANSWER, NO_GOLD_PARAGRAPH, Skip
from urqa.text.countries import parse_countries
from urqa.text.leads import description, life_years, stated_dates, year_of_work
from urqa.text.names import distinct, is_titled
from urqa.text.relations import relation_table, relations_asked
from urqa.text.tokens import has_words, paragraph_name, unescape

# Why a hop that could be asked is not verified.
UNSTATED = "the paragraph does not state the answer"
SEVERAL = "another answer is valid too"
GIVEN_AWAY = "the question gives its answer away"
DANGLING = "the supporting fact points past its paragraph"
NAMESAKE = "the subject has a namesake in the context"
UNCHECKED = "the relation has no check"
FREE_WORDS = "no template knows the step's wording"

_KIND_OF_WORK = re.compile(r" (song|album|EP|single|film|novel|book|play|opera)\)$")


def verified(record: Record, chain: Chain, index: int) -> Link | Skip:
    """The hop with its question and the outcome of the checks, or why it cannot be asked."""
    link = chain.links[index]
    if link.fact is None or link.fact.paragraph is None:
        return Skip(NO_GOLD_PARAGRAPH, link.subject or link.wording)
    if not link.value:
        return Skip(NO_ANSWER)
    if link.unfit:
        return link.unfit
    paragraph = record.paragraphs[link.fact.paragraph]
    if link.relation is None:
        return _worded(record, link, paragraph)
    if link.relation not in relation_table():
        return Skip("no template for the relation", link.relation)
    if chain.source == "steps":
        return _about_title(record, link, paragraph)

    name = _unique_name(record, paragraph)
    hop = _stated(link, name or paragraph_name(paragraph.title), paragraph)
    if _follows_namesake(record, chain, link, paragraph):
        return replace(hop, doubt=WRONG_PERSON)
    if hop.doubt:
        return hop
    if any(other.triple[:2] == link.triple[:2] and other.value != link.value for other in chain.links):
        return replace(hop, doubt=SEVERAL)
    # In a file, a repaired fact could come to mean another paragraph of the same title.
    sentence = (hop.fact and hop.fact.sentence) or 0
    misread = record.by_title and locate(record.paragraphs, paragraph.title, sentence) != link.fact.paragraph
    if name is None or misread:
        return replace(hop, doubt=NAMESAKE)
    # The dataset also calls the value by the title of the paragraph that the next hop reads.
    later = (other.fact for other in chain.links[index + 1 :] if index in other.after)
    titles = [paragraph_name(fact.title) for fact in later if fact]
    return replace(hop, aliases=distinct([*hop.aliases, *titles[:1]], hop.spelt))


def _worded(record: Record, link: Link, paragraph: Paragraph) -> Link:
    """A step in free words. Many lean on a context that is gone ('Who hosted the tournament?'), assume what the text
    does not say, or have several answers. No pattern tells those from the sound ones, so only known wordings verify.
    """
    for relation, subject in relations_asked(link.wording):
        if (hop := _about_title(record, replace(link, subject=subject, relation=relation), paragraph)).stated:
            return hop
    text, question = paragraph.text, f"{link.wording}?"
    spans = spellings(link.value, text)
    spelt = text[slice(*spans[0])] if spans and link.value not in text else link.value
    return replace(
        link,
        question=question[0].upper() + question[1:],
        spelt=spelt,
        aliases=distinct([link.value], spelt),
        doubt=FREE_WORDS if spans else UNSTATED,
        stated=bool(spans),
    )


def _about_title(record: Record, link: Link, paragraph: Paragraph) -> Link:
    """A step's paragraph may be about something else than its subject, and the statement then about that something.

    The title tells the subject from its namesakes.
    """
    title = paragraph.title
    if not is_titled(link.subject, title) or "(disambig" in title:
        hop = _stated(link, link.subject, paragraph)
        return replace(hop, doubt=hop.doubt or UNSTATED, stated=False)
    return _stated(link, _discreet(record, link, paragraph) or title, paragraph)


def _discreet(record: Record, link: Link, paragraph: Paragraph) -> str | None:
    """'the 2009 song Still', where the title 'Still (Ada Lorn song)' would give the answer away.

    The bare name would not do, since it can be read as a more famous namesake.
    """
    title, name = paragraph.title, paragraph_name(paragraph.title)
    kind = _KIND_OF_WORK.search(title) if link.value in title else None
    if not kind or sum(other.title.startswith(name) for other in record.paragraphs) > 1:
        return None
    years = {mention.date.year for mention in stated_dates("publication", paragraph.text)}
    return f"the {years.pop()} {kind[1]} {name}" if len(years) == 1 else None


def _stated(link: Link, subject: str, paragraph: Paragraph) -> Link:
    """The hop asked of `subject`, with what the paragraph's own words say of it."""
    assert link.relation and link.fact
    relation, check = relation_table()[link.relation], check_for(link.relation)
    value, fact = link.value, link.fact
    dangling = not 0 <= (fact.sentence or 0) < len(paragraph.sentences)
    found = None if dangling else _find_statement(link.relation, value, tuple(paragraph.sentences), fact.sentence or 0)
    number, (spelt, shared, fuller) = found or (fact.sentence, Statement(value, False, []))
    if not check or not found:
        doubt = DANGLING if dangling else UNSTATED if check else UNCHECKED
    elif has_words(value, subject):
        doubt = GIVEN_AWAY
    elif shared or relation.is_open(spelt):
        doubt = SEVERAL
    else:
        doubt = None
    moved = fact.sentence is not None and number != fact.sentence
    countries = sorted(parse_countries(value)) if relation.value == "country" else []
    return replace(
        link,
        question=relation.ask(_with_article(subject, paragraph), spelt),
        spelt=spelt,
        aliases=distinct([value, *fuller, *countries], spelt),
        fact=replace(fact, sentence=number) if moved else fact,
        doubt=doubt,
        stated=bool(found),
        repaired_from=fact.sentence if moved else None,
    )


def _with_article(subject: str, paragraph: Paragraph) -> str:
    """'the Point Foundation', where the text calls it so."""
    lead = paragraph.sentences[0] if paragraph.sentences else ""
    return f"the {subject}" if lead.startswith("The ") and lead.startswith(paragraph_name(subject), 4) else subject


# The splits of one batch of records check the same hops.
@lru_cache(maxsize=512)
def _find_statement(
    relation: str, value: str, sentences: tuple[str, ...], labelled: int
) -> tuple[int, Statement] | None:
    """The sentence that states `value`: the labelled one, or failing that the first other one.

    The statement counts as shared if any sentence of the paragraph points to a second value.
    """
    if (check := check_for(relation)) is None:
        return None
    others = (number for number, sentence in enumerate(sentences) if number != labelled and value in sentence)
    for number in (labelled, *others):
        if found := statement(check, value, sentences[number]):
            return number, found._replace(shared=found.shared or names_another(check, found.value, sentences, number))
    return None


def _follows_namesake(record: Record, chain: Chain, link: Link, person: Paragraph) -> bool:
    """Whether an earlier hop leads to this paragraph, but may mean someone else."""
    for earlier in (chain.links[at] for at in link.after):
        if earlier.fact and earlier.fact.paragraph is not None:
            source = record.paragraphs[earlier.fact.paragraph]
            if source is not person and may_be_namesake(earlier.relation, source.title, source.text, person.text):
                return True
    return False


def _unique_name(record: Record, paragraph: Paragraph) -> str | None:
    """What to call a paragraph's subject. Its title, unlike a triple's subject, mostly tells it from its namesakes."""
    title, stem = unescape(paragraph.title).strip(), f"{paragraph.title} ("
    namesakes = [other for other in record.paragraphs if other.title.startswith(stem)]
    if not namesakes:
        return title
    if (year := year_of_work(paragraph.text)) and has_words("film", description(paragraph.text)):
        return None if any(str(year) in other.title for other in namesakes) else f"{title} ({year} film)"
    born, _ = life_years(paragraph.text)
    return f"{title} (born {born})" if born and not any(str(born) in other.text for other in namesakes) else None
