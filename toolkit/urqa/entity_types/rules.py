"""Typing by rule: a lead sentence reads 'NAME (...) is a MODIFIERS NOUN of ...', and the noun gives the type.

This runs once for every paragraph of a dataset, so the common path is one pattern and a few dictionary look-ups.
"""

import re

from urqa.entity_types.nouns import NEUTRAL, head_nouns
from urqa.text.leads import lead_readings
from urqa.text.sentences import sentence_ends
from urqa.text.tokens import unaccented, unescape, words

# In characters: how far the verb may be, and the length up to which a subject is taken to be within one sentence.
_REACH = 300
_SHORT = 70

_PHRASE = re.compile(r"[^;:]{1,110}")
_LONG_WORD_END = re.compile(r"(?<=[a-z]{4})\. [A-Z]")
_VERB_OR_COMMA = re.compile(r", | (?:is|was|are|were) ")
# A name and the dates of a life. Wars and reigns have such dates too, but take an article.
_LIFE = re.compile(r"(?!The )[^(\d]{3,70}\((?:[^()]*?\b(?:born|née|died) |[^()]*?\d{3} ?(?:[–—]|-+) [^()]*?\d{3})")

# Words that end a noun phrase wherever they stand, and words that end it only once it has a noun.
_ENDS = frozenset(
    words(
        "a an the of in on at by for from to with as about into near within between during under over since after "
        "before through across along against around off via who whose whom which that where when while but is was "
        "has had its his her their"
    )
)
_FOLLOWERS = frozenset(
    words(
        "written known born made built held set shot sung taken found run drawn spoken given led best most also now "
        "then often well active native endemic responsible famous notable north south east west"
    )
)
_FOLLOWER_ENDINGS = ("ed", "ing", "ly")
_INVENTED = frozenset({"fictional", "fictitious", "mythical", "mythological"})
_BEFORE_NAME = frozenset({"", '"', "``", "The "})
_AFTER_NAME = ("(", " (", ", ", '"', " ''", " is ", " was ", " are ", " were ", "  ")


def paragraph_type(title: str, first_sentence: str) -> str:
    """The type of what a paragraph describes, or "neutral" when its title and first sentence leave any doubt.

    `first_sentence` may run on into the rest of the paragraph, and need not be about the title.
    """
    name, _, disambiguator = title.partition(" (")
    if disambiguator and " of " not in title and (type := _disambiguator_type(disambiguator)):
        return type
    if clause := _clause(first_sentence[:_REACH]):
        subject, article, phrase = clause
        type = _phrase_type(phrase)
        # Without an article, only an office is a noun phrase: 'was King of Norway', but not 'is set in'.
        if type == "person":
            return type if _is_about(name, subject, type) else NEUTRAL
        if type and article:
            # The dates of a life outweigh the noun, which may come from a phrase that was cut too soon.
            doubt = type != "character" and "(" in subject and _LIFE.match(subject)
            return type if not doubt and _is_about(name, subject, type) else NEUTRAL
    else:
        subject = first_sentence[:_REACH]
    life = _LIFE.match(subject)
    return "person" if life and _is_about(name, life[0], "person") else NEUTRAL


def _clause(text: str) -> tuple[str, str, str] | None:
    """The words up to the article, the article, and the phrase after it, by the first verb between spaces."""
    for subject, verb, article, at in lead_readings(text):
        opening = text[: at - len(article)]
        if subject.endswith(" ") and opening.endswith(" ") and verb.islower() and (phrase := _PHRASE.match(text, at)):
            return opening, article, phrase[0]
    return None


def _has_ended(subject: str) -> bool:
    """Names are full of abbreviations, so only a stop after a long word counts."""
    return any(_LONG_WORD_END.match(subject, stop) for stop, _ in sentence_ends(subject))


def _disambiguator_type(disambiguator: str) -> str | None:
    """The type in '1979 film)'. A capital marks a name, not a kind: 'Ash Creek (Salt River)' gives none."""
    modifiers, _, noun = disambiguator[:-1].rpartition(" ")
    nouns = head_nouns()
    type = nouns.get(f"{modifiers.rpartition(' ')[2].lower()} {noun}") or nouns.get(noun)
    return None if type == NEUTRAL else type


def _phrase_type(phrase: str) -> str | None:
    """The type of the noun that heads a phrase. It is the last one: a 'film director' is not a film."""
    nouns = head_nouns()
    type = listed = None
    previous = ""
    tokens = phrase.lower().split()
    rest = iter(tokens)
    for token in rest:
        word = token.rstrip(',.("')
        if word in _ENDS:
            break
        if found := nouns.get(f"{previous} {word}") or nouns.get(word):
            type = found
        elif type and (word in _FOLLOWERS or word.endswith(_FOLLOWER_ENDINGS)):
            # 'A road racing cyclist' and 'the official marching band' had not reached their noun after all.
            if next(rest, "").rstrip(",.") in nouns:
                return None
            break
        elif word[:1] == "(" and word[-1] == ")":
            continue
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


def _is_about(name: str, subject: str, type: str) -> bool:
    """Whether the words before the verb are the title's name, and not something that belongs to it."""
    name = name.partition(", ")[0]
    if not name or (len(subject) > _SHORT and _has_ended(subject)):
        return False
    before, found, after = subject.partition(name)
    if found and before in _BEFORE_NAME and after.startswith(_AFTER_NAME):
        # 'The Mayor of Aldersmouth is the leader of ...' describes an office.
        return type != "person" or before != "The "
    lead = subject.partition("(")[0]
    # People go by fuller names than their titles, but 'Murder of Ada Vey' and 'Ada Vey filmography' are not people.
    if type == "person":
        if lead.startswith(("The ", "A ", "An ", "In ")) or "'s " in lead or " in " in name:
            return False
        key = name.partition(" ")[0] if " of " in name else name.rpartition(" ")[2]
        return not key.islower() and (key in lead or _plain(key) in _plain(subject))
    name_words, lead_words = words(unescape(name)), words(_VERB_OR_COMMA.split(lead, 1)[0])
    return bool(name_words) and name_words[-1:] == lead_words[-1:] and name_words[0] in [*lead_words, "the"]


def _plain(text: str) -> str:
    """The text without accents or spaces, which titles and sentences often write differently."""
    return "".join(unaccented(text).split())
