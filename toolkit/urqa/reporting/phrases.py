"""A finding, and the pieces that findings are put together from."""

from typing import Literal

from msgspec import Struct

Tone = Literal["warning", "bad", "neutral", "good"]
VERDICTS: dict[Tone, str] = {"warning": "Warning", "bad": "Weakness", "neutral": "No clear weakness", "good": "Sound"}


class Finding(Struct, frozen=True):
    text: str
    detail: str = ""
    tone: Tone = "neutral"
    # Points of change, or for a probe's share points above chance. Larger findings come first.
    size: float = 0
    system: str | None = None
    split: str | None = None
    marks: list[str] = []
    rule: str | None = None
    # What the split changes, what that tests, and which way is good.
    purpose: str = ""
    # In place of the tone's own, for a finding that judges no split.
    heading: str = ""

    @property
    def verdict(self) -> str:
        return self.heading or VERDICTS[self.tone]


def interval(ends: tuple[float, float]) -> str:
    return f"95% interval {ends[0]:z.1f} to {ends[1]:z.1f}"


def points(value: float) -> str:
    return f"{abs(value):.0f} points" if abs(value) >= 9.95 else f"{abs(value):.1f} points"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def p_value(p: float) -> str:
    """With its sign of equality, since the normal approximation cannot tell the smallest values apart."""
    return "≤ 0.001" if p <= 0.001 else f"= {p:.3f}"


def vanishes(strict: float, lenient: float, *, is_clear: bool) -> bool:
    """Whether a clear difference is gone under lenient matching. One that only loses its significance is not."""
    return not is_clear and abs(lenient) < abs(strict) / 2
