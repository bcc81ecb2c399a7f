"""Flipping a comparison with no date moved: each of its two options gets the other's text."""

from collections.abc import Sequence

from msgspec.structs import replace

from urqa.chains.casting import subject_role
from urqa.chains.comparisons.verdict import Verdict, check_comparison
from urqa.chains.kinds import kind_of_subject
from urqa.chains.name_parts import person_words, surname_of
from urqa.core.cast import Role
from urqa.core.record import Record
from urqa.core.split import Unsafe
from urqa.edit.draft import JOINT, LABELS, Draft
from urqa.edit.leftovers import recalls
from urqa.edit.new_names import NewName
from urqa.edit.rearrange import with_paragraphs
from urqa.edit.renamer import Renamer, sex_of_bearer
from urqa.edit.slots import Slots, fill
from urqa.splits.adversarial.invert import opposite_answer, option_spellings
from urqa.splits.counterfactual.old_answer import with_old_answer
from urqa.text.name_words import is_title
from urqa.text.names import distinct, name_tokens, plain
from urqa.text.tokens import has_words, paragraph_name

UNFIT = "the options can change neither dates nor names"


def exchange_names(record: Record, verdict: Verdict, homes: Sequence[int]) -> Record:
    """`homes` are the positions of the options' own paragraphs."""
    comparison, draft = verdict.comparison, Draft(record)
    roles = [subject_role(record, at, option) for at, option in zip(homes, comparison.options, strict=True)]
    # Whatever is no person changes its whole name, as a work does.
    roles = [role if role.kind == "person" else _as_a_work(role, record) for role in roles]
    one, other = roles
    people = [role.kind == "person" for role in roles]
    if comparison.yes_no or has_words(one.names[0], other.names[0]) or has_words(other.names[0], one.names[0]):
        raise Unsafe(UNFIT)
    if any(
        ", " in role.names[0] and kind_of_subject(record.paragraphs[at]) != "work"
        for role, at in zip(roles, homes, strict=True)
    ):
        raise Unsafe(UNFIT, "A name holds a rank, or says where its place lies.")
    if any(people) and not (all(people) and _are_alike(roles, draft)):
        raise Unsafe(UNFIT, "The names are of two sexes, share a word, or hold a title.")
    slots = Slots(draft.held)
    near = sorted({*homes, *draft.naming(name for role in roles for name in role.names)})
    if any(at not in homes and paragraph_name(draft.title(at)) in (*one.names, *other.names) for at in near):
        raise Unsafe(UNFIT, "An option has a namesake in the context.")
    names, far = [_called(one, other, slots), _called(other, one, slots)], set(range(len(record.paragraphs))) - {*near}
    for name in Renamer(draft, slots).replace(names, near, sorted(far)):
        old = name.role.names[0]
        is_left = " " in old and any(old in draft.parts[at] for at in {*near} & {*record.gold})
        if is_left or any(recalls(name, draft.parts[at], at_home=at == name.role.home) for at in near):
            raise Unsafe(UNFIT, f"The text leans on the name {name.role.names[0]}.")
    (filling,) = slots.draw(1, 0, "")
    # The question keeps its order. Only what stands in an option's brackets follows the paragraph.
    turned = zip(comparison.options, comparison.options[::-1], strict=True)
    question = comparison.with_options(
        *(paragraph_name(own) + theirs[len(paragraph_name(theirs)) :] for own, theirs in turned)
    )
    draft.parts[LABELS] = JOINT.join([question, *draft.parts[LABELS].split(JOINT)[1:]])
    changed = replace(draft.finish(lambda part: fill(part, filling)), answer_id=None)
    order = [homes[at == homes[0]] if at in homes else at for at in range(len(record.paragraphs))]
    return _labelled(with_paragraphs(changed, order), record, verdict)


def _labelled(changed: Record, source: Record, before: Verdict) -> Record:
    """The new text and evidence must give the other option, by the check that the source passed."""
    was = before.comparison.options.index(before.gold or "")
    parsed = check_comparison(changed)
    after = parsed and check_comparison(replace(changed, answer=parsed.comparison.options[1 - was]))
    if not after or not after.verified:
        raise Unsafe(UNFIT, "The changed text does not give the new answer.")
    old, new = (option_spellings(after, after.comparison.options[at]) for at in (was, 1 - was))
    # The label is spelt as the other option's would have been.
    usual, _ = opposite_answer(source, before)
    ways = option_spellings(before, before.comparison.options[1 - was])
    answer = new.get(next(way for way, spelling in ways.items() if spelling == usual), new["question"])
    labelled = replace(changed, answer=answer, answer_aliases=distinct(new.values(), answer))
    return with_old_answer(labelled, source, old.values())


def _as_a_work(role: Role, record: Record) -> Role:
    names = [paragraph_name(record.paragraphs[role.home or 0].title), *role.names]
    return replace(role, kind="work", names=list(dict.fromkeys(names)))


def _are_alike(people: list[Role], draft: Draft) -> bool:
    sexes = {sex_of_bearer(role, draft.parts[role.home or 0]) for role in people}
    one, other = names = [role.names[0] for role in people]
    are_plain = all(surname_of(name) and not any(map(is_title, name.split())) for name in names)
    return len(sexes - {"given"}) < 2 and are_plain and name_tokens(one).isdisjoint(name_tokens(other))


def _called(role: Role, other: Role, slots: Slots) -> NewName:
    name = NewName(role, slots)
    name.called(slots.among([other.names[0]], distinct=False))
    if role.kind == "person":
        given, *_, family = (slots.among([word], distinct=False) for word in person_words(other.names[0]))
        own = person_words(role.names[0])
        name.words, name.short = {plain(own[0]): given, plain(own[-1]): family}, family
    name.telling = {plain(word) for word in person_words(role.names[0])[role.kind == "person" :]}
    return name
