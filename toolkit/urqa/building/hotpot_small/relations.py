"""Grouping R4C's free-text relations, so that 'is a 2015 book by' and 'is the second book by' are one.

A relation is cut down to its skeleton: voice, verb or head noun, and prepositions. Tense, articles, adjectives, names
and dates go. Whatever could change the meaning stays: direction, negation, and 'born in' against 'born on'.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import msgspec

from urqa.runtime.files import RESOURCES
from urqa.text.tables import read_toml
from urqa.text.tokens import article

_TOKEN = re.compile(r"\w+(?:[-.,'’/]\w+)*|&|%")
_REWRITES = (
    (r"\([^()]*\)", " "),
    (r"\bcan(?:no|['’])t\b", "can not"),
    (r"\bwon['’]t\b", "will not"),
    (r"n['’]t\b", " not"),
    # 'no. 3' is a number, not a negation.
    (r"\b[Nn]o\.? ?(?=\d)|#(?=\d)", "number "),
    (r"\b(\w+) +\1\b", r"\1"),
    (r"\bone of the (?=.+ \w+$)", "a "),
)
# Stands for a name that a verb takes as its object: 'plays X in' is not 'plays in'.
_NAME = "X"


class _Word(NamedTuple):
    """A word of the skeleton: `key` is compared, and `shown` goes into the group's name."""

    key: str
    shown: str


class _Lexicon(msgspec.Struct, frozen=True):
    be: frozenset[str]
    have: frozenset[str]
    helpers: frozenset[str]
    articles: frozenset[str]
    prepositions: frozenset[str]
    conjunctions: frozenset[str]
    relatives: frozenset[str]
    cautions: frozenset[str]
    numbers: frozenset[str]
    adverbs: frozenset[str]
    modifiers: frozenset[str]
    particles: frozenset[str]
    placing: frozenset[str]
    places: frozenset[str]
    middle: frozenset[str]
    irregular: dict[str, str]


def group_relations(relations: Iterable[str]) -> dict[str, str]:
    """Each relation's group name: the commonest skeleton of its group, or the relation itself if it stands alone."""
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    counts = Counter(relations)
    for relation in counts:
        skeleton = _skeleton(relation)
        key = tuple(word.key for word in skeleton if word.key) or (relation,)
        groups.setdefault(key, {})[relation] = _show(skeleton) or relation
    names: dict[str, str] = {}
    for members in groups.values():
        votes: Counter[str] = Counter()
        for relation, shown in members.items():
            votes[shown if len(members) > 1 else " ".join(relation.split())] += counts[relation]
        names |= dict.fromkeys(members, min(votes, key=lambda name: (-votes[name], len(name), name)))
    return names


def _skeleton(relation: str) -> list[_Word]:
    lexicon = _lexicon()
    for pattern, replacement in _REWRITES:
        relation = re.sub(pattern, replacement, relation.strip())
    tokens = [token for token in _TOKEN.findall(relation) if token.lower() not in lexicon.adverbs]
    while len(tokens) > 1 and tokens[-1].lower() in lexicon.articles:
        tokens.pop()
    if not tokens:
        return []
    tokens = _main_clause([tokens[0].lower(), *tokens[1:]])
    lower = [token.lower() for token in tokens]
    start = _verb_start(lower)
    clause_words = lexicon.cautions | lexicon.relatives | lexicon.be | lexicon.have
    if not clause_words.isdisjoint(lower[start + 1 :]) or not lexicon.cautions.isdisjoint(lower):
        return [_whole_word(word) for word in lower]
    return _opening(lower[:start], tokens[start:])


def _main_clause(tokens: list[str]) -> list[str]:
    """'is a horror film directed by' and 'is a film that was directed by' both say 'is directed by'."""
    lexicon = _lexicon()
    if tokens[0] not in lexicon.be or len(tokens) < 4 or tokens[1].lower() not in lexicon.articles:
        return tokens
    for index, token in enumerate(tokens[3:], 3):
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if token in lexicon.prepositions or token in lexicon.cautions or tokens[index - 1] in lexicon.cautions:
            break
        if token in lexicon.relatives and following:
            return tokens[index + 1 :]
        passive = _is_participle(token) and (following in lexicon.prepositions or following in lexicon.conjunctions)
        if passive or token in ("starring", "featuring"):
            return [tokens[0], *tokens[index:]]
    return tokens


def _verb_start(lower: list[str]) -> int:
    """The number of auxiliaries that open the relation."""
    lexicon = _lexicon()
    index = 0
    for word, following in zip(lower, [*lower[1:], ""], strict=True):
        perfect = word in lexicon.have and (following == "been" or _is_participle(following))
        if not (word in lexicon.be or perfect or (word == "will" and following)):
            break
        index += 1
    return index


def _opening(auxiliaries: list[str], tokens: list[str]) -> list[_Word]:
    lexicon = _lexicon()
    copula = not lexicon.be.isdisjoint(auxiliaries)
    shown = " ".join(auxiliaries)
    first, second = [*(token.lower() for token in tokens[:2]), "", ""][:2]
    if first in lexicon.placing:
        # 'is located in' is 'is in', but 'is located by' is not 'is by'.
        placed = _Word("" if second in lexicon.places else "located", first)
        return [_Word("be", shown or "is"), placed, *_phrases(tokens[1:], after_verb=False)]
    progressive = copula and first.endswith("ing") and (first in ("starring", "featuring") or _links(second))
    if copula and not progressive and not (_is_participle(first) and (_links(second) or tokens[0].islower())):
        return [_Word("be", shown), *_phrases(tokens, after_verb=False)]
    if not tokens or first in lexicon.prepositions or first in lexicon.articles:
        return [_Word("", shown), *_phrases(tokens, after_verb=False)]
    either_voice = first in lexicon.middle and second in lexicon.prepositions - {"with", "to", "for"}
    passive = not progressive and (second == "by" or (copula and not either_voice))
    verbs = [_Word(_stem(first), first)]
    while len(tokens) > 2 and tokens[1] in lexicon.conjunctions:
        tokens = tokens[2:]
        verbs += [_Word("and", "and"), _Word(_stem(tokens[0].lower()), tokens[0].lower())]
    return [_Word("passive" if passive else "", shown), *verbs, *_phrases(tokens[1:], after_verb=True)]


def _phrases(tokens: list[str], *, after_verb: bool) -> list[_Word]:
    """The object or predicate, then each prepositional phrase that is more than a name or a date."""
    phrases: list[tuple[str, list[str]]] = [("", [])]
    for position, token in enumerate(tokens, 1):
        # A capital makes it part of a name ('founded Via Vai in'), unless it closes the relation.
        if (token.lower() if position == len(tokens) else token) in _lexicon().prepositions:
            phrases.append((token.lower(), []))
        else:
            phrases[-1][1].append(token)
    words = []
    for index, (preposition, phrase) in enumerate(phrases):
        last = index == len(phrases) - 1
        titled = not after_verb if index == 0 else preposition == "as" or (not last and phrases[index + 1][0] == "of")
        heads = _heads(phrase, preposition, keep_names=titled)
        if not heads and (last or (len(phrase) == 1 and phrase[0] in _lexicon().numbers)):
            # The triple's object goes on from a closing name, and 'finished second in' turns on its number.
            heads = [_whole_word(token) for token in phrase]
        if index == 0:
            words += heads or ([_Word(_NAME, _NAME)] if phrase else [])
        elif heads or last or not phrase:
            words += [_Word(preposition, preposition), *heads]
    return words


def _heads(phrase: list[str], preposition: str, *, keep_names: bool) -> list[_Word]:
    """The last noun of each part of a phrase, with the words that change it. None for a mere name or number."""
    lexicon = _lexicon()
    for index, token in enumerate(phrase[1:-1], 1):
        if token in lexicon.conjunctions:
            sides = [_heads(side, preposition, keep_names=keep_names) for side in (phrase[:index], phrase[index + 1 :])]
            return [*sides[0], _Word(token, token), *sides[1]] if all(sides) else sides[0] or sides[1]
    nouns = [token for token in phrase if token.lower() not in lexicon.articles and not _is_number(token)]
    common = [index for index, token in enumerate(nouns) if token[0].islower()]
    has_article = bool(phrase) and phrase[0].lower() in lexicon.articles
    if not nouns:
        return [_Word(token.lower(), token.lower()) for token in phrase if keep_names and token.isalpha()]
    if not common and not keep_names and not (has_article and not preposition):
        return []
    # The head of 'the pop group Abba' is 'group', and that of 'the current President' is its last word.
    head = common[-1] if common and not keep_names else len(nouns) - 1
    verbal = not has_article and head > 0 and (preposition == "to" or nouns[0].endswith("ing"))
    kept = [
        token.lower()
        for index, token in enumerate(nouns[: head + 1])
        if index == head
        or (index == 0 and (verbal or token in lexicon.particles))
        or token.lower() in lexicon.modifiers
        or (index == head - 1 and _is_participle(nouns[head]))
    ]
    return [*([_Word("", _article(phrase))] if has_article else []), *(_Word(_singular(word), word) for word in kept)]


def _article(phrase: list[str]) -> str:
    """An article that fits the whole group: 'the second book' is 'a book', and 'her son' is 'the son'."""
    definite = len(phrase) == 2 or _singular(phrase[-1]) != phrase[-1] or phrase[-1].endswith("est")
    return "the" if definite and phrase[0].lower() not in ("a", "an") else "a"


def _whole_word(word: str) -> _Word:
    lexicon = _lexicon()
    if word in lexicon.articles or word in lexicon.helpers:
        return _Word("", word)
    if word in lexicon.cautions or word in lexicon.prepositions:
        return _Word(word, word)
    return _Word("be" if word in lexicon.be else _stem(word), word)


def _show(skeleton: list[_Word]) -> str:
    text = " ".join(word.shown for word in skeleton if word.shown)
    return re.sub(r"\ban? (?=(\w+))", lambda found: f"{article(found[1])} ", text)


def _links(word: str) -> bool:
    return not word or word in _lexicon().prepositions or word in _lexicon().conjunctions


def _is_participle(word: str) -> bool:
    return word in _lexicon().irregular or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


def _is_number(token: str) -> bool:
    return token[0].isdigit() or token == "%" or token.lower().rpartition("-")[2] in _lexicon().numbers


def _singular(noun: str) -> str:
    if noun.endswith("ies") and noun not in ("series", "species", "movies"):
        return noun[:-3] + "y"
    return noun[:-1] if len(noun) > 3 and re.search(r"[^isu]s$", noun) and noun not in ("series", "species") else noun


def _stem(verb: str) -> str:
    """Inflection alone: a stemmer such as Porter's would join 'found' with 'founded', and 'operator' with 'opera'."""
    lexicon = _lexicon()
    if verb in lexicon.have:
        return "have-"
    stem = lexicon.irregular.get(verb) or re.sub(r"(?<=\w{3})(?:ed|ing)$", "", _singular(verb))
    # The hyphen keeps the stem of 'noted' apart from 'not'.
    return re.sub(r"(?<=\w\w)(?:e|(?<=([bdglmnprt]))\1)$", "", stem).replace("y", "i") + "-"


@cache
def _lexicon() -> _Lexicon:
    classes = read_toml(RESOURCES / "relation_words.toml", dict[str, Any])
    return msgspec.convert({name: v.split() if isinstance(v, str) else v for name, v in classes.items()}, _Lexicon)
