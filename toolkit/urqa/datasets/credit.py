"""Whose work a set of records is, for a dataset card."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Credit:
    title: str
    url: str
    # As the Hugging Face Hub spells it. None where the dataset's own page has to tell.
    licence: str | None
    citation: str
    # The form of its ids. Anyone's data may have a dataset's layout and labels, so only these show where it is from.
    ids: re.Pattern[str] | None = None


def bibtex(kind: str, key: str, *, authors: Iterable[str], title: str, **fields: str) -> str:
    fields = {"title": f"{{{title}}}", "author": " and ".join(authors)} | fields
    return "\n".join([f"@{kind}{{{key},", *(f"  {name} = {{{value}}}," for name, value in fields.items()), "}"])
