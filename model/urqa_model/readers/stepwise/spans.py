"""The span model: given a question and one paragraph, the likeliest answers with their probabilities."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from urqa.runtime import Digest
from urqa_model.nn.adapters import load_trained
from urqa_model.nn.batching import by_length, padded
from urqa_model.nn.checkpoint import Base
from urqa_model.nn.hub import checked_base, from_hub, revision_of
from urqa_model.nn.recent import Recent
from urqa_model.nn.runtime import Runtime
from urqa_model.readers.stepwise.findings import Request, Span

_WINDOW, _OVERLAP = 512, 96
# A token is at least a byte, so this leaves every window room for the paragraph.
_QUESTION_BYTES = 300
_LONGEST_ANSWER = 40
_CANDIDATES = 10
_BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 32768}
_CACHED = 100_000


def load_base(name: str, trained_on: Base | None = None) -> tuple[Any, Any, Base]:
    """An extractive model's tokenizer and network, and what identifies it. It must be `trained_on`, if given."""
    revision = revision_of(name, trained_on)
    network = from_hub(AutoModelForQuestionAnswering, name, revision)
    return from_hub(AutoTokenizer, name, revision), network, checked_base(name, revision, network, trained_on)


def encode(tokenizer: Any, requests: Sequence[Request]) -> Any:
    """Each request as one window of tokens, or several for a long paragraph."""
    return tokenizer(
        [question.encode()[:_QUESTION_BYTES].decode(errors="ignore") for question, _ in requests],
        [text for _, text in requests],
        truncation="only_second",
        max_length=_WINDOW,
        stride=_OVERLAP,
        return_overflowing_tokens=True,
    )


def window_inputs(windows: Sequence[Any], tokenizer: Any) -> dict[str, Tensor]:
    """The model's inputs for a batch of windows."""
    columns = {
        "input_ids": padded([window.ids for window in windows], tokenizer.pad_token_id),
        "attention_mask": padded([window.attention_mask for window in windows]),
        "token_type_ids": padded([window.type_ids for window in windows]),
    }
    return {name: columns[name] for name in tokenizer.model_input_names}


class SpanModel:
    """Reads requests in batches of like length, and remembers them: the splits of a suite repeat most hops."""

    def __init__(self, base: str, trained_on: Base | None, weights: dict[str, Tensor], runtime: Runtime) -> None:
        self._tokenizer, network, _ = load_base(base, trained_on)
        load_trained(network, weights)
        self._network = network.to(runtime.device, runtime.dtype).eval()
        self._device = runtime.device
        self._cache = Recent[list[Span]](_CACHED)

    def __call__(self, requests: Sequence[Request]) -> list[list[Span]]:
        keys = [str(Digest("\n".join(request).encode())) for request in requests]
        known = {key: spans for key in keys if (spans := self._cache.get(key)) is not None}
        if new := {key: request for key, request in zip(keys, requests, strict=True) if key not in known}:
            for key, spans in zip(new, self._read(list(new.values())), strict=True):
                known[key] = self._cache.put(key, spans)
        return [known[key] for key in keys]

    def _read(self, requests: list[Request]) -> list[list[Span]]:
        encoded = encode(self._tokenizer, requests)
        logits = dict(self._logits(encoded.encodings))
        windows: list[list[int]] = [[] for _ in requests]
        for window, request in enumerate(encoded["overflow_to_sample_mapping"]):
            windows[request].append(window)
        return [
            _best_spans(text, [encoded.encodings[window] for window in own], torch.cat([logits[w] for w in own]))
            for (_, text), own in zip(requests, windows, strict=True)
        ]

    def _logits(self, windows: Sequence[Any]) -> Iterator[tuple[int, Tensor]]:
        """Each window's position with its start and end scores, a row for each token."""
        for batch in by_length(list(map(len, windows)), _BATCH_TOKENS[self._device.type]):
            inputs = window_inputs([windows[position] for position in batch], self._tokenizer)
            with torch.inference_mode():
                output = self._network(**{name: tensor.to(self._device) for name, tensor in inputs.items()})
            scores = torch.stack([output.start_logits, output.end_logits], dim=-1).float().cpu()
            yield from ((position, row[: len(windows[position])]) for position, row in zip(batch, scores, strict=True))


def _best_spans(text: str, windows: Sequence[Any], logits: Tensor) -> list[Span]:
    """The likeliest spans of whole words. What the model gives to "no answer" is missing from their probabilities."""
    offsets = [
        offset if part == 1 else None
        for window in windows
        for offset, part in zip(window.offsets, window.sequence_ids, strict=True)
    ]
    likeliest = logits.softmax(dim=0).T.topk(min(_CANDIDATES + 2, len(offsets)))
    (firsts, lasts), (opens, closes) = likeliest.indices.tolist(), likeliest.values.tolist()
    found: dict[tuple[int, int], float] = {}
    for (first, opens_here), (last, closes_here) in product(
        zip(firsts, opens, strict=True), zip(lasts, closes, strict=True)
    ):
        opening, closing = offsets[first], offsets[last]
        if not opening or not closing or not 0 <= last - first < _LONGEST_ANSWER:
            continue
        if place := _whole_words(text, opening[0], closing[1]):
            found[place] = found.get(place, 0.0) + opens_here * closes_here
    ranked = sorted(found.items(), key=lambda item: -item[1])[:_CANDIDATES]
    return [Span(start, end, probability) for (start, end), probability in ranked]


def _whole_words(text: str, start: int, end: int) -> tuple[int, int] | None:
    start += len(text[start:end]) - len(text[start:end].lstrip())
    if not any(letter.isalnum() for letter in text[start:end]):
        return None
    while start and text[start - 1 : start + 1].isalpha():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalpha():
        end += 1
    return start, end
