"""The sentences and templates that can be added, and keeping the answer out of them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.runtime.files import RESOURCES, TEMPLATES, Digest, StrPath, read_lines
from urqa.runtime.logs import log
from urqa.text.tokens import words

NAME = "#Name"
# The paper's rule: more than eleven tokens and fewer than twenty-one.
TOKENS = range(12, 21)

Words = tuple[str, ...]


def answer_phrases(record: Record) -> list[Words]:
    """The word sequences that no added sentence may contain. 'yes' and 'no' give nothing away."""
    phrases = []
    for answer in (record.answer or "", *(record.answer_aliases or ())):
        phrase = words(answer)
        # The scorers ignore articles, so 'documentary' is as good as 'a documentary'.
        if len(phrase) > 1 and phrase[0] in ("a", "an", "the"):
            del phrase[0]
        if phrase and phrase not in (["yes"], ["no"]):
            phrases.append(tuple(phrase))
    return phrases


class Pool:
    """Sentences or templates to draw from."""

    def __init__(self, sentences: list[str]) -> None:
        self.sentences = sentences

    @cached_property
    def _own_words(self) -> list[str]:
        return [f" {' '.join(words(sentence.replace(NAME, ' ')))} " for sentence in self.sentences]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset("".join(self._own_words).split())

    def without(self, phrases: Sequence[Words]) -> list[str]:
        """The sentences whose own words spell none of the phrases."""
        needles = [f" {' '.join(phrase)} " for phrase in phrases if self.vocabulary.issuperset(phrase)]
        if not needles:
            return self.sentences
        pairs = zip(self.sentences, self._own_words, strict=True)
        return [sentence for sentence, own in pairs if not any(needle in own for needle in needles)]

    @property
    def hash(self) -> str:
        return str(Digest("\n".join(self.sentences).encode()))


def unrelated_pool(path: StrPath | None = None) -> Pool:
    """The bundled sentences, or those of a file with one per line, whose tokens are counted between spaces."""
    lines = read_lines(path or RESOURCES / "unrelated.txt")
    kept = list(dict.fromkeys(" ".join(tokens) for line in lines if len(tokens := line.split()) in TOKENS))
    rule = f"{TOKENS[0]} to {TOKENS[-1]} tokens"
    if not kept:
        raise UrqaError(
            f"{path} has no sentence of {rule} among its {len(lines)} lines. Put one sentence on each line."
        )
    if path and not Path(path).is_relative_to(RESOURCES):
        log.info(
            "%s: using %s of %s lines, the distinct ones with %s.", path, f"{len(kept):,}", f"{len(lines):,}", rule
        )
    return Pool(kept)


def related_pools(overrides: StrPath | None = None) -> dict[str, Pool]:
    """Templates by entity type. A file TYPE.txt in the folder `overrides` replaces the bundled one."""
    files = {path.stem: path for path in sorted((TEMPLATES / "related").glob("*.txt"))}
    if overrides is not None:
        files |= _own_templates(Path(overrides), list(files))
    return {type: _templates(path) for type, path in files.items()}


def _own_templates(folder: Path, types: list[str]) -> dict[str, Path]:
    """A folder's TYPE.txt files, named in any case. A file that looks meant as one and is not is refused."""
    visible = sorted(folder.glob("[!.]*"))
    own: dict[str, Path] = {}
    for path in visible:
        if path.suffix.lower() == ".txt" and (twin := own.setdefault(path.stem.lower(), path)) is not path:
            raise UrqaError(f"{folder} has both {twin.name} and {path.name}, which name one type. Remove one.")
    unserved = set(types) - own.keys()
    wrong = [path.name for type, path in own.items() if type not in types]
    wrong += [path.name for path in visible if path.stem.lower() in unserved]
    if wrong or not own:
        found = ", ".join(wrong) or "none"
        raise UrqaError(f"{folder} should hold TYPE.txt files but has {found}. The types are: {', '.join(types)}.")
    return own


def _templates(path: Path) -> Pool:
    templates = read_lines(path)
    if not templates:
        raise UrqaError(f"{path} has no template. Put one on each line, such as '{NAME} is a nice film.'")
    for template in templates:
        if NAME not in template:
            raise UrqaError(f"{path}: the template {template!r} lacks {NAME}, which stands for the paragraph's name.")
    return Pool(templates)
