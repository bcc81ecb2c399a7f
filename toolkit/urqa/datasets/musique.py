"""MuSiQue (Trivedi et al. 2022)."""

import re
from functools import partial

from urqa.datasets.base import Dataset, Signs
from urqa.datasets.credit import Credit, bibtex
from urqa.datasets.metrics import answer_match, set_match

_ID = re.compile(r"(\dhop\d?)__")


def type_in_id(id: str) -> str | None:
    """'3hop1__462960_160545_62931' gives '3hop1'."""
    return found[1] if (found := _ID.match(id)) else None


def _recognise(signs: Signs) -> str | None:
    # Its layout and its scorer have no place for sentences.
    if signs.has_sentences:
        return None
    if "musique" in signs.named:
        return "its rows name that dataset"
    if _ID.match(signs.id):
        return "its ids have MuSiQue's form"
    return "its rows have MuSiQue's decompositions" if signs.has_numbered_steps else None


MUSIQUE = Dataset(
    name="musique",
    title="MuSiQue",
    recognise=_recognise,
    scorer="MuSiQue's scorer",
    credit=Credit(
        title="MuSiQue",
        url="https://github.com/StonyBrookNLP/musique",
        licence="cc-by-4.0",
        citation=bibtex(
            "article",
            "trivedi2022musique",
            authors=["Trivedi, Harsh", "Balasubramanian, Niranjan", "Khot, Tushar", "Sabharwal, Ashish"],
            title="MuSiQue: Multihop Questions via Single-hop Question Composition",
            journal="Transactions of the Association for Computational Linguistics",
            year="2022",
        ),
        ids=_ID,
    ),
    by_paragraph=True,
    counts_aliases=True,
    match_answer=partial(answer_match, plain=True),
    match_paragraphs=partial(set_match, plain=True),
)
