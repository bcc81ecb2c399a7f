"""The predictions of a run as they arrive, so that a kill loses none of them.

A prediction is filed under the hash of what the system saw. Splits that share an input therefore share its prediction,
and a split that was built again can never be given a stale one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from urqa.core import Prediction, Record, UrqaError
from urqa.runtime import Digest, StrPath, log, write_json
from urqa_model.evaluation.identity import Identity
from urqa_model.readers.base import Reader

FORMAT_VERSION = 1

# Runs of urqa 0.1.0 name no features. Where the data comes in sentences, the multi-task model was given just these.
_SEGMENTED_FEATURES_OF_0_1_0 = "2.772adc11"

_ENTRY = msgspec.json.Decoder(tuple[str, Prediction])


class _Header(msgspec.Struct):
    format_version: int
    settings: dict[str, str]
    data_hash: str
    # See `Identity`. Runs of urqa 0.1.0 have none.
    code: str | None = None


def input_hash(record: Record) -> str:
    """The hash of what `Record.blind` shows. The parts are spelt out, so that a new field cannot orphan old runs."""
    paragraphs = [(paragraph.title, paragraph.sentences) for paragraph in record.paragraphs]
    shown = record.id, record.question, paragraphs, record.dataset, record.segmented
    return str(Digest(msgspec.msgpack.encode(shown)))


class Journal:
    """`predictions` by input hash, kept in RUN/journal. Without a run folder they are only in memory."""

    def __init__(self, run: StrPath | None, reader: Reader, data_hash: str, *, segmented: bool) -> None:
        """Load what an earlier call left, and refuse it if it came from another system or other questions."""
        self.predictions: dict[str, Prediction] = {}
        self._segmented = segmented
        self._folder = None if run is None else Path(run) / "journal"
        if self._folder is not None:
            self._identity = Identity(reader)
            self._header = _Header(FORMAT_VERSION, self._identity.settings, data_hash, self._identity.code)
            self._load(self._folder)

    @contextmanager
    def appending(self) -> Iterator[Callable[[str, Prediction], None]]:
        """Yield a function that files a prediction under an input hash."""
        if self._folder is None:
            yield self.predictions.__setitem__
            return
        write_json(self._folder / "settings.json", self._header)
        with (self._folder / "predictions.jsonl").open("ab") as file:

            def append(input: str, prediction: Prediction) -> None:
                # The line break comes first, so that a line cut short by a kill does not spoil the next one.
                file.write(b"\n" + msgspec.json.encode((input, prediction)))
                file.flush()
                self.predictions[input] = prediction

            try:
                yield append
            finally:
                self._identity.has_predicted()

    def _load(self, folder: Path) -> None:
        entries = folder / "predictions.jsonl"
        lines = entries.read_bytes().splitlines() if entries.exists() else []
        if not any(lines) and not (folder / "settings.json").exists():
            return
        try:
            header = msgspec.json.decode((folder / "settings.json").read_bytes(), type=_Header)
        except (OSError, msgspec.DecodeError) as error:
            raise UrqaError(f"{folder} is damaged or was not written by urqa. Choose another --out.") from error
        # A run that ended before its first prediction, as with a misspelt model, has nothing to protect.
        if any(lines) and (difference := self._difference(header)):
            raise UrqaError(f"{folder.parent} holds a run {difference}")
        for line in filter(None, lines):
            try:
                input, prediction = _ENTRY.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError):
                log.debug("Passing over a line of %s that was cut short; its record is predicted again.", entries)
            else:
                self.predictions[input] = prediction

    def _difference(self, old: _Header) -> str | None:
        if old.format_version != FORMAT_VERSION:
            return f"in format {old.format_version}, and this urqa reads format {FORMAT_VERSION}. Upgrade urqa."
        if old.data_hash != self._header.data_hash:
            return "on other data. Choose another --out, or delete that folder."
        if self._segmented and old.settings.get("model") == "multitask":
            old.settings.setdefault("features", _SEGMENTED_FEATURES_OF_0_1_0)
        return self._identity.difference(old.settings, old.code)
