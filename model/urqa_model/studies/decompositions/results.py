"""What the study stores and returns. Summary scores are percentages."""

from msgspec import Struct

from urqa.core import VERSION
from urqa_model.studies.decompositions.settings import StudySettings

FORMAT_VERSION = 2


class Trial(Struct, frozen=True):
    """One model with one strategy and seed, fine-tuned on `size` questions. Size 0 is zero-shot."""

    dataset: str
    model: str
    strategy: str
    size: int
    seed: int


class Asked(Struct):
    question: str
    answer: str


class Answered(Struct, kw_only=True):
    """A test question with each step as it was asked and answered. The last answer is scored, from 0 to 1."""

    id: str
    question: str
    gold: list[list[str]]
    steps: list[Asked]
    em: float
    f1: float


class Outcome(Struct, kw_only=True):
    """A finished trial: one file in the study's trials folder."""

    format_version: int = FORMAT_VERSION
    trial: Trial
    settings: StudySettings
    data_hash: str
    runtime: dict[str, str]
    # The epoch whose weights were tested, from 1.
    best_epoch: int | None
    # Test questions with an input that was cut at `max_input_tokens`.
    truncated: int
    answers: list[Answered]


class Score(Struct, kw_only=True):
    mean: float
    by_seed: list[float]
    # The sample standard deviation over seeds. None for one seed.
    deviation: float | None
    # The 95% interval of the mean, over the test passages.
    interval: tuple[float, float]


class AgainstBaseline(Struct, kw_only=True):
    """EM minus that of no decomposition, with the same model and training questions."""

    difference: float
    # The 95% paired interval over the test passages.
    interval: tuple[float, float]
    # Welch's t-test over seeds, and its p-value times the number of such tests. None where seeds do not vary.
    p: float | None
    p_bonferroni: float | None = None


class StrategyRow(Struct, kw_only=True):
    """A strategy at a training size, over its seeds."""

    strategy: str
    size: int
    em: Score
    f1: Score
    against_baseline: AgainstBaseline | None = None
    truncated: int


class Crossing(Struct):
    """Where training without decomposition catches up with zero-shot explicit decomposition, by mean EM.

    `reached` is the first size that does, and `size` is interpolated from the size before it, `behind`. `behind` is
    None, and the others 0, where the model needs no training to get there.
    """

    size: float
    behind: int | None
    reached: int


class Experiment(Struct, kw_only=True):
    """One model on one dataset."""

    dataset: str
    model: str
    train: int
    test: int
    divided_by: str
    zero_shot: list[StrategyRow]
    fine_tuned: list[StrategyRow]
    # No decomposition, from size 0 up. `crossing` is None if it never catches up.
    curve: list[StrategyRow]
    crossing: Crossing | None


class DecompositionStudy(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    urqa_version: str = VERSION
    settings: StudySettings
    seeds: list[int]
    # Each device and precision that a trial ran in.
    runtimes: list[dict[str, str]]
    # How many t-tests the Bonferroni correction counts.
    tests: int
    experiments: list[Experiment]
