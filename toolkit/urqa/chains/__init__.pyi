from .comparisons.phrases import Operator
from .comparisons.solving import compare
from .sources import chain_from_triples, chain_of
from .verify import verified

__all__ = ["Operator", "chain_from_triples", "chain_of", "compare", "verified"]
