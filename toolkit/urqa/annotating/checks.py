"""The checks that code can make of a model's draft. Only what passes them is worth a blind request."""

import re
from typing import get_args

from msgspec.structs import replace

from urqa.annotating.answers import same_answer
from urqa.annotating.drafts import ChainDraft, DraftName, DraftQuestion, cited, shown_paragraphs
from urqa.chains.sources import chain_of
from urqa.chains.verify import GIVEN_AWAY
from urqa.core.annotation import AnnotatedHop, Annotation, Name, NameKind, Rewrite
from urqa.core.chain import NOT_CHECKED
from urqa.core.record import LONGEST_QUESTION, Record
from urqa.datasets.metrics import normalize
from urqa.edit.slots import SLOT
from urqa.llm.prompt import one_line
from urqa.text.countries import parse_countries, same_country
from urqa.text.names import distinct, find_name, name_tokens
from urqa.text.tokens import WORD, has_words, stopwords, unescape, words

UNSUPPORTED = "the model finds no support for the gold answer"
NO_SPAN = "the answer is not a span of its sentence"
LOST_CONTEXT = "the question leans on lost context"
NOT_A_QUESTION = "the model wrote no new question"
ASTRAY = "the hops do not lead to the gold answer"
OTHER_STEPS = "the hops are not the dataset's steps"
NOT_INVERTED = "the inversion does not change the answer"

_MOST_HOPS, _LONGEST_ANSWER = 8, 25
_LOST = re.compile(
    r"#\d|\[\d|\b(?:this|these|aforementioned|above-?mentioned"
    r"|the (?:above|paragraphs?|passages?|context|previous (?:hop|step|answer)))\b"
    r"|\b(?:of|in|was|is|did|does|for|by|to|from) (?:that|those|said) [a-z]"
)
_PRONOUN = re.compile(r"\b(?:did|does|do|was|is|were|are|has|had|of) (?:he|she|they|him|them|his|her|their|it)\b")
# An inversion adds or removes one of these. Any other change could leave the answer as it was.
_TURNING = re.compile(
    r"not?|t|never|neither|non|only|just|exactly|different|differ|same|first|second|last|more|most|less|least|before"
    r"|after|prior|recent(?:ly)?|(?:north|south|east|west)\w*|(?:earli|lat|old|eld|young|new|few|larg|bigg|small|long|short"
    r"|tall|high|low|great|clos|near|f[au]rth|soon|wid|narrow|deep|shallow|heavi|light|fast|slow|broad|less)e(?:r|st)"
)


def checked_draft(record: Record, draft: ChainDraft) -> Annotation:
    """Each new question has its doubt, which is NOT_CHECKED where a blind request is all that it still needs."""
    if not draft.hops or len(draft.hops) > _MOST_HOPS or draft.kind.lower() not in ("bridge", "comparison"):
        return Annotation(skipped=UNSUPPORTED)
    compares = record.is_comparison or (draft.kind.lower() == "comparison" and not record.hops)
    text = " ".join(
        f"{unescape(each.title)}. {each.text}" for each in map(record.paragraphs.__getitem__, shown_paragraphs(record))
    )
    names = [name for each in draft.names or () if (name := _name(each, f"{record.question} {one_line(text)}"))]
    hops: list[AnnotatedHop] = []
    for written in draft.hops:
        hops.append(_hop(record, written, hops, names))
    if fault := _fault_of_chain(record, hops, compares):
        hops = [replace(hop, doubt=fault) for hop in hops]
    inversion = _inversion(record, draft.inverted, text) if compares and draft.inverted else None
    return Annotation(compares=compares, hops=hops, inversion=inversion, names=[] if compares else names)


def _name(written: DraftName, text: str) -> Name | None:
    """Without the spellings that the text lacks, and without a description such as 'the band'."""
    kinds: dict[str, NameKind] = {kind: kind for kind in get_args(NameKind)}
    kind, main = kinds.get(written.type.lower(), "thing"), one_line(str(written.name))
    others = [one_line(str(each)) for each in written.variants or ()]
    proper = [each for each in others if kind == "term" or not each.islower() or each.lower() == main.lower()]
    spellings = [
        each for each in dict.fromkeys([main, *proper]) if WORD.search(each) and each in text and has_words(each, text)
    ]
    choices = {normalize(each): one_line(each) for each in written.alternatives or () if _is_plain(each)}
    alternatives = [each for each in choices.values() if not any(has_words(old, each) for old in spellings)]
    return Name(spellings, kind, alternatives * (kind in ("term", "date", "number"))) if spellings else None


def _is_plain(text: str) -> bool:
    return (
        bool(normalize(text)) and text.isprintable() and not SLOT.search(text) and len(text.split()) <= _LONGEST_ANSWER
    )


def _hop(record: Record, written: DraftQuestion, earlier: list[AnnotatedHop], names: list[Name]) -> AnnotatedHop:
    question, answer = one_line(written.question), one_line(str(written.answer))
    after = tuple(
        at
        for at, hop in enumerate(earlier)
        if any(_names(each, question) for each in [hop.answer.partition(", ")[0], *_spellings(hop.answer, names)])
    )
    hop = AnnotatedHop(question=question, answer=answer, after=after, doubt=NO_SPAN)
    shown = shown_paragraphs(record)
    for number, sentence in cited(written.support):
        if not 0 <= number < len(shown):
            continue
        paragraph = record.paragraphs[shown[number]]
        is_cited = record.segmented and sentence is not None and 0 <= sentence < len(paragraph.sentences)
        text = paragraph.sentences[sentence or 0] if is_cited else paragraph.text * (not record.segmented)
        if spelt := _span(answer, text):
            hop = replace(hop, answer=spelt, paragraph=shown[number], sentence=sentence if is_cited else None)
            golds = [record.answer or "", *(record.answer_aliases or ())]
            if any(
                same_answer(each, gold)
                for each in _spellings(spelt, [n for n in names if n.kind == "person"])
                for gold in golds
            ):
                hop = replace(hop, aliases=distinct(golds[:1], spelt))
            return replace(hop, doubt=_fault_of_question(record, question, spelt) or NOT_CHECKED)
    return hop


def _span(answer: str, text: str) -> str | None:
    """The answer as the text spells it."""
    if not _is_plain(answer) or normalize(answer) in ("yes", "no"):
        return None
    span = find_name(answer, text)
    return span and (answer if answer in text else text[slice(*span)])


def _spellings(answer: str, names: list[Name]) -> list[str]:
    own = (name.spellings for name in names if any(same_answer(answer, each) for each in name.spellings))
    related = (
        each for each in next(own, ()) if not name_tokens(each).isdisjoint(name_tokens(answer)) or each.isupper()
    )
    return list(dict.fromkeys([answer, *related]))


def _names(name: str, question: str) -> bool:
    return find_name(re.sub(r"^(?:[Tt]he|[Ii]n|at|on) ", "", name), question) is not None


def _fault_of_question(record: Record, question: str, answer: str) -> str | None:
    if not _is_new_question(record, question):
        return NOT_A_QUESTION
    if _names(answer, question):
        return GIVEN_AWAY
    _, _, rest = question.partition(" ")
    # Words in quotation marks belong to a title.
    own = re.sub(r'"[^"]*"', "Title", rest)
    before_any_name = re.split(r"[^\Wa-z_]", own, maxsplit=1)[0]
    return LOST_CONTEXT if _LOST.search(own) or _PRONOUN.search(before_any_name) else None


def _is_new_question(record: Record, question: str) -> bool:
    is_whole = question.rstrip('"”').endswith("?") and len(question.split()) > 2 and len(question) <= LONGEST_QUESTION
    return is_whole and question.isprintable() and words(question) != words(record.question)


def _fault_of_chain(record: Record, hops: list[AnnotatedHop], compares: bool) -> str | None:
    if chain := chain_of(record):
        if len(chain.links) != len(hops):
            return OTHER_STEPS
        for at, (link, hop) in enumerate(zip(chain.links, hops, strict=True)):
            is_same = same_answer(link.value, hop.answer) or same_country(
                *map(parse_countries, (link.value, hop.answer))
            )
            moved = link.fact and hop.paragraph not in (None, link.fact.paragraph)
            hops[at] = replace(hop, after=link.after, doubt=hop.doubt if is_same and not moved else OTHER_STEPS)
        return None
    asked = set(words(record.question)) - stopwords()
    if any(not hop.after and asked.isdisjoint(words(hop.question)) for hop in hops):
        return ASTRAY
    if record.gold and {hop.paragraph for hop in hops} < {*record.gold}:
        return ASTRAY
    if compares:
        return ASTRAY if len(hops) < 2 else None
    ends = [at for at, hop in enumerate(hops) if record.answer in (hop.answer, *hop.aliases)]
    # Each hop leads on to another, finds the answer, or confirms it.
    leading = {at for hop in hops for at in hop.after}
    is_joined = all(at in leading or at in ends or not {*ends}.isdisjoint(hop.after) for at, hop in enumerate(hops))
    return None if ends and is_joined else ASTRAY


def _inversion(record: Record, written: DraftQuestion, text: str) -> Rewrite:
    question, answer, gold = one_line(written.question), one_line(str(written.answer)), record.answer or ""
    if normalize(gold) in ("yes", "no"):
        answer = normalize(answer)
        changes = {answer, normalize(gold)} == {"yes", "no"}
    elif _offers(record.question, gold):
        changes = _offers(question, answer, but=gold) and _offers(question, gold, but=answer)
        changes = changes and _offers(record.question, answer, but=gold) and bool(_span(answer, f"{question} {text}"))
    else:
        changes = bool(_span(answer, text)) and not has_words(gold, answer) and not _names(answer, question)
    old, new = set(words(record.question)), set(words(question))
    named = {word.lower() for word in WORD.findall(record.question)[1:] if word[0].isupper()} - stopwords()
    turns = any(map(_TURNING.fullmatch, old ^ new)) and 4 * len(named - new) <= len(named)
    doubt = NOT_A_QUESTION if not _is_new_question(record, question) else None if changes and turns else NOT_INVERTED
    return Rewrite(question=question, answer=answer, doubt=doubt or NOT_CHECKED)


def _offers(question: str, option: str, but: str = "") -> bool:
    """Whether a question has a word of the option, other than those that it shares with `but`."""
    own = name_tokens(option) - name_tokens(but) - stopwords()
    return bool(re.search(r"\b(?:or|and)\b", question)) and not own.isdisjoint(name_tokens(question))
