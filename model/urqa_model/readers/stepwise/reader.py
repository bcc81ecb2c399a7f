"""The step-wise reader: plans each question, takes the steps, and reports the path it took."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from urqa.core import Failure, Prediction, Record, needs_extra
from urqa.runtime import Digest, StrPath, file_hash
from urqa.text import RELATIONS_FILE
from urqa_model.nn.checkpoint import Checkpoint, features_read, question_digests, read_checkpoint, read_weights
from urqa_model.readers.base import Reader
from urqa_model.readers.multitask import description
from urqa_model.readers.stepwise.adapter import BUNDLED, FEATURES, KIND, Adapter
from urqa_model.readers.stepwise.findings import ReadSpans
from urqa_model.readers.stepwise.following import GivenSteps
from urqa_model.readers.stepwise.grammar import FOLDER
from urqa_model.readers.stepwise.solving import take_steps

# Records per pass: enough to fill batches with paragraphs of like length, and few enough to show progress.
_CHUNK = 128


class StepwiseReader(Reader):
    """Answers hop by hop, and hands what it cannot decompose to the multi-task model, with the flag "fallback".

    `adapter` is a folder from `urqa-model train-stepwise`; the default is the bundled one. `steps` is a BREAK or
    MuSiQue file whose decompositions are followed in place of the reader's own. Each model is loaded on first use.
    """

    def __init__(
        self,
        adapter: StrPath | None = None,
        *,
        steps: StrPath | None = None,
        device: str | None = None,
        precision: str | None = None,
    ) -> None:
        with needs_extra("model"):
            from urqa_model.nn.runtime import pick_runtime

        self._folder = Path(adapter or BUNDLED)
        self._checkpoint = read_checkpoint(self._folder, KIND, Adapter)
        self._features = features_read(self._folder, self._checkpoint, FEATURES)
        self._given = None if steps is None else GivenSteps(steps)
        self._runtime = pick_runtime(device, precision)
        self._fallback_precision = pick_runtime(device, precision, int8=True).precision

    def settings(self) -> dict[str, str]:
        wordings = Digest("".join(map(file_hash, [*sorted(FOLDER.glob("*.toml")), RELATIONS_FILE])).encode())
        same_precision = self._fallback_precision == self._runtime.precision
        return {
            "model": KIND,
            "base": self._checkpoint.model.base,
            "weights": self._checkpoint.weights_hash,
            "fallback": self._fallback_checkpoint.weights_hash,
            "features": f"{self._features}; fallback {description.current_features()}",
            "wordings": str(wordings),
            **({"steps": self._given.hash} if self._given else {}),
            **self._runtime.settings(),
            **({} if same_precision else {"fallback-precision": self._fallback_precision}),
        }

    def trained_on(self, record: Record) -> bool:
        return not self._questions.isdisjoint(question_digests(record))

    def resembles_training(self, split: str) -> str | None:
        if split in ("adversarial", "sub-questions"):
            return "single hops"
        seen = self._fallback_checkpoint.model.resembles(split)
        return seen and f"{seen} of the fallback"

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction | Failure]]:
        unanswered: list[tuple[int, list[str]]] = []
        for start in range(0, len(records), _CHUNK):
            predictions = take_steps(
                records[start : start + _CHUNK],
                read_hops=lambda requests: self._hop_model(requests),
                read_free=lambda requests: self._free_model(requests),
                given=self._given,
            )
            for position, prediction in enumerate(predictions, start):
                if prediction.answer:
                    yield position, prediction
                else:
                    unanswered.append((position, prediction.trace or []))
        if unanswered:
            for index, result in self._fallback.predict([records[position] for position, _ in unanswered]):
                position, trace = unanswered[index]
                yield position, result if isinstance(result, Failure) else _as_fallback(result, trace)

    @cached_property
    def _questions(self) -> frozenset[str]:
        return frozenset(f"{self._checkpoint.questions} {self._fallback_checkpoint.questions}".split())

    @cached_property
    def _fallback_checkpoint(self) -> Checkpoint[description.Description]:
        """What the multi-task model is and what it has seen, which is known without loading it."""
        from urqa_model.readers.multitask.reader import BUNDLED as FALLBACK

        return read_checkpoint(FALLBACK, description.KIND, description.Description)

    @cached_property
    def _hop_model(self) -> ReadSpans:
        return self._span_model(adapted=True)

    @cached_property
    def _free_model(self) -> ReadSpans:
        """The base model keeps its skill at free-form questions, and at saying that a paragraph has no answer."""
        return self._span_model(adapted=False)

    def _span_model(self, *, adapted: bool) -> ReadSpans:
        with needs_extra("model"):
            from urqa_model.readers.stepwise.spans import SpanModel

            weights = read_weights(self._folder, self._checkpoint) if adapted else {}
        return SpanModel(self._checkpoint.model.base, self._checkpoint.base, weights, self._runtime)

    @cached_property
    def _fallback(self) -> Reader:
        from urqa_model.readers.multitask.reader import MultiTaskReader

        return MultiTaskReader(device=str(self._runtime.device), precision=self._fallback_precision)


def _as_fallback(prediction: Prediction, trace: list[str]) -> Prediction:
    why = "The steps gave no answer" if trace else "The question was not decomposed"
    return msgspec.structs.replace(
        prediction,
        trace=[*trace, f"{why}, so the multi-task model answered.", *(prediction.trace or ())],
        flags=["fallback", *(prediction.flags or ())],
    )
