"""The typing of Ho et al. (2023, section 4.2): the question's type, named entities and the question's keywords."""

from collections.abc import Callable

from urqa.core.record import Paragraph, Record
from urqa.entity_types.nouns import NEUTRAL, head_nouns
from urqa.entity_types.rules import paragraph_type
from urqa.text.taggers import TaggedSpan, load_tagger
from urqa.text.tokens import find_words, paragraph_name, words

_LEAD = 300

# What each label of the OntoNotes and CoNLL schemes can be.
_LABEL_TYPES = {
    "PERSON": ("person", "character"),
    "PER": ("person", "character"),
    "GPE": ("place",),
    "LOC": ("place", "landform", "building", "road"),
    "FAC": ("building", "road"),
    "EVENT": ("event",),
    "ORG": ("band", "company", "organization", "school", "team", "broadcaster", "periodical"),
    "WORK_OF_ART": ("television", "album", "song", "book", "stage", "game"),
}


def ner_typing(spec: str) -> Callable[[Record], list[str]]:
    """A function that gives the type of each paragraph of a record, with the tagger that `spec` names."""
    tagger = load_tagger(spec)

    def type_paragraphs(record: Record) -> list[str]:
        leads = [paragraph.text[:_LEAD] for paragraph in record.paragraphs]
        asked = _asked_types(record)
        return [
            _choose(paragraph, _label(paragraph, lead, entities), asked)
            for paragraph, lead, entities in zip(record.paragraphs, leads, tagger(leads), strict=True)
        ]

    return type_paragraphs


def _keywords(text: str) -> list[str]:
    """The types that a text mentions, in order. A noun that only modifies the next ('film director') is left out."""
    nouns, tokens = head_nouns(), words(text)
    found = [
        nouns.get(f"{previous} {word}") or nouns.get(word) or nouns.get(word.removesuffix("s"))
        for previous, word in zip(["", *tokens], tokens, strict=False)
    ]
    return [type for type, following in zip(found, [*found[1:], None], strict=False) if type and not following]


def _asked_types(record: Record) -> set[str]:
    asked = set(_keywords(record.question))
    # 2Wiki's inference questions follow family ties, and its bridge comparisons go from films to their directors.
    if record.type in ("inference", "bridge_comparison") or {"who", "whom"} & set(words(record.question)):
        asked.add("person")
    if record.type == "bridge_comparison":
        asked.add("film")
    return asked


def _label(paragraph: Paragraph, lead: str, entities: list[TaggedSpan]) -> str | None:
    """The label of the entity that ends where the paragraph first gives its name, or else its name's last word."""
    name = paragraph_name(paragraph.title).partition(", ")[0]
    mention = next(find_words(name, lead), None) or next(find_words(name.rpartition(" ")[2], lead), None)
    return next((entity.label for entity in entities if mention and entity.start < mention[1] <= entity.end), None)


def _choose(paragraph: Paragraph, label: str | None, asked: set[str]) -> str:
    """The type that the tagger and the question point to, unless the paragraph itself says otherwise.

    Taken alone, the 'film' of a question about directors would make a film of every director whom the tagger missed.
    """
    first = paragraph.sentences[0][:_LEAD] if paragraph.sentences else ""
    described = paragraph_type(paragraph.title, first)
    mentioned = _keywords(first.replace(paragraph_name(paragraph.title), ""))
    tagged = [type for type in _LABEL_TYPES.get(label or "", ()) if type in (*mentioned, described)]
    if described != NEUTRAL:
        # Taggers often miss a work, or take it for the person or place that it is named after.
        return described if described in tagged or described in asked else NEUTRAL
    return tagged[0] if tagged else NEUTRAL
