"""From a row in any layout to a Record.

Layouts differ field by field (HotpotQA's pairs, Hugging Face's columns, lists of dicts), so each field is recognised
by its own shape. A null field counts as an absent one.
"""

import re
from typing import Any

import msgspec

from urqa.files import Digest
from urqa.formats.context import take_paragraphs
from urqa.formats.fields import LayoutError, Row, answer_text, by_rows, convert, not_too_deep, parsed, show
from urqa.record import DatasetName, Fact, Hop, Paragraph, Record, Step, Triple, locate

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
_NESTED = {
    *("context", "supporting_facts", "supporting_paragraphs", "paragraph_extras"),
    *("evidences", "evidences_id", "derivation", "question_decomposition"),
    *("answer_aliases", "golden_answers", "answers_objects"),
}
_TRIPLE_KEYS = (("fact", "relation", "entity"), ("subject", "relation", "object"))
_2WIKI_TYPES = frozenset({"compositional", "inference", "bridge_comparison"})
MUSIQUE_ID = re.compile(r"(\dhop\d?)__")
_HOTPOTQA_ID = re.compile(r"[0-9a-f]{24}(?![0-9a-f])")


class _Plain(msgspec.Struct):
    """The fields that every layout spells alike, once synonyms are renamed."""

    question: str
    _id: str | int | None = None
    answer: str | int | float | None = None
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
        raise LayoutError(f"expected a record (a JSON object), but found {show(value)}.")
    row = _flatten(value)
    if "question" not in row:
        raise LayoutError(f"the record has no 'question'. Its keys are {show(list(value))}.")
    _take_answers(row)
    plain = msgspec.convert(row, _Plain, strict=False)
    if not plain.question.strip():
        raise LayoutError("the question is empty.")

    has_context = "context" in row
    paragraphs, segmented, supporting = take_paragraphs(row)
    id = str(plain._id) if plain._id not in (None, "") else _content_id(plain.question, paragraphs)
    hop_count = MUSIQUE_ID.match(id)
    in_musique_layout = value.get("paragraphs") is not None or "question_decomposition" in row
    musique = not (segmented and paragraphs) and bool(hop_count or in_musique_layout)
    segmented &= not musique
    record = Record(
        id=id,
        question=plain.question,
        paragraphs=paragraphs,
        dataset="musique" if musique else _dataset(id, plain, row, paragraphs),
        segmented=segmented,
        answer=None if plain.answer is None else answer_text(plain.answer),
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
        extra={key: not_too_deep(key, item) for key, item in row.items() if key not in _PLAIN_KEYS},
    )
    return record, has_context


def _flatten(value: Row) -> Row:
    """One level of official keys: FlashRAG's `metadata` and urqa's `extra_json` opened, nulls and row numbers gone."""
    row = {key: item for key, item in value.items() if item is not None and key != "__index_level_0__"}
    if "golden_answers" in row and "metadata" in row:
        row = _opened(row, "metadata")
    while "extra_json" in row:
        row = _opened(row, "extra_json")
    for synonym, key in _SYNONYMS.items():
        if synonym in row and key not in row and (key != "evidences" or isinstance(row[synonym], list)):
            row[key] = row.pop(synonym)
    for key in _NESTED.intersection(row):
        if isinstance(row[key], str) and (item := parsed(key, row.pop(key))) is not None:
            row[key] = item
    return row


def _opened(row: Row, wrapper: str) -> Row:
    inner = convert(wrapper, parsed(wrapper, row.pop(wrapper)), dict[str, Any])
    return {key: item for key, item in inner.items() if item is not None} | row


def _take_answers(row: Row) -> None:
    """FlashRAG and IRCoT list the accepted answers; the first is the official one."""
    answers = []
    if "golden_answers" in row:
        answers = convert("golden_answers", row.pop("golden_answers"), list[str])
    elif "answers_objects" in row:
        for item in convert("answers_objects", row.pop("answers_objects"), list[dict[str, Any]]):
            answers += convert("answers_objects", item.get("spans") or [], list[str])
    if answers:
        row.setdefault("answer", answers[0])
        if aliases := [answer for answer in answers if answer != row["answer"]]:
            row.setdefault("answer_aliases", aliases)


def _facts(row: Row, paragraphs: list[Paragraph], segmented: bool, supporting: list[int] | None) -> list[Fact] | None:
    if "supporting_facts" not in row:
        return None if supporting is None else [Fact(paragraphs[at].title, None, at) for at in supporting]
    items = by_rows("supporting_facts", row.pop("supporting_facts"))
    pairs = [[item.get("title"), item.get("sent_id")] if isinstance(item, dict) else item for item in items]
    facts = []
    for title, sentence in convert("supporting_facts", pairs, list[tuple[str, int]]):
        facts.append(Fact(title, sentence if segmented else None, locate(paragraphs, title, sentence)))
    return facts if segmented else list(dict.fromkeys(facts))


def _triples(row: Row, key: str) -> list[Triple] | None:
    if key not in row:
        return None
    items = by_rows(key, row.pop(key))
    triples: list[Triple] = convert(key, [_triple(i) if isinstance(i, dict) else i for i in items], list[Triple])
    return triples


def _triple(item: Row) -> Any:
    return next(([item[key] for key in keys] for keys in _TRIPLE_KEYS if item.keys() >= set(keys)), item)


def _derivation(row: Row) -> list[Step] | None:
    return convert("derivation", row.pop("derivation"), list[Step]) if "derivation" in row else None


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
    hops = convert(key, by_rows(key, row.pop(key)), list[_Hop])
    return [Hop(hop.question, hop.answer, positions.get(hop.paragraph_support_idx), hop.id) for hop in hops]


def dataset_by_labels(
    id: str, type: str | None, level: str | None, entity_ids: str | None, *, has_evidences: bool
) -> DatasetName | None:
    """HotpotQA or 2Wiki, by the surest sign that the labels give, or None if only the text can tell."""
    if level is not None or type == "bridge":
        return "hotpotqa"
    if type in _2WIKI_TYPES or entity_ids is not None:
        return "2wiki"
    return "hotpotqa" if _HOTPOTQA_ID.match(id) else "2wiki" if has_evidences else None


def _dataset(id: str, plain: _Plain, row: Row, paragraphs: list[Paragraph]) -> DatasetName:
    if known := dataset_by_labels(id, plain.type, plain.level, plain.entity_ids, has_evidences="evidences" in row):
        return known
    spaced = any(sentence.startswith(" ") for paragraph in paragraphs for sentence in paragraph.sentences[1:2])
    return "hotpotqa" if spaced else "2wiki"


def _content_id(question: str, paragraphs: list[Paragraph]) -> str:
    """An id for a record that has none. It comes from the content, so order and subsetting do not change it."""
    return "q" + str(Digest(msgspec.json.encode([question, [(p.title, p.sentences) for p in paragraphs]])))[:20]
