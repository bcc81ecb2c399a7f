"""A sequence-to-sequence model that answers, and learns to answer, by one strategy."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from urqa.core import UrqaError
from urqa.runtime import track
from urqa_model.nn.batching import by_length, padded
from urqa_model.nn.hub import from_hub, quiet_transformers
from urqa_model.nn.loop import OwnLoss, fit, new_accelerator
from urqa_model.nn.runtime import Runtime, pick_runtime
from urqa_model.nn.schedule import Schedule
from urqa_model.steps.executor import Turn, execute
from urqa_model.studies.decompositions.data import Example
from urqa_model.studies.decompositions.results import Asked, Trial
from urqa_model.studies.decompositions.settings import StudySettings
from urqa_model.studies.decompositions.strategies import STRATEGIES, operator_tokens

# Padded input tokens in one pass, when answering and when training. A CPU pays for padding, so it takes small ones.
_GPU_TOKENS, _CPU_TOKENS = (32768, 8192), (4096, 768)
_IGNORED_LABEL = -100

Tokens = list[int]


def study_runtime(device: str | None, precision: str | None) -> Runtime:
    """As `pick_runtime`, but never fp16, in which T5's activations overflow."""
    if precision == "fp16":
        raise UrqaError("The study cannot run in fp16, because T5 overflows in it. Choose bf16 or fp32.")
    runtime = pick_runtime(device, precision)
    if runtime.precision != "fp16":
        return runtime
    return Runtime(runtime.device, "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32")


class Seq2SeqAnswerer:
    def __init__(self, trial: Trial, settings: StudySettings, runtime: Runtime) -> None:
        config = from_hub(AutoConfig, trial.model)
        if not config.is_encoder_decoder:
            raise UrqaError(f"{trial.model} is a {config.model_type} model. Give a seq2seq one, such as T5 or BART.")
        torch.manual_seed(trial.seed)
        self._tokenizer = from_hub(AutoTokenizer, trial.model)
        self._model = from_hub(AutoModelForSeq2SeqLM, trial.model).to(runtime.device, torch.float32).eval()
        self._trial, self._settings, self._runtime = trial, settings, runtime
        self._strategy = STRATEGIES[trial.strategy]
        self._answering_tokens, self._training_tokens = _GPU_TOKENS if runtime.device.type == "cuda" else _CPU_TOKENS

    def answer(self, examples: Sequence[Example]) -> tuple[list[list[Asked]], int]:
        """Each example's steps as asked and answered, and how many examples had an input cut short."""
        asked: list[list[Asked]] = [[] for _ in examples]
        truncated: set[int] = set()

        def ask(turns: list[Turn[str]]) -> list[str]:
            inputs, cut = self._inputs(examples, turns)
            answers = self._generate(inputs)
            truncated.update(turns[position].plan for position in cut)
            for turn, answer in zip(turns, answers, strict=True):
                question = self._strategy.question(examples[turn.plan], turn, self._trial.seed)
                asked[turn.plan].append(Asked(question, answer))
            return answers

        execute([self._strategy.plan(example) for example in examples], ask)
        return asked, len(truncated)

    def fine_tune(self, examples: Sequence[Example]) -> int:
        """Train, and keep the epoch with the lowest loss on the first few examples, which are held out. Returns it."""
        settings = self._settings
        held = round(settings.holdout * len(examples))
        holdout, examples = examples[:held], examples[held:]
        if self._strategy.operators:
            self._add_tokens(sorted({token for example in examples for token in operator_tokens(example.steps)}))
        inputs, targets = self._last_inputs(examples), self._targets(examples)
        best_loss, best_epoch, best_weights = math.inf, settings.epochs, None

        def after_epoch(epoch: int) -> None:
            nonlocal best_loss, best_epoch, best_weights
            if holdout and (loss := self._holdout_loss(holdout)) < best_loss:
                best_loss, best_epoch = loss, epoch
                best_weights = {name: weight.to("cpu", copy=True) for name, weight in self._model.state_dict().items()}
            if epoch < settings.epochs:
                inputs[:] = self._last_inputs(examples)

        fit(
            OwnLoss(self._model),
            lambda _, part: self._labelled(inputs, targets, part),
            size=len(examples),
            schedule=Schedule(
                epochs=settings.epochs,
                learning_rate=settings.learning_rate,
                batch_size=settings.batch_size,
                seed=self._trial.seed,
            ),
            accelerator=new_accelerator(str(self._runtime.device), self._runtime.precision),
            divide=partial(self._divided, inputs, targets),
            after_epoch=after_epoch,
        )
        if best_weights is not None:
            self._model.load_state_dict(best_weights)
        return best_epoch

    @torch.no_grad()
    def _holdout_loss(self, examples: Sequence[Example]) -> float:
        inputs, targets = self._last_inputs(examples), self._targets(examples)
        parts = self._divided(inputs, targets, list(range(len(examples))))
        with self._autocast():
            return sum(
                share * self._model(**self._labelled(inputs, targets, part)).loss.item() for share, part in parts
            )

    def _last_inputs(self, examples: Sequence[Example]) -> list[Tokens]:
        """The input of each example's last step, the only one with a label. The model answers the steps before it."""
        plans = [self._strategy.plan(example) for example in examples]

        def ask(turns: list[Turn[str]]) -> list[str]:
            earlier = [turn for turn in turns if not turn.is_last]
            answers = iter(self._generate(self._inputs(examples, earlier)[0]) if earlier else ())
            return ["" if turn.is_last else next(answers) for turn in turns]

        answers = execute(plans, ask)
        return self._inputs(examples, [Turn(at, plan, tuple(answers[at][:-1])) for at, plan in enumerate(plans)])[0]

    def _inputs(self, examples: Sequence[Example], turns: list[Turn[str]]) -> tuple[list[Tokens], list[int]]:
        """The tokens of each turn, and the positions of the turns that were too long and lost their end."""
        texts = [self._text(examples[turn.plan], turn) for turn in turns]
        limit = self._settings.max_input_tokens
        inputs = self._tokenizer(texts, verbose=False)["input_ids"]
        cut = [position for position, tokens in enumerate(inputs) if len(tokens) > limit]
        for position in cut:
            inputs[position] = self._tokenizer(texts[position], truncation=True, max_length=limit)["input_ids"]
        return inputs, cut

    def _text(self, example: Example, turn: Turn[str]) -> str:
        question = self._strategy.question(example, turn, self._trial.seed)
        context = self._strategy.context(example, turn)
        if self._settings.with_question and self._strategy.explicit:
            context = f"{example.question} {context}"
        # UnifiedQA was trained on lower-case text with a backslash and an n between its parts, and T5 on SQuAD so.
        if "unifiedqa" in self._trial.model.lower():
            return f"{question} \\n {context}".lower()
        return f"question: {question} context: {context}"

    @torch.no_grad()
    def _generate(self, inputs: list[Tokens]) -> list[str]:
        # Plain greedy decoding, whatever a model's own defaults are: a summariser's would forbid short answers.
        greedy = {"num_beams": 1, "do_sample": False, "min_length": 0, "no_repeat_ngram_size": 0}
        answers: dict[int, str] = {}
        for batch in track(list(by_length(list(map(len, inputs)), self._answering_tokens)), "Batches of questions"):
            with self._autocast(), quiet_transformers():
                given = self._padded([inputs[position] for position in batch])
                tokens = self._model.generate(**given, **greedy, max_new_tokens=self._settings.max_answer_tokens)
            texts = self._tokenizer.batch_decode(tokens.tolist(), skip_special_tokens=True)
            answers.update(zip(batch, texts, strict=True))
        return [answers[position].strip() for position in range(len(inputs))]

    def _targets(self, examples: Sequence[Example]) -> list[Tokens]:
        texts, limit = [example.target for example in examples], self._settings.max_answer_tokens
        return list(self._tokenizer(text_target=texts, truncation=True, max_length=limit)["input_ids"])

    def _divided(self, inputs: list[Tokens], targets: list[Tokens], batch: list[int]) -> list[tuple[float, list[int]]]:
        """Parts of like length, each with its share of the answer tokens, over which the loss is a mean."""
        total = sum(len(targets[at]) for at in batch)
        parts = [
            [batch[at] for at in part] for part in by_length([len(inputs[at]) for at in batch], self._training_tokens)
        ]
        return [(sum(len(targets[at]) for at in part) / total, part) for part in parts]

    def _labelled(self, inputs: list[Tokens], targets: list[Tokens], part: Sequence[int]) -> dict[str, Any]:
        labels = padded([targets[at] for at in part], _IGNORED_LABEL).to(self._runtime.device)
        return {**self._padded([inputs[at] for at in part]), "labels": labels, "use_cache": False}

    def _add_tokens(self, tokens: list[str]) -> None:
        """Operators get tokens of their own only where they are trained. A zero-shot model reads them as words."""
        self._tokenizer.add_tokens(tokens, special_tokens=True)
        if len(self._tokenizer) > self._model.get_input_embeddings().num_embeddings:
            with quiet_transformers():
                self._model.resize_token_embeddings(len(self._tokenizer))

    def _padded(self, rows: list[Tokens]) -> dict[str, torch.Tensor]:
        ids, mask = padded(rows, self._tokenizer.pad_token_id), padded([[1] * len(row) for row in rows])
        return {"input_ids": ids.to(self._runtime.device), "attention_mask": mask.to(self._runtime.device)}

    def _autocast(self) -> Any:
        return torch.autocast(self._runtime.device.type, torch.bfloat16, enabled=self._runtime.precision == "bf16")
