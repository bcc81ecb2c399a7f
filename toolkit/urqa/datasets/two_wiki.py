"""2WikiMultiHopQA (Ho et al. 2020)."""

import re

from urqa.datasets.base import Dataset, Signs
from urqa.datasets.credit import Credit, bibtex

_OWN_TYPES = frozenset({"compositional", "inference", "bridge_comparison"})
# Its ids are time-based UUIDs, all made in the same weeks of 2020.
_ID = re.compile(r"[0-9a-f]{12}11eb[0-9a-f]{16}(?![0-9a-f])")
# FlashRAG numbers the questions anew, and leaves out their triples.
_FLASHRAG_ID = re.compile(r"(?:train|dev|test)_\d")


def _recognise(signs: Signs) -> str | None:
    if "2wiki" in signs.named:
        return "its rows name that dataset"
    # Anyone may call a question compositional, so the type alone shows nothing.
    is_own = signs.type in _OWN_TYPES and (signs.has_triples or signs.has_content or _FLASHRAG_ID.match(signs.id))
    if is_own or (signs.type == "comparison" and signs.has_content):
        return "its rows have 2Wiki's question types"
    if signs.has_entity_ids:
        return "its rows have 2Wiki's entity ids"
    if _ID.match(signs.id):
        return "its ids have 2Wiki's form"
    return "its rows have evidence triples" if signs.has_triples else None


TWO_WIKI = Dataset(
    name="2wiki",
    title="2WikiMultiHopQA",
    recognise=_recognise,
    scorer="2Wiki's scorer",
    credit=Credit(
        title="2WikiMultiHopQA",
        url="https://github.com/Alab-NII/2wikimultihop",
        licence="apache-2.0",
        citation=bibtex(
            "inproceedings",
            "ho2020constructing",
            authors=["Ho, Xanh", "Duong Nguyen, Anh-Khoa", "Sugawara, Saku", "Aizawa, Akiko"],
            title="Constructing A Multi-hop QA Dataset for Comprehensive Evaluation of Reasoning Steps",
            booktitle="International Conference on Computational Linguistics",
            year="2020",
        ),
        ids=_ID,
    ),
    chains_triples=True,
    caseless_titles=True,
    labels_triples=True,
)
