"""A gold row's accepted answers, in each shape that they come in."""

from typing import Any

from urqa.formats.fields import LayoutError, Row, answer_text, show, spelled_out

# Keys that can only mean the gold answers. In a log, `answer` beside one of them may be the system's.
_CERTAIN = ("golden_answers", "gold_answers", "gold_answer", "golden_answer", "answers_objects")
# Keys that mean them where there is no `answer`. Beside one, they may hold something else, such as the gold titles.
_LIKELY = ("answers", "ground_truth", "ground_truths", "gold", "reward_model")
GOLD_KEYS = (*_CERTAIN, *_LIKELY)

# Where an object has them: SQuAD's, DROP's and IRCoT's, and verl's.
_INNER_KEYS = ("text", "spans", "ground_truth", "target")
_DEEPEST = 4


def take_answers(row: Row) -> list[str]:
    """Take the answers out of `row`, under every key that repeats them. The first is the official one."""
    answers = _texts("answer", row.pop("answer")) if "answer" in row else []
    # A record that urqa rewrote carries its source's other keys along, which may hold the old answer.
    if row.keys().isdisjoint(GOLD_KEYS) or not row.keys().isdisjoint(("rule", "source_id", "old_answer")):
        return answers
    for key in (key for key in GOLD_KEYS if key in row):
        try:
            listed = _texts(key, row[key])
        except LayoutError:
            if key in _CERTAIN or not answers:
                raise
            continue
        if not answers or answers[0] in listed:
            answers = list(dict.fromkeys([*answers, *listed]))
        elif key in _CERTAIN:
            answers = listed or answers
        elif key in ("ground_truth", "gold") and isinstance(row[key], str):
            raise LayoutError(
                f"'answer' is {show(answers[0])} and {key!r} is {show(row[key])}, and either could be the gold "
                "answer. Rename the gold one to 'gold_answer'."
            )
        else:
            continue
        del row[key]
    return answers


def _texts(key: str, value: Any, depth: int = 0) -> list[str]:
    if isinstance(value, str):
        # '[1]' and '{x}' are answers. Only a list of strings or a known object is a cell that spells one out.
        inner = spelled_out(value) if value[:2] in ('["', "['", '{"', "{'", "[]") and not depth else value
        is_text = isinstance(inner, str) or (isinstance(inner, dict) and inner.keys().isdisjoint(_INNER_KEYS))
        return [value] if is_text else _texts(key, inner, 1)
    if isinstance(value, int | float):
        return [answer_text(value)]
    if isinstance(value, list) and depth < _DEEPEST:
        return list(dict.fromkeys(text for item in value for text in _texts(key, item, depth + 1) if text))
    if isinstance(value, dict) and depth < _DEEPEST and (inner := [name for name in _INNER_KEYS if name in value]):
        return _texts(key, value[inner[0]], depth + 1)
    if value is None:
        return []
    raise LayoutError(f"'{key}' should be an answer or a list of answers, but is {show(value)}.")
