"""BigBird's attention over records that are packed end to end, without padding.

transformers decides between full and block-sparse attention per batch, never switches back, and makes the batch's last
block global even where it is padding. Here each record's own length decides, as if it were alone in a fresh model.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

# Not cuDNN's, which compiles anew for each shape.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# On a GPU, records whose lengths differ by less than this are padded to one length.
_LENGTH_STEP = 240


class _Windows(NamedTuple):
    """Groups of tokens that attend to the same keys. Positions count through the whole batch, and -1 is padding."""

    queries: Tensor
    keys: Tensor


class _Gather(NamedTuple):
    queries: Tensor
    keys: Tensor
    # [window, 1, 1, key]: which keys are real.
    mask: Tensor
    # The rows of the flattened result that are real.
    real: Tensor


class Attention:
    """Who attends to whom in one batch. It is worked out once and used by every layer."""

    def __init__(
        self, lengths: Sequence[int], *, block: int, random_blocks: int, training: bool, device: torch.device
    ) -> None:
        full, sparse = _layout(lengths, block, random_blocks, training)
        groups = [list(kind) for kind in zip(*sparse, strict=True)]
        self._slices = [slice(start, start + length) for start, length in full] if _one_by_one(device) else []
        similar: dict[int, list[_Windows]] = {}
        for start, length in [] if self._slices else full:
            tokens = torch.arange(start, start + length)[None]
            similar.setdefault((length - 1) // _LENGTH_STEP, []).append(_Windows(tokens, tokens))
        groups += similar.values()
        joined = [_join(group) for group in groups]
        self._gathers = [_gather(windows, sum(lengths), device) for windows in joined]
        produced = [torch.arange(span.start, span.stop) for span in self._slices]
        produced += [windows.queries[windows.queries >= 0] for windows in joined]
        self._restore = torch.cat(produced).argsort().to(device) if joined else None

    def __call__(self, query: Tensor, key: Tensor, value: Tensor, dropout: float) -> Tensor:
        """Each argument and the result are [token, head, size]."""
        parts = [_attend(query[None, at], key[None, at], value[None, at], None, dropout) for at in self._slices]
        for queries, keys, mask, real in self._gathers:
            attended = _attend(_take(query, queries), _take(key, keys), _take(value, keys), mask, dropout)
            parts.append(attended.index_select(0, real))
        result = parts[0] if len(parts) == 1 else torch.cat(parts)
        return result if self._restore is None else result.index_select(0, self._restore)


def plain_windows(
    lengths: Sequence[int], block: int, random_blocks: int
) -> list[tuple[slice | Tensor, slice | Tensor]]:
    """At prediction time, each group of tokens and the tokens that it attends to, without padding."""
    full, sparse = _layout(lengths, block, random_blocks, training=False)
    rows = (row for windows in chain.from_iterable(sparse) for row in zip(*windows, strict=True))
    spans = [slice(start, start + length) for start, length in full]
    return [*zip(spans, spans, strict=True), *((ours[ours >= 0], seen[seen >= 0]) for ours, seen in rows)]


def _layout(
    lengths: Sequence[int], block: int, random_blocks: int, training: bool
) -> tuple[list[tuple[int, int]], list[tuple[_Windows, ...]]]:
    """The start and length of each record with full attention, and the windows of each other one."""
    spans = list(zip(accumulate(lengths, initial=0), lengths, strict=False))
    # Up to this length the global, sliding and random blocks would cover everything anyway.
    full = [span for span in spans if span[1] <= (5 + 2 * random_blocks) * block]
    return full, [_sparse_windows(*span, block, random_blocks, training) for span in spans if span not in full]


def _one_by_one(device: torch.device) -> bool:
    """A CPU is fastest without copies or masks, and a GPU with few calls."""
    return device.type == "cpu"


def _sparse_windows(start: int, length: int, block: int, random_blocks: int, training: bool) -> tuple[_Windows, ...]:
    """The first and last block see everything. The others see those two, their neighbours and some random blocks."""
    tokens = torch.arange(start, start + length)
    blocks = functional.pad(tokens, (0, -length % block), value=-1).view(-1, block)
    last = len(blocks) - 1
    middle = torch.arange(1, last)[:, None]
    sliding = blocks[middle + torch.arange(-1, 2)]
    # The ends are global already.
    sliding[0, 0] = sliding[-1, -1] = -1
    # At prediction time transformers takes the first block for every random one, and BigBird's users have that model.
    chosen = torch.zeros(len(middle), random_blocks, dtype=torch.long)
    if training:
        distant = (middle - middle.T).abs() > 1
        chosen = 1 + torch.multinomial(distant.float(), random_blocks) if random_blocks else chosen
    ends = blocks[[0, last]]
    keys = torch.cat([ends.expand(len(middle), 2, block), sliding, blocks[chosen]], dim=1)
    return _Windows(ends.view(1, -1), tokens[None]), _Windows(blocks[1:last], keys.flatten(1))


def _join(group: Sequence[_Windows]) -> _Windows:
    def stack(tables: Sequence[Tensor]) -> Tensor:
        # Fused attention kernels want a multiple of eight.
        width = -(-max(table.shape[1] for table in tables) // 8) * 8
        return torch.cat([functional.pad(table, (0, width - table.shape[1]), value=-1) for table in tables])

    return _Windows(*map(stack, zip(*group, strict=True)))


def _gather(windows: _Windows, tokens: int, device: torch.device) -> _Gather:
    def filled(table: Tensor) -> Tensor:
        # Padding reads any token, but not always the same one, on which a GPU's backward pass would queue.
        return torch.where(table >= 0, table, torch.arange(table.numel()).view_as(table) % tokens)

    real = (windows.queries.flatten() >= 0).nonzero().squeeze(1)
    parts = filled(windows.queries), filled(windows.keys), (windows.keys >= 0)[:, None, None], real
    return _Gather(*(part.to(device) for part in parts))


def _take(states: Tensor, table: Tensor) -> Tensor:
    return states.index_select(0, table.flatten()).unflatten(0, table.shape)


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout: float) -> Tensor:
    """From [window, token, head, size] to [window and token, head, size]."""
    query, key, value = (states.transpose(1, 2) for states in (query, key, value))
    if query.device.type == "cpu" and query.dtype == torch.bfloat16:
        attended = _by_products(query, key, value, mask, dropout)
    else:
        with sdpa_kernel(_KERNELS):
            attended = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask, dropout_p=dropout)
    return attended.transpose(1, 2).flatten(0, 1)


def _by_products(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout: float) -> Tensor:
    """Attention as two matrix products. On a CPU they use the bf16 instructions, which the fused kernel does not."""
    queries, keys = query.shape[2], key.shape[2]
    # oneDNN compiles each shape once, so there should be few.
    query, key, value = (functional.pad(each, (0, 0, 0, -each.shape[2] % 32)) for each in (query, key, value))
    scores = (query * query.shape[3] ** -0.5) @ key.transpose(2, 3)
    scores[..., keys:] = -torch.inf
    if mask is not None:
        scores[..., :keys] += torch.where(mask, 0.0, -torch.inf).to(scores.dtype)
    return (functional.dropout(scores.softmax(dim=3), dropout) @ value)[:, :, :queries]
