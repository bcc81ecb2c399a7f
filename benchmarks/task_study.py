"""The study of docs/results/task-study.md, at its size.

python -m benchmarks.task_study run DATASET OUT [JOBS]   train and test whatever OUT lacks, and print the tables
python -m benchmarks.task_study unpack OUT               put the published 2Wiki trials into OUT
python -m benchmarks.task_study pack OUT                 publish OUT's finished 2Wiki trials

2Wiki starts from a warm-up in OUT/warm-up, and is tested on the held-out half of its dev file.
HotpotQA-small is built into OUT/hotpot-small unless it is there.
"""

import logging
import shutil
import tarfile
from pathlib import Path
from typing import Annotated

import typer

import urqa
from benchmarks.heldout import data_path, held_out
from urqa_model import study_tasks, train

# The warm-up, and of each trial the checkpoint's description and the predictions.
PUBLISHED = Path(__file__).with_name("task_study_trials")
SIZE = {
    "preset": "cpu",
    "encoder": "deepset/tinyroberta-squad2",
    "epochs": 5,
    "batch_size": 16,
    "runs": 3,
    "seeds": (1, 2, 3),
}

app = typer.Typer()


def hotpot_small(folder: Path) -> tuple[Path, Path]:
    if not folder.exists():
        hotpot = [data_path(f"hotpotqa/{name}.json") for name in ("train", "dev_distractor", "dev_gold_present")]
        urqa.build_hotpot_small(hotpot, [data_path("r4c/train.json"), data_path("r4c/dev_csf.json")], folder)
    return folder / "train.json", folder / "dev.json"


@app.command()
def run(dataset: str, out: Path, jobs: Annotated[int, typer.Argument()] = 1) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s")
    logging.getLogger("urqa").setLevel(logging.INFO)
    start = None
    if dataset == "2wiki":
        sources, start = (data_path("2wiki/train.json"), held_out("2wiki/dev.json")), Path(out, "warm-up")
        train({"2wiki/train.json": sources[0]}, start, preset="warm-up", workers=min(jobs - 1, 2))
    else:
        sources = hotpot_small(Path(out, "hotpot-small"))
    study_tasks(*sources, Path(out, dataset), start=start, jobs=jobs, **SIZE)
    print(Path(out, dataset, "tables.md").read_text(encoding="utf-8"))


@app.command()
def pack(out: Path) -> None:
    def unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)

    shutil.copytree(out / "warm-up", PUBLISHED / "warm-up", dirs_exist_ok=True)
    for trial in (results.parent.name for results in out.glob("2wiki/runs/*/results.json")):
        with tarfile.open(PUBLISHED / f"{trial}.tar.xz", "w:xz") as archive:
            for name in (f"2wiki/checkpoints/{trial}/checkpoint.json", f"2wiki/runs/{trial}/journal"):
                archive.add(out / name, name, filter=unowned)


@app.command()
def unpack(out: Path) -> None:
    if out.exists():
        raise typer.BadParameter(f"{out} exists. Name a new folder.")
    shutil.copytree(PUBLISHED / "warm-up", out / "warm-up")
    for archive in PUBLISHED.glob("*.tar.xz"):
        shutil.unpack_archive(archive, out, filter="data")


if __name__ == "__main__":
    app()
