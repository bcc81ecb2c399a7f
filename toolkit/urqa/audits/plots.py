"""The plots of position bias, after figures 2 and 5 of Ho et al. (2023)."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from urqa.audits.position import Position

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DARK, _LIGHT, _INK = "#2f5d9b", "#c9d6e8", "#1c2430"
_STYLE = {
    "font.size": 10,
    "text.color": _INK,
    # Names come from the data: a dollar sign in one is not a formula.
    "text.parse_math": False,
    "svg.hashsalt": "urqa",
}
_LONGEST_LABEL = 44
_MOST_BARS = 120

_Bars = dict[str, tuple[float, float]]


def position_plots(positions: Mapping[str, Position], format: str, *, by_type: Sequence[str]) -> dict[str, bytes]:
    """Images by name, of the splits that have the figures. Those in `by_type` are also shown by question type."""
    overall: _Bars = {}
    types: _Bars = {}
    predictor: _Bars = {}
    for name, position in positions.items():
        if position.first_sentence_share is not None:
            overall[name] = _halves(position.first_sentence_share)
        if position.position_only is not None and position.chance is not None:
            predictor[name] = position.position_only, position.chance
    for name in by_type:
        position = positions[name]
        # The paper's two groups, where they are more than the types again.
        groups = {f"{group} (all types)": shares for group, shares in position.by_group.items()}
        for type, shares in (position.by_type | groups if len(position.by_type) > 2 else position.by_type).items():
            types[f"{name}: {type}" if len(by_type) > 1 else type] = _halves(shares.first_sentence_share or 0)
    bases = sorted({position.basis for position in positions.values() if position.facts}, reverse=True)
    sought = "Answer sentence" if bases == ["answer sentences"] else "Supporting sentence"
    facts = f"{' or '.join(bases).capitalize()} (%)", ("first sentence", "other sentences"), True
    plots = {
        "position": (overall, *facts),
        "position-predictor": (predictor, f"{sought} found (%)", ("position only", "chance"), False),
        "position-by-type": (types, *facts),
    }
    return {name: _draw(*plot, format) for name, plot in plots.items() if plot[0]}


def _halves(share: float) -> tuple[float, float]:
    return share, 100 - share


def _draw(bars: _Bars, axis_label: str, legend: tuple[str, str], stacked: bool, format: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    labels = [_shortened(label) for label in list(bars)[:_MOST_BARS]]
    firsts, seconds = zip(*list(bars.values())[:_MOST_BARS], strict=True)
    rows = range(len(labels))
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        width = 4 + 0.075 * max(20, *map(len, labels))
        figure = Figure(figsize=(width, 1.1 + len(rows) * (0.32 if stacked else 0.5)), layout="constrained")
        axes = figure.subplots()
        if stacked:
            first = axes.barh(rows, firsts, 0.7, color=_DARK)
            second = axes.barh(rows, seconds, 0.7, left=firsts, color=_LIGHT)
        else:
            first = axes.barh([row - 0.2 for row in rows], firsts, 0.38, color=_DARK)
            second = axes.barh([row + 0.2 for row in rows], seconds, 0.38, color=_LIGHT)
        for drawn, values, colour in ((first, firsts, "white"), (second, seconds, _INK)):
            texts = [f"{value:.1f}" if value >= 6 else "" for value in values]
            axes.bar_label(drawn, texts, label_type="center", color=colour, fontsize=9)
        axes.set_yticks(rows, labels)
        axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xlabel=axis_label)
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        figure.legend((first[0], second[0]), legend, loc="outside upper right", ncols=2, frameon=False)
        return image_of(figure, format, dpi=200)


def image_of(figure: "Figure", format: str, *, dpi: int) -> bytes:
    image = io.BytesIO()
    # Without a date, the same figures give the same bytes.
    figure.savefig(image, format=format, dpi=dpi, metadata={"Date": None} if format == "svg" else None)
    return image.getvalue()


def _shortened(label: str) -> str:
    label = "".join(character if character.isprintable() else " " for character in label)
    return label if len(label) <= _LONGEST_LABEL else f"{label[:20]}…{label[21 - _LONGEST_LABEL :]}"
