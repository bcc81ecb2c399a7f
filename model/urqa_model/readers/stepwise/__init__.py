"""A reader that takes the hops one at a time. docs/stepwise.md describes it."""

from urqa_model.readers.stepwise.reader import StepwiseReader

__all__ = ["StepwiseReader"]
