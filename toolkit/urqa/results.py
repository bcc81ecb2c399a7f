"""What scoring returns, and what a run's results.json holds.

Scores and shares are percentages. A score is None where the gold lacks the task or the system never predicts it.
"""

from typing import Literal

from msgspec import Struct

from urqa.core.record import DatasetName
from urqa.core.version import VERSION

FORMAT_VERSION = 1

Scores = dict[str, float | None]


class Drop(Struct, kw_only=True):
    """A score against that of the same source questions in the original split. Positive values are falls.

    Where only one side of a pair has Wikidata ids, both count without aliases, so the sides may not be official.
    """

    original: float
    score: float
    points: float
    # 100 * points / original; None where the original scores zero.
    relative: float | None
    # 95% intervals, of `relative` and of `points`. Breakdowns by type and by audit have none.
    interval: tuple[float, float] | None = None
    points_interval: tuple[float, float] | None = None


class Share(Struct, kw_only=True):
    """A probe's share of `n` questions or records, beside the share that guessing would give on the same ones."""

    value: float
    chance: float
    n: int
    # The 95% interval of `value`.
    interval: tuple[float, float] = (0, 100)

    @property
    def excess(self) -> float:
        return self.value - self.chance

    @property
    def above_chance(self) -> bool:
        return self.interval[0] > self.chance


class Summary(Struct, kw_only=True):
    """The figures of a set of questions."""

    name: str
    n: int
    scores: Scores
    drops: dict[str, Drop] = {}
    # "both_right", "chance", and whatever the split's declaration adds, such as "still_answered".
    measures: Scores = {}
    # The probes' measures again, and "em" where a sound system should fail, with what it takes to judge them.
    shares: dict[str, Share] = {}
    # How many of the `n` records are rewrites whose label could not be verified.
    unverified: int = 0
    # How many rest on a chain that a model wrote and verified.
    model_written: int = 0


class Group(Summary, kw_only=True):
    """The questions of one type, of one rule, or on one side of an audit ("word_overlap: flagged").

    A rule's unverified rewrites are a group of their own ("prune (unverified)"), and so are those that a model wrote.
    """

    by: Literal["type", "rule", "audit"]


class SplitResult(Summary, kw_only=True):
    # Whose scorer was used. In a split that mixes datasets, each record is scored by its own.
    dataset: DatasetName | Literal["mixed"]
    datasets: dict[DatasetName, int] = {}
    data_hash: str
    signature: str
    # Records whose source question is scored in the original split. Drops are over these.
    paired: int = 0
    # Pairs that count without aliases in the drops, because only one side has Wikidata ids.
    paired_without_aliases: int = 0
    # Whether every prediction is the same as in the original.
    identical: bool = False
    groups: list[Group] = []
    # Questions without a prediction, by task. They count as wrong.
    missing: dict[str, int] = {}
    # Tasks that the gold has and the system never predicts. Their scores, and the joint ones, are None.
    not_predicted: list[str] = []
    # Predictions whose id is not in the gold. They are ignored.
    unknown_ids: int = 0
    # Questions on which the system itself failed, as when a request fails. They are not in `n`.
    failed: int = 0
    # How many predictions carry each of `Prediction.flags`.
    flags: dict[str, int] = {}
    # The augmentation or training split that this split resembles.
    seen_in_training: str | None = None
    notes: list[str] = []


class FamilyResult(Summary, kw_only=True):
    """A split with its seeds folded together: every figure is the mean over `splits`.

    Under --budget each question has one seed, so the figures are those of all the seeds' questions together.
    """

    splits: list[str]
    # From the split's declaration.
    kind: str | None = None
    when: str | None = None
    drop_is: Literal["bad", "good"] = "bad"
    groups: list[Group] = []
    # Sample standard deviations over seeds, of the scores and of the relative drops. Empty for a single split.
    deviations: Scores = {}
    drop_deviations: Scores = {}

    @property
    def rules(self) -> list[Group]:
        """The groups by rule, unless one rule made every record. Rules can pull a pooled figure both ways."""
        groups = [group for group in self.groups if group.by == "rule"]
        return groups if any(group.n < self.n for group in groups) else []


class Usage(Struct, kw_only=True):
    """What the predictions of a run took, as the server counted it, whether or not a reply came from the cache."""

    requests: int
    prompt_tokens: int
    completion_tokens: int


class Results(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    urqa_version: str = VERSION
    signature: str
    settings: dict[str, str] = {}
    # The suite, file or dataset that was scored, and in a run folder also the way from there to it.
    gold: str | None = None
    gold_from_run: str | None = None
    # The values of --column with which it was read.
    gold_columns: list[str] = []
    # False if the system failed on any question.
    complete: bool = True
    # Questions of the original that were left out of every split, because the system was trained on them.
    left_out: int = 0
    # The score that --metric chose for the findings, the tables and the tests.
    metric: str | None = None
    usage: Usage | None = None
    splits: list[SplitResult]
    families: list[FamilyResult] = []
    # Splits that have no scores, each with the reason.
    unscored: dict[str, str] = {}
    notes: list[str] = []

    def split(self, name: str) -> SplitResult:
        return {split.name: split for split in self.splits}[name]

    def family(self, name: str) -> FamilyResult:
        return {family.name: family for family in self.families}[name]


class Flip(Struct, kw_only=True, gc=False):
    """A question that is exactly right on a task in one of the original and the split, and wrong in the other."""

    key: str
    source_key: str
    # Of "em", "sp_em", "para_em" and "evi_em": those right only in the original, and those right only in the split.
    lost: list[str]
    gained: list[str]
    type: str | None
    rule: str | None
    verified: bool | None = None
    model_written: bool = False
    question: str
    answer: str
    original_question: str
    original_answer: str


class Questions(Struct, kw_only=True):
    """One split's scores question by question, as parallel lists. Values run from 0 to 1."""

    format_version: int = FORMAT_VERSION
    keys: list[str]
    source_keys: list[str]
    # A value is None where the score does not apply to the question.
    scores: dict[str, list[float | None]]
    # The source question's score and the record's own as the drops count them, where `paired_without_aliases` is not 0.
    before: dict[str, list[float | None]] = {}
    after: dict[str, list[float | None]] = {}
    flips: list[Flip] = []
    # Under --budget: original questions that were asked only to pair with a small split, and are not in `n`.
    pair_only: list[str] = []
