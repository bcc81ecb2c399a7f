"""R4C's files, and the choices that are made over all of its ids: annotation, part and relation groups."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, NamedTuple

import msgspec

from urqa.building.hotpot_small.relations import group_relations
from urqa.core.errors import UrqaError
from urqa.core.record import DerivationStep, Triple
from urqa.core.seeded import choose, drawn
from urqa.formats.jsonfile import JsonFile
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath

TRAIN_SHARE = Fraction(4, 5)

_Annotations = Annotated[list[Annotated[list[DerivationStep], msgspec.Meta(min_length=1)]], msgspec.Meta(min_length=1)]


class Plan(NamedTuple):
    """What the seed and R4C decide, whatever part of HotpotQA is at hand."""

    derivations: dict[str, list[DerivationStep]]
    # The ids of "train" and of "dev", sorted.
    parts: dict[str, list[str]]
    # Each raw relation's group.
    groups: dict[str, str]

    def evidences(self, id: str) -> list[Triple]:
        """The question's triples with grouped relations, each once."""
        triples = (step.triple for step in self.derivations[id] if _is_filled(step))
        return list(dict.fromkeys((head, self.groups[relation], tail) for head, relation, tail in triples))


def read_r4c(paths: Sequence[StrPath]) -> dict[str, list[list[DerivationStep]]]:
    """Each question's annotations."""
    annotations: dict[str, list[list[DerivationStep]]] = {}
    for path in paths:
        questions = JsonFile(path).whole()
        if not isinstance(questions, dict) or not questions:
            raise UrqaError(f"{path} is not an R4C file, which is one JSON object that maps ids to annotations.")
        for id, value in questions.items():
            if id in annotations:
                raise UrqaError(f"{path}: duplicate id {id!r}, which an earlier R4C file has. Give each file once.")
            try:
                annotations[id] = msgspec.convert(value, _Annotations)
            except msgspec.ValidationError as error:
                raise UrqaError(
                    f"{path}, id {id!r}: {explained(error, 'its value')}. R4C gives each id a list of annotations, "
                    "each a list of [title, sentence, [head, relation, tail]]."
                ) from error
    return annotations


def make_plan(annotations: dict[str, list[list[DerivationStep]]], seed: int) -> Plan:
    derivations = {id: choose(annotations[id], seed, f"r4c-annotation/{id}") for id in sorted(annotations)}
    ranked = drawn(derivations, seed, "r4c-part")
    cut = math.ceil(len(ranked) * TRAIN_SHARE)
    relations = (step.triple[1] for steps in derivations.values() for step in steps if _is_filled(step))
    return Plan(derivations, {"train": sorted(ranked[:cut]), "dev": sorted(ranked[cut:])}, group_relations(relations))


def _is_filled(step: DerivationStep) -> bool:
    """R4C writes 'None' where an annotator left the relation empty."""
    return step.triple[1].strip() not in ("", "None")
