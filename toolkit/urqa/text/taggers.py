"""Named-entity taggers behind one interface. spaCy and Flair are slow to import, so each loads only on request."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from urqa.core.errors import UrqaError, needs_extra

_BATCH = 64
# Flair deletes these invisible characters, which would shift every later offset.
_INVISIBLE = dict.fromkeys(map(ord, "\x81\x8d\x8f\x90\u200b\u200c\ufe0f\ufeff\u2028\u2029"), " ")


class TaggedSpan(NamedTuple):
    """`text[start:end]`, with the label that the tagger's own scheme gives it ("PERSON" or "PER", say)."""

    start: int
    end: int
    label: str


Tagger = Callable[[Sequence[str]], list[list[TaggedSpan]]]


def load_tagger(spec: str) -> Tagger:
    """Load "spacy:NAME" or "flair:NAME", where NAME may be a path. The tagger gives one list of entities per text."""
    library, _, name = spec.partition(":")
    if library not in _LOADERS or not name:
        raise UrqaError(f"{spec!r} does not name a tagger. Give spacy:NAME or flair:NAME, as in spacy:en_core_web_sm.")
    return _LOADERS[library](name)


def taggers_use_gpu() -> bool:
    """Whether this process's taggers run on a GPU, which a forked process cannot use. Flair takes one by itself."""
    flair, thinc = sys.modules.get("flair"), sys.modules.get("thinc.api")
    return bool((flair and str(flair.device) != "cpu") or (thinc and thinc.get_current_ops().device_type != "cpu"))


def _spacy(name: str) -> Tagger:
    with needs_extra("model"):
        import spacy

    with _loading(f"spacy:{name}", f"Check the name or path, or run: python -m spacy download {name}"):
        # Entities do not need these components, which take most of a standard pipeline's time.
        nlp = spacy.load(name, exclude=["parser", "lemmatizer"])
    if not any("doc.ents" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names):
        raise UrqaError(f"spacy:{name} has no component that finds entities. Use one that has, such as en_core_web_sm.")

    def tag(texts: Sequence[str]) -> list[list[TaggedSpan]]:
        documents = nlp.pipe(texts, batch_size=_BATCH)
        return [[TaggedSpan(span.start_char, span.end_char, span.label_) for span in each.ents] for each in documents]

    return tag


def _flair(name: str) -> Tagger:
    with needs_extra("flair"):
        from flair.data import Sentence
        from flair.models import SequenceTagger

    # Flair logs to stdout, which belongs to results.
    logging.getLogger("flair").setLevel(logging.CRITICAL)
    with _loading(f"flair:{name}", "Check the name or path; a hub model such as flair/ner-english needs the network."):
        model = SequenceTagger.load(name)

    def tag(texts: Sequence[str]) -> list[list[TaggedSpan]]:
        sentences = [Sentence(text.translate(_INVISIBLE)) for text in texts]
        model.predict(sentences, mini_batch_size=_BATCH)
        return [
            [
                TaggedSpan(span.start_position, span.end_position, span.tag)
                for span in sentence.get_spans(model.label_type)
            ]
            for sentence in sentences
        ]

    return tag


@contextmanager
def _loading(spec: str, advice: str) -> Iterator[None]:
    """Both libraries raise many kinds of error, with many lines, for a model that is missing or damaged."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
        raise UrqaError(f"Cannot load {spec}: {cause}. {advice}") from error


_LOADERS = {"spacy": _spacy, "flair": _flair}
