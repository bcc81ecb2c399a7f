"""What a multi-task checkpoint's description tells, without its weights."""

from collections.abc import Iterator, Sequence

from urqa.core import Prediction, Record, UrqaError
from urqa.runtime import StrPath
from urqa_model.nn.checkpoint import WEIGHTS, features_read, question_digests, read_checkpoint
from urqa_model.nn.runtime import pick_runtime
from urqa_model.readers.base import Reader
from urqa_model.readers.multitask.description import KIND, Description, current_features


class DescribedReader(Reader):
    """It cannot predict. That is enough to score a run again from its journal."""

    # The class whose runs it resumes: see `Identity`.
    stands_for = "MultiTaskReader"

    def __init__(
        self,
        folder: StrPath,
        *,
        device: str | None = None,
        precision: str | None = None,
        ner: Sequence[str] | None = None,
    ) -> None:
        self.runtime = pick_runtime(device, precision, int8=True)
        self._folder, self._checkpoint = folder, read_checkpoint(folder, KIND, Description)
        self.description = self._checkpoint.model
        self._features = features_read(folder, self._checkpoint, current_features())
        self._ner = self.description.settings.ner if ner is None else tuple(ner)
        self._questions = frozenset(self._checkpoint.questions.split())

    def settings(self) -> dict[str, str]:
        share = self.description.settings.adapter_share
        return {
            "model": KIND,
            "weights": self._checkpoint.weights_hash + ("" if share == 1 else f"*{share}"),
            "features": self._features,
            "ner": "+".join(("rules", *self._ner)),
            **self.runtime.settings(),
        }

    def trained_on(self, record: Record) -> bool:
        return not self._questions.isdisjoint(question_digests(record))

    def resembles_training(self, split: str) -> str | None:
        return self.description.resembles(split)

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction]]:
        if records:
            raise UrqaError(
                f"{self._folder} has no {WEIGHTS}, and {len(records):,} questions have no prediction yet. "
                "Put the file back, or delete that folder and its run to train it again."
            )
        return iter(())
