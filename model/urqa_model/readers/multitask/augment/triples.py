"""New bridge and inference questions: a training question's form over statements from other training records."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from urqa.core import Record
from urqa.edit import with_paragraphs
from urqa.text import has_words, parse_countries, parse_date
from urqa_model.readers.multitask.augment.dice import Dice, by_root, first_made
from urqa_model.readers.multitask.augment.forms import FIRST, Forms, as_asked
from urqa_model.readers.multitask.augment.pool import StatementPool
from urqa_model.readers.multitask.augment.statements import record_of

_INFERENCE_PERCENT = 30
# A word of a question, and what a sentence of the hop at that position may then not say.
_OF_OTHER_SEX = [
    (word, hop, re.compile(rf"\b(?:{said})\b"))
    for word, hop, said in (
        ("wife", 0, "[Ss]he|[Hh]er"),
        ("husband", 0, "[Hh]e|[Hh]is"),
        ("stepmother", 1, "[Ss]he|[Hh]er"),
        ("stepfather", 1, "[Hh]e|[Hh]is"),
        ("aunt", 1, "brother"),
        ("uncle", 1, "sister"),
    )
]


class BridgeQuestions:
    def __init__(self, forms: Forms, pool: StatementPool) -> None:
        self._forms, self._pool = forms, pool
        self._first_hops, self._second_hops = by_root(forms.phrases), by_root(forms.frames)
        self._inferences = by_root(forms.inferences)
        self.possible = bool(forms.frames or forms.inferences)

    def __call__(self, dice: Dice) -> Record | None:
        infers = self._inferences and (not self._second_hops or dice.chance(_INFERENCE_PERCENT))
        return first_made(lambda: self._inferred(dice) if infers else self._composed(dice))

    def _composed(self, dice: Dice) -> Record | None:
        first, second = dice.pick(self._first_hops), dice.pick(self._second_hops)
        form = dice.pick(self._forms.frames[second]).replace(FIRST, dice.pick(self._forms.phrases[first]))
        return self._bridge(form, (first, second), dice)

    def _inferred(self, dice: Dice) -> Record | None:
        relations = dice.pick(self._inferences)
        return self._bridge(dice.pick(self._forms.inferences[relations]), relations, dice)

    def _bridge(self, form: str, relations: Sequence[str], dice: Dice) -> Record | None:
        last = self._pool.draw(relations[1], dice)
        # Another place or name, so that the answer cannot be learnt from the paragraph's other words.
        if not parse_date(last.object) and not parse_countries(last.object) and dice.chance(40):
            last = last.pointing_at(self._pool.draw(last.relation, dice).object)
        # 2Wiki spells a subject without its title's qualifier in bridge questions, and with it in comparisons.
        hops = [
            hop._replace(subject=hop.name) if hop.subject == hop.title else hop
            for hop in (self._pool.leading_to(last, relations[0], dice), last)
        ]
        sentences = [hop.paragraph.sentences[hop.sentence] for hop in hops]
        if any(word in form and said.search(sentences[hop]) for word, hop, said in _OF_OTHER_SEX):
            return None
        record = record_of(form.replace(FIRST, as_asked(hops[0].title, dice)), last.object, hops)
        # Someone else of whom the same is told, so that only the first hop says whose paragraph to read.
        other = self._pool.draw(last.relation, dice)
        if not record or not dice.chance(30) or any(has_words(other.name, hop.paragraph.text) for hop in hops):
            return record
        longer = replace(record, paragraphs=[*record.paragraphs, other.paragraph])
        return with_paragraphs(longer, (0, 1, 2) if dice.chance(65) else (0, 2, 1))
