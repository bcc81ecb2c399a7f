"""`annotate`: an LLM writes each question's chain down, code checks it, and blind requests verify it."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from urqa.annotating.by_rule import why_not_to_ask
from urqa.annotating.drafts import CUT_OFF
from urqa.annotating.rounds import Rounds
from urqa.core.annotation import Annotation
from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.core.seeded import drawn
from urqa.formats.annotations import Entry, Header, Prompted, content_hash, read_annotations, write_annotations
from urqa.formats.records import Source, no_paragraphs, read_records, source_name
from urqa.llm.access import Access, Model
from urqa.llm.params import more_room, shown_params
from urqa.llm.prompt import Prompt
from urqa.runtime.files import StrPath, partial_path
from urqa.runtime.logs import log
from urqa.runtime.parallel import for_each
from urqa.suites.manifest import checked

# In tokens: four hops with their names take about 700.
_ROOM = 2048


class Annotated(Struct, kw_only=True):
    """What `annotate` wrote about the input's questions."""

    path: Path
    questions: int
    # The requests behind the annotations that this call made, whether their replies were new or stored.
    requests: int
    # Questions whose hops are all verified, then verified hops and inversions.
    chains: int
    hops: int
    inversions: int
    # By what it is about ("question", "hop", "inversion" or "renaming"), why something was left out, and how often.
    skipped: dict[str, dict[str, int]]
    # Why requests failed. Calling again asks them again.
    failures: dict[str, int]


def annotate(
    source: Source,
    out: StrPath,
    *,
    model: str,
    verifier: str | None = None,
    prompt: StrPath | None = None,
    verifier_prompt: StrPath | None = None,
    limit: int | None = None,
    yes: bool = False,
    **access: Any,
) -> Annotated:
    """Write the file `out`, which the functions that build splits take as `annotations`.

    `access` is `endpoint=URL` or `batch=DIR`, with the other fields of `urqa.llm.Access`. With `batch`, this raises
    `RepliesAwaited` until every reply is there. `verifier` is the model of the blind requests, by default `model`.
    `prompt` and `verifier_prompt` are Jinja templates in place of the bundled ones. `limit` takes the same questions as
    in `evaluate`. More than 5,000 requests to a server need `yes`. What `out` already holds is not asked again.
    """
    reached = Access(**access)
    writer = reached.model(model, _ROOM)
    rounds = Rounds(
        writer,
        writer if verifier in (None, model) else reached.model(verifier or model, _ROOM),
        Prompt(prompt, "annotate"),
        Prompt(verifier_prompt, "verify"),
        yes,
    )
    records, entries = _chosen(source, limit), _earlier(Path(out), _header(rounds))
    asked = []
    for record, new in zip(records, for_each(partial(_new_entry, entries), records), strict=True):
        if new:
            entries[record.key] = new
            asked += [record] * (new.annotation.skipped is None)
    for record, annotation in zip(asked, rounds.annotations(asked), strict=True):
        entries[record.key] = Entry(record.key, entries[record.key].hash, annotation, record.key in rounds.incomplete)
    result = _summary(Path(out), [entries[record.key].annotation for record in records], rounds)
    if cut := sum(reasons.get(CUT_OFF, 0) for reasons in result.skipped.values()):
        advice = f"cut off at the token limit. For more room, give {more_room(writer.fields)}"
        if 2 * cut > rounds.requests > 0:
            raise UrqaError(f"Most replies were {advice}.")
        log.warning("%s replies were %s and another --out.", f"{cut:,}", advice)
    write_annotations(out, _header(rounds), entries.values())
    return result


def _chosen(source: Source, limit: int | None) -> list[Record]:
    if limit is not None and limit < 1:
        raise UrqaError(f"--limit is {limit}. Give a number of questions, 1 or more.")
    records, name = read_records(checked(source)), source_name(source)
    if not any(record.paragraphs for record in records):
        raise no_paragraphs(name, records[0])
    if not any(record.labelled for record in records):
        raise UrqaError(f"{name} has no answers, and a chain is checked against its question's answer.")
    kept = set(drawn({record.id for record in records}, 0)[:limit])
    return [record for record in records if record.id in kept]


def _new_entry(earlier: Mapping[str, Entry], record: Record) -> Entry | None:
    """None if the earlier entry stands. Otherwise one that says why nothing is asked, or that is still empty."""
    old, hash = earlier.get(record.key), content_hash(record)
    if old and old.hash == hash and not old.incomplete:
        return None
    return Entry(record.key, hash, Annotation(skipped=why_not_to_ask(record)))


def _header(rounds: Rounds) -> Header:
    def asked(model: Model, prompt: Prompt) -> Prompted:
        return Prompted(
            model=model.model, params=shown_params(model.fields), prompt_hash=prompt.hash, prompt=prompt.source
        )

    return Header(
        urqa="annotations",
        writer=asked(rounds.writer, rounds.prompt),
        verifier=asked(rounds.verifier, rounds.verifier_prompt),
    )


def _earlier(out: Path, header: Header) -> dict[str, Entry]:
    """The entries of an earlier call. A file that cannot be written has to fail before anything is paid for."""
    if out.is_dir():
        raise UrqaError(f"{out} is a folder. Give --out a file, such as annotations.jsonl.")
    out.parent.mkdir(parents=True, exist_ok=True)
    partial_path(out).touch()
    partial_path(out).unlink()
    if not out.exists() or not out.stat().st_size:
        return {}
    try:
        old, entries = read_annotations(out)
        known = {entry.id: entry for entry in entries}
    except UrqaError as error:
        raise UrqaError(f"{out} will not be overwritten. Choose another --out. {error}") from error
    for was, now in ((old.writer, header.writer), (old.verifier, header.verifier)):
        if (was.model, was.prompt_hash) != (now.model, now.prompt_hash):
            other = f"the model {was.model}" if was.model != now.model else "another prompt"
            raise UrqaError(f"{out} holds annotations made with {other}. Choose another --out.")
    return known


def _summary(path: Path, annotations: list[Annotation], rounds: Rounds) -> Annotated:
    doubts: Mapping[str, list[str | None]] = {
        "question": [each.skipped for each in annotations],
        "hop": [hop.doubt for each in annotations for hop in each.hops],
        "inversion": [each.inversion.doubt for each in annotations if each.inversion],
        "renaming": [each.renamed.doubt for each in annotations if each.renamed],
    }
    return Annotated(
        path=path,
        questions=len(annotations),
        requests=rounds.requests,
        chains=sum(each.verified for each in annotations),
        hops=doubts["hop"].count(None),
        inversions=doubts["inversion"].count(None),
        skipped={what: dict(Counter(filter(None, of)).most_common()) for what, of in doubts.items() if any(of)},
        failures=dict(rounds.failures.most_common()),
    )
