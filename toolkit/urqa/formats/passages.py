"""Passages of a retrieval corpus: their ids, and reading them in the layouts of BEIR, FlashRAG and HippoRAG."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field
from xxhash import xxh3_64_hexdigest

from urqa.core.errors import UrqaError
from urqa.core.record import Paragraph
from urqa.formats.context import TEXT_KEYS
from urqa.formats.fields import FILED_UNDER, show
from urqa.formats.objects import JsonObject
from urqa.formats.sources import open_file
from urqa.runtime.files import StrPath

PASSAGE_ID = re.compile(r"p[0-9a-f]{16}\b")

_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()


class Passage(Struct, frozen=True, gc=False):
    # In files, as BEIR has it.
    id: str = field(name="_id")
    title: str
    text: str


def passage_id(title: str, text: str) -> str:
    """Spaces do not count, since datasets and loaders differ in them. The letter keeps the id from being a number."""
    content = f"{title}\0{text}".encode(errors="replace").translate(None, b" \t\r\n")
    return "p" + xxh3_64_hexdigest(content if content.isascii() else content.replace(_NO_BREAK_SPACE, b""))


def passage_of(paragraph: Paragraph) -> Passage:
    text = paragraph.text
    return Passage(passage_id(paragraph.title, text), paragraph.title, text)


def passage_in(row: Any) -> Passage | None:
    """The passage that a row holds, or a string whose first line is its title."""
    if isinstance(row, dict):
        title = row.get("title") or row.get(FILED_UNDER) or ""
        # A list of sentences under its title is read as an "answer" by id.
        for key in (*TEXT_KEYS, "answer") if FILED_UNDER in row else TEXT_KEYS:
            if (text := row.get(key)) is not None:
                if isinstance(text, str):
                    return Passage(passage_id(title, text), str(title), text)
                if isinstance(text, list) and all(isinstance(sentence, str) for sentence in text):
                    return passage_of(Paragraph(str(title), text))
        row = row.get("contents")
    if not isinstance(row, str):
        return None
    title, _, text = row.partition("\n") if "\n" in row else ("", "", row)
    # FlashRAG puts each title in quotation marks.
    title = title[1:-1] if len(title) > 1 and title[0] == title[-1] == '"' else title
    return Passage(passage_id(title, text), title, text)


def read_passages(path: StrPath) -> Iterator[Passage]:
    """One at a time, each under urqa's id. Only a file that is one object of texts by title is read whole."""
    rows = open_file(path, "passage", heads_a_table=lambda name: name in ("title", "contents", *TEXT_KEYS))
    found = False
    for place, row in rows.rows("passage") if isinstance(rows, JsonObject) else rows:
        if (passage := passage_in(row)) is None:
            raise UrqaError(
                f"{path}, {place}: expected a passage's 'title' and 'text', or 'contents', but found {show(row)}."
            )
        found = True
        yield passage
    if not found:
        raise UrqaError(f"{path} holds no passages.")
