from .draft import Draft
from .rearrange import with_paragraphs
from .years import LAST_YEAR, YEAR, shift_years

__all__ = ["LAST_YEAR", "YEAR", "Draft", "shift_years", "with_paragraphs"]
