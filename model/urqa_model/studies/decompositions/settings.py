"""What a study holds the same in all of its runs."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from urqa.core import UrqaError
from urqa_model.nn.schedule import Count, changed


class StudySettings(Struct, frozen=True, kw_only=True):
    epochs: Count
    learning_rate: Annotated[float, Meta(gt=0)]
    batch_size: Count = 16
    # The share of the training questions that picks the best epoch.
    holdout: float = 0.05
    max_input_tokens: Count = 512
    max_answer_tokens: Count = 32
    # Show each explicit step the whole question too, as appendix A does for zero-shot UnifiedQA.
    with_question: bool = False


class Preset(Struct, frozen=True):
    models: tuple[str, ...]
    settings: StudySettings


PRESETS = {
    # A few hundred questions give about fifty updates, which at the paper's rate would hardly move the model.
    "small": Preset(("google-t5/t5-small",), StudySettings(epochs=3, learning_rate=3e-4)),
    # Appendix A. It names no batch size or length limit.
    "paper": Preset(
        ("google-t5/t5-base", "facebook/bart-base", "allenai/unifiedqa-v2-t5-base-1251000"),
        StudySettings(epochs=5, learning_rate=1e-5),
    ),
}


def preset_with(name: str, **changes: Any) -> Preset:
    """The named preset, with those of `changes` that are not None."""
    if name not in PRESETS:
        raise UrqaError(f"There is no preset called {name!r}. Choose from: {', '.join(PRESETS)}.")
    return Preset(PRESETS[name].models, changed(PRESETS[name].settings, changes))
