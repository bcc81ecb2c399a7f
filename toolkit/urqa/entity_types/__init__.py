"""What a paragraph is about, so that the sentence which AddRelated puts in front of it fits."""

from urqa.entity_types.nouns import NEUTRAL, types
from urqa.entity_types.rules import paragraph_type

__all__ = ["NEUTRAL", "paragraph_type", "types"]
