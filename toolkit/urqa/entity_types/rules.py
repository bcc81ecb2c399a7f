"""Typing by rule: a lead sentence reads 'NAME (...) is a MODIFIERS NOUN of ...', and the noun gives the type.

This runs once for every paragraph of a dataset, so the common path is one pattern and a few dictionary look-ups.
"""

import re

from urqa.entity_types.nouns import NEUTRAL, head_nouns
from urqa.text import paragraph_name, words

_REACH = 300
_COPULA = re.compile(r" (?:is|was|are|were) +(an? |the |one of the )?([^;:]{1,110})")
_SENTENCE_END = re.compile(r"[a-z]{4}\. [A-Z]")
_BIRTH = re.compile(r"[(;,] ?(?:born|née) ")

# Words that end a noun phrase wherever they stand, and words that end it only once it has a noun.
_ENDS = frozenset(
    "a an the of in on at by for from to with as about into near within between during under over since after before "
    "through across along against around off via who whose whom which that where when while but is was has had "
    "its his her their".split()
)
_FOLLOWERS = frozenset(
    "written known born made built held set shot sung taken found run drawn spoken given led best most also now then "
    "often well active native endemic responsible famous notable north south east west".split()
)
_FOLLOWER_ENDINGS = ("ed", "ing", "ly")
_INVENTED = frozenset({"fictional", "fictitious", "mythical", "mythological"})
_AFTER_NAME = ("(", ",", '"', " (", " is ", " was ", " are ", " were ", "  ")


def paragraph_type(title: str, first_sentence: str) -> str:
    """The type of what a paragraph describes, or "neutral" when its title and first sentence leave any doubt.

    `first_sentence` may run on into the rest of the paragraph, and need not be about the title.
    """
    name, _, disambiguator = title.partition(" (")
    if clause := _COPULA.search(first_sentence, 0, _REACH):
        type = _phrase_type(clause[2])
        # Without an article, only an office is a noun phrase: 'was King of Norway', but not 'is set in'.
        if type == "person" or (type and clause[1]):
            if first_sentence.startswith(name) and first_sentence.startswith(_AFTER_NAME, len(name)):
                return type
            if _is_about(title, first_sentence[: clause.start()], type):
                return type
    if disambiguator and not name.startswith("List of ") and (type := _phrase_type(disambiguator[:-1])):
        # A capital marks a name, not a kind: 'Ash Creek (Salt River)', 'Vera (Doctor Who)'.
        return type if disambiguator.rpartition(" ")[2].islower() else NEUTRAL
    birth = _BIRTH.search(first_sentence, 0, clause.start()) if clause else None
    return "person" if birth and _is_about(title, first_sentence[: birth.start()], "person") else NEUTRAL


def _phrase_type(phrase: str) -> str | None:
    """The type of the noun that heads a phrase. It is the last one: a 'film director' is not a film."""
    nouns = head_nouns()
    type = listed = None
    previous = ""
    tokens = phrase.lower().split()
    for token in tokens:
        word = token.rstrip(',.("')
        if word in _ENDS:
            break
        if found := nouns.get(f"{previous} {word}") or nouns.get(word):
            type = found
        elif type and (word in _FOLLOWERS or word.endswith(_FOLLOWER_ENDINGS) or word[:1] == "("):
            break
        elif word == "and" or word == "or":
            listed = listed or type
        else:
            type = None
        if type and word is not token:
            if token[-1] != ",":
                break
            listed = listed or type
        previous = word
    # One known occupation in a list is enough, but 'film and television ...' says nothing yet.
    type = type or (listed if listed == "person" else None)
    if type and not _INVENTED.isdisjoint(tokens[:2]):
        return "character" if type in ("person", "character") else NEUTRAL
    return type


def _is_about(title: str, subject: str, type: str) -> bool:
    """Whether the words before the verb name the title, and not something that belongs to it."""
    if _SENTENCE_END.search(subject):
        return False
    name = words(paragraph_name(title).partition(", ")[0])
    lead = words(subject.partition("(")[0].partition(", ")[0])
    if not name or not lead:
        return False
    if type != "person":
        return lead[-1] == name[-1] and (name[0] in lead or name[0] == "the")
    # People go by fuller names than their titles, but 'Murder of Ada Vey' and 'Ada Vey filmography' are not people.
    if " of " in title:
        return name[0] in lead
    return name[-1] in words(subject) and lead[0] != "the" and "s" not in lead
