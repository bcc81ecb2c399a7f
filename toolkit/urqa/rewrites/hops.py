"""One hop of a question as a question of its own, checked against its paragraph."""

import html
import re

from msgspec import Struct
from msgspec.structs import replace

from urqa.record import Fact, Hop, Paragraph, Record, Triple
from urqa.rewrites.relations import Check, Template, check_named, templates
from urqa.rewrites.statements import names_another, spellings, statement
from urqa.splits.base import Skip
from urqa.text import has_words, paragraph_name

# Why a hop that could be asked is not verified.
UNSTATED = "the paragraph does not state the answer"
SEVERAL = "another answer is valid too"
GIVEN_AWAY = "the question gives its answer away"
NAMESAKE = "the subject has a namesake in the context"
UNCHECKED = "the relation has no check"
NO_SUBJECT = "the step names no subject"
NO_QUESTION = "the step is not worded as a question"

_REFERENCE = re.compile(r"#(\d+)")
_QUESTION_WORD = re.compile(r"(?i)\b(?:wh(?:o|om|ose|at|en|ere|ich|y)|how)\b")
_NAMED_SUBJECT = re.compile(r" [\"“]?[A-ZÀ-ÖØ-Þ\d]")
_FILM_YEAR = re.compile(r"\bis an? (\d{4}) [^.]*?\bfilm\b")
_IN_A_LIST = re.compile(r",? (?:and|or) [A-ZÀ-ÖØ-Þ]")


class CheckedHop(Struct, frozen=True, gc=False, kw_only=True):
    """A hop, counted from 0. It is verified if there is no `doubt`."""

    index: int
    question: str
    answer: str
    aliases: list[str]
    fact: Fact
    doubt: str | None
    # Whether the text states the answer, whatever else is in doubt.
    stated: bool
    # False for a search query, which lacks capitals and often grammar: 'who played thelma in thelma and louise movie'.
    fluent: bool = True
    # The source's sentence number, where another sentence turned out to be the one that states the answer.
    repaired_from: int | None = None


def count_hops(record: Record) -> int | Skip:
    """The number of hops, or what the record lacks for taking it apart."""
    if not record.labelled:
        return Skip("no answer label")
    if record.answerable is False:
        return Skip("unanswerable question")
    if record.hops:
        return len(record.hops)
    if record.dataset != "2wiki" or not record.evidences:
        return Skip("no evidence triples or decomposition", "Hops come from 2Wiki's triples or MuSiQue's steps.")
    return len(record.evidences) if record.facts else Skip("no supporting facts")


def check_hop(record: Record, index: int) -> CheckedHop | Skip:
    """Ask and check one of the hops that `count_hops` counted."""
    if record.hops:
        return _check_step(record, record.hops, index)
    return _check_triple(record, record.evidences or [], index)


def hop_record(record: Record, hop: CheckedHop) -> Record:
    """The record that asks `hop` alone. Every label describes the new question."""
    ids = _wikidata_ids(record, hop.index)
    step = record.hops[hop.index] if record.hops else None
    return replace(
        record,
        question=hop.question,
        answer=hop.answer,
        answer_aliases=hop.aliases,
        facts=[hop.fact],
        evidences=[record.evidences[hop.index]] if record.evidences and not step else None,
        hops=[replace(step, question=hop.question, answer=hop.answer)] if step else None,
        derivation=None,
        answer_id=ids[2] if ids and ids[2].startswith("Q") else None,
        evidences_id=None if record.evidences_id is None else [ids] if ids else [],
        entity_ids=None if record.entity_ids is None else ids[0] if ids else "",
        extra=record.extra if hop.repaired_from is None else record.extra | {"repaired_from": hop.repaired_from},
    )


def subject_fact(record: Record, index: int) -> Fact | None:
    """The supporting fact of a triple. They usually come in one order, and a triple may call its subject by an alias."""
    facts, triples = record.facts or [], record.evidences or []
    subject = triples[index][0]
    aligned = facts[index] if len(facts) == len(triples) else None
    if aligned and aligned.title.startswith(subject):
        return aligned
    return next((fact for fact in facts if subject in (fact.title, paragraph_name(fact.title))), aligned)


def _wikidata_ids(record: Record, index: int) -> Triple | None:
    ids, triples = record.evidences_id, record.evidences
    return ids[index] if ids and triples and len(ids) == len(triples) and ids[index][1] == triples[index][1] else None


def _check_triple(record: Record, triples: list[Triple], index: int) -> CheckedHop | Skip:
    subject, relation, value = triples[index]
    value = value.strip()
    template = templates().get(relation)
    fact = subject_fact(record, index)
    if template is None:
        return Skip("no template for the relation", relation)
    if fact is None or fact.paragraph is None:
        return Skip("gold paragraph missing", subject)
    if not value:
        return Skip("no answer label")
    paragraph = record.paragraphs[fact.paragraph]
    name = _unique_name(record, paragraph)
    hop = _check_relation(template, name or paragraph_name(fact.title), value, paragraph, fact, index)
    if hop.doubt:
        return hop
    if any(other[:2] == (subject, relation) and other[2].strip() != value for other in triples):
        return replace(hop, doubt=SEVERAL)
    if name is None:
        return replace(hop, doubt=NAMESAKE)
    return replace(hop, aliases=_distinct([*hop.aliases, *_other_names(record, triples, index)], hop.answer))


def _unique_name(record: Record, paragraph: Paragraph) -> str | None:
    """What to call a paragraph's subject. Its title, unlike a triple's subject, mostly tells it from its namesakes."""
    title, stem = html.unescape(paragraph.title).strip(), f"{paragraph.title} ("
    namesakes = [other.title for other in record.paragraphs if other.title.startswith(stem)]
    if not namesakes:
        return title
    film = _FILM_YEAR.search(paragraph.text)
    return f"{title} ({film[1]} film)" if film and not any(film[1] in other for other in namesakes) else None


def _other_names(record: Record, triples: list[Triple], index: int) -> list[str]:
    """What the dataset also calls a hop's answer: the title of the paragraph that the next hop reads."""
    for later in range(index + 1, len(triples)):
        if triples[later][0] == triples[index][2] and (fact := subject_fact(record, later)):
            return [paragraph_name(fact.title)]
    return []


def _check_relation(
    template: Template, subject: str, value: str, paragraph: Paragraph, fact: Fact, index: int
) -> CheckedHop:
    check = check_named(template.check) if template.check else None
    found = _find_statement(check, value, paragraph.sentences, fact.sentence or 0) if check else None
    number, answer, shared = found or (fact.sentence, value, False)
    question = template.ask(subject, answer)
    if not check or not found:
        doubt = UNSTATED if check else UNCHECKED
    elif has_words(value, subject):
        doubt = GIVEN_AWAY
    elif shared or names_another(check, answer, paragraph.sentences[found[0]], " ".join(paragraph.sentences)):
        doubt = SEVERAL
    else:
        doubt = None
    moved = fact.sentence is not None and number != fact.sentence
    return CheckedHop(
        index=index,
        question=question,
        answer=answer,
        aliases=_distinct([value], answer),
        fact=replace(fact, sentence=number) if moved else fact,
        doubt=doubt,
        stated=bool(found),
        repaired_from=fact.sentence if moved else None,
    )


def _find_statement(check: Check, value: str, sentences: list[str], labelled: int) -> tuple[int, str, bool] | None:
    """The sentence that states `value`: the labelled one, or failing that the first other one."""
    if 0 <= labelled < len(sentences) and (found := statement(check, value, sentences[labelled])):
        return labelled, *found
    for number, sentence in enumerate(sentences):
        if number != labelled and value in sentence and (found := statement(check, value, sentence)):
            return number, *found
    return None


def _check_step(record: Record, steps: list[Hop], index: int) -> CheckedHop | Skip:
    step = steps[index]
    if step.paragraph is None:
        return Skip("gold paragraph missing", step.question)
    if not step.answer.strip():
        return Skip("no answer label")
    if any(not 1 <= int(number) <= index for number in _REFERENCE.findall(step.question)):
        return Skip("the step refers to no earlier step", step.question)
    wording = _REFERENCE.sub(lambda match: steps[int(match[1]) - 1].answer, step.question)
    paragraph = record.paragraphs[step.paragraph]
    fact = Fact(paragraph.title, None, step.paragraph)
    subject, arrow, relation = (part.strip() for part in wording.partition(">>"))
    if not arrow:
        return _check_worded_step(subject, step.answer.strip(), paragraph, fact, index)
    if relation not in templates():
        return Skip("no template for the relation", relation)
    about_subject = subject in (paragraph.title, paragraph_name(paragraph.title), paragraph.title.partition(",")[0])
    name = paragraph.title if about_subject else subject
    hop = _check_relation(templates()[relation], name, step.answer.strip(), paragraph, fact, index)
    if hop.doubt == GIVEN_AWAY and sum(paragraph_name(other.title) == subject for other in record.paragraphs) == 1:
        hop = _check_relation(templates()[relation], subject, step.answer.strip(), paragraph, fact, index)
    # A cue in a paragraph about something else may be about that something.
    return hop if about_subject else replace(hop, doubt=hop.doubt or UNSTATED, stated=False)


def _check_worded_step(wording: str, value: str, paragraph: Paragraph, fact: Fact, index: int) -> CheckedHop:
    """A step that MuSiQue took from a single-hop dataset, whose authors vouch for the answer in that paragraph."""
    question = " ".join(wording.split()).replace(" 's", "'s").replace(" ,", ",").rstrip(" ?.") + "?"
    text = paragraph.text
    spans = spellings(value, text)
    answer = text[slice(*spans[0])] if spans and value not in text else value
    if not spans:
        doubt = UNSTATED
    elif has_words(value, question):
        doubt = GIVEN_AWAY
    elif not _QUESTION_WORD.search(question):
        doubt = NO_QUESTION
    elif question[0].isupper() and not _NAMED_SUBJECT.search(question):
        doubt = NO_SUBJECT
    else:
        doubt = SEVERAL if all(_IN_A_LIST.match(text, end) for _, end in spans) else None
    return CheckedHop(
        index=index,
        question=question[0].upper() + question[1:],
        answer=answer,
        aliases=_distinct([value], answer),
        fact=fact,
        doubt=doubt,
        stated=bool(spans),
        fluent=question[0].isupper() and bool(_QUESTION_WORD.search(question, 0, 12)),
    )


def _distinct(names: list[str], answer: str) -> list[str]:
    return [name for name in dict.fromkeys(names) if name != answer]
