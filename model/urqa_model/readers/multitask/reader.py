"""The multi-task model as a reader."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import torch
from accelerate.utils import send_to_device

from urqa.core import Paragraph, Prediction, Record, support_of
from urqa.runtime import RESOURCES, StrPath
from urqa_model.nn.adapters import load_trained
from urqa_model.nn.batching import by_length
from urqa_model.nn.checkpoint import read_weights
from urqa_model.nn.inference import on_each_core, reduce_precision
from urqa_model.nn.recent import Recent
from urqa_model.nn.runtime import DTYPES, INT8
from urqa_model.readers.multitask.batch import make_batch
from urqa_model.readers.multitask.cpu_encoder import CpuEncoder
from urqa_model.readers.multitask.decoding import Reading, decode, find_triples
from urqa_model.readers.multitask.described import DescribedReader
from urqa_model.readers.multitask.description import RANKER
from urqa_model.readers.multitask.encoder import Encoder, load_base_of
from urqa_model.readers.multitask.features import Features, Featuriser
from urqa_model.readers.multitask.network import Network
from urqa_model.readers.multitask.preparing import Chunks, Prepared
from urqa_model.readers.multitask.selection import Ranker

BUNDLED = RESOURCES / "multitask"

# More than any dev set holds, so that its splits find each other's results. One takes about 1 KB.
_CACHED = 50_000
# A CPU reads one record on each core.
_BATCH_TOKENS = {"cpu": 0, "mps": 8192, "cuda": 32768}
# In log odds. Rounding may have decided between answers that are closer than this, so they are read again in fp32.
_CLOSE_CALL = {"bf16": 0.06, INT8: 0.1}
# What int8 takes its ranges from. It is model-written, and changing it changes predictions.
_TYPICAL = Record(
    id="typical",
    question="Where was the director of the film The Harbour Lights born?",
    paragraphs=[
        Paragraph(title, [text])
        for title, text in {
            "The Harbour Lights": "The Harbour Lights is a 1954 British drama film directed by Edmund Carrow and "
            "starring Alice Venn. It was based on a novel of the same name, and was shot at studios near London.",
            "Edmund Carrow": "Edmund Carrow (12 March 1908 – 3 June 1979) was an English film director and producer. "
            "Born in Leeds, he studied at the University of Durham, and made 23 films between 1936 and 1965.",
            "Lake Orsa": "Lake Orsa is a lake in central Sweden, with an area of about 52 square kilometres.",
        }.items()
    ],
)


class _Result(NamedTuple):
    reading: Reading
    tokens: int
    cuts: list[str]


class MultiTaskReader(DescribedReader):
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
        super().__init__(folder, device=device, precision=precision, ner=ner)
        description = self.description
        weights = read_weights(folder, self._checkpoint)
        pretrained = load_base_of(self._checkpoint)
        self.ranker = Ranker(description.settings.most_paragraphs).eval()
        self.ranker.load_state_dict({name: weights.pop(RANKER + name) for name in self.ranker.state_dict()})
        self.network = Network(pretrained, description.settings, len(description.relations))
        load_trained(self.network, weights, adapter_share=description.settings.adapter_share)
        positions = self.network.encoder.config.max_position_embeddings
        self.featurise = Featuriser(pretrained.tokenizer, max_tokens=positions, ner=self._ner)
        trained, self._exact = self.network.eval().to(self.runtime.device), None
        if self.runtime.precision in _CLOSE_CALL:
            self._exact = self._sped_up(trained, "fp32")
        self.network = self._sped_up(trained, self.runtime.precision)
        # By the text that was read. Splits that leave a record's selected paragraphs alone share its result.
        self._results = Recent[_Result](_CACHED)

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction]]:
        # On a few cores, preparing ahead would only take time from the network.
        ahead = self.runtime.device.type != "cpu" or torch.get_num_threads() > 4
        for chunk in Chunks(records, self.ranker, self.featurise).each(ahead=ahead):
            for prepared, result in self._results_of(chunk):
                yield prepared.position, self._prediction(records[prepared.position], prepared.selection, result)

    def read(self, features: Sequence[Features]) -> list[Reading]:
        """Run the network on one batch."""
        readings, close = self._read(self.network, features), _CLOSE_CALL.get(self.runtime.precision, 0)
        return [
            self._read(self._exact, [each])[0] if self._exact and reading.lead < close else reading
            for each, reading in zip(features, readings, strict=True)
        ]

    def _sped_up(self, trained: Network, precision: str) -> Network:
        """The same heads on a faster encoder. They stay in fp32: they cost little, and rounding would make ties."""
        encoder: Encoder | CpuEncoder
        if self.runtime.device.type == "cpu" and precision in (INT8, "fp32"):
            typical = torch.tensor(self.featurise([_TYPICAL])[0].ids) if precision == INT8 else None
            encoder = CpuEncoder(trained.encoder, typical)
        else:
            encoder = deepcopy(trained.encoder, {id(trained.encoder.embeddings): trained.encoder.embeddings})
            reduce_precision(encoder, DTYPES[precision])
        return deepcopy(trained, {id(trained.encoder): encoder})

    @torch.inference_mode()
    def _read(self, network: Network, features: Sequence[Features]) -> list[Reading]:
        batch = send_to_device(make_batch(features), self.runtime.device)
        scores = network.score(batch)
        if network.pairs is None:
            return decode(features, scores, [None] * len(features))
        relations = self.description.relations
        return decode(features, scores, find_triples(network.pairs, scores.entities, batch, features, relations))

    def _results_of(self, chunk: list[Prepared]) -> Iterator[tuple[Prepared, _Result]]:
        waiting: dict[str, list[Prepared]] = {}
        for prepared in chunk:
            if known := self._results.get(prepared.digest):
                yield prepared, known
            else:
                waiting.setdefault(prepared.digest, []).append(prepared)
        new, device = [same[0] for same in waiting.values()], self.runtime.device.type
        places = by_length([len(each.features.ids) for each in new], _BATCH_TOKENS[device])
        batches = [[new[at] for at in batch] for batch in places]
        features = [[each.features for each in batch] for batch in batches]
        read = on_each_core(self.read, features) if device == "cpu" else map(self.read, features)
        for batch, readings in zip(batches, read, strict=True):
            for each, reading in zip(batch, readings, strict=True):
                result = self._results.put(each.digest, _Result(reading, len(each.features.ids), each.features.cuts))
                yield from ((same, result) for same in waiting[each.digest])

    def _prediction(self, record: Record, selection: list[int], result: _Result) -> Prediction:
        reading = result.reading
        support = [(selection[paragraph], sentence) for paragraph, sentence in reading.sentences or ()]
        facts, paragraphs = (None, None) if reading.sentences is None else support_of(record, support)
        flags = {"truncated": result.cuts, "longer-than-trained": result.tokens > self.description.longest_input}
        return Prediction(
            answer=reading.answer,
            facts=facts,
            paragraphs=paragraphs and sorted(paragraphs),
            evidence=reading.triples,
            answerable=reading.answerable if self.description.judges_answerability else None,
            trace=[f"Cut to fit the encoder: {cut}." for cut in result.cuts] or None,
            flags=[flag for flag, raised in flags.items() if raised] or None,
        )
