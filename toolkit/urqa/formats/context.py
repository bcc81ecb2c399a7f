"""A row's paragraphs, in each shape that they come in."""

from typing import Any

from urqa.core.record import Paragraph
from urqa.formats.fields import LayoutError, Row, by_rows, convert, not_too_deep, parsed, show_keys, titled

CONTEXT_KEYS = ("context", "contexts", "paragraphs")
TEXT_KEYS = ("sentences", "content", "paragraph_text", "text")


def passage_keys(row: Row) -> list[str]:
    """The keys under which a row has a list of titled passages, whatever it calls them."""
    firsts = {key: value[0] for key, value in row.items() if isinstance(value, list) and value}
    return [
        key
        for key, first in firsts.items()
        if isinstance(first, dict) and "title" in first and not first.keys().isdisjoint(TEXT_KEYS)
    ]


def take_paragraphs(row: Row) -> tuple[list[Paragraph], bool, list[int] | None]:
    """The paragraphs, whether they come in sentences, and the positions of those that are marked as supporting."""
    paragraphs, segmented, supporting = _paragraphs(row.pop("context", []))

    # How urqa's own files hold what the official pairs cannot.
    if "paragraph_extras" in row:
        extras = convert("paragraph_extras", row.pop("paragraph_extras"), list[dict[str, Any] | None])
        if len(extras) != len(paragraphs):
            raise LayoutError("'paragraph_extras' and 'context' differ in length.")
        paragraphs = [Paragraph(p.title, p.sentences, extra) for p, extra in zip(paragraphs, extras, strict=True)]
    if "supporting_paragraphs" in row:
        supporting = convert("supporting_paragraphs", row.pop("supporting_paragraphs"), list[int])
        if not all(0 <= position < len(paragraphs) for position in supporting):
            raise LayoutError(f"'supporting_paragraphs' is {supporting}, but there are {len(paragraphs)} paragraphs.")
    if "segmented" in row:
        segmented = convert("segmented", row.pop("segmented"), bool)
    for paragraph in paragraphs:
        if paragraph.extra:
            not_too_deep("context", paragraph.extra)
            convert("idx", paragraph.extra.get("idx", 0), int)
    return paragraphs, segmented, supporting


def _paragraphs(value: Any) -> tuple[list[Paragraph], bool, list[int] | None]:
    if isinstance(value, str):
        value = (
            parsed("context", value) or [] if value.startswith(("[[", "[{", '["', "['", "[]", "{", "null")) else [value]
        )
    context = by_rows("context", value)
    first = context[0] if context else None
    if isinstance(first, dict):
        return _paragraphs_of_dicts(convert("context", context, list[dict[str, Any]]))
    if isinstance(first, str):
        return [Paragraph("", [text]) for text in convert("context", context, list[str])], False, None
    if not (isinstance(first, list) and len(first) == 2 and isinstance(first[1], str)):
        try:
            return convert("context", context, list[Paragraph]), True, None
        except LayoutError:
            return convert("context", list(map(titled, context)), list[Paragraph]), True, None
    pairs = convert("context", list(map(titled, context)), list[tuple[str, str | list[str]]])
    if all(isinstance(text, list) for _, text in pairs):
        return [Paragraph(*pair) for pair in pairs], True, None
    return [Paragraph(title, [text]) for title, text in convert("context", context, list[tuple[str, str]])], False, None


def _paragraphs_of_dicts(items: list[Row]) -> tuple[list[Paragraph], bool, list[int] | None]:
    paragraphs, supporting = [], []
    segmented, marked = True, False
    numbers = convert("idx", [item.get("idx") for item in items], list[int | None])
    renumbered = None not in numbers and numbers != list(range(len(items)))
    untitled = {"title": ""} if all(item.get("title") is None for item in items) else {}
    for position, item in enumerate(items):
        rest = untitled | {key: value for key, value in item.items() if value is not None and key != "idx"}
        key = next((key for key in TEXT_KEYS if key in rest), None)
        if key is None or "title" not in rest:
            raise LayoutError(
                f"paragraph {position} has the keys {show_keys(item)}. It needs 'title', and its text under one of "
                f"{show_keys(TEXT_KEYS)}. Name other keys as in --column context=docs.body --column title=docs.name."
            )
        title, text = convert("context", (rest.pop("title"), rest.pop(key)), tuple[str, str | list[str]])
        segmented &= isinstance(text, list)
        if "is_supporting" in rest:
            marked = True
            if convert("is_supporting", rest.pop("is_supporting"), bool):
                supporting.append(position)
        if rest.get("id") in (position, str(position)):
            del rest["id"]
        if renumbered:
            rest["idx"] = numbers[position]
        paragraphs.append(Paragraph(title, text if isinstance(text, list) else [text], rest or None))
    return paragraphs, segmented, supporting if marked else None
