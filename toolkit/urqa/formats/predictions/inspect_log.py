"""Inspect's logs: a .eval file, which is a ZIP archive of JSON files, or one JSON object.

They may hold NaN, so the standard library parses them.
"""

import json
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.core.prediction import Failure
from urqa.formats.predictions.samples import AskedRecord, LoggedSample, LogHeader, TaskMark
from urqa.formats.streams import read_chunks
from urqa.llm.completions import read_completion
from urqa.llm.replies import Reply
from urqa.runtime.decoding import as_text

ZIP_MAGIC = b"PK\x03\x04"

_ZSTANDARD = 93
# A member's own header, which ends with the lengths of its name and of its extra field.
_MEMBER_HEADER = struct.Struct("<26xHH")
_SPEC = re.compile(r'"eval"\s*:\s*(?=\{)')


class _Dataset(Struct):
    sample_ids: list[str | int] | None = None


class _Config(Struct):
    epochs: int | None = None
    # A number or a range, and one id or several.
    limit: Any = None
    sample_id: Any = None


class _Spec(Struct):
    model: str
    dataset: _Dataset
    config: _Config
    task_attribs: dict[str, Any] = {}


class _Header(Struct):
    eval: _Spec
    status: str = "started"


class _Part(Struct):
    type: str
    text: str = ""
    reasoning: str = ""
    redacted: bool = False
    refusal: bool | None = None


class _Message(Struct):
    content: str | list[_Part]


class _Choice(Struct):
    message: _Message
    stop_reason: str = "unknown"


class _Output(Struct):
    choices: list[_Choice] = []
    error: str | None = None


class _Error(Struct):
    message: str


class _Limit(Struct):
    type: str


class _Sample(Struct):
    metadata: AskedRecord
    output: _Output
    error: _Error | None = None
    limit: _Limit | None = None
    invalidation: Any = None
    # Long texts are stored once, and named where they belong.
    attachments: dict[str, str] = {}


def inspect_header(path: Path) -> LogHeader | None:
    """None if urqa did not export the task."""
    with _understood(path):
        if _is_archive(path):
            with ZipFile(path) as archive:
                spec = _archived_header(path, archive).eval
        else:
            # The samples that follow may take long to parse.
            found = _SPEC.search(text := _text(path))
            spec = msgspec.convert(json.JSONDecoder().raw_decode(text, found.end() if found else 0)[0], _Spec)
        if "urqa_split" not in spec.task_attribs:
            return None
        limited = spec.config.limit is not None or spec.config.sample_id is not None
        return LogHeader(msgspec.convert(spec.task_attribs, TaskMark), spec.model, limited)


def inspect_samples(path: Path) -> Iterator[LoggedSample]:
    with _understood(path):
        if not _is_archive(path):
            whole = json.loads(_text(path))
            yield from _samples(path, msgspec.convert(whole, _Header), iter(whole.get("samples") or ()))
            return
        with ZipFile(path) as archive:
            # A sample that was tried again is in the archive twice, and its name leads to the later one.
            names = dict.fromkeys(name for name in archive.namelist() if re.fullmatch(r"samples/.+\.json", name))
            members = (_member(path, archive, archive.getinfo(name)) for name in names)
            yield from _samples(path, _archived_header(path, archive), members)


def _samples(path: Path, header: _Header, rows: Iterator[Any]) -> Iterator[LoggedSample]:
    if (epochs := header.eval.config.epochs or 1) > 1:
        raise UrqaError(
            f"{path} has {epochs} epochs, so each question has {epochs} replies, and only one can be scored. Run "
            "Inspect with --epochs 1, and give each repeat a --log-dir of its own."
        )
    logged = set()
    for row in rows:
        sample = msgspec.convert(row, _Sample)
        logged.add(key := sample.metadata.key)
        has_ending = all(choice.stop_reason != "unknown" for choice in sample.output.choices)
        yield LoggedSample(key, _reply(path, sample), sample.metadata, has_ending)
    if not logged and header.status == "success":
        raise UrqaError(f"{path} holds no samples. Run Inspect without --no-log-samples.")
    unrun = Failure(f"Inspect's log lacks the sample, and its status is {header.status!r}. Try `inspect eval-retry`")
    yield from (LoggedSample(id, unrun) for id in map(str, header.eval.dataset.sample_ids or ()) if id not in logged)


def _reply(path: Path, sample: _Sample) -> Reply | Failure:
    output = sample.output
    if error := sample.error.message if sample.error else output.error:
        return Failure(f"Inspect logged an error ({_gist(error)})")
    if sample.limit or sample.invalidation:
        return Failure(f"Inspect reached its {sample.limit.type} limit" if sample.limit else "it was marked invalid")
    if len(output.choices) > 1:
        raise UrqaError(f"{path} has several replies to a question. Run Inspect without --num-choices.")
    if not output.choices:
        return Failure("Inspect logged no reply")
    content, reason = output.choices[0].message.content, output.choices[0].stop_reason
    if reason == "model_length":
        # Inspect then puts the server's error in place of the reply.
        return Failure("the prompt is too long for the model")

    def whole(text: str) -> str:
        return sample.attachments[text.partition("://")[2]] if text.startswith("attachment://") else text

    parts = [_Part("text", content)] if isinstance(content, str) else content
    message = {
        "content": "".join(whole(part.text) for part in parts),
        "reasoning": "".join(whole(part.reasoning) for part in parts if not part.redacted),
        "refusal": "".join(whole(part.text) for part in parts if part.refusal),
    }
    # Inspect's local models give no reason.
    return read_completion({"choices": [{"message": message, "finish_reason": reason.replace("unknown", "")}]})


def _gist(error: str) -> str:
    """An error may quote the whole request before it gives the cause."""
    cause = error.rpartition("\\n}\\n\\n")[2].rpartition("\n}\n\n")[2]
    return shorten(cause.replace("\\'", "'").removesuffix("')" * (cause != error)), 200, placeholder=" ...")


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(ZIP_MAGIC)) == ZIP_MAGIC


def _text(path: Path) -> str:
    return as_text(b"".join(read_chunks(path)), path)


def _archived_header(path: Path, archive: ZipFile) -> _Header:
    """A run that has not ended has only its start."""
    name = "header.json" if "header.json" in archive.namelist() else "_journal/start.json"
    return msgspec.convert(_member(path, archive, archive.getinfo(name)), _Header)


def _member(path: Path, archive: ZipFile, member: ZipInfo) -> Any:
    if member.compress_type != _ZSTANDARD:
        return json.loads(archive.read(member))
    # Python's zipfile reads Zstandard only from 3.14 on.
    import pyarrow

    with path.open("rb") as file:
        file.seek(member.header_offset)
        file.seek(sum(_MEMBER_HEADER.unpack(file.read(_MEMBER_HEADER.size))), 1)
        data = pyarrow.input_stream(pyarrow.py_buffer(file.read(member.compress_size)), compression="zstd").read()
    if zlib.crc32(data) != member.CRC:
        raise BadZipFile(f"{member.filename} fails its checksum")
    return json.loads(data)


@contextmanager
def _understood(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, KeyError, OSError, ValueError, RecursionError, struct.error, zlib.error) as error:
        raise UrqaError(
            f"{path} cannot be read as a log of Inspect ({error}). It may be damaged, or still being written. Move it "
            "away, or try `inspect log convert --to json` on it."
        ) from error
