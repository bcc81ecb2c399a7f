"""Turns a question into steps.

A title may hold any words ("The Father of the Bride", "Pride and Prejudice"), so every reading of a question is tried,
and the one whose names best match the context's titles wins.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from urqa_model.readers.stepwise.grammar import Path, grammar
from urqa_model.readers.stepwise.linking import Page, best_page
from urqa_model.readers.stepwise.plans import Comparison, Hop, Plan
from urqa_model.steps import Step

# Below this, a phrase is more likely a description ("the singer who wrote ...") than a loosely spelt name.
_NAMED = 0.62
_CONJUNCTION = re.compile(r",? (and|or) ", re.IGNORECASE)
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
    path: Path = ()

    def then(self, path: Path) -> "Phrase":
        return replace(self, path=self.path + path)


class Planner:
    """Plans questions about one context. Where `earlier` steps were given, `#1` is a name too."""

    def __init__(self, pages: Sequence[Page], *, earlier: int = 0) -> None:
        self._pages = pages
        self._earlier = earlier
        self._grammar = grammar()
        self._phrases: dict[str, Phrase | None] = {}

    def plan(self, question: str) -> Plan | None:
        """The question's steps, or None if no reading of it starts from a paragraph of the context."""
        text = " ".join(question.split())
        # The mark that ends a question may end a title too, as in "Who directed Why Worry?"
        texts = dict.fromkeys([text.removesuffix("?").rstrip(), text.rstrip("?. "), text])
        readings = (reading for text in texts for reading in (*self._comparisons(text), *self._chains(text)))
        return max(readings, key=lambda reading: reading[0], default=(0.0, None))[1]

    def _chains(self, text: str) -> Iterator[tuple[float, Plan]]:
        for pattern, path in [*self._grammar.questions, (self._grammar.identity, ())]:
            if (match := pattern.fullmatch(text)) and (phrase := self._phrase(match["x"])):
                hops = self._hops(phrase.then(path), 0)
                if hops and (path or self._asks_for(text, hops[-1])):
                    yield phrase.likeness, (*hops[:-1], replace(hops[-1], year_only=bool(_YEAR.match(text))))

    def _asks_for(self, text: str, hop: Hop) -> bool:
        """ "When is Ada's birthday?" asks for the birthday, but "Where is Ada's father?" does not ask who he is."""
        relation = self._grammar.relations[hop.relations[0]]
        word = text.partition(" ")[0].lower()
        return word not in ("when", "where") or relation.ask.lower().startswith(word) or relation.value == "country"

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
        said = [" to ".join(f"#{position + 1}" for position in side) for side in sides]
        if predicate.test in ("same", "different"):
            return (
                *steps,
                Comparison(
                    f"Are {said[0]} and {said[1]} {_SAID[predicate.test]}?",
                    test=predicate.test,
                    sides=(sides[0], sides[1]),
                ),
            )
        word = _SAID[predicate.test] if len(predicate.relations) == 1 else _SAID_OF_SPANS[predicate.test]
        chooses = "pair" in match.re.groupindex
        text = f"Which is {word}, {said[0]} or {said[1]}?" if chooses else f"Is {said[0]} {word} than {said[1]}?"
        named = (options[0], options[1]) if chooses else None
        return (*steps, Comparison(text, test=predicate.test, sides=(sides[0], sides[1]), options=named))

    def _hops(self, phrase: Phrase, start: int) -> list[Hop]:
        """One hop for each relation of the phrase, numbered from position `start`."""
        hops: list[Hop] = []
        name, page, after = phrase.name, phrase.page, phrase.after
        for position, relations in enumerate(phrase.path, start):
            text = self._grammar.relations[relations[0]].question(name)
            hops.append(Hop(text, relations=relations, page=page, after=after))
            name, page, after = f"#{position + 1}", None, position
        return hops

    def _pairs(self, text: str) -> Iterator[tuple[Phrase, Phrase]]:
        for text in dict.fromkeys([text, _BOTH.sub("", text), _BOTH.sub("", text).removesuffix(",")]):  # noqa: B020
            for conjunction in _CONJUNCTION.finditer(text):
                first, second = self._phrase(text[: conjunction.start()]), self._phrase(text[conjunction.end() :])
                if first and second and bool(first.path) <= bool(second.path):
                    yield first, second
            # "The directors of A and B" takes the same hop from each.
            if match := self._grammar.possessed[0].fullmatch(text):
                path = self._grammar.path(match["noun"])
                yield from ((first.then(path), second.then(path)) for first, second in self._pairs(match["x"]))

    def _phrase(self, text: str) -> Phrase | None:
        if text not in self._phrases:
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
        plain = [(pattern, ()) for pattern in (_QUOTED, *self._grammar.described, *self._grammar.possessed)]
        for pattern, path in [*plain, *self._grammar.clauses]:
            if (match := pattern.fullmatch(text)) and (phrase := self._phrase(match["x"])):
                yield phrase.then(self._grammar.path(match["noun"]) if "noun" in pattern.groupindex else path)
