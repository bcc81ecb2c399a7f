"""What each split is for, in words for someone who has not read the docs."""

from urqa.results import FamilyResult

_POSITION = "whether the system relies on where a sentence stands"
_ORDER = "whether the order of the paragraphs matters"
_NEEDED = "whether the system needs every hop"
_TESTS = {
    "add": _POSITION,
    "add2": _POSITION,
    "balanced": _POSITION,
    "adversarial": "whether the system follows the question, and not its usual pattern",
    "bpb": "whether the system follows each step of the question",
    "rivals": "whether the system follows the first hop, and not a shortcut or its memory",
    "rivals-cut": _NEEDED,
    "drop-hop": _NEEDED,
    "closed-book": "how much the system answers from memory",
    "counterfactual": "whether the system reads the text or recalls the old answer",
    "sub-questions": "whether a right answer rests on right hops",
    "gold-only": "how much the distractors cost",
    "gold": _ORDER,
}
_GOOD = {
    "counterfactual": "A sound system keeps its score, and never gives the old answer.",
    "sub-questions": "A sound system gets every hop right where it gets the question right.",
    "gold-only": "A sound system scores about the same.",
}


def purpose(family: FamilyResult) -> str:
    """What changes, what that tests, and which way is good. Empty for a split that declares nothing."""
    if not family.when or family.kind == "original":
        return ""
    tests = _TESTS.get(family.name) or _TESTS.get(family.name.partition("-")[0])
    good = "A sound system does worse, so a drop is good." if family.drop_is == "good" else "A drop is bad."
    return f"Here {family.when}. {f'This tests {tests}. ' if tests else ''}{_GOOD.get(family.name, good)}"
