"""From a row in any layout to a Record.

Layouts differ field by field (HotpotQA's pairs, Hugging Face's columns, lists of dicts), so each field is recognised
by its own shape. A null field counts as an absent one.
"""

from typing import Any

import msgspec

from urqa.core.record import DatasetName, DerivationStep, Fact, Paragraph, Record, Triple, locate
from urqa.datasets.base import Signs
from urqa.datasets.generic import GENERIC
from urqa.datasets.musique import type_in_id
from urqa.datasets.registry import DATASETS, named_dataset, recognise
from urqa.formats.answers import take_answers, with_dates_spelt
from urqa.formats.context import CONTEXT_KEYS, passage_keys, take_paragraphs
from urqa.formats.fields import (
    FILED_UNDER,
    ID_NAMES,
    NAME_THE_QUESTION,
    QUESTION_NAMES,
    LayoutError,
    Row,
    answer_text,
    by_rows,
    convert,
    not_too_deep,
    parsed,
    show,
    show_keys,
    titled,
)
from urqa.formats.mapping import Mapped, column_names, renumbered, replaced_keys, take_mapped
from urqa.formats.own import with_own_passages
from urqa.formats.provenance import take_provenance
from urqa.formats.steps import are_numbered, gold_by_steps, take_steps, to_hops
from urqa.formats.support import PASSAGES, SENTENCES
from urqa.runtime.decoding import explained
from urqa.runtime.files import Digest

# Other layouts' names for the official keys.
_SYNONYMS = {name: names[0] for names in (ID_NAMES, QUESTION_NAMES, CONTEXT_KEYS) for name in names[1:]}
# Fields that tables often store as a JSON string.
_NESTED = {
    *("supporting_facts", "supporting_paragraphs", "paragraph_extras"),
    *("evidences", "evidences_id", "derivation", "question_decomposition", "answer_aliases"),
}
_TRIPLES, _PAIRS = list[Triple], list[tuple[str, int]]
_TRIPLE_KEYS = (("fact", "relation", "entity"), ("subject", "relation", "object"))


class _Plain(msgspec.Struct):
    """The fields that every layout spells alike, once synonyms are renamed."""

    question: str = ""
    _id: str | int | float | None = None
    answer_aliases: list[str] | None = None
    aliases_count: bool = False
    by_position: bool = False
    type: str | None = None
    level: str | int | None = None
    answerable: bool | None = None
    answer_id: str | None = None
    entity_ids: str | None = None
    source_id: str | int | None = None
    rule: str | int | None = None
    verified: bool | None = None
    # Written only where nothing else in the row would show its dataset.
    urqa_dataset: DatasetName | None = None


_PLAIN_KEYS = frozenset(_Plain.__struct_fields__)


def to_record(value: Any, *, number: int | None = None, mapped: Mapped | None = None) -> tuple[Record, bool]:
    """The record, and whether the row had a context at all.

    With its `number` in the file, a row may be an answer without a question, which is enough for scoring.
    """
    if not isinstance(value, dict):
        raise LayoutError(f"expected a record (a JSON object), but found {show(value)}.")
    row = _flatten(value) if mapped is None else _renamed(value, mapped)
    answers = take_answers(row)
    if "question" not in row and not (number and answers):
        raise _no_question(value, mapped)
    try:
        plain = msgspec.convert(row, _Plain, strict=False)
    except msgspec.ValidationError as error:
        raise LayoutError(f"{explained(error)}.") from error
    if "question" in row and not plain.question.strip():
        raise LayoutError("the question is empty.")

    steps = take_steps(row)
    if "context" not in row and len(keys := passage_keys(row)) == 1:
        row["context"] = row.pop(keys[0])
    has_context, has_content = "context" in row, isinstance(row.get("context"), dict) and "content" in row["context"]
    cell, is_settled = row.get("context"), "segmented" in row
    paragraphs, segmented, supporting = take_paragraphs(row)
    answers = with_dates_spelt(answers, paragraphs)
    id = _id(plain, paragraphs, number)
    evidences = _triples(row, "evidences")
    level = None if plain.level is None else str(plain.level)
    signs = Signs(
        id=id,
        type=plain.type,
        level=level,
        named=named_dataset(row),
        has_entity_ids=plain.entity_ids is not None,
        has_triples=evidences is not None,
        has_sentences=segmented and bool(paragraphs),
        has_numbered_steps=are_numbered(steps),
        has_content=has_content,
    )
    dataset = DATASETS[plain.urqa_dataset] if plain.urqa_dataset else recognise(signs)[0]
    segmented &= not dataset.by_paragraph
    hops = None if steps is None else to_hops(steps, paragraphs)
    record = Record(
        id=id,
        question=plain.question,
        paragraphs=paragraphs,
        dataset=dataset.name,
        segmented=segmented,
        by_position=plain.by_position,
        answer=answers[0] if answers else None,
        answer_aliases=list(dict.fromkeys(answers[1:] + (plain.answer_aliases or [])))
        if answers[1:]
        else plain.answer_aliases,
        aliases_count=plain.aliases_count or (len(answers) > 1 and not dataset.counts_aliases),
        type=plain.type or type_in_id(id),
        level=level,
        facts=_facts(row, paragraphs, segmented, gold_by_steps(hops) if hops and supporting is None else supporting),
        evidences=evidences,
        derivation=convert("derivation", row.pop("derivation"), list[DerivationStep]) if "derivation" in row else None,
        hops=hops,
        answerable=plain.answerable,
        answer_id=plain.answer_id,
        evidences_id=_triples(row, "evidences_id"),
        entity_ids=plain.entity_ids,
        source_id=None if plain.source_id is None else str(plain.source_id),
        rule=None if plain.rule is None else str(plain.rule),
        verified=plain.verified,
        **take_provenance(row),
        extra={key: not_too_deep(key, item) for key, item in row.items() if key not in _PLAIN_KEYS},
    )
    named = mapped.columns.keys() if mapped else set()
    # The known datasets' scorers depend on whole paragraphs, and a row with `segmented` has said what it wants.
    is_own = dataset is GENERIC or ("context" in named and not dataset.by_paragraph)
    split = is_own and not segmented and not is_settled
    if paragraphs and (split or named & {"title", PASSAGES, SENTENCES} or (is_own and "context" in named)):
        one_cell = paragraphs[0].sentences == [cell] and not hops
        record = with_own_passages(record, split=split, one_cell=one_cell, named=named)
    return record, has_context


def _renamed(value: Row, mapped: Mapped) -> Row:
    rest, fields, filled = take_mapped(mapped, value)
    replaced = replaced_keys(mapped)
    kept = _flatten({key: item for key, item in rest.items() if key not in replaced})
    row = _flatten({key: item for key, item in kept.items() if key not in replaced} | fields)
    return row if filled is None else renumbered(row, filled)


def _no_question(value: Row, mapped: Mapped | None) -> LayoutError:
    if mapped and "question" in mapped.columns:
        return LayoutError(f"the question, under {mapped.columns['question'][0]!r}, is empty.")
    is_blank = any(name in value for name in QUESTION_NAMES)
    keys = dict.fromkeys([*(key for key in value if key not in ("", FILED_UNDER)), *column_names(value)])
    return LayoutError(
        f"the record has no 'question'. Its keys are {show_keys(keys)}." + f" {NAME_THE_QUESTION}" * (not is_blank)
    )


def _flatten(value: Row) -> Row:
    """One level of official keys, without nulls and row numbers.

    FlashRAG keeps some under `metadata`, verl under `extra_info`, and urqa under `extra_json`.
    """
    row = {key: item for key, item in value.items() if item is not None and key not in ("__index_level_0__", "")}
    if "golden_answers" in row and "metadata" in row:
        row = _opened(row, "metadata")
    if "extra_info" in row:
        row = _opened(row, "extra_info")
        if "index" in row and row.keys().isdisjoint(ID_NAMES):
            row["_id"] = row.pop("index")
    while "extra_json" in row:
        row = _opened(row, "extra_json")
    for synonym, key in () if _SYNONYMS.keys().isdisjoint(row) else _SYNONYMS.items():
        if synonym in row and key not in row:
            row[key] = row.pop(synonym)
    if FILED_UNDER in row:
        row.setdefault("_id", row.pop(FILED_UNDER))
    if "evidence" in row and "evidences" not in row and _are_triples(row["evidence"]):
        row["evidences"] = row.pop("evidence")
    for key in _NESTED.intersection(row):
        if isinstance(row[key], str) and (item := parsed(key, row.pop(key))) is not None:
            row[key] = item
    return row


def _opened(row: Row, wrapper: str) -> Row:
    inner = convert(wrapper, parsed(wrapper, row.pop(wrapper)), dict[str, Any])
    return {key: item for key, item in inner.items() if item is not None} | row


def _id(plain: _Plain, paragraphs: list[Paragraph], number: int | None) -> str:
    """Without one of its own, a record's id comes from its content, so order and subsetting do not change it."""
    if plain._id is not None and plain._id != "":
        return answer_text(plain._id)
    if not plain.question:
        return f"row-{number}"
    return "q" + str(Digest(msgspec.json.encode([plain.question, [(p.title, p.sentences) for p in paragraphs]])))[:20]


def _facts(row: Row, paragraphs: list[Paragraph], segmented: bool, supporting: list[int] | None) -> list[Fact] | None:
    if "supporting_positions" in row:
        places = convert("supporting_positions", row.pop("supporting_positions"), list[tuple[int, int]])
        if not all(0 <= at < len(paragraphs) for at, _ in places):
            raise LayoutError(f"'supporting_positions' is {show(places)}, but there are {len(paragraphs)} paragraphs.")
        return [Fact(paragraphs[at].title, sentence, at) for at, sentence in places]
    if "supporting_facts" not in row:
        return None if supporting is None else [Fact(paragraphs[at].title, None, at) for at in supporting]
    titles = [paragraph.title for paragraph in paragraphs]
    pairs = [_fact_pair(item, titles) for item in by_rows("supporting_facts", row.pop("supporting_facts"))]
    facts = []
    for title, sentence in convert("supporting_facts", pairs, _PAIRS):
        facts.append(Fact(title, sentence if segmented else None, locate(paragraphs, title, sentence)))
    return facts if segmented else list(dict.fromkeys(facts))


def _fact_pair(item: Any, titles: list[str]) -> Any:
    pair = [item.get("title"), item.get("sent_id")] if isinstance(item, dict) else item
    # A title that the context has as it stands is not JSON text, whatever quotes it holds.
    return pair if isinstance(pair, list) and pair and pair[0] in titles else titled(pair)


def _are_triples(value: Any) -> bool:
    """Other datasets keep passages under `evidence`."""
    items = [_triple(item) for item in value] if isinstance(value, list) else [None]
    return all(isinstance(item, list) and len(item) == 3 for item in items) and bool(items)


def _triples(row: Row, key: str) -> list[Triple] | None:
    if key not in row:
        return None
    items = by_rows(key, row[key])
    kinds = set(map(type, items))
    if kinds == {str}:
        return None
    del row[key]
    triples: list[Triple] = convert(key, list(map(_triple, items)) if dict in kinds else items, _TRIPLES)
    return triples


def _triple(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return next(([item[key] for key in keys] for keys in _TRIPLE_KEYS if item.keys() >= set(keys)), item)
