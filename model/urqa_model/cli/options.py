"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DeviceOption = Annotated[str | None, Option(help="cuda, mps or cpu. Default: the best one present.")]
PrecisionOption = Annotated[
    str | None, Option(help="fp32, bf16, fp16, or int8 to evaluate on a CPU. Default: the fastest that the device has.")
]
StudyOut = Annotated[Path, Option(metavar="DIR", help="Write the study here, or resume the one there.")]

PresetOption = Annotated[
    str,
    Option(help="paper, paper-hotpotqa-small, paper-hotpotqa, cpu, warm-up or bundled. The options below change it."),
]
StartOption = Annotated[
    Path | None, Option(metavar="CHECKPOINT", help="Go on from these weights. The encoder and rank must be the same.")
]
EncoderOption = Annotated[
    str | None, Option(help="A BigBird or RoBERTa checkpoint. The paper's is google/bigbird-roberta-base.")
]
NerOption = Annotated[list[str] | None, Option(help="Add the entities of spacy:NAME or flair:NAME. Repeatable.")]
LoraRankOption = Annotated[int | None, Option(help="Train LoRA adapters of this rank; 0 trains every weight.")]
EpochsOption = Annotated[int | None, Option(help="Passes over the training records. Default: the preset's.")]
LearningRateOption = Annotated[float | None, Option(help="The peak learning rate. Default: the preset's.")]
BatchSizeOption = Annotated[int | None, Option(help="Records per update. Default: the preset's.")]
MicroBatchSizeOption = Annotated[int | None, Option(help="Records per forward pass. Lower it to save memory.")]
WorkersOption = Annotated[
    int, Option(min=0, help="Processes that prepare a training's batches. A GPU needs about four.")
]
