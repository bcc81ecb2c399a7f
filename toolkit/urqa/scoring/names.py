"""What each score and measure is called in prose."""

from urqa.core.errors import UrqaError
from urqa.core.prediction import DEPTHS

_TASKS = {
    "": "answer",
    "sp_": "supporting-fact",
    "para_": "supporting-paragraph",
    "evi_": "evidence",
    "joint_": "joint",
}
PARTS = {"em": "EM", "f1": "F1", "prec": "precision", "recall": "recall"}

# Every result has these keys, as the official scorers name them.
OFFICIAL_SCORES = tuple(prefix + part for prefix in ("", "sp_", "evi_", "joint_") for part in PARTS)

# MuSiQue's official names for three of those.
SECOND_NAMES = {"answer_em": "em", "answer_f1": "f1", "support_f1": "sp_f1"}

# The scores by which a question is simply right or wrong on a task.
EXACT_SCORES = ("em", "sp_em", "para_em", "evi_em")

SCORE_NAMES = {prefix + part: f"{task} {name}" for prefix, task in _TASKS.items() for part, name in PARTS.items()} | {
    "alias_em": "answer EM with answer_aliases",
    "alias_f1": "answer F1 with answer_aliases",
    "plain_em": "answer EM without aliases",
    "plain_f1": "answer F1 without aliases",
    "lenient_em": "lenient answer match",
    "judge_em": "judged answer match",
    "answer_em": "answer EM",
    "answer_f1": "answer F1",
    "support_f1": "support F1",
    "group_answer_sufficiency_f1": "group answer sufficiency F1",
    "group_support_sufficiency_f1": "group support sufficiency F1",
    **{f"recall@{depth}": f"recall@{depth}" for depth in DEPTHS},
    **{f"all_gold@{depth}": f"all-gold@{depth}" for depth in DEPTHS},
}

# Whether retrieval has given the reader all that it needs.
ALL_GOLD = f"all_gold@{DEPTHS[-1]}"
# Shares of all questions. With the answers that are right beside all their gold passages, they add up to 100.
OUTCOMES = {
    "retrieval_failure": "Retrieval failure",
    "reading_failure": "Reading failure",
    "right_without_gold": "Right without gold",
}

# The share by which a probe is judged, and what a finding says of those questions.
PROBE_SHARES = {
    "still_answered": "are still answered",
    "old_answer": "get the old answer",
    "survives_cut": "that were answered among rivals are still answered",
    "final_right_hop_wrong": "have the final answer right but a hop wrong",
}

# Completes "the predictions are identical to the original's: ...".
IDENTICAL_CAUSES = (
    "either its prediction file was copied, or the system ignores the change, for example by reading only position"
)

MEASURE_NAMES = {
    "both_right": "right in both the original and the split",
    "chance": "right by guessing",
    "still_answered": "still answered without a needed paragraph",
    "still_answered_of_right": "still answered, of those right before",
    "old_answer": "given the old answer",
    "rival_of_wrong": "a rival's answer, of the wrong ones",
    "survives_cut": "still answered without the first hop, of those right among rivals",
    "original_survives_cut": "the same in the original, where drop-hop removes the first hop",
    "all_hops_right": "every hop right",
    "final_right_hop_wrong": "final answer right, a hop wrong",
    "final_wrong_hops_right": "final answer wrong, every hop right",
}


def is_paired(score: str) -> bool:
    """Whether a score has drops, and is kept question by question."""
    return score.endswith(("em", "f1")) or "@" in score


# Scores that a wordy answer loses, and those that it keeps.
STRICT = ("em", "f1", "alias_em", "alias_f1", "plain_em", "plain_f1")
WORDY = ("lenient_em", "judge_em")
METRICS = [
    name for name in SCORE_NAMES if is_paired(name) and name not in SECOND_NAMES and not name.startswith("group_")
]


# The settings of a run that say how `judge_em` came about.
JUDGE_SETTINGS = ("judge", "judge-prompt", "judge-params")


def checked_metric(metric: str | None) -> str | None:
    if metric is not None and metric not in METRICS:
        raise UrqaError(f"{metric!r} is not a score that has drops. Choose from: {', '.join(METRICS)}.")
    return metric


def right_by(metric: str | None) -> str:
    """The score that says whether an answer is right: the metric, if it does that."""
    return metric if metric in ("alias_em", "plain_em", *WORDY) else "em"
