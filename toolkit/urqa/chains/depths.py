"""How many hops from the question each gold paragraph lies."""

from urqa.chains.comparisons.questions import compares
from urqa.chains.sources import chain_of
from urqa.core.record import Record
from urqa.text.tokens import has_words, paragraph_name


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
    gold = record.gold
    names = {at: paragraph_name(record.paragraphs[at].title).partition(",")[0] for at in gold}
    named = [at for at in gold if has_words(names[at], record.question)]
    # A comparison with more gold paragraphs than options reaches some of them through the options.
    if len(named) == len(gold) or record.type == "comparison" or (len(gold) == 2 and compares(record)):
        return dict.fromkeys(gold, 1)
    if len(gold) != 2 or record.lacks_gold:
        return dict.fromkeys(named, 1)
    texts, answer = {at: record.paragraphs[at].text for at in gold}, record.answer or ""
    other = dict(zip(gold, gold[::-1], strict=True))
    # The first is the one that the question names, or else that lacks the answer, or else that names the other.
    for first in (
        named,
        [at for at in gold if not has_words(answer, texts[at])],
        [at for at in gold if has_words(names[other[at]], texts[at])],
    ):
        if len(first) == 1:
            return {first[0]: 1, other[first[0]]: 2}
    return {}
