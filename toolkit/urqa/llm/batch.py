"""Requests through files in OpenAI's Batch format, which the user has answered elsewhere.

urqa writes DIR/requests-N.jsonl, and the user saves the output as DIR/replies-N.jsonl. A request's id is a hash of its
body, so it tells nothing of the question, and a reply is found again whatever the round, the order or the input.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from urqa.core.errors import RepliesAwaited, UrqaError
from urqa.core.prediction import Failure
from urqa.llm.bills import Bill, prompt_tokens
from urqa.llm.cache import cache_key
from urqa.llm.completions import Declined, read_batch_row
from urqa.llm.params import USUAL_ROOM, Fields, Params, blamed_field, shown_params
from urqa.llm.prompt import Messages
from urqa.llm.replies import Reply
from urqa.llm.secrets import Secrets
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath, atomic_write, read_text
from urqa.runtime.folder import locked
from urqa.runtime.logs import log

# A request whose reply is missing or an error goes into so many files.
MOST_TRIES = 3
# OpenAI's limits on one file, which must also be for one model.
_MOST_REQUESTS, _MOST_BYTES = 50_000, 190_000_000
# OpenAI puts the failed requests into a file of their own, which may be saved as replies-1-errors.jsonl.
_FILE = re.compile(r"(requests|replies)-(\d+)(?:\D.*)?\.jsonl")
_NO_REPLY = Failure("the batch output has no reply to the request")


@dataclass(frozen=True, slots=True)
class Awaited(Failure):
    """The request is in a file whose replies have not come yet, or is about to go into one."""


class BatchFolder:
    """What the folder's files say of each request, and the requests that have to go into the next one."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        if self.path.exists() and not self.path.is_dir():
            raise UrqaError(f"{self.path} is a file. Give --batch a folder for the requests and the replies.")
        files: dict[str, dict[int, list[Path]]] = {"requests": defaultdict(list), "replies": defaultdict(list)}
        for file in sorted(self.path.glob("*.jsonl")):
            if found := _FILE.fullmatch(file.name):
                files[found[1]][int(found[2])].append(file)
        self._last = max([0, *files["requests"], *files["replies"]])
        self._tries: Counter[str] = Counter()
        self._unanswered: dict[str, Path] = {}
        self.outcomes: dict[str, Reply | Failure] = {}
        for number in sorted({*files["requests"], *files["replies"]}):
            self._read_round(files["requests"][number], files["replies"][number])
        self._wanted: dict[str, dict[str, bytes]] = defaultdict(dict)
        self._awaited: set[Path] = set()
        self._retried: dict[str, str] = {}

    def _read_round(self, requests: list[Path], replies: list[Path]) -> None:
        asked = {row["custom_id"]: file for file in requests for row in _rows(file)}
        if not replies:
            self._unanswered |= asked
            return
        self._tries.update(asked.keys())
        for file in replies:
            rows = list(_rows(file))
            if any("response" not in row and "error" not in row for row in rows):
                raise UrqaError(f"{file} has rows without a 'response'. Save the batch's output there, not its input.")
            if asked and rows and not any(row["custom_id"] in asked for row in rows):
                raise UrqaError(f"{file} answers no request of {requests[0].name}. It may be another batch's output.")
            for row in rows:
                if not isinstance(self.outcomes.get(row["custom_id"]), Reply):
                    self.outcomes[row["custom_id"]] = read_batch_row(row)

    def is_new(self, id: str) -> bool:
        """Whether a request would go into the next file."""
        outcome = self.outcomes.get(id)
        return not isinstance(outcome, Reply | Declined) and id not in self._unanswered and self._tries[id] < MOST_TRIES

    def outcome(self, id: str, body: Fields) -> Reply | Failure:
        known = self.outcomes.get(id, _NO_REPLY)
        if self.is_new(id):
            request = {"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": body}
            self._wanted[body["model"]][id] = msgspec.json.encode(request) + b"\n"
            if self._tries[id] and isinstance(known, Failure):
                self._retried[id] = known.reason
        elif id in self._unanswered and not isinstance(known, Reply):
            self._awaited.add(self._unanswered[id])
        else:
            return known
        return Awaited("the reply has not come yet")

    def hand_over(self, secrets: Secrets) -> None:
        """Write the requests that are wanted, and raise RepliesAwaited if any reply is still to come."""
        for reason, count in Counter(self._retried.values()).most_common(3):
            log.warning("%s requests are asked again: %s.", f"{count:,}", secrets.hide_in_error(reason))
        files = sorted(self._awaited)
        if self._wanted:
            with locked(self.path):
                # In the order of their hashes, so that the requests about one question do not stand together.
                by_model = ([lines[id] for id in sorted(lines)] for lines in self._wanted.values())
                files += [self._write(part) for lines in by_model for part in _parts(lines)]
        if files:
            steps = ", and ".join(f"{file} as {file.name.replace('requests', 'replies')}" for file in files)
            message = f"Have the batch answered, and save the output of {steps} beside it. Then run this again."
            raise RepliesAwaited(message, files)

    def _write(self, lines: list[bytes]) -> Path:
        self._last += 1
        with atomic_write(path := self.path / f"requests-{self._last}.jsonl") as file:
            file.writelines(lines)
        return path


class BatchModel:
    """`model` through a folder of batch files, with the interface of `Chat`."""

    url = "batch files"

    def __init__(
        self, folder: BatchFolder, model: str, *, params: Mapping[str, Any] | None = None, room: int = USUAL_ROOM
    ) -> None:
        self._folder, self.model, self.params = folder, model, Params(params or {}, room)
        self._secrets = Secrets(self.params.secrets)
        self.fields = self.params.variants[0]
        while (instead := self._instead_of(self.fields)) is not None:
            self.fields = instead

    def continue_with(self, shown: str) -> bool:
        return shown_params(self.fields) == shown

    def bill(self, requests: Iterable[Messages]) -> Bill:
        sizes = {self._id(messages): prompt_tokens(messages) for messages in requests}
        return Bill.of((size for id, size in sizes.items() if self._folder.is_new(id)), len(sizes))

    def announce(self, bill: Bill, *, yes: bool, later: int = 0) -> None:
        """Writing a file costs nothing, so no number of requests needs `yes`."""
        if bill.requests:
            log.info("Writing %s for %s.", bill, self.model)

    def replies(self, requests: Sequence[Messages]) -> Iterator[tuple[int, Reply | Failure]]:
        for position, messages in enumerate(requests):
            body = {"model": self.model, "messages": messages, **self.fields}
            outcome = self._folder.outcome(self._id(messages), body)
            if isinstance(outcome, Failure):
                outcome = type(outcome)(self._secrets.hide_in_error(outcome.reason))
            yield position, outcome

    def wait(self) -> None:
        """Raise RepliesAwaited if any reply was `Awaited`."""
        self._folder.hand_over(self._secrets)

    def _id(self, messages: Messages) -> str:
        return f"{cache_key(messages)[:32]}-{self._mark(self.fields)}"

    def _mark(self, fields: Fields) -> str:
        return cache_key(self.model, shown_params(fields))[:8]

    def _instead_of(self, fields: Fields) -> Fields | None:
        """The fields to use, if the server answered nothing with these and blamed a default among them."""
        mark = self._mark(fields)
        outcomes = [outcome for id, outcome in self._folder.outcomes.items() if id.endswith(mark)]
        failures = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
        blamed = (blamed_field(failure, fields) for failure in failures if len(failures) == len(outcomes))
        return self.params.instead_of(fields, field) if (field := next(filter(None, blamed), None)) else None


def _rows(file: Path) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if line.strip():
            try:
                row = msgspec.json.decode(line, type=dict)
            except (msgspec.DecodeError, RecursionError) as error:
                raise UrqaError(
                    f"{file}, line {number}: {explained(error, 'the row')}. Save the file again."
                ) from error
            if not isinstance(row.get("custom_id"), str):
                raise UrqaError(f"{file}, line {number} has no 'custom_id', so it is not in OpenAI's Batch format.")
            yield row


def _parts(lines: list[bytes]) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for line in lines:
        if part and (len(part) == _MOST_REQUESTS or size + len(line) > _MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(line)
        size += len(line)
    yield part
