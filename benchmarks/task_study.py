"""The study of docs/results/task-study.md, at its size: python -m benchmarks.task_study DATASET OUT [JOBS]

2Wiki starts from a warm-up in OUT/warm-up, and is tested on the held-out half of its dev file.
HotpotQA-small is built into OUT/hotpot-small unless it is there.
"""

import logging
import sys
from pathlib import Path

import urqa
from benchmarks.heldout import data_path, held_out
from urqa_model import study_tasks, train

SIZE = {
    "preset": "cpu",
    "encoder": "deepset/tinyroberta-squad2",
    "epochs": 5,
    "batch_size": 16,
    "runs": 3,
    "seeds": (1, 2, 3),
}


def hotpot_small(folder: Path) -> tuple[Path, Path]:
    if not folder.exists():
        hotpot = [data_path(f"hotpotqa/{name}.json") for name in ("train", "dev_distractor", "dev_gold_present")]
        urqa.build_hotpot_small(hotpot, [data_path("r4c/train.json"), data_path("r4c/dev_csf.json")], folder)
    return folder / "train.json", folder / "dev.json"


def main(dataset: str, out: str, jobs: str = "1") -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s")
    logging.getLogger("urqa").setLevel(logging.INFO)
    start = None
    if dataset == "2wiki":
        sources, start = (data_path("2wiki/train.json"), held_out("2wiki/dev.json")), Path(out, "warm-up")
        train({"2wiki/train.json": sources[0]}, start, preset="warm-up", workers=min(int(jobs) - 1, 2))
    else:
        sources = hotpot_small(Path(out, "hotpot-small"))
    study_tasks(*sources, Path(out, dataset), start=start, jobs=int(jobs), **SIZE)
    print(Path(out, dataset, "tables.md").read_text(encoding="utf-8"))


if __name__ == "__main__":
    main(*sys.argv[1:])
