"""`train`: from labelled records to a checkpoint of the multi-task model."""

from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from msgspec.structs import replace

from urqa.core import VERSION, Record, UrqaError
from urqa.formats import read_records, records_hash, warn_about_gaps
from urqa.runtime import StrPath, log
from urqa_model.nn.adapters import add_lora, trained_weights
from urqa_model.nn.checkpoint import (
    DESCRIPTION,
    STATE,
    read_checkpoint,
    refuse_foreign_weights,
    save_checkpoint,
    training_into,
)
from urqa_model.nn.loop import fit, new_accelerator
from urqa_model.nn.resume import Saving, training_fingerprint
from urqa_model.readers.multitask.augment.distractors import with_full_contexts
from urqa_model.readers.multitask.description import (
    KIND,
    RANKER,
    Coverage,
    Description,
    Stage,
    TrainingInput,
    current_features,
)
from urqa_model.readers.multitask.encoder import load_base_of, load_pretrained
from urqa_model.readers.multitask.examples import Examples
from urqa_model.readers.multitask.features import Featuriser
from urqa_model.readers.multitask.network import Network
from urqa_model.readers.multitask.selection import Ranker, train_ranker
from urqa_model.readers.multitask.settings import Settings, choose_settings
from urqa_model.readers.multitask.start import Start
from urqa_model.readers.sources import Sources, named_sources


def train(
    sources: Sources,
    out: StrPath,
    *,
    preset: str = "paper",
    start: StrPath | None = None,
    device: str | None = None,
    precision: str | None = None,
    workers: int = 0,
    save_seconds: float = 60,
    **changes: Any,
) -> Description:
    """Train on `sources` and write the checkpoint folder `out`.

    `sources` is a file, a suite or a list of records, several of those, or a mapping from split names to them.
    `changes` replace fields of the preset's `Settings`, as in `tasks="ans,sent", epochs=3`. `start` is a checkpoint
    to go on from. The same call resumes an interrupted training, and returns at once after a finished one.
    """
    settings = choose_settings(preset, changes)
    if Path(settings.encoder).is_dir():
        settings = replace(settings, encoder=str(Path(settings.encoder).resolve()))
    records, inputs = _read(sources)
    _check_labels(records, settings)
    begun = Start(start, settings) if start else None
    stages = begun.stages if begun else []
    accelerator = new_accelerator(device, precision)
    if finished := _finished(Path(out), settings, inputs, stages):
        return finished
    with training_into(out, is_main=accelerator.is_main_process):
        # Another training may have ended since the first look.
        finished = _finished(Path(out), settings, inputs, stages)
        return finished or _train(records, inputs, out, settings, begun, accelerator, workers, save_seconds)


def _train(
    records: list[Record],
    inputs: list[TrainingInput],
    out: StrPath,
    settings: Settings,
    start: Start | None,
    accelerator: Accelerator,
    workers: int,
    save_seconds: float,
) -> Description:
    pretrained = load_base_of(start.checkpoint) if start else load_pretrained(settings.encoder)
    positions = pretrained.bigbird.config.max_position_embeddings
    featurise = Featuriser(pretrained.tokenizer, max_tokens=positions, ner=settings.ner)
    filled = with_full_contexts(records) if "distractors" in settings.augment else records
    ranker = train_ranker(filled, settings.seed, settings.most_paragraphs)
    examples = Examples(filled, settings, ranker, featurise)
    coverage, longest = examples.survey()
    description = Description(
        urqa_version=VERSION,
        settings=settings,
        encoder_fingerprint=pretrained.fingerprint,
        relations=examples.relations,
        inputs=inputs,
        coverage=coverage,
        judges_answerability=any(record.answerable is False for record in records),
        longest_input=max(longest, start.checkpoint.model.longest_input if start else 0),
        device=accelerator.device.type,
        precision=accelerator.mixed_precision.replace("no", "fp32"),
        earlier=start.stages if start else [],
    )
    if accelerator.is_main_process:
        _report(coverage)
    torch.manual_seed(settings.seed)
    network = Network(pretrained, settings, len(examples.relations))
    if settings.lora_rank:
        add_lora(network.encoder, settings.lora_rank)
    if start:
        start.load_into(network, examples.relations)
    identity = [settings.identity(), inputs, description.encoder_fingerprint, *description.earlier]
    fingerprint = training_fingerprint(identity, pretrained.base)
    fit(
        network,
        examples.batch,
        size=len(examples),
        schedule=settings,
        accelerator=accelerator,
        saving=Saving(Path(out, STATE), fingerprint, save_seconds),
        workers=workers,
    )
    if accelerator.is_main_process:
        save_checkpoint(
            out,
            kind=KIND,
            features=current_features(),
            base=pretrained.base,
            model=description,
            weights=_weights(network, ranker),
            trained_on=records,
            started_from=start.checkpoint if start else None,
        )
        Path(out, STATE).unlink(missing_ok=True)
    accelerator.wait_for_everyone()
    return description


def _read(sources: Sources) -> tuple[list[Record], list[TrainingInput]]:
    records: list[Record] = []
    inputs = []
    for name, source in named_sources(sources):
        read = read_records(source)
        warn_about_gaps(read, name)
        usable = [record for record in read if record.labelled or record.answerable is False]
        if not usable:
            raise UrqaError(f"{name} has no answers, so it cannot be trained on. Is it a test file?")
        records += usable
        inputs.append(TrainingInput(name, len(usable), records_hash(usable)))
    return records, inputs


def _check_labels(records: list[Record], settings: Settings) -> None:
    if not any(record.gold for record in records):
        raise UrqaError("No training record has a supporting fact in its context, and the paragraph ranker needs some.")
    if "ent" in settings.tasks and not any(record.evidences for record in records):
        raise UrqaError(
            "The entity task needs evidence triples, and no training record has any. "
            "Use --tasks ans,sent, or for HotpotQA --preset paper-hotpotqa."
        )


def _finished(out: Path, settings: Settings, inputs: list[TrainingInput], earlier: list[Stage]) -> Description | None:
    """The checkpoint in `out`, if it is the result of this very training. Any other is never replaced."""
    if (out / DESCRIPTION).exists():
        description = read_checkpoint(out, KIND, Description).model
        if (description.settings, description.inputs, description.earlier) != (settings, inputs, earlier):
            raise UrqaError(
                f"{out} holds a checkpoint from other data or settings. Delete it or choose another folder."
            )
        log.info("%s already holds the result of this training.", out)
        return description
    refuse_foreign_weights(out)
    return None


def _report(coverage: Coverage) -> None:
    total = f"{coverage.records:,}"
    if count := coverage.answers_without_span:
        log.warning('%s of %s answers have no span in the context, and are taught as "no answer".', f"{count:,}", total)
    if count := coverage.truncated:
        log.warning("%s of %s records are longer than the encoder allows, and are cut.", f"{count:,}", total)
    if coverage.triples:
        share = 100 * coverage.reachable_triples / coverage.triples
        log.info("The entity mentions reach %.1f%% of %s gold triples.", share, f"{coverage.triples:,}")


def _weights(network: Network, ranker: Ranker) -> dict[str, torch.Tensor]:
    """Adapters are stored in fp16, which halves their size. A fully tuned encoder keeps its precision."""
    dtype = torch.float16 if network.settings.lora_rank else torch.float32
    weights = {name: weight.to(dtype) for name, weight in trained_weights(network).items()}
    return weights | {RANKER + name: weight for name, weight in ranker.state_dict().items()}
