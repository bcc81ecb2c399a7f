"""The multi-task model as a reader."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import msgspec
import torch
from accelerate.utils import send_to_device

from urqa.core import Prediction, Record
from urqa.edit import with_paragraphs
from urqa.runtime import RESOURCES, Digest, StrPath
from urqa_model.nn.adapters import load_trained
from urqa_model.nn.batching import by_length
from urqa_model.nn.checkpoint import features_read, question_digests, read_checkpoint, read_weights
from urqa_model.nn.inference import for_inference
from urqa_model.nn.recent import Recent
from urqa_model.nn.runtime import Runtime, pick_runtime
from urqa_model.readers.base import Reader
from urqa_model.readers.multitask.batch import make_batch
from urqa_model.readers.multitask.decoding import Reading, decode, find_triples
from urqa_model.readers.multitask.description import KIND, RANKER, Description, current_features
from urqa_model.readers.multitask.encoder import load_base_of
from urqa_model.readers.multitask.features import Features, Featuriser
from urqa_model.readers.multitask.network import Network
from urqa_model.readers.multitask.selection import Ranker

BUNDLED = RESOURCES / "multitask"

# Records are selected, featurised and sorted by length this many at a time.
_CHUNK = 256
# More than any dev set holds, so that its splits find each other's results. One takes about 1 KB.
_CACHED = 50_000
_BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 32768}


class _Result(NamedTuple):
    reading: Reading
    tokens: int
    cuts: list[str]


class MultiTaskReader(Reader):
    """`checkpoint` is a folder that `train` wrote; None is the bundled one. `ner` replaces the checkpoint's taggers."""

    def __init__(
        self,
        checkpoint: StrPath | None = None,
        *,
        device: str | None = None,
        precision: str | None = None,
        ner: Sequence[str] | None = None,
    ) -> None:
        folder = BUNDLED if checkpoint is None else checkpoint
        self.runtime = pick_runtime(device, precision)
        self._checkpoint = read_checkpoint(folder, KIND, Description)
        self.description = description = self._checkpoint.model
        self._features = features_read(folder, self._checkpoint, current_features())
        weights = read_weights(folder, self._checkpoint)
        pretrained = load_base_of(self._checkpoint)
        self.ranker = Ranker(description.settings.most_paragraphs).eval()
        self.ranker.load_state_dict({name: weights.pop(RANKER + name) for name in self.ranker.state_dict()})
        self.network = Network(pretrained, description.settings, len(description.relations))
        load_trained(self.network, weights, adapter_share=description.settings.adapter_share)
        self._exact = None
        if self.runtime.precision == "bf16":
            # bf16 is coarse enough to turn one answer in a hundred, so close calls are read again in fp32.
            embeddings = self.network.encoder.embeddings
            self._exact = deepcopy(self.network, {id(embeddings): embeddings}).eval().to(self.runtime.device)
            for_inference(self._exact.encoder, Runtime(self.runtime.device, "fp32"))
        # The heads stay in fp32: they cost little, and rounding their scores would make ties.
        for_inference(self.network.eval().to(self.runtime.device).encoder, self.runtime)
        self._ner = description.settings.ner if ner is None else tuple(ner)
        positions = self.network.encoder.config.max_position_embeddings
        self.featurise = Featuriser(pretrained.tokenizer, max_tokens=positions, ner=self._ner)
        self._questions = frozenset(self._checkpoint.questions.split())
        # By the text that was read. Splits that leave a record's selected paragraphs alone share its result.
        self._results = Recent[_Result](_CACHED)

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
        for first in range(0, len(records), _CHUNK):
            chunk = [record.blind() for record in records[first : first + _CHUNK]]
            selections = [self.ranker.select(record) for record in chunk]
            selected = [with_paragraphs(*each) for each in zip(chunk, selections, strict=True)]
            for at, result in self._results_of(selected):
                yield first + at, self._prediction(chunk[at], selections[at], result)

    def read(self, features: Sequence[Features]) -> list[Reading]:
        """Run the network on one batch."""
        readings = self._read(self.network, features)
        return [
            self._read(self._exact, [each])[0] if self._exact and reading.close_call else reading
            for each, reading in zip(features, readings, strict=True)
        ]

    @torch.inference_mode()
    def _read(self, network: Network, features: Sequence[Features]) -> list[Reading]:
        batch = send_to_device(make_batch(features), self.runtime.device)
        scores = network.score(batch)
        if network.pairs is None:
            return decode(features, scores, [None] * len(features))
        relations = self.description.relations
        return decode(features, scores, find_triples(network.pairs, scores.entities, batch, features, relations))

    def _results_of(self, records: Sequence[Record]) -> Iterator[tuple[int, _Result]]:
        waiting: dict[str, list[int]] = {}
        for at, record in enumerate(records):
            key = str(Digest(msgspec.json.encode([record.question, record.paragraphs, record.segmented])))
            if known := self._results.get(key):
                yield at, known
            else:
                waiting.setdefault(key, []).append(at)
        keys, features = list(waiting), self.featurise([records[places[0]] for places in waiting.values()])
        for batch in by_length([len(each.ids) for each in features], _BATCH_TOKENS[self.runtime.device.type]):
            for new, reading in zip(batch, self.read([features[new] for new in batch]), strict=True):
                result = self._results.put(keys[new], _Result(reading, len(features[new].ids), features[new].cuts))
                yield from ((at, result) for at in waiting[keys[new]])

    def _prediction(self, record: Record, selection: list[int], result: _Result) -> Prediction:
        reading = result.reading
        support = [(selection[paragraph], sentence) for paragraph, sentence in reading.sentences or ()]
        facts = list(dict.fromkeys((record.paragraphs[at].title, sentence) for at, sentence in support))
        paragraphs = sorted({at for at, _ in support})
        flags = {"truncated": result.cuts, "longer-than-trained": result.tokens > self.description.longest_input}
        return Prediction(
            answer=reading.answer,
            facts=facts if reading.sentences is not None and record.segmented else None,
            paragraphs=paragraphs if reading.sentences is not None and not record.segmented else None,
            evidence=reading.triples,
            answerable=reading.answerable if self.description.judges_answerability else None,
            trace=[f"Cut to fit the encoder: {cut}." for cut in result.cuts] or None,
            flags=[flag for flag, raised in flags.items() if raised] or None,
        )
