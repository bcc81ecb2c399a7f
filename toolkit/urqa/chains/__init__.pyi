from .checks import check_for
from .comparisons.phrases import Operator
from .comparisons.solving import compare
from .sources import chain_from_triples, chain_of
from .statements import statement
from .verify import verified

__all__ = ["Operator", "chain_from_triples", "chain_of", "check_for", "compare", "statement", "verified"]
