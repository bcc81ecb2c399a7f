"""The chain of a record, from its triples, its steps, or the titles that its gold paragraphs mention."""

import re
from itertools import permutations, product

from msgspec.structs import replace

from urqa.chains.comparisons.questions import compares, comparison_of
from urqa.chains.comparisons.solving import people_meant
from urqa.core.chain import Chain, Link
from urqa.core.record import LONGEST_QUESTION, Fact, Hop, Paragraph, Record, Triple
from urqa.core.split import LONG_QUESTION, NO_ANSWER, NO_FACTS, NO_GOLD_PARAGRAPH, UNANSWERABLE, Skip
from urqa.datasets.registry import DATASETS
from urqa.text.leads import subject_name
from urqa.text.names import best_match, find_name, is_titled, name_key
from urqa.text.tokens import has_words, paragraph_name

NO_CHAIN = "no evidence triples or decomposition"

_REFERENCE = re.compile(r"#(\d+)")
# An earlier answer such as 'During the Korean War' takes the place of a name.
_PREPOSITION = re.compile(r"^(?:[Dd]uring|[Aa]fter|[Ff]rom|in|at|on|with) ")
_DOUBLE_ARTICLE = re.compile(r"\b([Tt]he) [Tt]he\b")


def chain_of(record: Record) -> Chain | None:
    """The chain that the record's labels give, with no hop checked yet. R4C's triples are free text, and give none."""
    if record.hops:
        return Chain("steps", [_step_link(record, record.hops, index) for index in range(len(record.hops))])
    return triple_chain(record)


def triple_chain(record: Record) -> Chain | None:
    """The chain of the triples that lead to the answer, whether or not the record has steps too."""
    return chain_from_triples(record) if chain_triples(record) else None


def chain_triples(record: Record) -> list[Triple]:
    """The triples that lead from the question to the answer."""
    return record.evidences or [] if DATASETS[record.dataset].chains_triples else []


def askable_chain(record: Record) -> Chain | Skip:
    """The chain whose hops can be put as questions, or what the record lacks for that."""
    if skip := unfit_to_rewrite(record):
        return skip
    if (chain := chain_of(record)) is None:
        return Skip(NO_CHAIN, "Hops come from 2Wiki's triples or MuSiQue's steps.")
    return chain if record.facts or record.hops else Skip(NO_FACTS)


def unfit_to_rewrite(record: Record) -> Skip | None:
    if not record.labelled:
        return Skip(NO_ANSWER)
    if len(record.question) > LONGEST_QUESTION:
        return Skip(LONG_QUESTION)
    return Skip(UNANSWERABLE) if record.answerable is False else None


def lacks_support(record: Record) -> Skip | None:
    if not record.facts:
        return Skip(NO_FACTS)
    return Skip(NO_GOLD_PARAGRAPH) if record.lacks_gold else None


def chain_from_triples(record: Record) -> Chain | None:
    triples, ids = record.evidences, record.evidences_id
    if not triples:
        return None
    leads_to = _next_subjects(record, triples)
    links = [
        Link(
            index=index,
            subject=subject,
            relation=relation,
            value=value.strip(),
            fact=_subject_fact(record.facts or [], triples, index),
            after=tuple([at for at in range(index) if leads_to[at] == subject]),
            ids=ids[index] if ids and len(ids) == len(triples) and ids[index][1] == relation else None,
        )
        for index, (subject, relation, value) in enumerate(triples)
    ]
    return Chain("triples", links)


def chain_from_titles(record: Record) -> Chain:
    """A hop from one gold paragraph to the other, by a title that the two share, and from there to the answer."""
    answer, support = record.answer or "", dict.fromkeys(record.gold, "")
    for fact in record.facts or ():
        if fact.paragraph is not None:
            support[fact.paragraph] += f" {record.sentence(fact) or ''}"
    orders = [*permutations(support, 2)] if len(support) == 2 else []
    whole = {at: record.paragraphs[at].text for at in support}
    # Mostly the first names the last. Sometimes the question describes the first, and the last names it.
    for texts, backwards, (first, last) in product((support, whole), (False, True), orders):
        naming, named = (last, first) if backwards else (first, last)
        name = _mention(record.paragraphs[named], texts[naming], record.paragraphs[naming].title)
        if not name or has_words(name, record.question):
            continue
        goes_on = has_words(answer, support[last]) and not has_words(name, answer) and answer not in name
        if goes_on or (not backwards and is_subject(answer, record.paragraphs[last], name)):
            hop = Link(index=0, value=name, fact=_whole(record, first))
            return Chain("titles", [hop, Link(index=1, value=answer, fact=_whole(record, last), after=(0,))])
    return Chain("titles", [])


def is_subject(answer: str, paragraph: Paragraph, mention: str) -> bool:
    """Whether an answer is the paragraph's subject, which another paragraph spells as `mention`."""
    bare = re.sub(r"^[Tt]he ", "", answer.strip('"., '))
    names = (mention, paragraph_name(paragraph.title), subject_name(paragraph.text))
    return any(name_key(bare) == name_key(name.removeprefix("The ")) for name in names if name)


def _mention(paragraph: Paragraph, text: str, own_title: str) -> str | None:
    """How `text` spells the paragraph's subject, other than as a part of its own title."""
    name, opening = paragraph_name(paragraph.title), subject_name(paragraph.text)
    text = text.replace(paragraph_name(own_title), "") if name != paragraph_name(own_title) else ""
    # 'Texas Tech Red Raiders' for 'Texas Tech Red Raiders golf', and 'Robert Bunda' for 'Robert M. Bunda'.
    shorter = re.sub(r"(?: [a-z]\S*)+$| [A-Z]\.(?= )|,? (?:F\.C\.|Inc\.|Jr\.)$", "", name)
    others = [each for each in (opening, shorter) if " " in each]
    for spelling in (name, *others, name.partition(",")[0], name.removeprefix("The ")):
        if spelling and (span := find_name(spelling, text)) and not text[span[0]].islower():
            return text[slice(*span)]
    return None


def _next_subjects(record: Record, triples: list[Triple]) -> list[str]:
    """Each triple's object, as the triple that goes on from it spells its subject."""
    if len(triples) == 2 and not compares(record):
        return [triples[1][0], triples[1][2]]
    comparison = comparison_of(record) if len(triples) > 2 else None
    via = comparison.via if comparison else None
    mentions = [value for _, relation, value in triples if relation == via]
    person = people_meant(mentions, [*{subject: None for subject, relation, _ in triples if relation != via}])
    return [person.get(value, value) for _, _, value in triples]


def _subject_fact(facts: list[Fact], triples: list[Triple], index: int) -> Fact | None:
    """The supporting fact of a triple. They usually come in one order, and a subject may go by an alias."""
    subject = triples[index][0]
    aligned = facts[index] if len(facts) == len(triples) else None
    if aligned and aligned.title.startswith(subject):
        return aligned
    titles = list(dict.fromkeys(fact.title for fact in facts))
    best = best_match(subject, titles)
    if best is None or (aligned and aligned.title == titles[best]):
        return aligned
    if not is_titled(subject, titles[best]):
        # One shared word, such as 'Island', is a match only where no other subject fits the title as well.
        subjects = list(dict.fromkeys(triple[0] for triple in triples))
        if aligned or best_match(titles[best], subjects) != subjects.index(subject):
            return aligned
    return next(fact for fact in facts if fact.title == titles[best])


def _step_link(record: Record, steps: list[Hop], index: int) -> Link:
    """A step is either `subject >> relation` or a question from a single-hop dataset."""
    step = steps[index]
    link = Link(index=index, value=step.answer.strip(), fact=_whole(record, step.paragraph), wording=step.question)
    if len(step.question) > LONGEST_QUESTION:
        return replace(link, unfit=Skip(LONG_QUESTION))
    after = tuple(int(number) - 1 for number in _REFERENCE.findall(step.question))
    if not all(0 <= earlier < index for earlier in after):
        return replace(link, unfit=Skip("the step refers to no earlier step", step.question))
    wording = _REFERENCE.sub(lambda match: _PREPOSITION.sub("", steps[int(match[1]) - 1].answer), step.question)
    if len(wording) > LONGEST_QUESTION:
        return replace(link, unfit=Skip(LONG_QUESTION))
    subject, arrow, relation = (part.strip() for part in wording.partition(">>"))
    if arrow:
        return replace(link, subject=subject, relation=relation, after=after)
    wording = _DOUBLE_ARTICLE.sub(r"\1", " ".join(wording.split())).replace(" 's", "'s").replace(" ,", ",")
    return replace(link, wording=wording.rstrip(" ?."), after=after)


def _whole(record: Record, position: int | None) -> Fact | None:
    return None if position is None else Fact(record.paragraphs[position].title, None, position)
