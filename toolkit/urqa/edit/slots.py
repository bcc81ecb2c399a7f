"""Places in a text for invented values. A text is prepared once, and then filled for each seed and each copy."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

import msgspec

from urqa.core.seeded import draws, shuffled
from urqa.core.split import Unsafe
from urqa.runtime.files import RESOURCES
from urqa.text.tables import read_toml

WordKind = Literal["man", "woman", "given", "family", "firm", "word", "place", "country"]
# What each slot is in one copy.
Filling = dict[str, str]

# A slot is a character of Unicode's private use area.
_FIRST, _MOST = 0xF400, 256
SLOT_RANGE = f"{chr(_FIRST)}-{chr(_FIRST + _MOST - 1)}"
SLOT = re.compile(f"[{SLOT_RANGE}]")
# Such a word may be all that tells a page from the others of a pooled corpus, so there are 200,000 of each kind.
_LONG = ("firm", "word", "place")
_AT_SLOTS = re.compile(f"({SLOT.pattern})")
_DOUBLED = re.compile(rf"([{SLOT_RANGE}])(?:(?: |- ?)\1)+")


class _Parts(msgspec.Struct):
    starts: str
    middles: str
    joints: str
    real: str
    endings: dict[WordKind, str]
    works: dict[str, list[str]]


class _Choice(NamedTuple):
    values: Sequence[str]
    distinct: bool


class Slots:
    """`held` tells whether the text has a word already."""

    def __init__(self, held: Callable[[str], bool]) -> None:
        self._held = held
        self._kinds: dict[str, WordKind | _Choice] = {}

    def word(self, kind: WordKind) -> str:
        """A slot for a word that no other slot or copy has."""
        return self._add(kind)

    def among(self, values: Sequence[str], *, distinct: bool) -> str:
        """A slot for one of `values`. If `distinct`, no two copies have the same one."""
        return self._add(_Choice(values, distinct))

    def words_in(self, text: str) -> list[str]:
        """The slots of `text` that will hold an invented word, and not a date or another ordinary value."""
        return [slot for slot in SLOT.findall(text) if not isinstance(self._kinds[slot], _Choice)]

    def _add(self, kind: WordKind | _Choice) -> str:
        if len(self._kinds) == _MOST:
            raise Unsafe("there are too many names to invent")
        self._kinds[slot := chr(_FIRST + len(self._kinds))] = kind
        return slot

    def draw(self, copies: int, seed: int, key: str) -> list[Filling]:
        """Every copy is drawn in the same way, so nothing tells the first from the others."""
        fillings: list[Filling] = [{} for _ in range(copies)]
        numbers, taken = iter(draws(copies * len(self._kinds), seed, key)), set[str]()
        for slot, kind in self._kinds.items():
            if not isinstance(kind, _Choice):
                values = self._words(kind, [next(numbers) for _ in fillings], taken)
            elif kind.distinct:
                values = shuffled(kind.values, seed, f"{key}/{ord(slot)}")
            else:
                values = [kind.values[next(numbers) % len(kind.values)] for _ in fillings]
            for filling, value in zip(fillings, values, strict=False):
                filling[slot] = value
        return fillings

    def _words(self, kind: WordKind, numbers: list[int], taken: set[str]) -> list[str]:
        """The words of one slot have different starts, so that no copy's name looks like a misspelling of another's."""
        starts, words, held = [*_starts()], [], self._held
        for number in numbers:
            number, place = divmod(number, len(starts))
            start = starts.pop(place)
            rests = _long_rests(kind) if kind in _LONG else _short_rests(start, kind)
            for at in range(number, number + len(rests)):
                if (word := start + rests[at % len(rests)]) not in taken and not held(word):
                    break
            else:
                raise Unsafe("there are too many names to invent", start)
            taken.add(word)
            words.append(word)
        return words


def fill(text: str, filling: Filling) -> str:
    pieces = _cut(text).copy()
    pieces[1::2] = map(filling.__getitem__, pieces[1::2])
    return "".join(pieces)


# Every copy of every seed fills the same texts.
@lru_cache(maxsize=2048)
def _cut(text: str) -> list[str]:
    return _AT_SLOTS.split(text)


def once_each(text: str) -> str:
    """Without the repeat where two words of one name have become the same slot."""
    return _DOUBLED.sub(r"\1", text)


def work_titles() -> list[str]:
    return _parts().works["titles"]


@cache
def _parts() -> _Parts:
    return read_toml(RESOURCES / "invented_names.toml", _Parts)


@cache
def _starts() -> list[str]:
    return _parts().starts.split()


@cache
def _long_rests(kind: WordKind) -> list[str]:
    parts = _parts()
    syllables = product(parts.middles.split(), parts.joints.split(), parts.endings[kind].split())
    return ["".join(each) for each in syllables if len({each[0][-1], each[1][-1], each[2][1:2]}) == 3]


@cache
def _short_rests(start: str, kind: WordKind) -> list[str]:
    """Each ending three times by itself, and in a surname once after a joint."""
    joints, real, made = _parts().joints.split(), _parts().real.split(), []
    for number, ending in enumerate(_parts().endings[kind].split()):
        # 'Carn' and 'more' do not join without a vowel.
        joins = ending[0] in "aeiou" or start[-2] in "aeiou" or start[-2:] in ("ll", "nn", "rn")
        made += [ending] * 3 * joins + [joints[number % len(joints)] + ending] * (kind == "family")
    return [rest for rest in made if start + rest not in real]
