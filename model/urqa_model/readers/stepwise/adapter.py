"""What a checkpoint of the step-wise reader holds."""

from msgspec import Struct

from urqa.runtime import RESOURCES

KIND = "stepwise"
BASE = "deepset/tinyroberta-squad2"
# Goes up with any change to how a question and a paragraph become tokens.
FEATURES = "1"
BUNDLED = RESOURCES / "stepwise"


class Adapter(Struct, frozen=True, kw_only=True):
    """The span model that the weights adapt, and how they were trained."""

    base: str = BASE
    rank: int = 16
    epochs: int = 6
    learning_rate: float = 3e-4
    seed: int = 42
