import json
import re

import pytest

from benchmarks.fake_server import Response, completion, serving
from tests.model.readers.llm.endpoints import YES, in_turn, run
from urqa import UrqaError, read_run

pytest.importorskip("openai")

ADAPTED = '{"max_completion_tokens":25000}'


def refusal(message, param=None, status=400):
    return Response({"error": {"message": message, "param": param}}, status)


def reasoning_model(needs=6000, most=100_000):
    """Refuses what OpenAI's reasoning models refuse, and spends `needs` tokens before it writes anything."""

    def respond(request):
        room = request.body.get("max_completion_tokens", most)
        if "max_tokens" in request.body:
            return refusal("Unsupported parameter: max_tokens; use max_completion_tokens.", "max_tokens")
        if request.body.get("temperature", 1) != 1:
            return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
        if room > most:
            return refusal(f"max_tokens is too large: {room}.", "max_tokens")
        return YES if room >= needs else completion("", finish_reason="length")

    return respond


def open_model(request):
    if request.body["max_tokens"] < 3000 and len(request.prompt) % 5:
        return completion("Let me see. The answer is yes\nBut wait, the", finish_reason="length")
    return YES


def test_the_defaults_adapt_to_a_reasoning_model_and_the_run_says_so(sample, tmp_path):
    with serving(reasoning_model()) as server:
        results = run(server, limit=None, out=tmp_path / "run")
        sent = len(server.requests)
        resumed = run(server, limit=None, out=tmp_path / "run", cache=tmp_path / "another")
        cached = run(server, limit=None)
    assert results.complete and not results.splits[0].flags
    assert len(server.requests) == sent <= len(sample) + 2 * 8
    for each in (results, resumed, cached, read_run(tmp_path / "run").results):
        assert f"params:{ADAPTED}" in each.splits[0].signature and each.settings["params"] == ADAPTED
        assert each.notes[0].endswith(f"so this run used {ADAPTED}.")


def test_the_larger_default_limit_gives_way_too():
    with serving(reasoning_model(most=16_384)) as server:
        results = run(server)
    assert results.complete and results.settings["params"] == "{}"


def test_a_limit_of_the_users_replaces_the_default_one():
    with serving(in_turn(YES)) as server:
        assert run(server, params={"max_completion_tokens": 9}).complete
    assert "max_tokens" not in server.requests[0].body


@pytest.mark.parametrize(("name", "value"), [("temperature", 0), ("max_tokens", 1024)])
def test_the_users_own_field_is_never_changed(name, value, tmp_path):
    with serving(reasoning_model()) as server:
        # Not even where a run that adapted the same value as a default is there to resume.
        run(server, limit=None, out=tmp_path / "run")
        server.requests.clear()
        with pytest.raises(UrqaError, match=f"--param {name}=null"):
            run(server, limit=None, params={name: value}, concurrency=2, out=tmp_path / "run")
        assert len(server.requests) <= 4
        assert run(server, params={name: None}).complete


@pytest.mark.parametrize(
    ("response", "advice", "most"),
    [
        (refusal("Unrecognized request argument supplied: top_k"), "--param top_k=null", 1),
        (Response({"detail": [{"loc": ["body", "top_k"], "msg": "Extra inputs"}]}, 422), "--param top_k=null", 1),
        (refusal("top_k is not supported", status=200), "--param top_k=null", 1),
        (refusal("Unsupported parameter: max_tokens", "max_tokens"), "with and without the field max_tokens", 3),
        (refusal("Bad request"), '"top_k":5', 8),
    ],
)
def test_a_refused_field_stops_the_run_within_the_first_few(response, advice, most):
    with serving(in_turn(response)) as server, pytest.raises(UrqaError, match=advice):
        run(server, limit=None, params={"top_k": 5}, concurrency=1)
    assert len(server.requests) == most


def test_prompts_that_are_too_long_fail_alone_even_when_only_they_are_left(tmp_path):
    too_long = refusal("'max_tokens' is too large: 1024. This model's maximum context length is 2048.", "max_tokens")
    with serving(lambda request: too_long if len(request.prompt) % 2 else YES) as server:
        first, second = (run(server, limit=None, concurrency=1, out=tmp_path / "run") for _ in range(2))
    assert first.splits[0].failed == second.splits[0].failed > 8
    assert all(request.body["max_tokens"] == 1024 for request in server.requests)


@pytest.mark.parametrize("model", [open_model, reasoning_model(needs=30_000)])
def test_a_run_that_is_mostly_cut_off_is_incomplete_and_its_advice_mends_it(model, cli, tmp_path):
    with serving(model) as server:
        command = ["urqa-model", "evaluate", "sample", "--endpoint", server.url, "--model=m", "--limit=20"]
        done = cli(*command, "--out=run", status=1, cwd=tmp_path)
        advice = re.search(r"Run again with (--param \S+) and a new --out", " ".join(done.stdout.split()))[1]
        mended = json.loads(cli(*command, *advice.split(), "--out=new", "--json", cwd=tmp_path).stdout)
    assert "INCOMPLETE" in done.stdout
    assert sum(split.n for split in read_run(tmp_path / "run").results.splits) < 10
    assert mended["complete"] and (mended["splits"][0]["n"], mended["splits"][0]["flags"]) == (20, {})


def test_a_few_cut_off_replies_are_wrong_answers():
    def respond(request):
        return completion("Hmm. Answer: yes\nNo,", finish_reason="length") if len(server.requests) == 1 else YES

    with serving(respond) as server:
        results = run(server, concurrency=1)
    assert results.complete and results.splits[0].flags == {"cut-off": 1, "empty": 1, "unparsed": 1}
