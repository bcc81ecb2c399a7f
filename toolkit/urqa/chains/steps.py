"""The steps of MuSiQue's decompositions as questions.

A step is either `subject >> relation` or a question from a single-hop dataset. Many of those lean on a context that
is gone ('Who hosted the tournament?'), assume what the text does not say, or have several answers. No pattern tells
them from the sound ones, so only the wordings that a template knows can be verified.
"""

import re

from msgspec.structs import replace

from urqa.chains.statements import spellings
from urqa.chains.verify import FREE_WORDS, UNSTATED, CheckedHop, check_relation, distinct
from urqa.core.record import LONGEST_QUESTION, Fact, Hop, Paragraph, Record
from urqa.core.split import LONG_QUESTION, NO_ANSWER, NO_GOLD_PARAGRAPH, Skip
from urqa.text.relations import Template, relations_asked, templates
from urqa.text.tokens import paragraph_name

_REFERENCE = re.compile(r"#(\d+)")
# An earlier answer such as 'During the Korean War' takes the place of a name.
_PREPOSITION = re.compile(r"^(?:[Dd]uring|[Aa]fter|[Ff]rom|in|at|on|with) ")
_DOUBLE_ARTICLE = re.compile(r"\b([Tt]he) [Tt]he\b")


def check_step(record: Record, steps: list[Hop], index: int) -> CheckedHop | Skip:
    step = steps[index]
    if step.paragraph is None:
        return Skip(NO_GOLD_PARAGRAPH, step.question)
    if not step.answer.strip():
        return Skip(NO_ANSWER)
    if len(step.question) > LONGEST_QUESTION:
        return Skip(LONG_QUESTION)
    if any(not 1 <= int(number) <= index for number in _REFERENCE.findall(step.question)):
        return Skip("the step refers to no earlier step", step.question)
    wording = _REFERENCE.sub(lambda match: _PREPOSITION.sub("", steps[int(match[1]) - 1].answer), step.question)
    if len(wording) > LONGEST_QUESTION:
        return Skip(LONG_QUESTION)
    fact = Fact(record.paragraphs[step.paragraph].title, None, step.paragraph)
    paragraph, value = record.paragraphs[step.paragraph], step.answer.strip()

    def ask(template: Template, subject: str) -> CheckedHop:
        name = _subject_name(record, paragraph, subject, value)
        hop = check_relation(template, name or subject, value, paragraph, fact, index)
        # In a paragraph about something else, the statement may be about that something.
        return hop if name else replace(hop, doubt=hop.doubt or UNSTATED, stated=False)

    subject, arrow, relation = (part.strip() for part in wording.partition(">>"))
    if arrow:
        template = templates().get(relation)
        return ask(template, subject) if template else Skip("no template for the relation", relation)
    wording = (
        _DOUBLE_ARTICLE.sub(r"\1", " ".join(wording.split())).replace(" 's", "'s").replace(" ,", ",").rstrip(" ?.")
    )
    known = (hop for template, subject in relations_asked(wording) if (hop := ask(template, subject)).stated)
    return next(known, None) or _as_worded(f"{wording}?", value, paragraph, fact, index)


def _subject_name(record: Record, paragraph: Paragraph, subject: str, value: str) -> str | None:
    """What to call the subject, or None if the paragraph is not about it.

    The title tells it from its namesakes. Where it has none, a title that holds the answer gives way to the bare name.
    """
    title, name = paragraph.title, paragraph_name(paragraph.title)
    if subject.lower() not in (title.lower(), name.lower(), title.partition(",")[0].lower()) or "(disambig" in title:
        return None
    if value in title and sum(other.title.startswith(name) for other in record.paragraphs) == 1:
        return name
    return title


def _as_worded(question: str, value: str, paragraph: Paragraph, fact: Fact, index: int) -> CheckedHop:
    text = paragraph.text
    spans = spellings(value, text)
    answer = text[slice(*spans[0])] if spans and value not in text else value
    return CheckedHop(
        index=index,
        question=question[0].upper() + question[1:],
        answer=answer,
        aliases=distinct([value], answer),
        fact=fact,
        doubt=FREE_WORDS if spans else UNSTATED,
        stated=bool(spans),
    )
