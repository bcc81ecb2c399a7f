"""What a paragraph is about, so that the sentence which AddRelated puts in front of it fits."""

from urqa.entity_types.nouns import NEUTRAL, head_nouns
from urqa.entity_types.rules import paragraph_type

__all__ = ["NEUTRAL", "head_nouns", "paragraph_type"]
