import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from urqa.formats.records import read_records

settings.register_profile("urqa", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("urqa")


@pytest.fixture(scope="session")
def data():
    """The folder of real datasets."""
    if not os.environ.get("URQA_DATA"):
        pytest.skip("URQA_DATA is not set")
    return Path(os.environ["URQA_DATA"])


@pytest.fixture(scope="session")
def real(data):
    """`real("2wiki/dev.json")` gives that file's records."""
    return cache(lambda name: read_records(data / name))


@pytest.fixture(scope="session")
def hard_case(data, real):
    """`hard_case("63240f22")` gives the record of hard_cases.json whose id starts so."""
    cases = json.loads((data / "hard_cases.json").read_text(encoding="utf-8"))

    def find(prefix):
        (case,) = (case for case in cases if case["id"].startswith(prefix))
        return next(record for record in real(case["file"]) if record.id == case["id"])

    return find


@pytest.fixture(scope="session")
def sample():
    return read_records("sample")


@pytest.fixture(scope="session")
def cli():
    """`cli("urqa-data", "build", ...)` runs the installed command and gives the finished process."""

    def run(program, *arguments, status=0, **options):
        command = [Path(sys.executable).with_name(program), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
