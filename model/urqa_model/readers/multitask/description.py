"""What checkpoint.json says about a multi-task model."""

import msgspec
from msgspec import Struct

from urqa.runtime import RESOURCES, Digest, read_lines
from urqa_model.readers.multitask.settings import Settings

KIND = "multitask"
RANKER = "ranker."

# Goes up with any change to what the ranker or the network is given. Version 1 had its own rule for sentence ends.
_FEATURES_VERSION = 2
_WORD_LISTS = ("stopwords.txt", "countries.txt")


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
