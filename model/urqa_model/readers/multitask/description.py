"""What checkpoint.json says about a multi-task model."""

import msgspec
from msgspec import Struct

from urqa.runtime import RESOURCES, Digest, read_lines
from urqa.splits import declaration
from urqa_model.readers.multitask.settings import Settings

KIND = "multitask"
RANKER = "ranker."

# Goes up with any change to what the ranker or the network is given. Version 1 had its own rule for sentence ends.
_FEATURES_VERSION = 2
_WORD_LISTS = ("stopwords.txt", "countries.txt")
# The splits that teach a model what an augmentation does.
_RESEMBLES = {"swaps": ("counterfactual", "rivals", "rivals-cut"), "inversions": ("adversarial",)}


def current_features() -> str:
    """The version of the code that turns text into features, with a hash of the word lists that it reads."""
    listed = [line for name in _WORD_LISTS for line in read_lines(RESOURCES / name)]
    return f"{_FEATURES_VERSION}.{str(Digest(msgspec.json.encode(listed)))[:8]}"


class TrainingInput(Struct, frozen=True):
    name: str
    records: int
    hash: str


class Coverage(Struct, kw_only=True):
    """How much of the training records' labels the model could be taught."""

    records: int = 0
    answers_without_span: int = 0
    truncated: int = 0
    triples: int = 0
    reachable_triples: int = 0


class Stage(Struct, frozen=True):
    """A training that another one went on from."""

    settings: Settings
    inputs: list[TrainingInput]
    weights_hash: str


class Description(Struct, frozen=True, kw_only=True):
    urqa_version: str
    settings: Settings
    encoder_fingerprint: str
    # The relations, in the order of the pair head's classes after "no relation".
    relations: list[str]
    inputs: list[TrainingInput]
    coverage: Coverage
    # Whether any training record was unanswerable. If none was, the model does not judge answerability.
    judges_answerability: bool
    # The training had inputs of at least this many tokens.
    longest_input: int
    device: str
    precision: str
    # The trainings that this one went on from, earliest first.
    earlier: list[Stage] = []

    def stages(self) -> "list[Stage | Description]":
        return [*self.earlier, self]

    def resembles(self, split: str) -> str | None:
        """What this training, or an earlier one, had that is like the split."""
        for augmentation in (name for stage in self.stages() for name in stage.settings.augment):
            if split in _RESEMBLES.get(augmentation, ()):
                return f"the augmentation {augmentation!r}"
        for seen in (seen for stage in self.stages() for seen in stage.inputs):
            if (kind := _perturbation(seen.name)) and kind == _perturbation(split):
                return f"the training split {seen.name!r}"
        return None


def _perturbation(name: str) -> str | None:
    """What a split teaches. Those that add sentences all teach the same, and so do those that rewrite questions."""
    split = declaration(name)
    if split is None or split.kind == "original":
        return None
    if "sentences" in split.keeps and "context" not in split.keeps:
        return "added sentences"
    return "rewritten questions" if split.kind == "adversarial" or split.name == "sub-questions" else split.name
