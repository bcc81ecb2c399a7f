"""Everything that decides what a training produces, and the named presets."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta
from msgspec.structs import asdict, replace

from urqa.core import UrqaError
from urqa_model.nn.schedule import Schedule, changed

Task = Literal["ans", "sent", "ent"]
Augmentation = Literal[
    "triple-questions", "link-questions", "pair-questions", "drills", "inversions", "swaps", "distractors"
]
AUGMENTATIONS = get_args(Augmentation)
Amount = Annotated[float, Meta(ge=0)]


class Settings(Schedule, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults are those of appendix B.1 of the paper, with the 20 epochs of the authors' code."""

    epochs: Annotated[int, Meta(ge=1)] = 20
    learning_rate: Annotated[float, Meta(gt=0)] = 3e-5
    encoder: str = "google/bigbird-roberta-base"
    tasks: tuple[Task, ...] = ("ans", "sent", "ent")
    # Taggers whose entities are added to those of the rules.
    ner: tuple[str, ...] = ()
    # 0 fine-tunes every weight.
    lora_rank: Annotated[int, Meta(ge=0)] = 0
    # How much of the adapters a reader applies. Less than all brings back some of what the base model knew.
    adapter_share: Annotated[float, Meta(gt=0, le=1)] = 1
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.1
    answer_weight: Amount = 1
    sentence_weight: Amount = 4
    entity_weight: Amount = 15
    # Whether a record's entity loss is the sum over its pairs, not their mean. Short trainings need the sum.
    sum_pairs: bool = False
    # Whether to train on the gold paragraphs alone, as the paper does for HotpotQA-small.
    gold_paragraphs: bool = False
    # How many paragraphs selection may keep.
    most_paragraphs: Annotated[int, Meta(ge=2)] = 5
    augment: tuple[Augmentation, ...] = ()
    # With those augmentations: how many new questions an epoch has for each training record.
    triple_questions: Amount = 4
    link_questions: Amount = 2
    pair_questions: Amount = 1
    drills: Amount = 1
    # How many times an epoch has each training record itself.
    repeats: Annotated[int, Meta(ge=0)] = 1

    def identity(self) -> dict[str, Any]:
        """What an unfinished training is known by. The states of urqa 0.1.0 were stored without the later fields."""
        later = {name: getattr(Settings(), name) for name in ("most_paragraphs", "pair_questions", "drills", "repeats")}
        return {name: value for name, value in asdict(self).items() if (name, value) not in later.items()}


_LORA = Settings(
    encoder="deepset/tinyroberta-squad2",
    epochs=3,
    learning_rate=4e-4,
    batch_size=8,
    lora_rank=16,
    dropout=0,
    sentence_weight=10,
    entity_weight=0.5,
    sum_pairs=True,
)

PRESETS = {
    "paper": Settings(),
    "paper-hotpotqa-small": Settings(gold_paragraphs=True),
    "paper-hotpotqa": Settings(tasks=("ans", "sent"), sentence_weight=7),
    "cpu": _LORA,
    "warm-up": replace(
        _LORA, tasks=("ans",), epochs=6, batch_size=32, micro_batch_size=32, augment=("drills",), drills=5, repeats=0
    ),
    "bundled": replace(
        _LORA,
        epochs=2,
        learning_rate=3e-4,
        batch_size=16,
        lora_rank=48,
        adapter_share=0.8,
        most_paragraphs=7,
        augment=tuple(name for name in AUGMENTATIONS if name != "drills"),
        triple_questions=2,
        link_questions=0.1,
        pair_questions=0.15,
    ),
}


def choose_settings(preset: str, changes: dict[str, Any]) -> Settings:
    """A preset with `changes`, checked. A change of None is no change."""
    if preset not in PRESETS:
        raise UrqaError(f"Unknown preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    lists = {}
    for name, known in (("tasks", get_args(Task)), ("augment", AUGMENTATIONS)):
        given = getattr(PRESETS[preset], name) if changes.get(name) is None else changes[name]
        chosen = given.split(",") if isinstance(given, str) else given
        chosen = {each.strip() for each in chosen} - {"", "none"}
        if unknown := sorted(chosen.difference(known)):
            raise UrqaError(f"Unknown {name} value {unknown[0]!r}. Choose from: {', '.join(known)}.")
        lists[name] = [each for each in known if each in chosen]
    if "ans" not in lists["tasks"]:
        raise UrqaError("The tasks must include ans. Choose ans, ans,sent, ans,ent or ans,sent,ent.")
    return changed(PRESETS[preset], changes | lists)
