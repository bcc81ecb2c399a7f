"""Choosing each paragraph's related and unrelated sentence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from urqa.core.record import Record
from urqa.core.seeded import draws
from urqa.core.split import Skip
from urqa.edit.pools import NAME, Pool, answer_phrases, related_pools, unrelated_pool
from urqa.entity_types.nouns import NEUTRAL
from urqa.entity_types.rules import paragraph_type
from urqa.runtime.files import Digest, StrPath
from urqa.text.tokens import paragraph_name

SentenceKind = Literal["related", "unrelated"]
# From a seed to one sentence for each paragraph of a record.
Picker = Callable[[int], list[str]]

NO_SENTENCE = Skip("every sentence to add contains the answer")


@dataclass(frozen=True)
class SentenceChooser:
    """The sources of added sentences. They are read when first needed."""

    sentences: StrPath | None = None
    templates: StrPath | None = None
    ner: str | None = None

    def picker(self, kind: SentenceKind, record: Record) -> Picker | Skip:
        """Do once for a record the work that no seed changes."""
        return self._related_picker(record) if kind == "related" else self._unrelated_picker(record)

    def settings(self, kinds: tuple[SentenceKind, ...]) -> dict[str, Any]:
        settings = {}
        if "unrelated" in kinds:
            settings["sentences_hash"] = self._unrelated.hash
        if "related" in kinds:
            hashes = "".join(type + pool.hash for type, pool in self._related.items())
            settings |= {"templates_hash": str(Digest(hashes.encode())), "typing": self.ner or "rules"}
        return settings

    def _unrelated_picker(self, record: Record) -> Picker | Skip:
        pool = self._unrelated.without(answer_phrases(record))
        if not pool:
            return NO_SENTENCE
        count, size, key = len(record.paragraphs), len(pool), f"unrelated/{record.id}"
        return lambda seed: [pool[draw % size] for draw in draws(count, seed, key)]

    def _related_picker(self, record: Record) -> Picker | Skip:
        templates = self._all_templates
        if phrases := [phrase for phrase in answer_phrases(record) if self._template_words.issuperset(phrase)]:
            templates = {type: _in_parts(pool.without(phrases)) for type, pool in self._related.items()}
        subjects = [_subject(p.title, p.sentences[0] if p.sentences else "") for p in record.paragraphs]
        names = [name for name, _ in subjects]
        types = [type for _, type in subjects] if self.ner is None else self._tagged_types(record)
        options = [templates[type] or templates[NEUTRAL] for type in types]
        if not all(options):
            return NO_SENTENCE
        # The full stop of 'Jr.' or 'Inc.' also ends the sentence.
        for at, name in enumerate(names):
            if name.endswith("."):
                options[at] = [[first, *(part.removeprefix(".") for part in rest)] for first, *rest in options[at]]
        count, key = len(names), f"related/{record.id}"
        return lambda seed: [
            name.join(parts[draw % len(parts)])
            for name, parts, draw in zip(names, options, draws(count, seed, key), strict=True)
        ]

    @cached_property
    def _tagged_types(self) -> Callable[[Record], list[str]]:
        from urqa.entity_types.ner import ner_typing

        return ner_typing(self.ner or "")

    @cached_property
    def _unrelated(self) -> Pool:
        return unrelated_pool(self.sentences)

    @cached_property
    def _related(self) -> dict[str, Pool]:
        return related_pools(self.templates)

    @cached_property
    def _all_templates(self) -> dict[str, list[list[str]]]:
        return {type: _in_parts(pool.sentences) for type, pool in self._related.items()}

    @cached_property
    def _template_words(self) -> frozenset[str]:
        return frozenset().union(*(pool.vocabulary for pool in self._related.values()))


def _in_parts(templates: list[str]) -> list[list[str]]:
    return [template.split(NAME) for template in templates]


# Datasets use one paragraph in many contexts.
@lru_cache(maxsize=1 << 14)
def _subject(title: str, first_sentence: str) -> tuple[str, str]:
    """A paragraph's name and type."""
    return paragraph_name(title) or "The subject", paragraph_type(title, first_sentence)
