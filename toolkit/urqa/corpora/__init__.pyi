from .bm25 import Index, terms
from .pools import Pools
from .stored import read_corpora, read_listing

__all__ = ["Index", "Pools", "read_corpora", "read_listing", "terms"]
