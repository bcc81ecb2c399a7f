"""HotpotQA (Yang et al. 2018). With R4C's free-text triples it is HotpotQA-small."""

import re

from urqa.datasets.base import Dataset, Signs
from urqa.datasets.credit import Credit, bibtex

_ID = re.compile(r"[0-9a-f]{24}(?![0-9a-f])")


def _recognise(signs: Signs) -> str | None:
    if "hotpot" in signs.named:
        return "its rows name that dataset"
    if signs.level in ("easy", "medium", "hard") and signs.type in ("bridge", "comparison"):
        return "its rows have HotpotQA's levels and question types"
    return "its ids have HotpotQA's form" if _ID.match(signs.id) else None


HOTPOTQA = Dataset(
    name="hotpotqa",
    title="HotpotQA",
    recognise=_recognise,
    scorer="HotpotQA's scorer",
    credit=Credit(
        title="HotpotQA",
        url="https://hotpotqa.github.io",
        licence="cc-by-sa-4.0",
        citation=bibtex(
            "inproceedings",
            "yang2018hotpotqa",
            authors=[
                "Yang, Zhilin",
                "Qi, Peng",
                "Zhang, Saizheng",
                "Bengio, Yoshua",
                "Cohen, William W.",
                "Salakhutdinov, Ruslan",
                "Manning, Christopher D.",
            ],
            title="HotpotQA: A Dataset for Diverse, Explainable Multi-hop Question Answering",
            booktitle="Conference on Empirical Methods in Natural Language Processing",
            year="2018",
        ),
        ids=_ID,
    ),
    spaces_sentences=True,
    answers_from_text=True,
)

R4C = Credit(
    title="R4C",
    url="https://github.com/naoya-i/r4c",
    licence="cc0-1.0",
    citation=bibtex(
        "inproceedings",
        "inoue2020r4c",
        authors=["Inoue, Naoya", "Stenetorp, Pontus", "Inui, Kentaro"],
        title="R4C: A Benchmark for Evaluating RC Systems to Get the Right Answer for the Right Reason",
        booktitle="Annual Meeting of the Association for Computational Linguistics",
        year="2020",
    ),
)
