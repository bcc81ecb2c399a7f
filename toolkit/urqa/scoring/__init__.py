"""Scoring predictions as the official scorers do, and comparing each split of a suite with the original."""

from urqa.scoring.from_files import score
from urqa.scoring.scorer import Scorer

__all__ = ["Scorer", "score"]
