"""A user's own passages: their titles, their sentences, and the support that is given beside them."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from urqa.core.record import Fact, Paragraph, Record
from urqa.formats.fields import LayoutError, cell_items, cell_text, show
from urqa.formats.support import PASSAGES, SENTENCES, supporting_facts
from urqa.text.punkt import BLANK_LINE, passage_sentences


def with_own_passages(record: Record, *, split: bool, one_cell: bool, named: Collection[str]) -> Record:
    """The record with what `title`, `supporting_passages` and `supporting_sentences` say, which leave its `extra`.

    `split` divides the passages into sentences. `one_cell` is for a context that was one text, and `named` has the
    fields that `--column` gave, which are never passed over.
    """
    extra, paragraphs, facts = dict(record.extra), record.paragraphs, None if PASSAGES in named else record.facts
    titles = _titles(extra.get("title"))
    if split and one_cell and facts is None:
        passages = [text.strip() for text in BLANK_LINE.split(paragraphs[0].sentences[0]) if text.strip()]
        # Under one title, they are parts of one page.
        if len(passages) > 1 and len(_one_each(titles, len(passages))) != 1:
            paragraphs = [Paragraph("", [text]) for text in passages]
    titles = _one_each(titles, len(paragraphs))
    if titles and ("title" in named or (len(titles) == len(paragraphs) and not any(each.title for each in paragraphs))):
        if len(titles) not in (1, len(paragraphs)) or not all(isinstance(title, str) for title in titles):
            raise LayoutError(
                f"the titles are {show(titles)}, for {len(paragraphs)} passages. Give --column title=KEY once for "
                "each --column context=KEY, in the same order."
            )
        paragraphs = [replace(each, title=titles[at % len(titles)]) for at, each in enumerate(paragraphs)]
        facts = facts and [
            fact if fact.paragraph is None else replace(fact, title=paragraphs[fact.paragraph].title) for fact in facts
        ]
        del extra["title"]
    if split:
        paragraphs = [replace(each, sentences=list(passage_sentences("".join(each.sentences)))) for each in paragraphs]
    segmented = record.segmented or split
    if facts is None:
        facts = supporting_facts(paragraphs, extra.pop(PASSAGES, None), extra.pop(SENTENCES, None))
        if facts and not segmented:
            facts = list(dict.fromkeys(Fact(fact.title, None, fact.paragraph) for fact in facts))
    elif SENTENCES in extra and segmented and facts and not record.lacks_gold:
        marked = [at in record.gold for at in range(len(paragraphs))]
        facts = supporting_facts(paragraphs, marked, extra.pop(SENTENCES))
    # A fact whose title the context lacks has no position to go by.
    repeats = len({paragraph.title for paragraph in paragraphs}) < len(paragraphs) and not record.lacks_gold
    return replace(
        record, paragraphs=paragraphs, segmented=segmented, by_position=segmented and repeats, facts=facts, extra=extra
    )


def _titles(cell: Any) -> list[Any]:
    return [cell_text(title) or "" for title in cell_items(cell)]


def _one_each(titles: list[Any], count: int) -> list[Any]:
    """One cell's titles, if a separator divides it into as many as there are passages."""
    if len(titles) == 1 < count and isinstance(titles[0], str):
        for separator in "\n|;":
            if len(parts := [part.strip() for part in titles[0].split(separator) if part.strip()]) == count:
                return parts
    return titles
