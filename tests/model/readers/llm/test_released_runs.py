"""Caches and runs as urqa 0.1.0 wrote them. The formats are spelt out here, so that a change to either shows."""

import json
from hashlib import sha256

import pytest

from benchmarks.fake_server import completion, serving
from tests.model.readers.llm.endpoints import in_turn, run, written
from urqa import read_run
from urqa.llm.prompt import Prompt

pytest.importorskip("openai")


def answers(folder):
    run = read_run(folder)
    return sorted(prediction.answer for prediction in run.predictions(run.results.splits[0].name).values())


def test_cached_replies_are_used_unless_they_may_have_been_filtered(sample, tmp_path):
    with serving(in_turn(completion("Answer: new"))) as server:
        for record, text in zip(sample, ["", *["Answer: old"] * (len(sample) - 1)], strict=True):
            messages = [{"role": "user", "content": Prompt().render(record)}]
            body = {"model": "fake", "messages": messages, "temperature": 0, "max_tokens": 1024}
            request = json.dumps([server.url, body], sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            key = sha256(request.encode()).hexdigest()
            path = tmp_path / "old" / "replies-v1" / key[:2] / f"{key}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps({"text": text, "cut_off": False}), encoding="utf-8")
        run(server, limit=None, cache=tmp_path / "old", out=tmp_path / "run")
    assert len(server.requests) == 1 and answers(tmp_path / "run") == ["new", *["old"] * (len(sample) - 1)]


def test_a_resumed_run_reads_its_replies_again_and_loses_its_secret(tmp_path):
    options = {"out": tmp_path / "run", "params": {"api_key": "hunter2"}}
    with serving(in_turn(completion("Answer: new"))) as server:
        run(server, **options)
        journal, settings = (tmp_path / "run" / "journal" / name for name in ("predictions.jsonl", "settings.json"))
        inputs = [json.loads(line)[0] for line in journal.read_text("utf-8").split("\n") if line]
        old = [
            {"answer": "<answer>tagged</answer>", "raw": "<answer>tagged</answer>", "flags": ["unparsed"]},
            {"answer": "", "raw": "", "flags": ["empty", "unparsed"]},
            {"answer": "Oslo, or", "raw": "So the answer is Oslo, or", "flags": ["cut-off", "no-support"]},
        ]
        journal.write_text("\n".join(map(json.dumps, zip(inputs, old, strict=True))), encoding="utf-8")
        settings.write_text(settings.read_text("utf-8").replace("[key]", "hunter2"), encoding="utf-8")
        run(server, cache=tmp_path / "another", **options)
    assert len(server.requests) == 4 and answers(tmp_path / "run") == ["", "new", "tagged"]
    assert "hunter2" not in written(tmp_path)
