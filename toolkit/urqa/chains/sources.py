"""One hop of a question as a question of its own, checked against its paragraph."""

import re

from msgspec.structs import replace

from urqa.chains.identity import WRONG_PERSON, may_be_namesake
from urqa.chains.steps import check_step
from urqa.chains.verify import NAMESAKE, SEVERAL, CheckedHop, check_relation, distinct
from urqa.core.record import LONGEST_QUESTION, Fact, Paragraph, Record, Triple, locate
from urqa.core.split import LONG_QUESTION, NO_ANSWER, NO_FACTS, NO_GOLD_PARAGRAPH, UNANSWERABLE, Skip
from urqa.datasets.registry import DATASETS
from urqa.text.leads import life_years
from urqa.text.relations import templates
from urqa.text.tokens import paragraph_name, unescape

_FILM_YEAR = re.compile(r"\bis an? (\d{4}) [^.]*?\bfilm\b")


def count_hops(record: Record) -> int | Skip:
    """The number of hops, or what the record lacks for taking it apart."""
    if not record.labelled:
        return Skip(NO_ANSWER)
    if len(record.question) > LONGEST_QUESTION:
        return Skip(LONG_QUESTION)
    if record.answerable is False:
        return Skip(UNANSWERABLE)
    if record.hops:
        return len(record.hops)
    if not DATASETS[record.dataset].chains_triples or not record.evidences:
        return Skip("no evidence triples or decomposition", "Hops come from 2Wiki's triples or MuSiQue's steps.")
    return len(record.evidences) if record.facts else Skip(NO_FACTS)


def check_hop(record: Record, index: int) -> CheckedHop | Skip:
    """Ask and check one of the hops that `count_hops` counted."""
    if record.hops:
        return check_step(record, record.hops, index)
    return _check_triple(record, record.evidences or [], index)


def hop_record(record: Record, hop: CheckedHop) -> Record:
    """The record that asks `hop` alone. Every label describes the new question.

    The answer is spelt as in the triple or the step, which is how both datasets spell their own answers.
    """
    ids = _wikidata_ids(record, hop.index)
    step = record.hops[hop.index] if record.hops else None
    answer = (step.answer if step else (record.evidences or [])[hop.index][2]).strip()
    inherited = record.answer_aliases if answer == record.answer else None
    return replace(
        record,
        question=hop.question,
        answer=answer,
        answer_aliases=distinct([hop.answer, *hop.aliases, *(inherited or ())], answer),
        facts=[hop.fact],
        evidences=[record.evidences[hop.index]] if record.evidences and not step else None,
        hops=[replace(step, question=hop.question, answer=answer)] if step else None,
        derivation=None,
        answer_id=ids[2] if ids and ids[2].startswith("Q") else None,
        evidences_id=None if record.evidences_id is None else [ids] if ids else [],
        entity_ids=None if record.entity_ids is None else ids[0] if ids else "",
        extra=record.extra if hop.repaired_from is None else record.extra | {"repaired_from": hop.repaired_from},
    )


def subject_fact(record: Record, index: int) -> Fact | None:
    """The supporting fact of a triple. They usually come in one order, and a subject may go by an alias."""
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
        return Skip(NO_GOLD_PARAGRAPH, subject)
    if not value:
        return Skip(NO_ANSWER)
    paragraph = record.paragraphs[fact.paragraph]
    name = _unique_name(record, paragraph)
    asked, aliases = name or paragraph_name(fact.title), _other_names(record, triples, index)
    hop = check_relation(template, asked, value, paragraph, fact, index)
    if _follows_namesake(record, triples, index, paragraph):
        return replace(hop, doubt=WRONG_PERSON)
    if hop.doubt:
        return hop
    if any(other[:2] == (subject, relation) and other[2].strip() != value for other in triples):
        return replace(hop, doubt=SEVERAL)
    # In a file, a repaired fact could come to mean another paragraph of the same title.
    misread = record.segmented and locate(record.paragraphs, fact.title, hop.fact.sentence or 0) != fact.paragraph
    if name is None or misread:
        return replace(hop, doubt=NAMESAKE)
    return replace(hop, aliases=distinct([*hop.aliases, *aliases], hop.answer))


def _follows_namesake(record: Record, triples: list[Triple], index: int, person: Paragraph) -> bool:
    """Whether an earlier hop leads to this paragraph, but may mean someone else."""
    for earlier, (_, relation, value) in enumerate(triples[:index]):
        # A chain's second triple may spell its subject in another way.
        leads_here = value == triples[index][0] or (len(triples) == 2 and not record.is_comparison)
        fact = subject_fact(record, earlier) if leads_here else None
        if fact and fact.paragraph is not None:
            source = record.paragraphs[fact.paragraph]
            if source is not person and may_be_namesake(relation, source.title, source.text, person.text):
                return True
    return False


def _unique_name(record: Record, paragraph: Paragraph) -> str | None:
    """What to call a paragraph's subject. Its title, unlike a triple's subject, mostly tells it from its namesakes."""
    title, stem = unescape(paragraph.title).strip(), f"{paragraph.title} ("
    namesakes = [other for other in record.paragraphs if other.title.startswith(stem)]
    if not namesakes:
        return title
    if film := _FILM_YEAR.search(paragraph.text):
        return None if any(film[1] in other.title for other in namesakes) else f"{title} ({film[1]} film)"
    born, _ = life_years(paragraph.text)
    return f"{title} (born {born})" if born and not any(str(born) in other.text for other in namesakes) else None


def _other_names(record: Record, triples: list[Triple], index: int) -> list[str]:
    """What the dataset also calls a hop's answer: the title of the paragraph that the next hop reads."""
    for later in range(index + 1, len(triples)):
        if triples[later][0] == triples[index][2] and (fact := subject_fact(record, later)):
            return [paragraph_name(fact.title)]
    return []
