"""SmolLM2-135M-Instruct behind `transformers serve`, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.record_files import write_records
from urqa.scoring.runs import read_run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def server(tmp_path):
    for module in ("openai", "torch", "fastapi", "uvicorn"):
        pytest.importorskip(module)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host=127.0.0.1", f"--port={port}"]
    log = tmp_path / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen([*command, "--device=cpu"], stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + 180
            while not listening(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
                time.sleep(0.2)
            yield process, f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def test_a_real_model_answers_and_its_replies_outlive_the_server(server, cli, sample, tmp_path):
    process, url = server
    asked = [record for record in sample if record.type == "compositional"][:3]
    write_records([replace(r, paragraphs=[r.paragraphs[at] for at in r.gold]) for r in asked], tmp_path / "gold.json")
    command = ["urqa-model", "evaluate", "gold.json", "--endpoint", url, "--model", MODEL, "--json", "--cache=cache"]
    command += ["--concurrency=1", "--param=max_tokens=40"]

    results = json.loads(cli(*command, "--out=run", cwd=tmp_path).stdout)
    (split,) = results["splits"]
    assert results["complete"] and split["n"] == 3 and "empty" not in split["flags"]
    # So small a model is mostly wrong, but it cannot know the invented names unless it was shown them.
    predictions = read_run(tmp_path / "run").predictions("gold")
    assert any(name in predictions[r.id].raw for r in asked for triple in r.evidences for name in triple[::2])

    process.kill()
    again = cli(*command, cwd=tmp_path)
    assert "Sending 0 requests" in again.stderr
    assert json.loads(again.stdout)["splits"] == results["splits"]
