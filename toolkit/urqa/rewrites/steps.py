"""The steps of MuSiQue's decompositions as questions.

A step is either `subject >> relation` or a question from a single-hop dataset. Many of those lean on a context that
is gone ('Who hosted the tournament?') or have a loose label, so they are checked too.
"""

import re

from msgspec.structs import replace

from urqa.record import Fact, Hop, Paragraph, Record
from urqa.rewrites.checked import (
    GIVEN_AWAY,
    LOOSE,
    NO_QUESTION,
    SEVERAL,
    UNSTATED,
    CheckedHop,
    check_relation,
    distinct,
)
from urqa.rewrites.relations import Template, relations_asked, templates
from urqa.rewrites.statements import SENTENCE_END, spellings
from urqa.splits.base import Skip
from urqa.text import WORD, has_words, paragraph_name

_REFERENCE = re.compile(r"#(\d+)")
# An earlier answer such as 'During the Korean War' takes the place of a name.
_PREPOSITION = re.compile(r"^(?:[Dd]uring|[Aa]fter|[Ff]rom|in|at|on|with) ")
_DOUBLE_ARTICLE = re.compile(r"\b([Tt]he) [Tt]he\b")
_QUESTION_WORD = re.compile(r"(?i)\b(?:wh(?:o|om|ose|at|en|ere|ich|y)|how)\b")
_IN_A_LIST = re.compile(r",? (?:and|or) [A-ZÀ-ÖØ-Þ]")
# Anything longer is a flattened table or list, in which any words stand together.
_LONGEST_SENTENCE = 400
_ENDING = re.compile(r"(?<=\w{3})(?:ed|ing|es|s|ly|e|y)$")
_FRAME = frozenset({
    "a", "an", "and", "are", "as", "at", "be", "by", "called", "did", "do", "does", "for", "from", "had", "has",
    "have", "how", "in", "is", "it", "its", "many", "much", "name", "of", "on", "or", "s", "that", "the", "there",
    "this", "to", "was", "were", "what", "when", "where", "which", "who", "whom", "whose", "why", "with", "year",
})  # fmt: skip


def check_step(record: Record, steps: list[Hop], index: int) -> CheckedHop | Skip:
    step = steps[index]
    if step.paragraph is None:
        return Skip("gold paragraph missing", step.question)
    if not step.answer.strip():
        return Skip("no answer label")
    if any(not 1 <= int(number) <= index for number in _REFERENCE.findall(step.question)):
        return Skip("the step refers to no earlier step", step.question)
    wording = _REFERENCE.sub(lambda match: _PREPOSITION.sub("", steps[int(match[1]) - 1].answer), step.question)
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
    return next(known, None) or _check_worded(f"{wording}?", value, paragraph, fact, index)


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


def _check_worded(question: str, value: str, paragraph: Paragraph, fact: Fact, index: int) -> CheckedHop:
    """A question in free words is verified if a sentence holds both the answer and the words that ask for it."""
    text = paragraph.text
    spans = spellings(value, text)
    answer = text[slice(*spans[0])] if spans and value not in text else value
    sentences = [part for part in SENTENCE_END.split(text) if answer in part and len(part) <= _LONGEST_SENTENCE]
    passages = [f"{paragraph.title} {sentence}" for sentence in sentences]
    stems = [_ENDING.sub("", word) for word in WORD.findall(question) if word.lower() not in _FRAME]
    missed = min((_missed([stem.lower() for stem in stems], part.lower()) for part in passages), default=len(stems))
    doubt: str | None
    if not spans:
        doubt = UNSTATED
    elif has_words(value, question):
        doubt = GIVEN_AWAY
    elif not _QUESTION_WORD.search(question):
        doubt = NO_QUESTION
    elif len(stems) < 3 or missed > len(stems) // 4 or _is_vague(question, answer, text):
        doubt = LOOSE
    else:
        doubt = SEVERAL if all(_IN_A_LIST.match(text, end) for _, end in spans) else None
    # A word that the paragraph does not spell so may be a slip or a name without its capital.
    spelled = not _missed(stems, f"{paragraph.title} {text}")
    return CheckedHop(
        index=index,
        question=question[0].upper() + question[1:],
        answer=answer,
        aliases=distinct([value], answer),
        fact=fact,
        doubt=doubt,
        stated=bool(spans),
        fluent=spelled and question[0].isupper() and bool(_QUESTION_WORD.search(question, 0, 12)),
    )


def _is_vague(question: str, answer: str, text: str) -> bool:
    """Whether a question names nothing, though it has capitals, or asks for a city and gets the land behind it."""
    if question[0].isupper() and question[1:].islower() and not any(map(str.isdigit, question)):
        return True
    return " city " in question[:14] and f", {answer}" in text and f"in {answer}" not in text


def _missed(stems: list[str], text: str) -> int:
    return sum(stem not in text for stem in stems)
