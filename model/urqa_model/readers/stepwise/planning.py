"""Turns a question into steps.

A title may hold any words ("The Father of the Bride", "Pride and Prejudice"), so every reading of a question is tried,
and the one whose names best match the context's titles wins.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from urqa.core import LONGEST_QUESTION
from urqa_model.readers.stepwise.grammar import Route, grammar
from urqa_model.readers.stepwise.linking import Page, best_page
from urqa_model.readers.stepwise.plans import CompareStep, Plan, ReadStep, Test
from urqa_model.steps.step import Step

# Below this, a phrase is more likely a description ("the singer who wrote ...") than a loosely spelt name.
_NAMED = 0.62
# A title that reads like a phrase ("The Father of Spring") beats taking it apart, even if it is spelt less exactly.
_TAKEN_APART = 0.95
# Readings multiply with a question's length, and each is a level of recursion. Real questions need far fewer.
_MOST_READINGS = 100
_CONJUNCTION = re.compile(r",? (?:and|or) ", re.IGNORECASE)
_BOTH = re.compile(r"\A(?:both|either) ", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“'‘](?P<x>.+)[\"”'’]")
_YEAR = re.compile(r"(?:in )?(?:what|which) year\b", re.IGNORECASE)
_REFERENCE = re.compile(r"#([1-9]\d*)")
_SAID = {"same": "the same", "different": "different", "lowest": "earlier", "highest": "later"}
_SAID_OF_SPANS = {"lowest": "shorter", "highest": "longer"}


@dataclass(frozen=True, slots=True)
class Phrase:
    """A name, and the hops that the words around it take from there. It names a page or an earlier step's answer."""

    name: str
    likeness: float
    page: int | None = None
    after: int | None = None
    path: Route = ()

    def then(self, path: Route) -> "Phrase":
        return replace(self, path=self.path + path, likeness=self.likeness * _TAKEN_APART if path else self.likeness)


class _Tangled(Exception):
    """Ends the planning of a question that has too many readings."""


class Planner:
    """Plans questions about one context. Where `earlier` steps were given, `#1` is a name too."""

    def __init__(self, pages: Sequence[Page], *, earlier: int = 0) -> None:
        self._pages = pages
        self._earlier = earlier
        self._grammar = grammar()
        self._phrases: dict[str, Phrase | None] = {}
        self._tried = 0

    def plan(self, question: str) -> Plan | None:
        """The question's steps, or None if no reading of it starts from a paragraph of the context.

        A question that is too long, or can be read in too many ways, has none either.
        """
        if len(question) > LONGEST_QUESTION:
            return None
        self._tried = 0
        text = " ".join(question.split())
        # The mark that ends a question may end a title too, as in "Who directed Why Worry?"
        texts = dict.fromkeys([text.removesuffix("?").rstrip(), text.rstrip("?. "), text])
        readings = (reading for text in texts for reading in (*self._comparisons(text), *self._chains(text)))
        try:
            return max(readings, key=lambda reading: reading[0], default=(0.0, None))[1]
        except _Tangled:
            return None

    def _count_reading(self) -> None:
        self._tried += 1
        if self._tried > _MOST_READINGS:
            raise _Tangled

    def _chains(self, text: str) -> Iterator[tuple[float, Plan]]:
        for pattern, path in [*self._grammar.questions, (self._grammar.identity, ())]:
            if (match := pattern.fullmatch(text)) and (phrase := self._phrase(match["x"])):
                hops = self._hops(phrase.then(path), 0)
                if hops and self._grammar.makes_sense(phrase.path + path) and self._fits(match, hops[-1]):
                    yield phrase.likeness, (*hops[:-1], replace(hops[-1], year_only=bool(_YEAR.match(text))))

    def _fits(self, match: re.Match[str], hop: ReadStep) -> bool:
        """Whether "when" or "where" asks for the hop's answer: it does of a birthday, but not of a father."""
        ask = self._grammar.relations[hop.relations[0]].ask
        return all(ask.startswith(word.title()) for word in ("when", "where") if match.groupdict().get(word))

    def _comparisons(self, text: str) -> Iterator[tuple[float, Plan]]:
        for pattern in self._grammar.comparisons:
            if not (match := pattern.fullmatch(text)):
                continue
            if "pair" in pattern.groupindex:
                pairs = list(self._pairs(match["pair"]))
            else:
                first, second = self._phrase(match["a"]), self._phrase(match["b"])
                pairs = [(first, second)] if first and second else []
            for first, second in pairs:
                likeness = (first.likeness + second.likeness) / 2
                yield likeness, self._compare(match, first, second)

    def _compare(self, match: re.Match[str], first: Phrase, second: Phrase) -> Plan:
        predicate = self._grammar.predicate(match["predicate"])
        via = self._grammar.path(match["noun"]) if match["noun"] else ()
        steps: list[Step] = []
        sides, options = [], []
        for phrase in (first, second):
            options.append(len(steps) + len(phrase.path) - 1 if phrase.path else phrase.name)
            steps += (lead := self._hops(phrase.then(via), len(steps)))
            start = Phrase(f"#{len(steps)}", 1.0, after=len(steps) - 1) if lead else phrase
            sides.append(tuple(range(len(steps), len(steps) + len(predicate.relations))))
            steps += [self._hops(start.then(((relation,),)), 0)[0] for relation in predicate.relations]
        chooses = predicate.test in ("lowest", "highest") and "pair" in match.re.groupindex
        comparison = CompareStep(
            _wording(predicate.test, sides, chooses=chooses),
            test=predicate.test,
            sides=(sides[0], sides[1]),
            options=(options[0], options[1]) if chooses else None,
        )
        return (*steps, comparison)

    def _hops(self, phrase: Phrase, start: int) -> list[ReadStep]:
        """One hop for each relation of the phrase, numbered from position `start`."""
        hops: list[ReadStep] = []
        name, page, after = phrase.name, phrase.page, phrase.after
        for position, relations in enumerate(phrase.path, start):
            text = self._grammar.relations[relations[0]].question(name)
            hops.append(ReadStep(text, relations=relations, page=page, after=after))
            name, page, after = f"#{position + 1}", None, position
        return hops

    def _pairs(self, pair: str) -> Iterator[tuple[Phrase, Phrase]]:
        self._count_reading()
        for text in dict.fromkeys([pair, _BOTH.sub("", pair).removesuffix(",")]):
            # "The directors of A and B" takes the same hop from each, and not from A alone.
            if shared := self._grammar.noun_of.fullmatch(text):
                path = self._grammar.path(shared["noun"])
                yield from ((first.then(path), second.then(path)) for first, second in self._pairs(shared["x"]))
            for conjunction in _CONJUNCTION.finditer(text):
                first, second = self._phrase(text[: conjunction.start()]), self._phrase(text[conjunction.end() :])
                if first and second and not (shared and first.path and not second.path):
                    yield first, second

    def _phrase(self, text: str) -> Phrase | None:
        if text not in self._phrases:
            self._count_reading()
            readings = (phrase for phrase in self._readings(text) if self._grammar.makes_sense(phrase.path))
            self._phrases[text] = max(readings, key=lambda phrase: phrase.likeness, default=None)
        return self._phrases[text]

    def _readings(self, text: str) -> Iterator[Phrase]:
        if (reference := _REFERENCE.fullmatch(text)) and int(reference[1]) <= self._earlier:
            yield Phrase(text, 1.0, after=int(reference[1]) - 1)
            return
        likeness, page = best_page(text, self._pages)
        if likeness >= _NAMED and self._pages[page].is_called(text):
            yield Phrase(text, likeness, page=page)
        plain = [
            (pattern, ())
            for pattern in (_QUOTED, *self._grammar.described, self._grammar.noun_of, self._grammar.possessive)
        ]
        for pattern, path in [*plain, *self._grammar.clauses]:
            if (match := pattern.fullmatch(text)) and (phrase := self._phrase(match["x"])):
                yield phrase.then(self._grammar.path(match["noun"]) if "noun" in pattern.groupindex else path)


def _wording(test: Test, sides: Sequence[tuple[int, ...]], *, chooses: bool) -> str:
    """A comparison as the trace shows it."""
    first, second = (" to ".join(f"#{position + 1}" for position in side) for side in sides)
    if test in ("same", "different"):
        return f"Are {first} and {second} {_SAID[test]}?"
    word = _SAID[test] if len(sides[0]) == 1 else _SAID_OF_SPANS[test]
    return f"Which is {word}, {first} or {second}?" if chooses else f"Is {first} {word} than {second}?"
