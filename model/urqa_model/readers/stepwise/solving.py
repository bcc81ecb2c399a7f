"""From records to predictions: plan, execute, and report the path as supporting facts, triples and a trace."""

from collections.abc import Iterator, Sequence

from urqa.core import Prediction, Record, Triple, support_of
from urqa_model.readers.stepwise.answering import StepAnswerer
from urqa_model.readers.stepwise.findings import ReadSpans, StepAnswer
from urqa_model.readers.stepwise.following import GivenSteps
from urqa_model.readers.stepwise.linking import Page
from urqa_model.readers.stepwise.planning import Planner
from urqa_model.readers.stepwise.plans import CompareStep, Plan, ReadStep
from urqa_model.steps.executor import execute


def take_steps(
    records: Sequence[Record], *, read_hops: ReadSpans, read_free: ReadSpans, given: GivenSteps | None = None
) -> list[Prediction]:
    """A prediction for each record. It has no answer if the question has no plan, or if the plan came to nothing."""
    contexts = [[Page(paragraph) for paragraph in record.paragraphs] for record in records]
    plans, flags = [], []
    for record, pages in zip(records, contexts, strict=True):
        followed = given.plan(record.question, pages) if given and pages else None
        plans.append(followed or Planner(pages).plan(record.question) or ())
        flags.append(["given-steps"] if followed else [])
    findings = execute(plans, StepAnswerer(contexts, read_hops, read_free))
    return [_prediction(*parts) for parts in zip(records, contexts, plans, findings, flags, strict=True)]


def _prediction(
    record: Record, pages: Sequence[Page], plan: Plan, findings: Sequence[StepAnswer], flags: list[str]
) -> Prediction:
    if not plan:
        return Prediction()
    facts, paragraphs = support_of(
        record, [(found.page, found.sentence) for found in findings if found.page is not None]
    )
    if any(
        isinstance(step, ReadStep) and step.after is not None and findings[step.after].link is None for step in plan
    ):
        flags = [*flags, "no-link"]
    return Prediction(
        answer=findings[-1].text or None,
        facts=facts,
        paragraphs=paragraphs,
        evidence=list(dict.fromkeys(_triples(plan, findings, pages))),
        trace=[_line(number, found, pages, record.segmented) for number, found in enumerate(findings, 1)],
        flags=flags or None,
    )


def _triples(plan: Plan, findings: Sequence[StepAnswer], pages: Sequence[Page]) -> Iterator[Triple]:
    """As in 2Wiki, a comparison's subjects are whole titles, and a chain passes on each name as the text spells it."""
    compares = isinstance(plan[-1], CompareStep)
    for step, found in zip(plan, findings, strict=True):
        if isinstance(step, ReadStep) and found.relation and found.page is not None:
            page = pages[found.page]
            subject = page.title if compares else page.name if step.after is None else findings[step.after].text
            yield subject, found.relation, found.text


def _line(number: int, found: StepAnswer, pages: Sequence[Page], segmented: bool) -> str:
    line = f"#{number} {found.question} → {found.text or '(no answer)'}"
    if found.page is not None:
        line += f" [{pages[found.page].title}" + (f", sentence {found.sentence}]" if segmented else "]")
    return line if found.link is None else f"{line} → paragraph “{pages[found.link].title}”"
