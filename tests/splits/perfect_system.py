"""A system that is always right, and spells its answers as the source dataset does.

It knows the source record's labels, and of the new record only the question and the paragraphs. It uses none of the
code that rewrites records: what a counterfactual changed, it finds by comparing the two texts.
"""

import re
from difflib import SequenceMatcher

from urqa import Prediction
from urqa.text.countries import find_countries

TOKEN = re.compile(r"\d{4}|\d+|[^\W\d]+|[,.]")
HONORIFICS = re.compile(r"^(?:(?:Sir|Dame|Prof\.|Dr\.) )+")


def same_question(source, new):
    """The source's answer and triples, and its supporting sentences wherever they now stand."""
    wanted = {(fact.title, (source.sentence(fact) or "").strip()) for fact in source.facts}
    facts = [
        (paragraph.title, number)
        for paragraph in new.paragraphs
        for number, sentence in enumerate(paragraph.sentences)
        if (paragraph.title, sentence.strip()) in wanted
    ]
    return Prediction(answer=source.answer, evidence=source.evidences, facts=facts if source.segmented else None)


def one_hop(source, number):
    """A dataset's answer is the object of its last triple, or the answer of its last step."""
    if source.hops:
        return Prediction(answer=source.hops[number].answer)
    return Prediction(answer=source.evidences[number][2], evidence=[source.evidences[number]])


def other_option(source, new):
    """2Wiki copies a choice from the question. HotpotQA copies it from the text."""
    if source.answer.lower() in ("yes", "no"):
        return "no" if source.answer.lower() == "yes" else "yes"
    titles = {at: source.paragraphs[at].title for at in source.gold}
    if source.dataset == "hotpotqa":
        chosen = max(titles, key=lambda at: (_shared(titles[at], source.answer), source.answer in _text(source, at)))
        (other,) = (source.paragraphs[at] for at in titles if at != chosen)
        name = other.title.partition(" (")[0]
        opening = HONORIFICS.sub("", re.split(r" ?\(|,| is | was ", other.text)[0])
        in_full = titles[chosen] in source.answer != titles[chosen] and source.answer not in source.question
        return name if name in other.text and not in_full else opening
    options = [at for at, title in titles.items() if title.lower() in source.question.lower()]
    other = max((at for at in options if titles[at].lower() != source.answer.lower()), key=lambda at: len(titles[at]))
    return re.findall(re.escape(new.paragraphs[other].title), new.question, re.IGNORECASE)[0]


def counterfactual(source, new):
    changes = {at: _changes(_text(source, at, titled=True), _text(new, at, titled=True)) for at in source.gold}
    everywhere = {old: now for found in changes.values() for old, now in found.items()}
    triples = []
    for subject, relation, value in source.evidences or ():
        at = max(source.gold, key=lambda at: _shared(source.paragraphs[at].title, subject))
        known = changes[at] if source.is_comparison else everywhere | changes[at]
        named = _carried(subject, known if "(" in subject or not source.is_comparison else {})
        country = relation.startswith("country") and _invented_country(value, _text(source, at), _text(new, at))
        triples.append((named, relation, country or _carried(value, known)))
    if source.is_comparison:
        return Prediction(answer=other_option(source, new), evidence=triples or None)
    return Prediction(
        answer=triples[-1][2] if triples else _carried(source.answer, everywhere), evidence=triples or None
    )


def _text(record, at, titled=False):
    paragraph = record.paragraphs[at]
    return f"{paragraph.title} is: {paragraph.text}" if titled else paragraph.text


def _shared(first, second):
    ours, theirs = (set(TOKEN.findall(name.lower())) for name in (first, second))
    return len(ours & theirs) / len(ours | theirs)


def _changes(before, after):
    """What each changed word became. A phrase that became one word is keyed by each of its beginnings."""
    old, new = TOKEN.findall(before), TOKEN.findall(after)
    changes = {}
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "replace" and b - a == d - c:
            changes = {(was,): now for was, now in zip(old[a:b], new[c:d], strict=True)} | changes
        elif kind == "replace":
            changes = {" ".join(old[a:end]).lower(): " ".join(new[c:d]) for end in range(a + 2, b + 1)} | changes
    return changes


def _carried(label, changes):
    """The label, in its own format, with each changed word or phrase put in."""
    return ", ".join(
        changes.get(" ".join(TOKEN.findall(part)).lower())
        or TOKEN.sub(lambda word: changes.get((word[0],), word[0]), part)
        for part in label.split(", ")
    )


def _invented_country(value, before, after):
    """The new country in the form that the source's label has: a name for a name, and a demonym for a demonym."""
    invented = [name for name in re.findall(r"\b([A-Z]\w+ia)n?\b", after) if name not in before]
    return invented and invented[0] + "n" * any(found.demonym for found in find_countries(value))
