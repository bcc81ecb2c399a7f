"""From a row in any layout to a Record.

Layouts differ field by field (HotpotQA's pairs, Hugging Face's columns, lists of dicts), so each field is recognised
by its own shape. A null field counts as an absent one.
"""

import re
from functools import cache
from typing import Any

import msgspec

from urqa.files import Digest
from urqa.formats.jsonfile import MAX_NESTING
from urqa.record import Dataset, Fact, Hop, Paragraph, Record, Step, Triple, locate

Row = dict[str, Any]

# Other layouts' names for the official keys.
_SYNONYMS = {
    "id": "_id",
    "question_id": "_id",
    "question_text": "question",
    "contexts": "context",
    "paragraphs": "context",
    "evidence": "evidences",
}
# Fields that tables often store as a JSON string.
_NESTED = frozenset(
    ["context", "supporting_facts", "supporting_paragraphs", "evidences", "evidences_id", "derivation", "question_decomposition", "answer_aliases", "golden_answers", "answers_objects", "paragraph_extras"]
)
_SENTENCES = ("sentences", "content")
_RUNNING_TEXT = ("paragraph_text", "text")
_TRIPLE_KEYS = (("fact", "relation", "entity"), ("subject", "relation", "object"))
_2WIKI_TYPES = frozenset({"compositional", "inference", "bridge_comparison"})
_MUSIQUE_ID = re.compile(r"(\dhop\d?)__")
_HOTPOTQA_ID = re.compile(r"[0-9a-f]{24}(?![0-9a-f])")


class LayoutError(Exception):
    """A row that cannot be read. The caller adds the file and the place."""


class _Plain(msgspec.Struct):
    """The fields that every layout spells alike, once synonyms are renamed."""

    question: str
    _id: str | int | None = None
    answer: str | int | None = None
    answer_aliases: list[str] | None = None
    type: str | None = None
    level: str | None = None
    answerable: bool | None = None
    answer_id: str | None = None
    entity_ids: str | None = None
    source_id: str | None = None
    rule: str | None = None
    verified: bool | None = None


_PLAIN_KEYS = frozenset(_Plain.__struct_fields__)


def to_record(value: Any) -> tuple[Record, bool]:
    """The record, and whether the row had a context at all."""
    if not isinstance(value, dict):
        raise LayoutError(f"expected a record (a JSON object), but found {_show(value)}.")
    row = _flatten(value)
    if "question" not in row:
        raise LayoutError(f"the record has no 'question'. Its keys are {_show(list(value))}.")
    _take_answers(row)
    plain = msgspec.convert(row, _Plain, strict=False)
    if not plain.question.strip():
        raise LayoutError("the question is empty.")

    has_context = "context" in row
    paragraphs, segmented, supporting = _paragraphs(row)
    id = str(plain._id) if plain._id not in (None, "") else _content_id(plain.question, paragraphs)
    hop_count = _MUSIQUE_ID.match(id)
    in_musique_layout = value.get("paragraphs") is not None or "question_decomposition" in row
    musique = not (segmented and paragraphs) and bool(hop_count or in_musique_layout)
    segmented &= not musique
    record = Record(
        id=id,
        question=plain.question,
        paragraphs=paragraphs,
        dataset="musique" if musique else _dataset(id, plain, row, paragraphs),
        segmented=segmented,
        answer=None if plain.answer is None else str(plain.answer),
        answer_aliases=plain.answer_aliases,
        type=plain.type or (hop_count[1] if hop_count else None),
        level=plain.level,
        facts=_facts(row, paragraphs, segmented, supporting),
        evidences=_triples(row, "evidences"),
        derivation=_derivation(row),
        hops=_hops(row, paragraphs),
        answerable=plain.answerable,
        answer_id=plain.answer_id,
        evidences_id=_triples(row, "evidences_id"),
        entity_ids=plain.entity_ids,
        source_id=plain.source_id,
        rule=plain.rule,
        verified=plain.verified,
        extra={key: _shallow(key, item) for key, item in row.items() if key not in _PLAIN_KEYS},
    )
    return record, has_context


def _flatten(value: Row) -> Row:
    """One level of official keys: FlashRAG's `metadata` and urqa's `extra_json` opened, nulls and row numbers gone."""
    row = {key: item for key, item in value.items() if item is not None and key != "__index_level_0__"}
    for wrapper in ("metadata",) * ("golden_answers" in row) + ("extra_json",):
        if wrapper in row:
            inner = _convert(wrapper, _parsed(wrapper, row.pop(wrapper)), dict[str, Any])
            row = {key: item for key, item in inner.items() if item is not None} | row
    for synonym, key in _SYNONYMS.items():
        if synonym in row and key not in row and (key != "evidences" or isinstance(row[synonym], list)):
            row[key] = row.pop(synonym)
    for key in _NESTED.intersection(row):
        row[key] = _parsed(key, row[key])
        if row[key] is None:
            del row[key]
    return row


def _take_answers(row: Row) -> None:
    """FlashRAG and IRCoT list the accepted answers; the first is the official one."""
    answers = []
    if "golden_answers" in row:
        answers = _convert("golden_answers", row.pop("golden_answers"), list[str])
    elif "answers_objects" in row:
        for item in _convert("answers_objects", row.pop("answers_objects"), list[dict[str, Any]]):
            answers += _convert("answers_objects", item.get("spans") or [], list[str])
    if answers:
        row.setdefault("answer", answers[0])
        if aliases := [answer for answer in answers if answer != row["answer"]]:
            row.setdefault("answer_aliases", aliases)


def _paragraphs(row: Row) -> tuple[list[Paragraph], bool, list[int] | None]:
    """The paragraphs, whether they come in sentences, and the positions of those that are marked as supporting."""
    context = _by_rows("context", row.pop("context", []))
    if context and isinstance(context[0], dict):
        paragraphs, segmented, supporting = _paragraphs_of_dicts(_convert("context", context, list[dict[str, Any]]))
    elif context and isinstance(context[0], list) and len(context[0]) == 2 and isinstance(context[0][1], str):
        pairs = _convert("context", context, list[tuple[str, str]])
        paragraphs, segmented, supporting = [Paragraph(title, [text]) for title, text in pairs], False, None
    else:
        paragraphs, segmented, supporting = _convert("context", context, list[Paragraph]), True, None

    # How urqa's own files hold what the official pairs cannot.
    if "paragraph_extras" in row:
        extras = _convert("paragraph_extras", row.pop("paragraph_extras"), list[dict[str, Any] | None])
        if len(extras) != len(paragraphs):
            raise LayoutError("'paragraph_extras' and 'context' differ in length.")
        paragraphs = [Paragraph(p.title, p.sentences, extra) for p, extra in zip(paragraphs, extras, strict=True)]
    if "supporting_paragraphs" in row:
        supporting = _convert("supporting_paragraphs", row.pop("supporting_paragraphs"), list[int])
        if not all(0 <= position < len(paragraphs) for position in supporting):
            raise LayoutError(f"'supporting_paragraphs' is {supporting}, but there are {len(paragraphs)} paragraphs.")
    if "segmented" in row:
        segmented = _convert("segmented", row.pop("segmented"), bool)
    for paragraph in paragraphs:
        if paragraph.extra:
            _shallow("context", paragraph.extra)
            _convert("idx", paragraph.extra.get("idx", 0), int)
    return paragraphs, segmented, supporting


def _paragraphs_of_dicts(items: list[Row]) -> tuple[list[Paragraph], bool, list[int] | None]:
    paragraphs, supporting = [], []
    segmented, marked = True, False
    numbers = _convert("idx", [item.get("idx") for item in items], list[int | None])
    renumbered = None not in numbers and numbers != list(range(len(items)))
    for position, item in enumerate(items):
        rest = {key: value for key, value in item.items() if value is not None and key != "idx"}
        key = next((key for key in _SENTENCES + _RUNNING_TEXT if key in rest), None)
        if key is None or "title" not in rest:
            raise LayoutError(f"paragraph {position} needs a title and text, but its keys are {_show(list(rest))}.")
        title, text = _convert("context", (rest.pop("title"), rest.pop(key)), tuple[str, str | list[str]])
        segmented &= isinstance(text, list)
        if "is_supporting" in rest:
            marked = True
            if _convert("is_supporting", rest.pop("is_supporting"), bool):
                supporting.append(position)
        if rest.get("id") in (position, str(position)):
            del rest["id"]
        if renumbered:
            rest["idx"] = numbers[position]
        paragraphs.append(Paragraph(title, text if isinstance(text, list) else [text], rest or None))
    return paragraphs, segmented, supporting if marked else None


def _facts(row: Row, paragraphs: list[Paragraph], segmented: bool, supporting: list[int] | None) -> list[Fact] | None:
    if "supporting_facts" not in row:
        return None if supporting is None else [Fact(paragraphs[at].title, None, at) for at in supporting]
    items = _by_rows("supporting_facts", row.pop("supporting_facts"))
    pairs = [[item.get("title"), item.get("sent_id")] if isinstance(item, dict) else item for item in items]
    facts = []
    for title, sentence in _convert("supporting_facts", pairs, list[tuple[str, int]]):
        facts.append(Fact(title, sentence if segmented else None, locate(paragraphs, title, sentence)))
    return facts if segmented else list(dict.fromkeys(facts))


def _triples(row: Row, key: str) -> list[Triple] | None:
    if key not in row:
        return None
    items = _by_rows(key, row.pop(key))
    triples: list[Triple] = _convert(key, [_triple(i) if isinstance(i, dict) else i for i in items], list[Triple])
    return triples


def _triple(item: Row) -> Any:
    return next(([item[key] for key in keys] for keys in _TRIPLE_KEYS if item.keys() >= set(keys)), item)


def _derivation(row: Row) -> list[Step] | None:
    return _convert("derivation", row.pop("derivation"), list[Step]) if "derivation" in row else None


class _Hop(msgspec.Struct):
    question: str
    answer: str
    paragraph_support_idx: int | None = None
    id: int | str | None = None


def _hops(row: Row, paragraphs: list[Paragraph]) -> list[Hop] | None:
    key = "question_decomposition"
    if key not in row:
        return None
    positions = {(paragraph.extra or {}).get("idx", at): at for at, paragraph in enumerate(paragraphs)}
    hops = _convert(key, _by_rows(key, row.pop(key)), list[_Hop])
    return [Hop(hop.question, hop.answer, positions.get(hop.paragraph_support_idx), hop.id) for hop in hops]


def _dataset(id: str, plain: _Plain, row: Row, paragraphs: list[Paragraph]) -> Dataset:
    """HotpotQA or 2Wiki, by the surest sign that the record has."""
    if plain.level is not None or plain.type == "bridge":
        return "hotpotqa"
    if plain.type in _2WIKI_TYPES or plain.entity_ids is not None:
        return "2wiki"
    spaced = any(sentence.startswith(" ") for paragraph in paragraphs for sentence in paragraph.sentences[1:2])
    return "hotpotqa" if _HOTPOTQA_ID.match(id) or (spaced and "evidences" not in row) else "2wiki"


def _content_id(question: str, paragraphs: list[Paragraph]) -> str:
    """An id for a record that has none. It comes from the content, so order and subsetting do not change it."""
    return "q" + str(Digest(msgspec.json.encode([question, [(p.title, p.sentences) for p in paragraphs]])))[:20]


def _by_rows(key: str, value: Any) -> list[Any]:
    """A list as it is, or Hugging Face's dict of columns as a list of dicts."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise LayoutError(f"'{key}' should be a list, but is {_show(value)}.")
    columns = _convert(key, {name: item for name, item in value.items() if item is not None}, dict[str, list[Any]])
    if len({len(column) for column in columns.values()}) > 1:
        raise LayoutError(f"the columns of '{key}' differ in length.")
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _parsed(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return msgspec.json.decode(value)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LayoutError(f"'{key}' is a string, but not one that holds JSON: {_show(value)}.") from error


@cache
def _holder(type: Any) -> Any:
    # msgspec analyses a struct's types once, but a bare type on every call.
    return msgspec.defstruct("Holder", [("value", type)], array_like=True)


def _convert(key: str, value: Any, type: Any) -> Any:
    try:
        return msgspec.convert((value,), _holder(type), strict=False).value
    except msgspec.ValidationError as error:
        raise LayoutError(f"'{key}' is malformed: {str(error).replace('$[0]', key)}.") from error


def _shallow(key: str, value: Any, depth: int = 1) -> Any:
    if isinstance(value, dict | list):
        if depth > MAX_NESTING:
            raise LayoutError(f"'{key}' is nested deeper than the limit of {MAX_NESTING} levels.")
        for item in value.values() if isinstance(value, dict) else value:
            _shallow(key, item, depth + 1)
    return value


def _show(value: Any) -> str:
    import reprlib

    return reprlib.repr(value)
