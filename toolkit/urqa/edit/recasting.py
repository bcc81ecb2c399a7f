"""A bridge question with slots for its cast. Rivals and counterfactuals both fill these."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from urqa.chains.casting import LAST_ALONE, UNSUPPORTED
from urqa.chains.name_parts import surname_of, telling_run
from urqa.chains.verify import SEVERAL
from urqa.core.cast import Cast, Role
from urqa.core.record import Record
from urqa.edit.draft import JOINT, LABELS, OLD_NAME, Draft, Unsafe
from urqa.edit.leftovers import recalls
from urqa.edit.new_values import country_like, new_country, new_date, new_number
from urqa.edit.renamer import Renamer
from urqa.edit.slots import SLOT, Filling, Slots, fill
from urqa.text.countries import find_countries, parse_countries, related
from urqa.text.dates import parse_date
from urqa.text.leads import stated_countries, without_brackets
from urqa.text.name_words import is_telling
from urqa.text.names import distinct, plain
from urqa.text.tokens import has_words, paragraph_name, replace_words, words

# 'Stettin (now Szczecin)', 'Stettin; Polish: Szczecin'.
_SECOND_NAME = re.compile(r""" ?\( ?[^\d\s]|[^.()]{0,40}?[,;(]\s*(?:now|today|present|modern|"? ?[A-Z]\w+"? ?:)""")


class Recast:
    """`starts` also renames what the question starts from. `copies` is how many different answers are needed."""

    def __init__(self, record: Record, cast: Cast, *, starts: bool, copies: int) -> None:
        self.source, self.cast = record, cast
        aliases = list(dict.fromkeys([*cast.aliases, *(record.answer_aliases or ())]))
        self.draft = draft = Draft(replace(record, answer_aliases=aliases))
        if any(SLOT.search(part) for part in draft.parts):
            raise Unsafe("the text holds a private-use character")
        self.slots = Slots(draft.held)
        chain, self._last = [*cast.first, *cast.later], cast.later[-1]
        others = [at for at in range(len(record.paragraphs)) if at not in chain]
        self.renamer = Renamer(draft, self.slots, _kept_words(record, cast, starts))
        is_named = cast.answer.kind in ("person", "work", "thing") or cast.answer.home is not None
        roles = [
            *cast.starts * starts,
            *cast.others,
            *cast.bridges,
            *[cast.answer] * (is_named and not cast.ends_early),
        ]
        self._check_answer_is_new()
        names = self.renamer.rename(roles, chain, others)
        self.names = names
        self._bridges = [name for name in names if any(name.role is role for role in cast.bridges)]
        if not is_named:
            self._change_value([at for at in (*chain[:-1], *others) if SLOT.search(draft.parts[at])], copies)
        self._check(starts)

    def filled(self, filling: Filling) -> Record:
        changed = self.draft.finish(lambda part: fill(part, filling))
        # An alias that no slot reaches is another name of the old answer.
        old = {*self.cast.aliases, *(self.source.answer_aliases or ())}
        text = changed.paragraphs[self._last].text
        # So is one that has kept an initial which the text does not have.
        aliases = [
            each for each in changed.answer_aliases or () if each not in old and (each[1:2] != "." or each in text)
        ]
        return replace(
            changed,
            answer_aliases=distinct(aliases, changed.answer or ""),
            answer_id=None,
            entity_ids=None if self.source.entity_ids is None else "",
        )

    def _check_answer_is_new(self) -> None:
        answer = {plain(name) for name in self.cast.answer.names}
        for role in (*self.cast.starts, *self.cast.bridges * (not self.cast.ends_early)):
            own = [set(words(plain(name))) for name in role.names]
            if any(set(words(name)) <= each for name in answer for each in own) and self.cast.answer.kind not in (
                "date",
                "country",
            ):
                raise Unsafe(LAST_ALONE, "The answer is a part of a name on the way.")

    def _change_value(self, naming: Sequence[int], copies: int) -> None:
        """`naming` are the other paragraphs that hold a changed name."""
        draft, role, last = self.draft, self.cast.answer, self._last
        question, _, _ = draft.parts[LABELS].partition(JOINT)
        if role.kind == "date":
            new_date(draft, self.slots, role.names[0], [*self.cast.first, *self.cast.later], naming, copies)
            self._forbid_old_date(role.names[0])
        elif role.kind == "number":
            new_number(draft, self.slots, role.names[0], last, copies)
        elif role.kind == "country":
            self._change_country(role, naming)
        else:
            beside = [at for at in naming if any(has_words(name, self._beside_bridge(at)) for name in role.names)]
            # A free-form question may ask for a place that its first paragraph gives too.
            first = [at for at in self.cast.first if at not in beside] if role.relation is None else []
            (name,) = self.renamer.rename([role], [*first, *beside, last])
            self.names.append(name)
            if any(_SECOND_NAME.match(rest) for rest in draft.parts[last].split(name.whole)[1:]):
                raise Unsafe(OLD_NAME, f"The text gives {role.names[0]} a second name.")
        if not draft.parts[LABELS].startswith(question + JOINT):
            raise Unsafe("the question holds the value that would change")

    def _forbid_old_answer(self, starts: bool) -> None:
        """A reader must not find the old answer in the text: as the long form of an abbreviation, or by a few words."""
        role, parts = self.cast.answer, self.draft.parts
        for name in (name for name in self.names if name.role is role):
            if re.search(rf'[A-Z]\w+"? ?\( ?"?{re.escape(name.whole)}(?! ?,)', parts[self._last]):
                raise Unsafe(OLD_NAME, f"The text gives {role.names[0]} a second name.")
            gold = (parts[at] for at in (*self.cast.first, self._last) if role.kind == "person" and not starts)
            if any(recalls(name, text, at_home=False) for text in gold):
                raise Unsafe(OLD_NAME, role.names[0])
        own = [word for word in role.names[0].split() if is_telling(word) and word.isalpha()]
        if role.kind in ("person", "thing") and len(own) > 1:
            pattern = re.compile(r"\W+(?:\w+\W+)?".join(map(re.escape, own)))
            if any(map(pattern.search, self.draft.parts[:LABELS])):
                raise Unsafe("another paragraph gives the old value", role.names[0])

    def _forbid_old_date(self, old: str) -> None:
        """Where the date is not a renamed entity's, another paragraph on its subject may well give it too."""
        subject, date = paragraph_name(self.draft.parts[self._last].partition(JOINT)[0]), parse_date(old)
        for at, part in enumerate(self.draft.parts[:LABELS]):
            if at != self._last and date and not SLOT.search(subject) and subject in part and str(date.year) in part:
                raise Unsafe("another paragraph gives the old value", old)

    def _change_country(self, role: Role, naming: Sequence[int]) -> None:
        draft, slot = self.draft, self.slots.word("country")
        located = role.relation == "country" or (role.relation is None and self.cast.bridges[-1].kind == "place")
        new_country(draft, self.slots, slot, role.names[0], self._last, located=located)
        lead = without_brackets(draft.parts[self._last].partition(JOINT)[2].replace(JOINT, " "))
        if role.relation == "country of citizenship" and stated_countries(lead, places=False):
            # Even 'Hungarian-born' would be a second answer, and would put two copies' people in one country.
            raise Unsafe(SEVERAL)
        countries = parse_countries(role.names[0])
        for at in naming:
            said = find_countries(self._beside_bridge(at))
            if any(related(found.country, country) for found in said for country in countries):
                raise Unsafe("another paragraph gives the old value", role.names[0])
        question, _, labels = draft.parts[LABELS].partition(JOINT)
        spellings = {*role.names, *(each for each in self.cast.aliases if parse_countries(each))}
        for spelling in sorted(spellings, key=lambda each: (-len(each), each)):
            labels = JOINT.join(
                country_like(spelling, slot) if each == spelling else each for each in labels.split(JOINT)
            )
        draft.parts[LABELS] = question + JOINT + labels

    def _beside_bridge(self, position: int) -> str:
        """The words around the last bridge's name, which may well be about it: 'by the Danish director Ada Lorn'."""
        slot, text = next(iter(SLOT.findall(self._bridges[-1].whole))), self.draft.parts[position]
        near = re.findall(
            rf"((?:(?!by |film |of )[^.,{JOINT}]){{0,36}}{slot}(?:[^.,{JOINT}]{{0,25}}[,(][^.{JOINT}]{{0,40}})?)", text
        )
        return " | ".join(near)

    def _check(self, starts: bool) -> None:
        parts, cast = self.draft.parts, self.cast
        question, answer = parts[LABELS].split(JOINT)[:2]
        if word := next(
            (
                word
                for name in self.names
                for word in name.telling
                if has_words(word, plain(question)) and is_telling(word.title())
            ),
            None,
        ):
            raise Unsafe(OLD_NAME, f"The question has '{word}'.")
        self._forbid_old_answer(starts)
        if not _slots(answer) or not _slots(answer) <= _slots(parts[self._last]):
            raise Unsafe("the new answer would not be in the text")
        was_spelt = has_words((self.source.answer or "").strip('",.'), self.source.paragraphs[self._last].text)
        if (was_spelt or cast.answer.kind == "person") and not has_words(answer.strip('",.'), parts[self._last]):
            raise Unsafe("the new answer would not be in the text")
        for name, places in zip(self._bridges, cast.links, strict=True):
            if not all(name.stands_in(parts[at]) for at in places):
                raise Unsafe(UNSUPPORTED, name.role.names[0])
        for old in cast.answer.names if cast.answer.kind != "number" else ():
            if (
                old in parts[self._last]
                and replace_words(parts[self._last], old, "") != parts[self._last]
                and " " in old
            ):
                raise Unsafe(OLD_NAME, old)
        if starts:
            if not all(_slots(question) & _slots(parts[at]) for at in cast.first):
                raise Unsafe("the question names nothing to start from")
            if any(_slots(question) & _slots(parts[at]) for at in cast.later):
                raise Unsafe("the question's start also stands in a later paragraph")
            if not cast.ends_early and any(_slots(answer) <= _slots(parts[at]) for at in cast.first):
                raise Unsafe("the answer also stands in the first paragraph")
        elif _slots(question):
            raise Unsafe(LAST_ALONE, "The question names the bridge.")


def _kept_words(record: Record, cast: Cast, starts: bool) -> set[str]:
    """The words of a name that stay wherever they stand for something else, in their plain forms.

    If they differed between copies, the question or its start would show which later paragraph belongs to it.
    """
    question = _without([name for role in cast.starts * starts for name in role.names], record.question)
    texts = [f"{record.paragraphs[at].title} {record.paragraphs[at].text}" for at in cast.later]
    later, kept = " ".join(texts), set()
    for role in (*cast.starts * starts, *cast.bridges, cast.answer):
        is_start = any(role is start for start in cast.starts)
        if role.kind == "person":
            shown = plain(_without(role.names, later) if is_start else "" if starts else question)
            kept |= {surname for name in role.names if (surname := surname_of(name)) and has_words(surname, shown)}
        elif run := telling_run(role.names[0], later, place=role.kind == "place"):
            # A firm that is named after a town leaves the town its name.
            as_place = re.search(rf"(?:\b(?:in|of|near|from)|,) (?:the )?{re.escape(run)}\b", later)
            kept |= {plain(run)} if run != role.names[0] and (as_place if is_start else run in question) else set()
    return kept


def _without(names: Sequence[str], text: str) -> str:
    for name in names:
        text = replace_words(text, name, "", any_case=True)
    return text


def _slots(text: str) -> set[str]:
    return set(SLOT.findall(text))
