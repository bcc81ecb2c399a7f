"""Every example of the README and the docs runs, and every link between them leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import urqa
from urqa.runtime.files import write_json
from urqa.suites.manifest import find_splits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def examples(page):
    blocks = re.findall(r"^(<!-- not run: [^\n]+ -->\n+)?```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(language, code) for excused, language, code in blocks if language in ("sh", "python") and not excused]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """What the examples take for granted: a suite, predictions for it, and their run."""
    folder = tmp_path_factory.mktemp("docs")
    urqa.build("sample", folder / "suite", seeds=[1, 2])
    for name, path in find_splits(folder / "suite").items():
        records = urqa.read_records(path)
        predictions = {
            "answer": {record.id: record.answer if number % 7 else "no idea" for number, record in enumerate(records)},
            "sp": {record.id: [(fact.title, fact.sentence) for fact in record.facts] for record in records},
        }
        write_json(folder / "predictions" / f"{name}.json", predictions)
    urqa.score(folder / "suite", folder / "predictions", out=folder / "run")
    return folder


@each_page
def test_examples_run(page, start, tmp_path, request):
    blocks = examples(page)
    if not blocks:
        pytest.skip("the page has no example")
    folder = shutil.copytree(start, tmp_path / "work")
    if any(re.search(r"(?<![\w/-])data/", code) for _, code in blocks):
        (folder / "data").symlink_to(request.getfixturevalue("data").resolve())
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "MPLBACKEND": "agg"}
    for language, code in blocks:
        command = ["bash", "-euo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@each_page
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
