"""A hop that has been put as a question and checked against its paragraph."""

from msgspec import Struct
from msgspec.structs import replace

from urqa.chains.statements import Statement, names_another, statement
from urqa.core.record import Fact, Paragraph
from urqa.text.countries import parse_countries
from urqa.text.relations import Check, Template, check_named
from urqa.text.tokens import has_words, paragraph_name

# Why a hop that could be asked is not verified.
UNSTATED = "the paragraph does not state the answer"
SEVERAL = "another answer is valid too"
GIVEN_AWAY = "the question gives its answer away"
DANGLING = "the supporting fact points past its paragraph"
NAMESAKE = "the subject has a namesake in the context"
UNCHECKED = "the relation has no check"
FREE_WORDS = "no template knows the step's wording"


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
    # The source's sentence number, where another sentence turned out to be the one that states the answer.
    repaired_from: int | None = None


def check_relation(
    template: Template, subject: str, value: str, paragraph: Paragraph, fact: Fact, index: int
) -> CheckedHop:
    check = check_named(template.check) if template.check else None
    dangling = not 0 <= (fact.sentence or 0) < len(paragraph.sentences)
    found = _find_statement(check, value, paragraph.sentences, fact.sentence or 0) if check and not dangling else None
    number, (answer, shared, fuller) = found or (fact.sentence, Statement(value, False, []))
    question = template.ask(_with_article(subject, paragraph), answer)
    if not check or not found:
        doubt = DANGLING if dangling else UNSTATED if check else UNCHECKED
    elif has_words(value, subject):
        doubt = GIVEN_AWAY
    elif shared or template.is_open(answer) or names_another(check, answer, paragraph.sentences, found[0]):
        doubt = SEVERAL
    else:
        doubt = None
    moved = fact.sentence is not None and number != fact.sentence
    countries = sorted(parse_countries(value)) if check and check.value == "country" else []
    return CheckedHop(
        index=index,
        question=question,
        answer=answer,
        aliases=distinct([value, *fuller, *countries], answer),
        fact=replace(fact, sentence=number) if moved else fact,
        doubt=doubt,
        stated=bool(found),
        repaired_from=fact.sentence if moved else None,
    )


def _with_article(subject: str, paragraph: Paragraph) -> str:
    """'the Point Foundation', where the text calls it so."""
    lead = paragraph.sentences[0] if paragraph.sentences else ""
    return f"the {subject}" if lead.startswith("The ") and lead.startswith(paragraph_name(subject), 4) else subject


def _find_statement(check: Check, value: str, sentences: list[str], labelled: int) -> tuple[int, Statement] | None:
    """The sentence that states `value`: the labelled one, or failing that the first other one."""
    if found := statement(check, value, sentences[labelled]):
        return labelled, found
    for number, sentence in enumerate(sentences):
        if number != labelled and value in sentence and (found := statement(check, value, sentence)):
            return number, found
    return None


def distinct(names: list[str], answer: str) -> list[str]:
    return [name for name in dict.fromkeys(names) if name != answer]
