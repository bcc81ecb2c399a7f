import os
import subprocess
import sys

SCRIPT = """
from pathlib import Path
import torch
from urqa_model.studies.trials import run_trials

def trial():
    print(torch.get_num_threads(), flush=True)

if __name__ == "__main__":
    trial()
    run_trials({"only": trial}, Path("locks"), jobs=2)
"""


def test_jobs_share_the_cores_although_the_script_imports_torch(tmp_path):
    (tmp_path / "study.py").write_text(SCRIPT)
    env = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    printed = subprocess.run([sys.executable, "study.py"], cwd=tmp_path, env=env, capture_output=True, check=True)
    alone, in_a_job = map(int, printed.stdout.split())
    assert in_a_job == max(1, alone // 2)
