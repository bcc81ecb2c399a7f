"""The multi-task model's weights in transformers' own BigBird, driven as the paper's code drives it.

Batches are taken in file order and padded to at least 705 tokens, which keeps attention block-sparse, and the relation
head runs on each concatenated pair. Paragraph selection, features and decoding are urqa's.
"""

from collections.abc import Iterator, Sequence

import torch
from accelerate.utils import send_to_device
from torch.nn import functional

from urqa.core.record import Record
from urqa.edit.rearrange import with_paragraphs
from urqa_model.nn.adapters import load_trained
from urqa_model.nn.checkpoint import read_checkpoint, read_weights
from urqa_model.nn.hub import quiet_transformers
from urqa_model.readers.multitask.batch import Batch, make_batch
from urqa_model.readers.multitask.decoding import Reading, all_pairs, decode, related, spell_triples
from urqa_model.readers.multitask.description import KIND, RANKER, Description
from urqa_model.readers.multitask.encoder import load_pretrained
from urqa_model.readers.multitask.features import Features
from urqa_model.readers.multitask.network import Network
from urqa_model.readers.multitask.reader import BUNDLED, MultiTaskReader

# The paper's batch of 32 is 8 accumulated passes of 4.
BATCH = 4
SHORTEST = 705


class StockBigBird:
    def __init__(self, checkpoint: str | None, device: str) -> None:
        self.reader = MultiTaskReader(checkpoint, device=device)
        folder, description = checkpoint or BUNDLED, self.reader.description
        weights = read_weights(folder, read_checkpoint(folder, KIND, Description))
        pretrained = load_pretrained(description.settings.encoder)
        # The network holds the very layers of `bigbird`, so the trained weights reach both.
        self.bigbird = pretrained.bigbird.eval()
        self.network = Network(pretrained, description.settings, len(description.relations))
        trained = {name: each for name, each in weights.items() if not name.startswith(RANKER)}
        load_trained(self.network, trained, adapter_share=description.settings.adapter_share)
        self.network.eval().to(device, torch.float32 if device == "cpu" else torch.float16)
        first = self.network.pairs.first
        self.pair_weight, self.pair_bias = torch.cat(first.weight.chunk(2), dim=1), sum(first.bias.chunk(2))

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Reading]]:
        for first in range(0, len(records), BATCH):
            blind = [record.blind() for record in records[first : first + BATCH]]
            selected = [with_paragraphs(record, self.reader.ranker.select(record)) for record in blind]
            yield from enumerate(self.read(self.reader.featurise(selected)), first)

    @torch.inference_mode()
    def read(self, features: Sequence[Features]) -> list[Reading]:
        batch = send_to_device(make_batch(features), self.reader.runtime.device)
        scores = self.network.read(self._encode(batch), batch)
        found = []
        counts = [len(each.entities) * (len(each.entities) - 1) for each in features]
        for pairs in all_pairs(features).to(batch.ids.device).split(counts):
            summed = functional.linear(scores.entities[pairs].flatten(1), self.pair_weight, self.pair_bias)
            found += related(self.network.pairs.finish(summed, batch, pairs), pairs)
        return decode(features, scores, spell_triples(found, features, self.reader.description.relations))

    def _encode(self, batch: Batch) -> torch.Tensor:
        real = (torch.arange(max(SHORTEST, *batch.lengths)) < torch.tensor(batch.lengths)[:, None]).to(batch.ids.device)
        ids = torch.full_like(real, self.bigbird.config.pad_token_id, dtype=torch.long).masked_scatter(real, batch.ids)
        with quiet_transformers():
            return self.bigbird(ids, attention_mask=real.long()).last_hidden_state[real]
