"""An LLM that says whether an answer means the same as the gold one."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from urqa.core.prediction import Failure
from urqa.core.record import Record
from urqa.llm.access import Access
from urqa.llm.prompt import Messages, Prompt, one_line
from urqa.llm.reasoning import split_reasoning
from urqa.llm.replies import Reply, read_object
from urqa.runtime.files import StrPath
from urqa.runtime.logs import progress
from urqa.scoring.aliases import Aliases
from urqa.scoring.sheet import Column, Sheet, official_answers


class _Verdict(Struct):
    same: bool


class Verdicts(NamedTuple):
    # None if any is missing, since a score of the others would count the exact matches too often.
    scores: Column | None
    notes: list[str]


class Judge:
    """`model` judges each answer that is not an exact match, for the score `judge_em`.

    `access` is `endpoint=URL` or `batch=DIR`, with the other fields of `urqa.llm.Access`. `prompt` is a Jinja template
    in place of the bundled one. More than 5,000 requests for one split need `yes`.
    """

    def __init__(self, model: str, *, prompt: StrPath | None = None, yes: bool = False, **access: Any) -> None:
        self._model, self._prompt, self._yes = Access(**access).model(model), Prompt(prompt, "judge"), yes
        self.settings = {"judge": model, "judge-prompt": self._prompt.hash, "judge-params": self._model.params.asked}

    def verdicts(self, sheet: Sheet, aliases: Aliases) -> Verdicts:
        scores = sheet.scores["alias_em"].copy()
        places = [at for at in np.flatnonzero(scores == 0).tolist() if (sheet.predictions[at].answer or "").strip()]
        requests = []
        for at in places:
            label, said = sheet.labels[at], sheet.predictions[at].answer or ""
            requests.append(
                self.request(label.question, [*official_answers(label, aliases), *(label.aliases or ())], said)
            )
        if (bill := self._model.bill(requests)).requests:
            self._model.announce(bill, yes=self._yes)
        reasons: Counter[str] = Counter()
        with progress("Judging", len(requests)) as advance:
            for position, reply in self._model.replies(requests):
                if isinstance(verdict := verdict_in(reply), Failure):
                    reasons[verdict.reason] += 1
                else:
                    scores[places[position]] = verdict
                advance(1)
        notes = [
            f"there is no judge_em, since {count:,} verdicts are missing: {why}"
            for why, count in reasons.most_common(3)
        ]
        return Verdicts(None if reasons else scores, notes)

    def request(self, question: str, answers: Sequence[str], predicted: str) -> Messages:
        record, accepted = Record(id="", question=question, paragraphs=[]), dict.fromkeys(map(one_line, answers))
        return self._prompt.messages(record, answers=list(accepted), predicted=one_line(predicted))

    def wait(self) -> None:
        """With batch files, raise RepliesAwaited until every verdict is there."""
        self._model.wait()


def verdict_in(reply: Reply | Failure) -> bool | Failure:
    if isinstance(reply, Failure):
        return reply
    if reply.cut_off:
        return Failure("the judge's reply was cut off. Give it more room with --judge-param max_tokens=16000")
    if verdict := read_object(reply, "same", _Verdict):
        return verdict.same
    text = split_reasoning(reply.text).text
    plain = {"true": True, "yes": True, "false": False, "no": False}.get(text.strip(" .*\n").lower())
    return Failure("the judge's reply holds no verdict. Choose a stronger judge") if plain is None else plain
