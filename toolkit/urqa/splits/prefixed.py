"""The paper's four debiased sets: one or two sentences in front of every paragraph."""

from dataclasses import dataclass
from functools import partial

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.chooser import SentenceChooser, SentenceKind
from urqa.edit.padding import pad

_SETS: dict[str, tuple[tuple[SentenceKind, ...], str]] = {
    "add-unrelated": (("unrelated",), "one unrelated sentence is added"),
    "add-related": (("related",), "one related sentence is added"),
    "add2": (("related", "unrelated"), "a related and an unrelated sentence are added"),
    "add2-swap": (("unrelated", "related"), "an unrelated and a related sentence are added"),
}


@dataclass(frozen=True)
class Prefix:
    """The split's function. Each kind is drawn on its own, so the four sets share their sentences for a seed."""

    chooser: SentenceChooser
    kinds: tuple[SentenceKind, ...]

    def __call__(self, record: Record, seed: int) -> list[Record] | Skip:
        columns = []
        for kind in self.kinds:
            picker = self.chooser.picker(kind, record)
            if isinstance(picker, Skip):
                return picker
            columns.append(picker(seed))
        return [pad(record, list(zip(*columns, strict=True)))]


def prefixed_splits(chooser: SentenceChooser) -> list[Split]:
    return [
        Split(
            name=name,
            kind="debias",
            when=when,
            make=Prefix(chooser, kinds),
            keeps=("question", "answer", "support", "evidence", "sentences", "answerable"),
            seeded=True,
            settings=partial(chooser.settings, kinds),
            # A tagger may hold a GPU or threads, which a forked process cannot use.
            workers="never" if chooser.ner else "if idle",
        )
        for name, (kinds, when) in _SETS.items()
    ]


def sets_adding(kind: SentenceKind) -> list[str]:
    return [name for name, (kinds, _) in _SETS.items() if kind in kinds]


SPLITS = prefixed_splits(SentenceChooser())
