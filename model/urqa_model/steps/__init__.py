"""Questions as numbered steps, and the executor that takes them. Nothing here needs torch."""

from urqa_model.steps.executor import Turn, execute
from urqa_model.steps.given import Decomposition, read_qdmr, steps_from_hops
from urqa_model.steps.step import Step

__all__ = ["Decomposition", "Step", "Turn", "execute", "read_qdmr", "steps_from_hops"]
