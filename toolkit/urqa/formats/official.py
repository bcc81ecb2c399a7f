"""From a Record to a row in its dataset's official layout."""

from operator import attrgetter

from urqa.core.record import Record
from urqa.datasets.registry import DATASETS, recognise, signs_of
from urqa.formats.fields import Row
from urqa.formats.provenance import provenance_row
from urqa.formats.steps import step_rows

# These run for every paragraph and fact of every split, and are several times as quick as a comprehension.
_CONTEXT_PAIR, _FACT_PAIR = attrgetter("title", "sentences"), attrgetter("title", "sentence")
_EXTRA, _SENTENCE, _PLACE = attrgetter("extra"), attrgetter("sentence"), attrgetter("paragraph", "sentence")


def official_row(record: Record) -> Row:
    """The record as the official files have it. Keys come in one fixed order, whatever the source's was."""
    row = _musique_row(record) if DATASETS[record.dataset].by_paragraph else _pairs_row(record)
    row["source_id"], row["rule"], row["verified"] = record.source_id, record.rule, record.verified
    if recognise(signs_of(record))[0].name != record.dataset:
        row["urqa_dataset"] = record.dataset
    present = {key: value for key, value in row.items() if value is not None}
    # 2Wiki's scorer reads `answer_id` of every record that has the other ids, even where it is null.
    if record.evidences_id is not None or record.answer_id is not None:
        present["answer_id"] = record.answer_id
    if others := record.extra | provenance_row(record):
        present.update(sorted(others.items()))
    return present


def _pairs_row(record: Record) -> Row:
    paragraphs, facts = record.paragraphs, record.facts
    by_sentence = facts is not None and record.segmented and None not in map(_SENTENCE, facts)
    by_title = by_sentence and not record.by_position
    return {
        "_id": record.id,
        "type": record.type,
        "level": record.level,
        "question": record.question,
        "context": list(map(_CONTEXT_PAIR, paragraphs)),
        "paragraph_extras": list(map(_EXTRA, paragraphs)) if any(map(_EXTRA, paragraphs)) else None,
        "segmented": None if record.segmented else False,
        "by_position": record.by_position or None,
        "entity_ids": record.entity_ids,
        "supporting_facts": list(map(_FACT_PAIR, facts or ())) if by_title else None,
        "supporting_positions": list(map(_PLACE, facts or ())) if by_sentence and not by_title else None,
        "supporting_paragraphs": None if by_title or facts is None else record.gold,
        "evidences": record.evidences,
        "derivation": record.derivation,
        "question_decomposition": step_rows(record),
        "answer": record.answer,
        "answer_aliases": record.answer_aliases,
        "aliases_count": record.aliases_count or None,
        "answerable": record.answerable,
        "evidences_id": record.evidences_id,
    }


def _musique_row(record: Record) -> Row:
    gold = record.gold
    return {
        "id": record.id,
        "type": None if record.id.startswith(f"{record.type}__") else record.type,
        "paragraphs": [
            {"idx": idx, "title": paragraph.title, "paragraph_text": "".join(paragraph.sentences)}
            | ({} if record.facts is None else {"is_supporting": position in gold})
            | (paragraph.extra or {})
            for position, (idx, paragraph) in enumerate(zip(record.paragraph_ids, record.paragraphs, strict=True))
        ],
        "question": record.question,
        "question_decomposition": step_rows(record),
        "evidences": record.evidences,
        "answer": record.answer,
        "answer_aliases": record.answer_aliases,
        "answerable": record.answerable,
    }
