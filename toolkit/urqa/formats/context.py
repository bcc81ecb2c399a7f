"""A row's paragraphs, in each shape that they come in."""

from typing import Any

from urqa.formats.fields import LayoutError, Row, by_rows, convert, not_too_deep, show
from urqa.record import Paragraph

_TEXT_KEYS = ("sentences", "content", "paragraph_text", "text")


def take_paragraphs(row: Row) -> tuple[list[Paragraph], bool, list[int] | None]:
    """The paragraphs, whether they come in sentences, and the positions of those that are marked as supporting."""
    context = by_rows("context", row.pop("context", []))
    if context and isinstance(context[0], dict):
        paragraphs, segmented, supporting = _paragraphs_of_dicts(convert("context", context, list[dict[str, Any]]))
    elif context and isinstance(context[0], list) and len(context[0]) == 2 and isinstance(context[0][1], str):
        pairs = convert("context", context, list[tuple[str, str]])
        paragraphs, segmented, supporting = [Paragraph(title, [text]) for title, text in pairs], False, None
    else:
        paragraphs, segmented, supporting = convert("context", context, list[Paragraph]), True, None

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


def _paragraphs_of_dicts(items: list[Row]) -> tuple[list[Paragraph], bool, list[int] | None]:
    paragraphs, supporting = [], []
    segmented, marked = True, False
    numbers = convert("idx", [item.get("idx") for item in items], list[int | None])
    renumbered = None not in numbers and numbers != list(range(len(items)))
    for position, item in enumerate(items):
        rest = {key: value for key, value in item.items() if value is not None and key != "idx"}
        key = next((key for key in _TEXT_KEYS if key in rest), None)
        if key is None or "title" not in rest:
            raise LayoutError(f"paragraph {position} needs a title and text, but its keys are {show(list(rest))}.")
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
