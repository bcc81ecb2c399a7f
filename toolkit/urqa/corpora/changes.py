"""What one changed question needs of a shared corpus, and whether that fits with what the others need."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from urqa.core.record import Record
from urqa.formats.passages import Passage
from urqa.text.tokens import has_words, paragraph_name

OTHER_VERSION = "another question needs another version of a page"
NAME_TAKEN = "an invented name is taken"
BACK_IN_POOL = "the corpus would give back a paragraph that the question lacks"

# By the id of an original passage, those that stand in its place under its title. None do if it has a new title.
Versions = dict[str, tuple[Passage, ...]]


class Change(Struct, frozen=True, gc=False):
    # What becomes of each page that the answer rests on, and the passages under invented titles.
    needed: Versions
    invented: list[Passage]
    names: set[str]
    # Changed distractors that speak of a gold page. They follow it unless a question needs them as they are.
    following: Versions


def change_of(record: Record, own: list[Passage], source: list[Passage], source_gold: list[int]) -> Change:
    """`own` are the record's paragraphs, and `source` those of the question that it was made from."""
    old, kept, gold = {each.id for each in source}, {each.id for each in own}, record.gold
    # A rival's paragraphs are as necessary as the gold ones.
    chain = own if record.rival_answers is not None else [own[at] for at in gold]
    new = list({each.id: each for each in chain if each.id not in old}.values())
    needed: Versions = {own[at].id: (own[at],) for at in gold if own[at].id in old}
    for page in (source[at] for at in source_gold if source[at].id not in kept):
        needed[page.id] = tuple(sorted((each for each in new if each.title == page.title), key=lambda each: each.id))
    placed = {each.id for versions in needed.values() for each in versions}
    invented = [each for each in new if each.id not in placed]
    following: Versions = {}
    if new and len(own) == len(source) and record.rival_answers is None:
        subjects = [paragraph_name(source[at].title) for at in source_gold]
        for was, now in zip(source, own, strict=True):
            is_changed = was.id != now.id and was.title == now.title and was.id not in needed
            if is_changed and any(has_words(subject, was.text) for subject in subjects):
                following[was.id] = (now,)
    answers = [record.answer or "", *(record.rival_answers or ())] if new else []
    people = [each for each in answers if " " in each and each.istitle() and each.replace(" ", "").isalpha()]
    names = {_name(each.title) for each in invented} | {each.lower() for each in people}
    real = " ".join(f"{each.title} {each.text}" for each in source).lower() if names else ""
    return Change(needed, invented, {name for name in names if name not in real}, following)


def _name(title: str) -> str:
    return paragraph_name(title).lower()


class Changes:
    """The changes that have been admitted to one corpus."""

    def __init__(self, original: Mapping[str, Passage]) -> None:
        self._original = original
        self._needed: Versions = {}
        self._following: Versions = {}
        self.invented: dict[str, Passage] = {}
        self._names: set[str] = set()
        self._titles: set[str] = set()

    @cached_property
    def _real_titles(self) -> set[str]:
        return {passage.title for passage in self._original.values()}

    def admit(self, change: Change) -> str | None:
        """Take the change in, or say why it cannot go with those before it."""
        new = {each.id for versions in change.needed.values() for each in versions}
        if len(new) + len(change.invented) < len(change.needed):
            return BACK_IN_POOL
        if any(self._needed.get(id, versions) != versions for id, versions in change.needed.items()):
            return OTHER_VERSION
        # Several records may share one change, as those of one source question do.
        fresh = [each for each in change.invented if each.id not in self.invented]
        if any(each.title in self._titles or each.title in self._real_titles for each in fresh):
            return NAME_TAKEN
        if (fresh or not change.invented) and not self._names.isdisjoint(change.names):
            return NAME_TAKEN
        self._needed |= change.needed
        for id, versions in change.following.items():
            self._following.setdefault(id, versions)
        self.invented.update((each.id, each) for each in fresh)
        self._titles.update(each.title for each in fresh)
        self._names |= change.names
        return None

    def pages(self) -> Versions:
        return self._following | self._needed
