"""A bridge question with slots for its cast. Rivals and counterfactuals both fill these."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from urqa.chains.annotated_cast import casts_of
from urqa.chains.name_parts import surname_of, telling_run
from urqa.chains.verify import SEVERAL
from urqa.core.cast import Cast, Role
from urqa.core.record import Record
from urqa.core.split import Skip, Unsafe
from urqa.edit.draft import JOINT, LABELS, OLD_NAME, Draft
from urqa.edit.new_values import country_like, new_country, new_date, new_number, new_term
from urqa.edit.renamer import Renamer
from urqa.edit.slots import SLOT, Filling, Slots, fill
from urqa.edit.soundness import OLD_VALUE, check_chain, forbid_answer_in_a_name, forbid_old_answer
from urqa.text.countries import find_countries, parse_countries, related
from urqa.text.dates import parse_date
from urqa.text.leads import stated_countries, without_brackets
from urqa.text.names import distinct, plain
from urqa.text.tokens import has_words, paragraph_name, replace_words

# 'Stettin (now Szczecin)', 'Stettin; Polish: Szczecin'.
_SECOND_NAME = re.compile(r""" ?\( ?[^\d\s]|[^.()]{0,40}?[,;(]\s*(?:now|today|present|modern|"? ?[A-Z]\w+"? ?:)""")


_AROUND_MARK = re.compile(
    rf"(?:(?!by |film |of )[^.,{JOINT}]){{0,36}}\0(?:[^.,{JOINT}]{{0,25}}[,(][^.{JOINT}]{{0,40}})?"
)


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
        forbid_answer_in_a_name(cast)
        self.names = self.renamer.rename(roles, chain, others)
        self._bridges = [name for name in self.names if any(name.role is role for role in cast.bridges)]
        if not is_named:
            self._change_value([at for at in (*chain[:-1], *others) if SLOT.search(draft.parts[at])], copies)
        forbid_old_answer(draft.parts, cast, self.names, starts=starts)
        check_chain(record, draft.parts, cast, self._bridges, starts=starts)

    def filled(self, filling: Filling) -> Record:
        changed = self.draft.finish(lambda part: fill(part, filling))
        text = changed.paragraphs[self._last].text
        aliases = [each for each in changed.answer_aliases or () if self._is_new(each, changed.answer or "", text)]
        return replace(
            changed,
            answer_aliases=distinct(aliases, changed.answer or ""),
            answer_id=None,
            model_written=self.cast.model_written or None,
            entity_ids=None if self.source.entity_ids is None else "",
        )

    def _is_new(self, alias: str, answer: str, text: str) -> bool:
        """An alias may be wholly of the old answer, or have kept its day or its initial."""
        if alias in self.cast.aliases or alias in (self.source.answer_aliases or ()):
            return False
        if self.cast.answer.kind == "date":
            return alias in text or alias in answer or parse_date(alias) == parse_date(answer) is not None
        return alias[1:2] != "." or alias in text

    def _change_value(self, naming: Sequence[int], copies: int) -> None:
        """`naming` are the other paragraphs that hold a changed name."""
        draft, role, last = self.draft, self.cast.answer, self._last
        question, _, _ = draft.parts[LABELS].partition(JOINT)
        if role.kind == "date":
            new_date(draft, self.slots, role.names[0], [*self.cast.first, *self.cast.later], naming, copies)
            self._forbid_old_date(role.names[0])
        elif role.kind == "number":
            new_number(draft, self.slots, role.names[0], last, copies)
        elif role.kind == "term":
            new_term(draft, self.slots, role, last, copies)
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

    def _forbid_old_date(self, old: str) -> None:
        """Where the date is not a renamed entity's, another paragraph on its subject may well give it too."""
        subject, date = paragraph_name(self.draft.parts[self._last].partition(JOINT)[0]), parse_date(old)
        for at, part in enumerate(self.draft.parts[:LABELS]):
            if at != self._last and date and not SLOT.search(subject) and subject in part and str(date.year) in part:
                raise Unsafe(OLD_VALUE, old)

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
                raise Unsafe(OLD_VALUE, role.names[0])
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
        near = (found[0] for found in _AROUND_MARK.finditer(text.replace(slot, "\0")))
        return " | ".join(near)


def recast_of(record: Record, *, starts: bool, copies: int) -> Recast:
    """By the first of the record's casts that is safe."""
    failure = Skip("")
    for cast in casts_of(record):
        try:
            if isinstance(cast, Cast):
                return Recast(record, cast, starts=starts, copies=copies)
            failure = cast
        except Unsafe as unsafe:
            failure = unsafe.skip
    raise Unsafe.of(failure)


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
            as_place = (
                is_start
                and run in later
                and re.search(rf"(?:\b(?:in|of|near|from)|,) (?:the )?{re.escape(run)}\b", later)
            )
            kept |= {plain(run)} if run != role.names[0] and (as_place if is_start else run in question) else set()
    return kept


def _without(names: Sequence[str], text: str) -> str:
    for name in names:
        text = replace_words(text, name, "", any_case=True)
    return text
