"""How many hops from the question each gold paragraph lies."""

from urqa.chains.sources import chain_of
from urqa.core.record import Record
from urqa.text.tokens import paragraph_name


def hop_depths(record: Record) -> dict[int, int]:
    """By position, 1 for a paragraph that the question itself leads to. One whose place cannot be told is absent."""
    if chain := chain_of(record):
        of_link: list[int] = []
        depths: dict[int, int] = {}
        for link in chain.links:
            of_link.append(1 + max((of_link[at] for at in link.after), default=0))
            if link.fact and link.fact.paragraph is not None:
                depths.setdefault(link.fact.paragraph, of_link[-1])
        return depths
    gold, question = record.gold, record.question.lower()
    names = {at: paragraph_name(record.paragraphs[at].title).partition(",")[0].lower() for at in gold}
    named = [at for at in gold if names[at] and names[at] in question]
    if record.type == "comparison" or len(named) == len(gold):
        return dict.fromkeys(gold, 1)
    if len(gold) != 2 or record.lacks_gold:
        return dict.fromkeys(named, 1)
    texts, answer = {at: record.paragraphs[at].text.lower() for at in gold}, (record.answer or "").lower()
    other = dict(zip(gold, gold[::-1], strict=True))
    # The first is the one that the question names, or else that lacks the answer, or else that names the other.
    for first in (
        named,
        [at for at in gold if answer not in texts[at]],
        [at for at in gold if names[other[at]] in texts[at]],
    ):
        if len(first) == 1:
            return {first[0]: 1, other[first[0]]: 2}
    return {}
