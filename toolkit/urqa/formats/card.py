"""The dataset card that lets `datasets.load_dataset(DIR, "add2")` load a suite."""

from typing import Any

from urqa.files import TEMPLATES, read_text
from urqa.formats.columns import card_features, columns
from urqa.splits import declaration, split_family
from urqa.suite import Manifest

CARD = "README.md"


def dataset_card(manifest: Manifest, *, musique: bool) -> bytes:
    """One configuration per family of splits, with a split per seed, or one called `data` where there are no seeds."""
    import jinja2
    import yaml

    files: dict[str, list[dict[str, str]]] = {}
    for name, entry in manifest.splits.items():
        family, seed = split_family(name)
        if entry.records:
            files.setdefault(family, []).append(
                {"split": "data" if seed is None else f"seed{seed}", "path": entry.file}
            )
    header: dict[str, Any] = {
        "task_categories": ["question-answering"],
        "language": ["en"],
        "configs": [
            {"config_name": family, "data_files": paths} | ({"default": True} if family == "original" else {})
            for family, paths in files.items()
        ],
        "dataset_info": [{"config_name": family, "features": card_features(columns(musique))} for family in files],
    }
    template = jinja2.Template(read_text(TEMPLATES / "dataset_card.md"), trim_blocks=True, keep_trailing_newline=True)
    families = {family: declaration(family) for family in files}
    body = template.render(manifest=manifest, files=files, families=families)
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n{body}".encode()
