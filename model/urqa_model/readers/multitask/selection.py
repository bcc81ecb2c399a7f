"""Paragraph selection: a first hop by title and entity match, a second by title mentions, and a ranker over both."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from urqa.core import Record, shuffled
from urqa.runtime import track
from urqa_model.readers.multitask.clues import PAIR_CLUES, PARAGRAPH_CLUES, Clues, find_clues

_MIN_PARAGRAPHS = 2
_MIN_PROBABILITY = 0.02
_WIDTH = 32
# A ranker this small gains nothing from more records.
_MAX_RECORDS = 8000
_STEPS, _BATCH = 600, 64


class Ranker(nn.Module):
    """Gives each paragraph the log odds that it holds a supporting fact. In each hop, paragraphs inform each other.

    It selects at `most` so many.
    """

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most
        self.read = nn.Linear(PARAGRAPH_CLUES, _WIDTH)
        self.hops = nn.ModuleList([_Hop(), _Hop()])
        self.score = nn.Linear(_WIDTH, 1)

    def forward(self, paragraphs: Tensor, pairs: Tensor) -> Tensor:
        state = self.read(paragraphs).relu()
        both_ways = torch.cat([pairs, pairs.transpose(-2, -3)], dim=-1)
        for hop in self.hops:
            state = hop(state, both_ways)
        return self.score(state).squeeze(-1)

    @torch.no_grad()
    def select(self, record: Record, *, required: Collection[int] = ()) -> list[int]:
        """Positions of the paragraphs to read, in reading order. Only training passes `required`, the gold ones."""
        if not record.paragraphs:
            return []
        clues = find_clues(record.question, record.paragraphs)
        odds = self(torch.from_numpy(clues.paragraphs), torch.from_numpy(clues.pairs)).sigmoid().tolist()
        # Rounded, so that the order of the context cannot decide a tie through the order of a sum.
        ranked = sorted(range(len(odds)), key=lambda at: (-round(odds[at], 5), record.paragraphs[at].title))
        likely = max(sum(probability >= _MIN_PROBABILITY for probability in odds), _MIN_PARAGRAPHS)
        others = [at for at in ranked[:likely] if at not in required][: max(self.most - len(required), 0)]
        return reading_order([at for at in ranked if at in required or at in others], clues)


class _Hop(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.sender, self.receiver = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.link = nn.Linear(2 * PAIR_CLUES, _WIDTH)
        self.update = nn.Linear(2 * _WIDTH, _WIDTH)

    def forward(self, state: Tensor, pairs: Tensor) -> Tensor:
        heard = (self.sender(state).unsqueeze(-2) + self.link(pairs)).amax(dim=-3) + self.receiver(state)
        return state + self.update(torch.cat([state, heard.relu()], dim=-1)).relu()


def reading_order(ranked: Sequence[int], clues: Clues) -> list[int]:
    """The paragraphs that the question names, in its order, each followed by those that it mentions; then the rest."""
    named = sorted((at for at in ranked if clues.named_at[at] is not None), key=lambda at: clues.named_at[at] or 0)
    order: list[int] = []
    for first in [*named, *ranked]:
        if first not in order:
            order.append(first)
            order += [at for at in ranked if clues.links[first, at] and at not in named and at not in order]
    return order


def train_ranker(records: Sequence[Record], seed: int, most: int) -> Ranker:
    """Fit a ranker, on the CPU, to the records that have gold paragraphs."""
    torch.manual_seed(seed)
    ranker = Ranker(most)
    groups = _by_size(shuffled([record for record in records if record.gold], seed, "ranker")[:_MAX_RECORDS])
    sizes = torch.tensor([len(labels) for _, _, labels in groups], dtype=torch.float)
    steps = min(_STEPS, 4 * int(sizes.sum()))
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.1)
    for step in range(steps):
        paragraphs, pairs, labels = groups[int(torch.multinomial(sizes, 1))]
        batch = torch.randperm(len(labels))[:_BATCH]
        optimizer.param_groups[0]["lr"] = 0.01 * (1 - step / steps)
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(ranker(paragraphs[batch], pairs[batch]), labels[batch]).backward()
        optimizer.step()
    return ranker.eval()


def _by_size(records: Sequence[Record]) -> list[tuple[Tensor, ...]]:
    """Clues and labels, stacked for the records with the same number of paragraphs, which need no padding."""
    groups: dict[int, list[tuple[Tensor, ...]]] = {}
    for record in track(records, "Training the paragraph ranker"):
        clues = find_clues(record.question, record.paragraphs)
        labels = torch.zeros(len(record.paragraphs)).index_fill(0, torch.tensor(record.gold), 1)
        groups.setdefault(len(labels), []).append((torch.tensor(clues.paragraphs), torch.tensor(clues.pairs), labels))
    return [tuple(map(torch.stack, zip(*group, strict=True))) for group in groups.values()]
