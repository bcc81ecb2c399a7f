from .draft import Draft, Unsafe
from .rearrange import with_paragraphs
from .years import shift_years

__all__ = ["Draft", "Unsafe", "shift_years", "with_paragraphs"]
