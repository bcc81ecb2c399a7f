"""Which columns of a log are the system's. Logs carry the gold record along, and that must never be scored."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from urqa.core.errors import UrqaError
from urqa.formats.answers import GOLD_KEYS
from urqa.formats.context import CONTEXT_KEYS
from urqa.formats.fields import FILED_UNDER, QUESTION_NAMES, answer_text, plain_name, spelled_out
from urqa.formats.labels import Label
from urqa.formats.predictions.log import Log
from urqa.formats.predictions.matching import question_key

NO_ANSWERS = "none"

# Names that can only mean a system's final answer, and names that mean what it wrote unless the row says otherwise.
_FINAL = ("predicted_answer", "prediction", "pred", "pred_answer", "pred_ans", "prediction_text", "predicted")
_WRITTEN = ("model_answer", "generated_answer", "response", "output")
_TASKS = {
    "sp": ("predicted_sp", "predicted_supporting_facts", "pred_sp", "sp", "facts", "supporting_facts"),
    "paragraphs": ("predicted_support_idxs",),
    "evidence": ("predicted_evidence", "predicted_evidences", "pred_evidence", "evidence", "evidences"),
    "answerable": ("predicted_answerable", "answerable"),
    "trace": ("trace",),
    "raw": ("raw",),
    "flags": ("flags",),
    "retrieved": ("retrieved", "retrieval_result", "retrieved_ids", "retrieved_titles", "retrieved_docs"),
}
# What only a dataset's own record has, apart from its question and answer.
_GOLD_TASKS = ("supporting_facts", "evidences", "answerable")
_RECORD = (*CONTEXT_KEYS, *_GOLD_TASKS, "type", "level", "question_decomposition", "answer_aliases", "golden_answers")
_GOLD = r"gold|truth|expected|(?:^|_)(?:true|ref|references?|correct|targets?|labels?|gt)(?:_|$)"
_LABEL = re.compile(rf"{_GOLD}|alias|^answers|(?:^|_)ids?$")
_FIGURE = re.compile(r"[+-]?\d[\d.,]*(?:e[+-]?\d+)?|true|false", re.IGNORECASE)
_LIKE_AN_ANSWER = re.compile(r"pred|(?:^|_)ans")
_ABOUT_THE_RUN = re.compile(
    r"reason|rationale|thought|explan|prompt|query|^model(?:_name)?$|method|split|data|type|error|status|time|date"
    r"|retriev|title|doc|passage|source"
)
# Releases of a dataset spell a few labels differently, so a column with this share of the gold's is a copy of it.
_COPY = 0.9


class ColumnChooser:
    """`labels` has each row's gold, or None. `matched` names the columns that hold its id and its question."""

    def __init__(self, log: Log, labels: Sequence[Label | None], matched: Sequence[str]) -> None:
        self._log, self._labels = log, labels
        self._others = [name for name in log.names if name not in matched and name != FILED_UNDER]
        self.notes: list[str] = []

    def columns(self, answer_key: str | None) -> dict[str, str]:
        """The column of each task that the system attempts."""
        answer = self._answer() if answer_key is None else self._named(answer_key)
        columns = {"answer": answer} if answer else {}
        beside_gold = answer != "answer" and bool(self._log.called((*GOLD_KEYS, "answer")))
        for task, names in _TASKS.items():
            # FlashRAG saves what a system says under "output".
            for name in (name for name in self._log.called(names) if name.rpartition(".")[0] in ("", "output")):
                if (beside_gold and self._log.names[name] in _GOLD_TASKS) or name == answer:
                    continue
                if not self._is_golds(task, name):
                    columns.setdefault(task, name)
        if columns.keys().isdisjoint(("answer", "sp", "paragraphs", "evidence", "retrieved")):
            raise self._ask("no column is known to hold a prediction")
        return columns

    def _named(self, key: str) -> str | None:
        if key in self._log.names:
            return key
        if len(found := self._log.called([plain_name(key)])) == 1:
            return found[0]
        if key != NO_ANSWERS:
            raise self._ask(f"{'several columns are' if found else 'no column is'} called {key!r}")
        return None

    def _answer(self) -> str | None:
        log = self._log
        plain = next((name for name in log.called(["answer"]) if "." not in name), None)
        if final := self._one_of(_FINAL):
            return self._noted(final)
        if written := self._one_of(_WRITTEN):
            rivals = self._rivals(written, plain)
            if not self._copies(written):
                rivals = [name for name in rivals if _LIKE_AN_ANSWER.search(log.names[name])]
            if plain and any(self._labels) and isinstance(log.sample(plain), str) and not self._copies(plain):
                rivals.append(plain)
            return self._alone(written, rivals)
        if plain is None:
            if rivals := [name for name in self._rivals() if not _ABOUT_THE_RUN.search(name.lower())]:
                raise self._ask(f"{rivals[0]!r} may hold the system's answers, but its name does not say so")
            return None
        if not self._copies(plain) or self._has_own_gold():
            likely = (name for name in self._rivals(plain) if not _ABOUT_THE_RUN.search(name.lower()))
            return self._alone(plain, [name for name in likely if not self._is_list(name)])
        if self._has_record():
            raise self._ask("'answer' repeats the gold answers, in rows that repeat the gold records")
        # A perfect score rests on this column, so any other that could hold answers casts doubt on it.
        tasks = (*_TASKS["sp"], *_TASKS["evidence"], *_TASKS["retrieved"], "flags")
        others = (name for name in self._others if log.names[name] not in tasks)
        return self._alone(plain, [name for name in others if self._could_answer(name) and not self._copies(name)])

    def _one_of(self, names: Sequence[str]) -> str | None:
        found = [name for name in self._log.called(names) if name in self._others]
        # A column that is empty throughout is a system that never answered, unless another one did.
        found = [name for name in found if self._log.sample(name) is not None] or found
        differing = [name for name in found[1:] if self._log.column(name) != self._log.column(found[0])]
        return self._alone(found[0], differing) if found else None

    def _alone(self, name: str, rivals: Sequence[str]) -> str:
        if rivals and any(self._labels):
            raise self._ask(f"either {name!r} or {rivals[0]!r} could hold the system's answers")
        return name

    def _noted(self, name: str) -> str:
        if any(_LIKE_AN_ANSWER.search(self._log.names[other]) for other in self._rivals(name, "answer")):
            self.notes.append(f"The answers are those of the column {name!r}; --answer-key names another")
        return name

    def _rivals(self, *chosen: str | None) -> list[str]:
        """The other columns that could hold answers."""
        known = {*_RECORD, *QUESTION_NAMES, *(name for names in _TASKS.values() for name in names)}
        return [
            name
            for name in self._others
            if name not in chosen
            and (own := self._log.names[name]) not in known
            and not _LABEL.search(own)
            and self._could_answer(name)
        ]

    def _could_answer(self, name: str) -> bool:
        """A column of figures could only where the gold answers are figures too."""
        if self._is_list(name):
            return True
        cells = [
            cell for cell in self._log.column(name) if cell not in (None, "") and not isinstance(cell, list | dict)
        ]
        if all(isinstance(cell, int | float | str) and _FIGURE.fullmatch(str(cell)) for cell in cells):
            return bool(cells) and self._share(name, lambda _, label: bool(_FIGURE.fullmatch(label.answer or ""))) > 0.5
        return True

    def _is_list(self, name: str) -> bool:
        value = spelled_out(self._log.sample(name))
        return isinstance(value, list) and bool(value) and isinstance(value[0], str | dict)

    def _has_own_gold(self) -> bool:
        """Whether the log has a name of its own for the gold answers, which leaves `answer` to the system."""
        names = (name for name in self._others if re.search(_GOLD, self._log.names[name]))
        return any(self._log.names[name] != "golden_answers" and self._copies(name) for name in names)

    def _has_record(self) -> bool:
        if self._log.called((*_RECORD, "answers")):
            return True
        # Where the gold has no more than questions and answers, those are its whole records.
        bare = not any(label and (label.facts or label.support or label.type) for label in self._labels)
        return bare and bool(self._log.called(QUESTION_NAMES))

    def _copies(self, name: str) -> bool:
        def same(cell: Any, label: Label) -> bool:
            cell = spelled_out(cell) if cell != label.answer else cell
            cell = cell[0] if isinstance(cell, list) and cell else cell
            said = answer_text(cell) if isinstance(cell, str | int | float) else ""
            return said == label.answer or question_key(said) == question_key(label.answer or "")

        return self._share(name, same) >= _COPY

    def _is_golds(self, task: str, name: str) -> bool:
        """Whether a column of support or evidence is the gold's own, or holds passages and no triples."""
        own = self._log.names[name]
        if task == "evidence" and not own.startswith("pred"):
            first = spelled_out(self._log.sample(name))
            if isinstance(first, str) or (isinstance(first, list) and first and not isinstance(first[0], list)):
                return True
        if own.startswith("pred") or not (own in _GOLD_TASKS or self._log.called(CONTEXT_KEYS)):
            return False
        field = {"sp": "facts", "evidence": "evidences", "answerable": "answerable"}.get(task)

        def same(cell: Any, label: Label) -> bool:
            gold = getattr(label, field or "")
            return isinstance(cell, dict) or spelled_out(cell) == (
                list(map(list, gold)) if isinstance(gold, list) else gold
            )

        if field is None or own == "sp" or self._share(name, same) < _COPY:
            return False
        if task != "answerable":
            self.notes.append(f"The column {name!r} repeats the gold and is not scored; a system's is called {task!r}")
        return True

    def _share(self, name: str, same: Callable[[Any, Label], bool]) -> float:
        pairs = [(cell, label) for cell, label in zip(self._log.column(name), self._labels, strict=True) if label]
        return sum(same(*pair) for pair in pairs) / (len(pairs) or 1)

    def _ask(self, why: str) -> UrqaError:
        return UrqaError(
            f"{self._log.path}: {why}. Name the column of the system's answers with --answer-key KEY, or give "
            f"--answer-key {NO_ANSWERS} if it has none. The columns are:{self._log.listing()}"
        )
