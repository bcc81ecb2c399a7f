"""Results as tables of text, with seeds folded together. Each fits about 120 columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from urqa.core.prediction import DEPTHS
from urqa.core.table import Table
from urqa.datasets.registry import DATASETS
from urqa.results import Drop, FamilyResult, Group, Results, SplitResult, Summary
from urqa.scoring.intervals import Interval
from urqa.scoring.names import ALL_GOLD, IDENTICAL_CAUSES, MEASURE_NAMES, OUTCOMES, PROBE_SHARES, SCORE_NAMES, right_by

_NONE = "-"
_HEADINGS = {
    prefix + part: f"{task} {part.upper()}"
    for prefix, task in {"": "Ans", "sp_": "Sup", "para_": "Para", "evi_": "Evi", "joint_": "Joint"}.items()
    for part in ("em", "f1")
}
# Each is shown only where it differs from the official score that it stands beside.
_OTHER_SCORES = {
    "alias_em": "em",
    "alias_f1": "f1",
    "plain_em": "em",
    "plain_f1": "f1",
    "lenient_em": "em",
    "judge_em": None,
    "group_answer_sufficiency_f1": None,
    "group_support_sufficiency_f1": None,
}
_DROPS = ("em", "f1", "sp_em", "para_em", "evi_em", "joint_f1")
_GROUPS_ACROSS = 6


def result_tables(results: Results) -> list[Table]:
    families = results.families
    tables = [
        _scores(families),
        _drops(families, list(dict.fromkeys([results.metric or "em", *_DROPS]))),
        *_retrieval(families),
        _other_scores(families),
        *_by_type(families),
        _by_rule(families, right_by(results.metric)),
        _by_audit(families),
        _beside_chance(families, right_by(results.metric)),
        _measures(families),
    ]
    return [table for table in tables if table.rows]


def result_notes(results: Results) -> list[str]:
    """What a reader of the tables has to know. Splits with the same note share a line."""
    about = defaultdict(list)
    for family in results.families:
        splits = [results.split(name) for name in family.splits]
        for note in _family_notes(family, splits):
            about[note].append(family.name)
        for name in identical_splits(results, family):
            about[f"the predictions are identical to the original's: {IDENTICAL_CAUSES}"].append(name)
    for name, reason in results.unscored.items():
        about[f"not scored, because {reason}"].append(name)
    notes = [] if results.complete else ["INCOMPLETE: the system failed on some questions. The notes below say why."]
    if (right := right_by(results.metric)) != "em":
        notes.append(f"The probes and the flips count an answer as right by {SCORE_NAMES[right]}.")
    if usage := results.usage:
        tokens = f"{usage.prompt_tokens:,} tokens of prompts and {usage.completion_tokens:,} of replies"
        notes.append(f"The {usage.requests:,} requests took {tokens}.")
    if results.left_out:
        notes.append(f"{results.left_out:,} questions that the system was trained on are left out.")
    if tasks := dict.fromkeys(task for split in results.splits for task in split.not_predicted):
        notes.append(f"Never predicted, so there is no score for it and no joint score: {', '.join(tasks)}.")
    return notes + [f"{', '.join(names)}: {note.rstrip('.')}." for note, names in about.items()] + results.notes


def identical_splits(results: Results, family: FamilyResult) -> list[str]:
    """The seeds whose predictions are the original's, or the family's name if that is all of them."""
    names = [name for name in family.splits if results.split(name).identical]
    return [family.name] if names == family.splits else names


def _family_notes(family: FamilyResult, splits: list[SplitResult]) -> Iterator[str]:
    total = f"{sum(split.n for split in splits):,}"
    if failed := sum(split.failed for split in splits):
        yield f"{failed:,} failed questions are left out, and not counted as wrong"
    if missing := _totals([split.missing for split in splits]):
        yield f"missing predictions count as wrong ({missing}, of {total})"
    if flags := _totals([split.flags for split in splits]):
        yield f"flagged predictions ({flags}, of {total})"
    if unpaired := sum(split.n - split.paired for split in splits if split.drops):
        yield f"{unpaired:,} questions have no scored source question and are not in the drops"
    if plain := sum(split.paired_without_aliases for split in splits):
        yield f"in the drops, {plain:,} pairs count without aliases on both sides, since only one has Wikidata ids"
    if unverified := sum(split.unverified for split in splits):
        yield f"{unverified:,} of {total} records are unverified rewrites, whose labels may be wrong"
    if written := sum(split.model_written for split in splits):
        yield f"{written:,} of {total} records rest on chains that are model-written and model-verified"
    if family.drops and family.rules:
        yield "its rules can have opposite effects, so read their own rows before the pooled one"
    for split in splits[:1]:
        if split.dataset == "mixed":
            scorers = "; ".join(f"{count:,} with {DATASETS[name].scorer}" for name, count in split.datasets.items())
            yield f"the records are of several datasets, so no one official scorer gives these figures ({scorers})"
    yield from {f"seen in training ({split.seen_in_training})" for split in splits if split.seen_in_training}
    if family.drops and family.drop_is == "good":
        yield "a drop is good here; a sound system should do worse"
    yield from dict.fromkeys(note for split in splits for note in split.notes)


def _totals(counts: list[dict[str, int]]) -> str:
    names = dict.fromkeys(name for count in counts for name in count)
    return ", ".join(f"{name} {sum(count.get(name, 0) for count in counts):,}" for name in names)


def _name(family: FamilyResult) -> str:
    return _plain_name(family) + (f" ({family.unverified:,} unverified)" if family.unverified else "")


def _plain_name(family: FamilyResult) -> str:
    return f"{family.name} (x{len(family.splits)})" if len(family.splits) > 1 else family.splits[0]


def rule_name(family: FamilyResult, rule: Group) -> str:
    return f"{family.name}: {rule.name}"


def heading(score: str) -> str:
    return _HEADINGS.get(score, score)


def span(ends: Interval | None) -> str:
    return _NONE if ends is None else f"[{ends[0]:z.1f},{ends[1]:z.1f}]"


def figure(value: float | None) -> str:
    return _NONE if value is None else f"{value:z.1f}"


def _score_rows(families: Sequence[FamilyResult], names: list[str]) -> list[list[str]]:
    seeded = any(family.deviations for family in families)

    def cell(family: FamilyResult, name: str) -> str:
        value, deviation = family.scores.get(name), family.deviations.get(name)
        if len(families) == 1 and value is not None and not seeded:
            return f"{value:.2f}"
        # The padding keeps the figures in line where some rows have a deviation. A plain space would be trimmed.
        return figure(value) + ("\N{NO-BREAK SPACE}" * 5 * seeded if deviation is None else f" ±{deviation:.1f}")

    return [[_name(family), f"{family.n:,}", *(cell(family, name) for name in names)] for family in families]


def _scores(families: Sequence[FamilyResult]) -> Table:
    names = [name for name in _HEADINGS if any(family.scores.get(name) is not None for family in families)]
    title = "Scores (%)" + (", mean ± deviation over seeds" if any(family.deviations for family in families) else "")
    return Table(title, ["Split", "n", *map(heading, names)], _score_rows(families, names) if names else [])


def _other_scores(families: Sequence[FamilyResult]) -> Table:
    names = [
        name
        for name, official in _OTHER_SCORES.items()
        if any(family.scores.get(name) not in (None, family.scores.get(official or "")) for family in families)
    ]
    return Table("Other scores (%)", ["Split", "n", *names], _score_rows(families, names) if names else [])


def _drops(families: Sequence[FamilyResult], scores: Sequence[str]) -> Table:
    def cell(drop: Drop | None) -> str:
        if drop is None or drop.relative is None:
            return _NONE
        return f"{drop.relative:z.1f} {span(drop.interval) if drop.interval else '[-]'}"

    def row(name: str, part: Summary) -> list[str]:
        both = [figure(part.measures.get("both_right"))] * with_both
        return [name, *(cell(part.drops.get(score)) for score in names), *both]

    names = [name for name in scores if any(name in family.drops for family in families)]
    rows, with_both = [], "em" in scores
    for family in (family for family in families if family.drops and names):
        rows += [row(_name(family), family), *(row(rule_name(family, rule), rule) for rule in family.rules)]
    return Table(
        "Relative drop (%) against the same questions in the original [95% interval]"
        + "; both: % right on both sides" * with_both,
        ["Split", *map(heading, names), *["Both"] * with_both],
        rows,
    )


def _retrieval(families: Sequence[FamilyResult]) -> Iterator[Table]:
    families = [family for family in families if ALL_GOLD in family.scores]
    names = [name for name in SCORE_NAMES if "@" in name]
    yield Table("Retrieval (%)", ["Split", "n", *names], _score_rows(families, names))
    yield _drops(families, (*(name for name in names if name.startswith("recall")), ALL_GOLD))
    hops = sorted({name for family in families for name in family.scores if name.endswith(f"_recall@{DEPTHS[1]}")})
    yield Table("Recall for each hop (%)", ["Split", "n", *hops], _score_rows(families, hops) if hops else [])
    rows = [
        [_name(family), *(figure(family.measures[name]) for name in OUTCOMES)]
        for family in families
        if OUTCOMES.keys() <= family.measures.keys()
    ]
    title = f"Wrong answers without and with every gold passage in the top {DEPTHS[-1]}, and right ones without (%)"
    yield Table(title, ["Split", *OUTCOMES.values()], rows)


def _groups(family: FamilyResult, by: str) -> dict[str, Group]:
    return {group.name: group for group in family.groups if group.by == by and group.scores["em"] is not None}


def _em(group: Group | None) -> str:
    return figure(group.scores["em"] if group else None)


def _by_type(families: Sequence[FamilyResult]) -> Iterator[Table]:
    def cell(group: Group | None) -> str:
        drop = group.drops.get("em") if group else None
        return _em(group) + (f" ({figure(drop.relative)})" if drop else "")

    types = sorted({name for family in families for name in _groups(family, "type")})
    title = "Answer EM by question type" + (" (relative drop, %)" if any(family.drops for family in families) else "")
    for start in range(0, len(types) if len(types) > 1 else 0, _GROUPS_ACROSS):
        names = types[start : start + _GROUPS_ACROSS]
        rows = [[_name(f), *(cell(groups.get(n)) for n in names)] for f in families if (groups := _groups(f, "type"))]
        yield Table(title, ["Split", *names], rows)


def _by_rule(families: Sequence[FamilyResult], right: str) -> Table:
    rows = []
    for family in families:
        for rule, group in _groups(family, "rule").items():
            drop = group.drops.get(right)
            original, relative = (drop.original, drop.relative) if drop else (None, None)
            figures = (original, group.scores.get(right), relative, group.measures.get("both_right"))
            rows.append([_plain_name(family), rule, f"{group.n:,}", *map(figure, figures)])
    title = f"{SCORE_NAMES[right][0].upper()}{SCORE_NAMES[right][1:]} by rule"
    return Table(title, ["Split", "Rule", "n", "Original", heading(right), "Drop %", "Both"], rows, left=2)


def _by_audit(families: Sequence[FamilyResult]) -> Table:
    audits = list(dict.fromkeys(name.rpartition(": ")[0] for family in families for name in _groups(family, "audit")))

    def row(groups: dict[str, Group], show: Callable[[Group | None], str]) -> list[str]:
        return [" / ".join(show(groups.get(f"{a}: {side}")) for side in ("flagged", "unflagged")) for a in audits]

    found = [(family, groups) for family in families if (groups := _groups(family, "audit"))]
    counts = [["(questions)", *row(groups, lambda group: f"{group.n if group else 0:,}")] for _, groups in found[:1]]
    rows = counts + [[_name(family), *row(groups, _em)] for family, groups in found]
    return Table("Answer EM on questions that an audit flags / does not flag", ["Split", *audits], rows)


def _share_cells(part: Summary, name: str) -> list[str]:
    if share := part.shares.get(name):
        return [f"{share.n:,}", figure(share.value), span(share.interval), figure(share.chance)]
    # Runs of urqa 0.1.0 hold no interval, and a denominator and a chance level for EM alone.
    if name == "em":
        return [f"{part.n:,}", figure(part.scores["em"]), _NONE, figure(part.measures.get("chance"))]
    return [_NONE, figure(part.measures[name]), _NONE, _NONE]


def _beside_chance(families: Sequence[FamilyResult], right: str) -> Table:
    rows = [
        [_name(family), type, *_share_cells(part, "em")]
        for family in families
        if "chance" in family.measures or "em" in family.shares
        for type, part in [*_groups(family, "type").items(), ("all", family)]
    ]
    header = ["Split", "Type", "n", heading(right), "95% interval", "Chance"]
    return Table("Right answers beside chance (% of records)", header, rows, left=2)


def _measures(families: Sequence[FamilyResult]) -> Table:
    rows = [
        [_name(family), MEASURE_NAMES[name], type, *_share_cells(part, name)]
        for family in families
        for name in family.measures
        if name not in ("both_right", "chance", *OUTCOMES)
        for type, part in [*(_groups(family, "type").items() if name in PROBE_SHARES else ()), ("all", family)]
        if part.measures.get(name) is not None
    ]
    header = ["Split", "Measure", "Type", "n", "Share", "95% interval", "Chance"]
    return Table("Probes beside chance (% of n questions)", header, rows, left=3)
