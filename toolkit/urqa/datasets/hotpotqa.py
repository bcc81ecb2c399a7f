"""HotpotQA (Yang et al. 2018). With R4C's free-text triples it is HotpotQA-small."""

import re

from urqa.datasets.base import Dataset, Signs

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
    spaces_sentences=True,
    answers_from_text=True,
)
