"""Running lm-eval and Inspect against a server on loopback. `python -m tests.exporting.tools` renews `LOGS`."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from msgspec.structs import replace

import urqa
from benchmarks.fake_server import Response, completion, serving

LOGS = Path(__file__).with_name("logs")


def program(name):
    """From the folder that URQA_EVAL_TOOLS names, or else from PATH."""
    return shutil.which(name, path=os.environ.get("URQA_EVAL_TOOLS"))


def run(command, folder, server):
    name, *arguments = command.split()
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    env |= {"HOME": str(folder), "HF_HUB_OFFLINE": "1", "LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": "none"}
    done = subprocess.run([program(name), *arguments], cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def lm_eval(folder, server, options):
    model = f"--model local-chat-completions --model_args model=fake,base_url={server.url}/chat/completions"
    tasks = "--include_path lm-eval --tasks urqa --apply_chat_template --log_samples"
    run(f"lm_eval {tasks} {model} {options}", folder, server)


def inspect(folder, server, options):
    run(f"inspect eval inspect/tasks.py --model openai-api/local/fake --display none {options}", folder, server)


def small_suite(folder):
    """Four of the sample's questions, each with one sentence of its first gold paragraph, and with no paragraph."""
    records = []
    for record in urqa.read_records("sample")[:4]:
        first = record.paragraphs[record.gold[0]]
        paragraph = urqa.Paragraph(first.title, first.sentences[:1])
        records.append(replace(record, paragraphs=[paragraph], facts=[urqa.Fact(first.title, 0, 0)]))
    urqa.probe(records, folder, sets=["closed-book"])
    return records


def stored_replies(records, *, errors):
    """Right, right only with a paragraph, cut off while reasoning, and refused."""

    def respond(request):
        at = next(at for at, record in enumerate(records) if record.question in request.prompt)
        answer = records[at].answer if at == 0 or "Title:" in request.prompt else "nobody"
        if at == 2:
            return completion("<think>First I", finish_reason="length")
        if at == 3:
            return Response({"error": {"message": "Not today"}}, 400) if errors else completion(None)
        return completion(f"<think>Answer: hm</think>\nAnswer: {answer}\nSupport: [1.1]")

    return respond


def with_model(respond):
    """Inspect refuses a completion that names no model."""

    def named(request):
        response = respond(request)
        return Response(response.body | {"model": "fake"}, response.status)

    return named


def renew():
    with tempfile.TemporaryDirectory() as name:
        records = small_suite((folder := Path(name)) / "suite")
        for target in ("lm-eval", "inspect"):
            urqa.export(folder / "suite", folder / target, target)
        with serving(stored_replies(records, errors=False)) as server:
            lm_eval(folder, server, "--output_path logs/lm-eval")
        with serving(with_model(stored_replies(records, errors=True))) as server:
            inspect(folder, server, "--log-dir logs/inspect-eval")
            inspect(folder, server, "--log-dir logs/inspect-json --log-format json --limit 2")
        shutil.rmtree(LOGS, ignore_errors=True)
        shutil.copytree(folder / "logs", LOGS)


if __name__ == "__main__":
    renew()
