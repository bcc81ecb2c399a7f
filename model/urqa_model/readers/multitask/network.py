"""The network of section 3 of the paper: sentence, entity and enriched token representations, and the heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from urqa_model.readers.multitask.batch import Batch, Targets
from urqa_model.readers.multitask.encoder import Encoder, Pretrained
from urqa_model.readers.multitask.labels import IGNORED, NO_RELATION, AnswerType
from urqa_model.readers.multitask.mentions import Kind
from urqa_model.readers.multitask.settings import Settings

_TYPE_SIZE = 50
_PAIR_SIZE = 192
# Nearly all pairs are unrelated. A head that starts out knowing so does not swamp the other losses.
_NO_RELATION_PRIOR = 9.0
# Adam moves all weights at one pace, so these factors set how fast a part learns. Closeness has two inputs beside
# thousands, and the entity half of the span head would soon outvote a pretrained token half.
_CLOSENESS_PACE, _ENRICHMENT_PACE = 30.0, 0.1


class Scores(NamedTuple):
    answer_types: Tensor
    # [token, 2]: as a start and as an end.
    spans: Tensor
    # For each segment; None without the sentence task.
    support: Tensor | None
    # The entity representations, for `PairHead`.
    entities: Tensor


class PairHead(nn.Module):
    """A two-layer classifier of concatenated entity pairs, which also knows how close the two stand.

    The first layer is linear, so it runs once per entity and not once per pair: W[a; b] = W₁a + W₂b.
    """

    def __init__(self, entity_size: int, relations: int) -> None:
        super().__init__()
        self.first = nn.Linear(entity_size, 2 * _PAIR_SIZE)
        # What it adds that the two share a paragraph, and a sentence.
        self.closeness = nn.Parameter(torch.zeros(_PAIR_SIZE, 2))
        self.second = nn.Linear(_PAIR_SIZE, relations + 1)
        self.second.bias.data[NO_RELATION] = _NO_RELATION_PRIOR

    def forward(self, halves: Tensor, batch: Batch, pairs: Tensor) -> Tensor:
        """Relation scores for `pairs`, from `halves = self.first(entities)`."""
        subjects, objects = halves.chunk(2, dim=1)
        summed = subjects.index_select(0, pairs[:, 0]) + objects.index_select(0, pairs[:, 1])
        segments = batch.entities[:, 3][pairs]
        places = torch.stack([batch.segments[:, 2][segments], segments], dim=1)
        together = (places[..., 0] == places[..., 1]).to(summed.dtype)
        return self.second(functional.gelu(torch.addmm(summed, together, self.closeness.T, alpha=_CLOSENESS_PACE)))


class Network(nn.Module):
    """Only the heads of `settings.tasks` exist."""

    def __init__(self, pretrained: Pretrained, settings: Settings, relations: int) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = Encoder(pretrained.bigbird, settings.dropout)
        size = self.encoder.config.hidden_size
        entity_size = 4 * size + _TYPE_SIZE
        self.dropout = nn.Dropout(settings.dropout)
        self.entity_types = nn.Embedding(len(Kind), _TYPE_SIZE)
        self.answer_type = nn.Sequential(nn.Linear(size, _PAIR_SIZE), nn.GELU(), nn.Linear(_PAIR_SIZE, len(AnswerType)))
        # Together, one linear classifier of the enriched token [token; entity].
        self.token_span = pretrained.span_head or nn.Linear(size, 2)
        self.entity_span = nn.Linear(entity_size, 2, bias=False)
        nn.init.zeros_(self.entity_span.weight)
        self.support = nn.Linear(2 * size, 1) if "sent" in settings.tasks else None
        self.pairs = PairHead(entity_size, relations) if "ent" in settings.tasks else None

    def score(self, batch: Batch) -> Scores:
        return self.read(self.encoder(batch.ids, batch.lengths), batch)

    def read(self, states: Tensor, batch: Batch) -> Scores:
        """The heads, on the encoder's token states."""
        tokens = self.dropout(states.to(self.entity_types.weight.dtype))
        sentences = _ends(tokens, batch.segments)
        kinds, homes = batch.entities[:, 2], batch.entities[:, 3]
        entities = torch.cat([_ends(tokens, batch.entities), self.entity_types(kinds), sentences[homes]], dim=1)
        enrichment = functional.pad(self.entity_span(entities), (0, 0, 1, 0)).index_select(0, batch.token_entities)
        firsts = torch.tensor([0, *batch.lengths[:-1]]).cumsum(0).to(tokens.device)
        return Scores(
            self.answer_type(tokens[firsts]),
            self.token_span(tokens) + _ENRICHMENT_PACE * enrichment,
            self.support(sentences).squeeze(1) if self.support else None,
            entities,
        )

    def forward(self, example: tuple[Batch, Targets]) -> Tensor:
        """The weighted joint loss, averaged over the records."""
        batch, targets = example
        settings, scores = self.settings, self.score(batch)
        answer = functional.cross_entropy(scores.answer_types.float(), targets.answer_types, reduction="sum")
        loss = settings.answer_weight * (answer + _span_loss(scores.spans, batch.lengths, targets.spans))
        if scores.support is not None:
            wanted = (targets.support == 1).float()
            loss = loss + settings.sentence_weight * functional.binary_cross_entropy_with_logits(
                scores.support.float(), wanted, targets.support_weights, reduction="sum"
            )
        if self.pairs:
            # In fp32, because the backward pass adds up hundreds of small gradients per entity.
            relations = self.pairs(self.pairs.first(scores.entities).float(), batch, targets.pairs)
            losses = functional.cross_entropy(relations.float(), targets.relations, reduction="none")
            loss = (
                loss + settings.entity_weight * (losses if settings.sum_pairs else losses * targets.pair_weights).sum()
            )
        return loss / len(batch.lengths)


def _ends(tokens: Tensor, spans: Tensor) -> Tensor:
    """The states of each span's first and last token, side by side."""
    return torch.cat([tokens.index_select(0, spans[:, 0]), tokens.index_select(0, spans[:, 1])], dim=1)


def _span_loss(scores: Tensor, lengths: list[int], spans: Tensor) -> Tensor:
    """The start and end losses. Where an answer has several mentions, their probabilities add up."""
    rows = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    places = rows.flatten().nonzero().squeeze(1).to(scores.device)
    padded = scores.new_full((rows.numel(), 2), -1e4, dtype=torch.float).index_copy(0, places, scores.float())
    likelihoods = padded.view(*rows.shape, 2).log_softmax(dim=1).gather(1, spans.clamp(min=0)).sum(dim=2)
    real = spans[:, :, 0] != IGNORED
    return -(likelihoods.masked_fill(~real, -1e4).logsumexp(dim=1) * real.any(dim=1)).sum()
