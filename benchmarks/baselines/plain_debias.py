"""The 20 debiased sets as a plain script makes them: plain_debias.py INPUT OUT [SEEDS]

It does less than urqa (one list of templates, no check for the answer, no hashes), which favours it.
"""

import json
import random
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SETS = {"add-unrelated": "u", "add-related": "r", "add2": "ru", "add2-swap": "ur"}


def lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("# ")]


def main(source: Path, out: Path, seeds: int = 5) -> None:
    records = json.loads(source.read_text(encoding="utf-8"))
    unrelated, templates = lines(ROOT / "resources/unrelated.txt"), lines(ROOT / "templates/related/neutral.txt")
    out.mkdir(exist_ok=True)
    for seed in range(1, seeds + 1):
        generator = random.Random(seed)
        picks = [
            [
                {"u": generator.choice(unrelated), "r": generator.choice(templates).replace("#Name", title)}
                for title, _ in record["context"]
            ]
            for record in records
        ]
        for name, kinds in SETS.items():
            changed = [
                record
                | {
                    "context": [
                        [title, [pick[kind] for kind in kinds] + sentences]
                        for (title, sentences), pick in zip(record["context"], chosen, strict=True)
                    ],
                    "supporting_facts": [[title, index + len(kinds)] for title, index in record["supporting_facts"]],
                }
                for record, chosen in zip(records, picks, strict=True)
            ]
            (out / f"{name}.seed{seed}.json").write_text(json.dumps(changed), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
