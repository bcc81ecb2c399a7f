"""What a system says about one record."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from urqa.core.record import Record, Triple

# How many of the retrieved passages a retrieval score looks at.
DEPTHS = (2, 5, 10)


class Prediction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A task that the system does not attempt is None, and scores null rather than zero."""

    answer: str | None = None
    # Supporting sentences as (title, sentence index), as the official scorers take them.
    facts: list[tuple[str, int]] | None = None
    # Supporting paragraphs by position, for records without sentence boundaries.
    paragraphs: list[int] | None = None
    evidence: list[Triple] | None = None
    answerable: bool | None = None
    # The ids or titles of the passages that were retrieved, best first.
    retrieved: list[str] | None = None

    # Readable steps that led to the answer; the report shows them.
    trace: list[str] | None = None
    # An LLM's reply as it came.
    raw: str | None = None
    # Short labels, such as "truncated" or "unparsed", that a run counts and reports per split.
    flags: list[str] | None = None
    # `Reader.adapted` at the time, so that a resumed run keeps to it. Only a run's journal holds this.
    adapted: dict[str, str] | None = None
    # The tokens of the prompt and of the reply, as the server counted them. Only a run's journal holds these too.
    tokens: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    """The system gave no prediction, as when a request fails. It is not a wrong answer: the run is incomplete."""

    reason: str


def support_of(
    record: Record, places: Iterable[tuple[int, int | None]]
) -> tuple[list[tuple[str, int]] | None, list[int] | None]:
    """A prediction's `facts` and `paragraphs` from (paragraph, sentence) positions. The one not in use is None."""
    if not record.segmented:
        return None, list(dict.fromkeys(at for at, _ in places))
    facts = ((record.paragraphs[at].title, sentence) for at, sentence in places if sentence is not None)
    return list(dict.fromkeys(facts)), None
