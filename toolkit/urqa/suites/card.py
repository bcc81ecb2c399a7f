"""The dataset card that lets `datasets.load_dataset(DIR, "add2")` load a suite."""

import re
from typing import Any

from urqa.datasets.origins import Origins
from urqa.formats.columns import card_features, columns
from urqa.runtime.files import file_hash, render
from urqa.runtime.folder import Folder
from urqa.runtime.logs import log
from urqa.splits.registry import declaration, split_family
from urqa.suites.manifest import Manifest

CARD = "README.md"

_HEADER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)


def write_card(
    folder: Folder, manifest: Manifest, old: Manifest | None, origins: Origins, *, by_paragraph: bool
) -> None:
    """Write the card, or add the new splits to the header of one that was edited.

    The manifest holds the card's hash only while all of its text is urqa's.
    """
    path, card = folder.path / CARD, dataset_card(manifest, origins, by_paragraph=by_paragraph)
    if old is None or not path.is_file() or file_hash(path) == old.files.get(CARD):
        manifest.files[CARD] = folder.write(CARD, card)
    elif merged := _merged(path.read_bytes(), card):
        folder.vouch(CARD, file_hash(path))
        folder.write(CARD, merged)
    else:
        log.warning(
            "%s is left as it is, without the new splits, because its YAML header cannot be read as UTF-8 lists of "
            "`configs` and `dataset_info`. Mend or delete it, and run the command again.",
            path,
        )


def dataset_card(manifest: Manifest, origins: Origins, *, by_paragraph: bool) -> bytes:
    """One configuration per family of splits, with a split per seed, or one called `data` where there are no seeds."""
    files: dict[str, list[dict[str, str]]] = {}
    for name, entry in manifest.splits.items():
        family, seed = split_family(name)
        if entry.records:
            files.setdefault(family, []).append(
                {"split": "data" if seed is None else f"seed{seed}", "path": entry.file}
            )
    header: dict[str, Any] = {
        "configs": [
            {"config_name": family, "data_files": paths} | ({"default": True} if family == "original" else {})
            for family, paths in files.items()
        ],
        "dataset_info": [{"config_name": family, "features": card_features(columns(by_paragraph))} for family in files],
    }
    return card_from(
        "dataset_card.md",
        header,
        origins,
        manifest=manifest,
        files=files,
        families={family: declaration(family) for family in files},
        entries={name: entry for name, entry in manifest.splits.items() if entry.records},
    )


def card_from(template: str, header: dict[str, Any], origins: Origins, **values: object) -> bytes:
    """A card with these keys in its header, and the licence too where it is known."""
    import yaml

    licences = {"license": origins.licences} if origins.licences else {}
    header = {"task_categories": ["question-answering"], "language": ["en"]} | licences | header
    body = render(template, origins=origins, **values)
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n{body}".encode()


def _merged(edited: bytes, card: bytes) -> bytes | None:
    """The edited card with the configurations of `card`, and all else as it is. None if it cannot be understood."""
    import yaml

    ours = yaml.safe_load(_parts(card)[0])
    try:
        header, body = _parts(edited)
        theirs = yaml.safe_load(header) or {}
        for key, field in (("configs", "data_files"), ("dataset_info", "features")):
            entries = {entry["config_name"]: entry for entry in theirs.get(key) or ()}
            for entry in ours[key]:
                name = entry["config_name"]
                kept = entries.get(name, entry)
                entries[name] = kept | {field: kept.get(field, []) + _absent(entry[field], kept.get(field, []))}
            if list(entries.values()) != theirs.get(key):
                theirs[key] = list(entries.values())
                header = _with_block(header, key, yaml.safe_dump({key: theirs[key]}, sort_keys=False))
        understood = yaml.safe_load(header) == theirs
    except (UnicodeDecodeError, yaml.YAMLError, AttributeError, KeyError, TypeError):
        return None
    return f"---\n{header}---\n{body}".encode() if understood else None


def _parts(card: bytes) -> tuple[str, str]:
    text = card.decode("utf-8-sig").replace("\r\n", "\n")
    found = _HEADER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def _absent(wanted: list[dict[str, Any]], present: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The files, known by their path, or the columns, known by their name, that are not there yet."""
    names = {item.get("path") or item["name"] for item in present}
    return [item for item in wanted if (item.get("path") or item["name"]) not in names]


def _with_block(header: str, key: str, block: str) -> str:
    """The header with `block` in place of a top-level key's lines. Their comments follow it."""
    found = re.search(rf"^{key}:.*\n(?:[ #-].*\n|\n)*", header, re.MULTILINE)
    if found is None:
        return header + block
    comments = "".join(re.findall(r"(?<!\S)#.*\n", found[0]))
    return header[: found.start()] + block + comments + header[found.end() :]
