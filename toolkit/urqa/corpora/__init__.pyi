from .bm25 import Index, terms
from .pools import Pools
from .stored import StoredPools, read_corpora

__all__ = ["Index", "Pools", "StoredPools", "read_corpora", "terms"]
