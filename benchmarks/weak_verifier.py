"""A small model as the verifier of the strong LLM's drafts, for docs/annotate.md.

python -m benchmarks.weak_verifier ask NAME MODEL ENDPOINT [--limit N]   verify the set's drafts, where not yet done
python -m benchmarks.weak_verifier count NAME                            its verdicts beside the strong verifier's

NAME is hotpotqa or musique. A verdict may rest on an alias that the strong verifier added, since the drafts are
recovered from its annotations.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from unittest.mock import patch

import typer
from msgspec.structs import replace

import urqa
from benchmarks.annotate import STORED, sources
from urqa import Record
from urqa.annotating import blind, by_rule
from urqa.annotating.rounds import Rounds
from urqa.chains.verify import SEVERAL, UNSTATED
from urqa.core.annotation import Annotation, Rewrite
from urqa.core.chain import NOT_CHECKED
from urqa.formats.annotations import read_annotations

# What the strong verifier said. Any other doubt comes from the code's checks.
VERDICTS = (None, blind.DISAGREES, blind.UNCLEAR, blind.ELSEWHERE, SEVERAL, UNSTATED)

app = typer.Typer()


def drafts(name: str) -> dict[str, Annotation]:
    """The set's annotations as they were before the blind requests."""

    def unchecked(rewrite: blind.R) -> blind.R:
        return replace(rewrite, doubt=NOT_CHECKED) if rewrite.doubt in VERDICTS else rewrite

    stored = _stored(name)
    made = {}
    for record in sources(name):
        old = stored[record.key]
        inversion = old.inversion and unchecked(old.inversion)
        draft = replace(old, hops=list(map(unchecked, old.hops)), inversion=inversion, renamed=None)
        made[record.key] = by_rule.with_rules(record, draft)
    return made


@app.command()
def ask(name: str, model: str, endpoint: str, limit: int | None = None) -> None:
    written = drafts(name)

    def recovered(_: Rounds, records: Sequence[Record]) -> list[Annotation]:
        return [written[record.key] for record in records]

    models = {"model": read_annotations(STORED / f"{name}.jsonl")[0].writer.model, "verifier": model}
    with patch.object(Rounds, "_drafts", recovered):
        out = STORED / f"{name}-small-verifier.jsonl"
        print(urqa.annotate(sources(name), out, **models, endpoint=endpoint, limit=limit, concurrency=1))


@app.command()
def count(name: str) -> None:
    written, strong, small = drafts(name), _stored(name), _stored(f"{name}-small-verifier")
    verdicts: Counter[tuple[bool, bool]] = Counter()
    for key, annotation in small.items():
        for draft, theirs, ours in zip(*map(_rewrites, (written[key], strong[key], annotation)), strict=True):
            if draft.doubt == NOT_CHECKED:
                verdicts[theirs.doubt is None, ours.doubt is None] += 1
                if theirs.doubt and not ours.doubt:
                    print(f"Only the small model verified: {ours.question} {ours.answer} ({theirs.doubt})")
    print(f"{len(small)} questions have {verdicts.total()} new ones.")
    for passed, verb in ((True, "verified"), (False, "rejected")):
        total = verdicts[passed, True] + verdicts[passed, False]
        print(f"Of the {total} that the strong verifier {verb}, the small one verified {verdicts[passed, True]}.")


def _stored(name: str) -> dict[str, Annotation]:
    return {entry.id: entry.annotation for entry in read_annotations(STORED / f"{name}.jsonl")[1]}


def _rewrites(annotation: Annotation) -> Iterator[Rewrite]:
    return filter(None, (*annotation.hops, annotation.inversion))


if __name__ == "__main__":
    app()
