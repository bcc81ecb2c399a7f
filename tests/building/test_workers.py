import os
import signal
import subprocess
import sys

import pytest

from urqa import RepliesAwaited, annotate, build, export, probe
from urqa.suites.manifest import read_manifest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="workers need Linux and two cores"
)

# In a process of its own, because pytest's threads would turn the workers off.
SHARED = """
import os, sys, time, urqa
from urqa.runtime import parallel
parallel.MIN_RECORDS = 1
def with_make(make):
    return [urqa.Split(name="own", kind="probe", when="", make=make, keeps=())]
"""


def test_workers_change_no_byte(tmp_path):
    script = f"""{SHARED}
urqa.build("sample", "shared", seeds=[1])
urqa.probe("sample", "shared", seeds=[1])
built = urqa.write_splits("sample", "pids", with_make(lambda record, seed: urqa.Skip(str(os.getpid()))))
assert str(os.getpid()) not in built.splits["own"].skip_reasons
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    build("sample", tmp_path / "alone", seeds=[1])
    probe("sample", tmp_path / "alone", seeds=[1])
    assert read_manifest(tmp_path / "shared") == read_manifest(tmp_path / "alone")


def test_workers_change_no_byte_of_a_training_mix_or_of_the_requests_of_annotate(tmp_path):
    build("sample", tmp_path / "suite", seeds=[1])
    script = f"""{SHARED}
parallel._RECORDS_PER_TASK = 7
urqa.export("suite", "shared", "chat")
try:
    urqa.annotate("sample", "shared/annotations.jsonl", model="any", batch="shared")
except urqa.RepliesAwaited:
    pass
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    alone, shared = tmp_path / "alone", tmp_path / "shared"
    export(tmp_path / "suite", alone, "chat")
    with pytest.raises(RepliesAwaited):
        annotate("sample", alone / "annotations.jsonl", model="any", batch=alone)
    for name in ("train.jsonl", "README.md", "requests-1.jsonl"):
        assert (shared / name).read_bytes() == (alone / name).read_bytes()
    assert not list(shared.glob(".*partial"))


def test_a_killed_command_leaves_no_worker_and_no_lock(tmp_path):
    script = f"""{SHARED}
urqa.write_splits("sample", ".", with_make(lambda record, seed: print("working", flush=True) or time.sleep(60)))
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"working\n"
        process.send_signal(signal.SIGKILL)
        # The pipe closes when the last process that holds it has ended; a worker left behind would print again.
        assert process.communicate(timeout=30)[0] == b""
    probe("sample", tmp_path, sets=["closed-book"])
    assert not list(tmp_path.glob(".*partial"))
