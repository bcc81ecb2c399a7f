"""HotpotQA-small (Ho et al., 2023): the HotpotQA questions that R4C gives triples for, split 80/20."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from urqa.building.hotpot_small.r4c import Plan, make_plan, read_r4c
from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.core.record import Fact, Record, locate
from urqa.core.version import VERSION
from urqa.edit.rearrange import with_paragraphs
from urqa.formats.health import warn_about_gaps
from urqa.formats.official import official_row
from urqa.formats.records import read_records
from urqa.runtime.files import Digest, StrPath, json_bytes, read_stored
from urqa.runtime.folder import Folder, updating
from urqa.runtime.logs import log
from urqa.suites.manifest import MANIFEST, SKIPPED

FORMAT_VERSION = 1
GROUPS = "relation_groups.json"
R4C_QUESTIONS = 4588

_ABSENT = "not in the HotpotQA files"


class Part(Struct, kw_only=True):
    """Train or dev: how many of its R4C questions were written, and why the others are missing."""

    file: str
    records: int
    missing: int
    missing_reasons: dict[str, int]


class SmallSettings(Struct, kw_only=True):
    seed: int
    all_paragraphs: bool


class HotpotSmall(Struct, kw_only=True):
    """What was built. It is also the folder's manifest."""

    format_version: int
    kind: Literal["hotpot-small"]
    urqa_version: str
    # Of R4C's content, so the order of its files does not matter.
    r4c_hash: str
    settings: SmallSettings
    splits: dict[str, Part]
    relations_before: int
    relations_after: int
    # Each file's hash.
    files: dict[str, str]


def build_hotpot_small(
    hotpot: StrPath | Iterable[StrPath],
    r4c: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    seed: int = 1,
    all_paragraphs: bool = False,
) -> HotpotSmall:
    """Join HotpotQA with R4C, and write train.json, dev.json, the relation groups and a manifest into `out`.

    The annotation, the split and the groups depend only on `seed` and R4C, so a partial HotpotQA moves no question.
    A record keeps its gold paragraphs, or with `all_paragraphs` its whole context.
    """
    annotations = read_r4c(_paths(r4c, "R4C"))
    plan = make_plan(annotations, seed)
    joined, reasons = _join(_paths(hotpot, "HotpotQA"), plan, all_paragraphs)
    _warn(plan, joined)
    parts = {name: [joined[id] for id in ids if id in joined] for name, ids in plan.parts.items()}
    missing = {
        name: {id: reasons.get(id, _ABSENT) for id in ids if id not in joined} for name, ids in plan.parts.items()
    }
    skipped = [{"split": name, "id": id, "reason": why} for name in missing for id, why in missing[name].items()]
    files = {f"{name}.json": json_bytes(list(map(official_row, records)), indent=0) for name, records in parts.items()}
    files |= {GROUPS: json_bytes(_members(plan.groups)), SKIPPED: msgspec.json.Encoder().encode_lines(skipped)}
    built = HotpotSmall(
        format_version=FORMAT_VERSION,
        kind="hotpot-small",
        urqa_version=VERSION,
        r4c_hash=str(Digest(msgspec.json.encode(annotations, order="sorted"))),
        settings=SmallSettings(seed=seed, all_paragraphs=all_paragraphs),
        splits={name: _part(name, len(parts[name]), missing[name]) for name in parts},
        relations_before=len(plan.groups),
        relations_after=len(set(plan.groups.values())),
        files={name: str(Digest(data)) for name, data in files.items()},
    )
    with updating(out) as folder:
        _check_folder(folder, built)
        for name, data in files.items():
            folder.write(name, data)
        folder.write_json(MANIFEST, built)
    return built


def _paths(given: StrPath | Iterable[StrPath], dataset: str) -> list[StrPath]:
    paths = listed(given)
    if not paths:
        raise UrqaError(f"No {dataset} file was given.")
    return paths


def _join(paths: Sequence[StrPath], plan: Plan, all_paragraphs: bool) -> tuple[dict[str, Record], dict[str, str]]:
    """The finished records, and why each of the others that HotpotQA has cannot be used."""
    joined: dict[str, Record] = {}
    reasons: dict[str, str] = {}
    for path in paths:
        for record in read_records(path):
            if record.id not in plan.derivations:
                continue
            if reason := _fault(record):
                reasons[record.id] = reason
            elif record.id in joined:
                raise UrqaError(f"{path}: duplicate id {record.id!r}, which an earlier HotpotQA file has. Give one.")
            else:
                joined[record.id] = _with_triples(record, plan, all_paragraphs)
    if not joined:
        cause = min(reasons.values()) if reasons else "none has an R4C id"
        raise UrqaError(
            f"No record of {', '.join(map(str, paths))} joins R4C ({cause}). "
            "Give HotpotQA's training file or its distractor dev file."
        )
    return joined, reasons


def _fault(record: Record) -> str | None:
    if not record.labelled or not record.facts:
        return "no answer or supporting facts"
    if record.lacks_gold:
        return "a gold paragraph is missing, as in fullwiki files"
    return None if record.segmented else "no sentence boundaries"


def _with_triples(record: Record, plan: Plan, all_paragraphs: bool) -> Record:
    kept = record if all_paragraphs else with_paragraphs(record, sorted(record.gold))
    return replace(
        kept, dataset="hotpotqa", evidences=plan.evidences(record.id), derivation=plan.derivations[record.id]
    )


def _warn(plan: Plan, joined: dict[str, Record]) -> None:
    total = len(plan.derivations)
    if total != R4C_QUESTIONS:
        log.warning(
            f"The R4C files hold {total:,} questions, not {R4C_QUESTIONS:,}, so the split and the relation groups "
            "differ from those of the whole of R4C (train.json and dev_csf.json)."
        )
    if len(joined) < total:
        log.warning(f"{total - len(joined):,} of R4C's {total:,} questions are missing; {SKIPPED} says why for each.")
    warn_about_gaps(list(joined.values()), "HotpotQA-small")
    if astray := sorted(id for id, record in joined.items() if _has_stray_step(record)):
        log.warning(f"{len(astray):,} records have an R4C step that points at no sentence, such as %s.", astray[0])


def _has_stray_step(record: Record) -> bool:
    steps = record.derivation or ()
    facts = (Fact(step.title, step.sentence, locate(record.paragraphs, step.title, step.sentence)) for step in steps)
    return any(record.sentence(fact) is None for fact in facts)


def _part(name: str, records: int, missing: dict[str, str]) -> Part:
    reasons = dict(Counter(missing.values()).most_common())
    return Part(file=f"{name}.json", records=records, missing=len(missing), missing_reasons=reasons)


def _members(groups: dict[str, str]) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for name, relation in sorted((name, relation) for relation, name in groups.items()):
        members.setdefault(name, []).append(relation)
    return members


def _check_folder(folder: Folder, built: HotpotSmall) -> None:
    """Allow a folder to be built again or from more of HotpotQA, but not with another split of the questions."""
    path = folder.path / MANIFEST
    if not path.exists():
        # What a kill left is finished, but nothing is replaced by other content.
        folder.disown()
        for name, hash in built.files.items():
            folder.vouch(name, hash)
        return
    expected = "a manifest of HotpotQA-small"
    old = read_stored(path, HotpotSmall, version=FORMAT_VERSION, expected=expected, advice="Choose another folder.")
    if (old.r4c_hash, old.settings) != (built.r4c_hash, built.settings):
        raise UrqaError(f"{folder.path} was built from other R4C files or with other settings. Choose another folder.")
    folder.adopt(MANIFEST, old.files)
