"""Base models come from one commit, and from the cache alone once they are there."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import pytest
import torch
from huggingface_hub.constants import HF_HUB_CACHE
from safetensors.torch import load_file

from urqa.runtime.files import RESOURCES
from urqa_model.nn.hub import PINNED, _local_folder
from urqa_model.readers.stepwise.spans import load_base

FIRST, SECOND = "1" * 40, "2" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves the files of `server.commits` under any model's name, with the last commit as main."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        commit = list(self.server.commits)[-1] if revision in ("main", "") else revision
        content = self.server.commits.get(commit, {}).get(name)
        self.send_response(404 if content is None else 200)
        if content is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        return content or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *message):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.commits = [], {FIRST: {}}
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def requests_of(hub, script, *arguments, cache=HF_HUB_CACHE):
    """What a new process asks of the hub while it runs `script`."""
    hub.requests.clear()
    hidden = ("HF_TOKEN", "HF_HUB_OFFLINE", "DISABLE_SAFETENSORS_CONVERSION")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    command = [sys.executable, "-c", script, *arguments]
    with TemporaryDirectory() as home:
        environment |= {"HF_HOME": home, "HF_HUB_CACHE": str(cache)}
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return list(hub.requests)


def files_of(folder, *, scale):
    """A model with pickled weights alone, as `google/bigbird-roberta-base` has."""
    files = {path.name: path.read_bytes() for path in Path(folder).glob("*.json")}
    weights = {name: scale * weight for name, weight in load_file(f"{folder}/model.safetensors").items()}
    torch.save(weights, buffer := io.BytesIO())
    return files | {"pytorch_model.bin": buffer.getvalue()}


TRAIN = """
import sys, transformers.modeling_utils, urqa, urqa_model
from urqa_model.readers.stepwise.adapter import Adapter

transformers.modeling_utils.Thread = None  # It would have the hub convert the weights to safetensors.
records, options = urqa.read_records("sample")[:2], {"device": "cpu", "precision": "fp32"}
urqa_model.train(records, sys.argv[1], preset="cpu", encoder="someone/tiny", epochs=1, **options)
urqa_model.train_stepwise([records], sys.argv[2], adapter=Adapter(base="someone/tiny", epochs=1), **options)
"""

READ = """
import sys, urqa_model

urqa_model.MultiTaskReader(*sys.argv[1:2], device="cpu")
urqa_model.StepwiseReader(*sys.argv[2:3], device="cpu")._hop_model
"""


def test_a_checkpoint_keeps_its_commit_after_the_hub_moves_on(hub, tiny_roberta, tmp_path):
    hub.commits[FIRST] = files_of(tiny_roberta, scale=1)
    folders = tmp_path / "multitask", tmp_path / "stepwise"
    requests_of(hub, TRAIN, *folders, cache=tmp_path / "here")
    assert [json.loads((each / "checkpoint.json").read_bytes())["base"]["revision"] for each in folders] == [FIRST] * 2

    hub.commits[SECOND] = files_of(tiny_roberta, scale=2)
    cache = tmp_path / "elsewhere"
    assert f"/someone/tiny/resolve/{FIRST}/pytorch_model.bin" in requests_of(hub, READ, *folders, cache=cache)
    assert requests_of(hub, READ, *folders, cache=cache) == []


def test_the_bundled_readers_name_the_pinned_commit_and_ask_nothing_of_the_hub(hub):
    ((name, commit),) = PINNED.items()
    base = load_base(name)[2]
    for kind in ("multitask", "stepwise"):
        stored = json.loads((RESOURCES / kind / "checkpoint.json").read_bytes())["base"]
        assert stored == {"revision": commit, "fingerprint": base.fingerprint}
    assert requests_of(hub, READ) == []


def test_a_checkpoint_without_a_revision_gets_the_pinned_one(tmp_path, monkeypatch):
    from urqa_model import MultiTaskReader, StepwiseReader

    for kind in ("multitask", "stepwise"):
        path = shutil.copytree(RESOURCES / kind, tmp_path / kind) / "checkpoint.json"
        stored = json.loads(path.read_bytes())
        del stored["base"]
        path.write_text(json.dumps(stored), encoding="utf-8")
    asked, find = set(), _local_folder
    monkeypatch.setattr("urqa_model.nn.hub._local_folder", lambda *model: asked.add(model) or find(*model))
    MultiTaskReader(tmp_path / "multitask", device="cpu")
    assert StepwiseReader(tmp_path / "stepwise", device="cpu")._hop_model
    assert asked == set(PINNED.items())
