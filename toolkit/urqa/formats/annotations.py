"""The file of annotations: a header, and then a row for each question, with its id and the hash of its content."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from urqa.core.annotation import AnnotatedHop, Annotation
from urqa.core.errors import UrqaError
from urqa.core.record import Fact, Record
from urqa.core.version import VERSION
from urqa.formats.jsonfile import JsonFile
from urqa.runtime.decoding import explained
from urqa.runtime.files import Digest, StrPath, atomic_write
from urqa.runtime.logs import log

FORMAT_VERSION = 1
# In a record whose supporting facts come from its annotation.
FOUND_SUPPORT = "model_labelled_support"


class Prompted(Struct, frozen=True, kw_only=True):
    """A model, and how it was asked."""

    model: str
    params: str
    prompt_hash: str
    prompt: str


class Header(Struct, frozen=True, kw_only=True):
    urqa: Literal["annotations"]
    format_version: int = FORMAT_VERSION
    urqa_version: str = VERSION
    writer: Prompted
    verifier: Prompted


class Entry(Struct, frozen=True, gc=False, omit_defaults=True):
    id: str
    hash: str
    annotation: Annotation
    # A request failed, so another run asks again.
    incomplete: bool = False


def content_hash(record: Record) -> str:
    """Of all that an annotation rests on, and the same in every layout that has it."""
    paragraphs = [(each.title, [" ".join(line.split()) for line in each.sentences]) for each in record.paragraphs]
    steps = [(hop.question, hop.answer) for hop in record.hops or ()] or record.evidences or []
    # A suite's original holds the facts that the annotation found.
    gold = [] if record.extra.get(FOUND_SUPPORT) else sorted(record.gold)
    return str(Digest(msgspec.json.encode([record.question.strip(), record.answer, paragraphs, gold, steps])))


def write_annotations(path: StrPath, header: Header, entries: Iterable[Entry]) -> None:
    """One row to a line, which in a .json file stand in an array."""
    lines = [msgspec.json.encode(row) for row in (header, *entries)]
    with atomic_write(path) as file:
        file.write(b"[\n%b\n]\n" % b",\n".join(lines) if Path(path).suffix == ".json" else b"\n".join(lines) + b"\n")


def read_annotations(path: StrPath) -> tuple[Header, Iterator[Entry]]:
    if not Path(path).is_file():
        raise UrqaError(f"{path} is not a file. Give the --out of `urqa-data annotate`.")
    rows = JsonFile(path).items("row")
    _, first = next(rows, ("", None))
    if not isinstance(first, dict) or first.get("urqa") != "annotations":
        raise UrqaError(
            f"{path} is not a file of annotations: it lacks the first row that `urqa-data annotate` writes."
        )
    if isinstance(version := first.get("format_version"), int) and version > FORMAT_VERSION:
        raise UrqaError(f"{path} has format version {version}, from a newer urqa. Upgrade urqa to open it.")

    def converted(place: str, row: object, type: Any) -> Any:
        try:
            return msgspec.convert(row, type)
        except msgspec.ValidationError as error:
            raise UrqaError(f"{path}, {place}: {explained(error, 'the row')}. The file is damaged.") from error

    return converted("its first row", first, Header), (converted(place, row, Entry) for place, row in rows)


class Annotations:
    """A file's annotations, to put on the records of a source. They wait on disk, so only ids take memory."""

    def __init__(self, path: StrPath) -> None:
        self._path, self._waiting = path, TemporaryFile()  # noqa: SIM115
        header, entries = read_annotations(path)
        self._places: dict[str, tuple[int, int]] = {}
        digest = Digest()
        for entry in entries:
            if entry.id in self._places:
                raise UrqaError(f"{path} has the id {entry.id!r} twice. Keep one of its rows.")
            digest.update(packed := msgspec.json.encode(entry))
            self._places[entry.id] = self._waiting.tell(), self._waiting.write(packed)
        # For the manifest.
        self.settings = {
            "written_by": header.writer.model,
            "verified_by": header.verifier.model,
            "annotations_hash": str(digest),
        }

    def attached(self, records: Iterable[Record]) -> Iterator[Record]:
        """Each record with its annotation, and with the supporting facts that this found if it had none."""
        total = matched = found = 0
        with self._waiting:
            for record in records:
                total += 1
                if record.key in self._places:
                    matched += 1
                    annotated = self._attach(record)
                    found += annotated.facts is not record.facts
                    record = annotated
                yield record
        if not matched:
            raise UrqaError(f"{self._path} has none of the input's ids. It may be for another dataset or split.")
        if matched < total:
            log.warning(
                "%s annotates %s of the %s questions. The rest have only the rules.",
                self._path,
                f"{matched:,}",
                f"{total:,}",
            )
        if found:
            log.info("%s questions have their supporting facts from the annotations: model-labelled.", f"{found:,}")

    def _attach(self, record: Record) -> Record:
        start, size = self._places[record.key]
        self._waiting.seek(start)
        entry = msgspec.json.decode(self._waiting.read(size), type=Entry)
        if entry.hash != content_hash(record):
            raise UrqaError(
                f"{self._path}: the record {record.id!r} has changed since it was annotated, in its question, its "
                "labels or its paragraphs. Run `urqa-data annotate` again: it asks only about what changed."
            )
        if not all(_is_in(record, hop, index) for index, hop in enumerate(entry.annotation.hops)):
            raise UrqaError(f"{self._path}: a hop of {record.id!r} points to nothing. The file is damaged.")
        return with_annotation(record, entry.annotation)


def with_annotation(record: Record, annotation: Annotation) -> Record:
    if record.facts or not annotation.verified:
        return replace(record, annotation=annotation)
    places = dict.fromkeys((hop.paragraph or 0, hop.sentence) for hop in annotation.hops)
    # Where whole paragraphs are labelled, a file gives their facts in the context's order.
    facts = [
        Fact(record.paragraphs[at].title, sentence, at)
        for at, sentence in (places if record.segmented else sorted(places))
    ]
    return replace(record, annotation=annotation, facts=facts, extra=record.extra | {FOUND_SUPPORT: True})


def _is_in(record: Record, hop: AnnotatedHop, index: int) -> bool:
    if hop.paragraph is None:
        return bool(hop.doubt) and all(0 <= at < index for at in hop.after)
    is_there = 0 <= hop.paragraph < len(record.paragraphs) and record.sentence(Fact("", hop.sentence, hop.paragraph))
    return bool(is_there) and all(0 <= at < index for at in hop.after)
