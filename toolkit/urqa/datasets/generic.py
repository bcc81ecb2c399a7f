"""Any other data. It is written and scored as HotpotQA is, but every listed answer counts."""

from urqa.datasets.base import Dataset

GENERIC = Dataset(
    name="generic",
    title="generic",
    recognise=lambda signs: "nothing shows that it is HotpotQA, 2Wiki or MuSiQue",
    scorer="the generic scorer, which accepts every listed answer",
    chains_triples=True,
    counts_aliases=True,
)
