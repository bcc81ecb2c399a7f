"""Evaluating and judging through batch files and a server, and counting the tokens."""

import json
import re

import pytest

import urqa
from benchmarks.fake_server import Response, completion, serving
from urqa import Judge, RepliesAwaited, UrqaError
from urqa_model import EndpointReader, evaluate

pytest.importorskip("openai")


def body(text):
    message = {"message": {"content": text}, "finish_reason": "stop"}
    return {"choices": [message], "usage": {"prompt_tokens": 700, "completion_tokens": 9}}


def answer_batch(file, reply, skip=0):
    requests = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    rows = [
        {"custom_id": each["custom_id"], "response": {"status_code": 200, "body": body(reply(each["body"]))}}
        for each in reversed(requests[skip:])
    ]
    file.with_name(file.name.replace("requests", "replies")).write_text("\n".join(map(json.dumps, rows)))
    return len(requests)


def test_a_run_goes_through_batch_files_with_its_judge(cli, sample, tmp_path):
    urqa.debias("sample", tmp_path / "suite", sets=["add2"], seeds=[1, 2])
    answers = {record.question: record.answer for record in sample}

    def reply(request):
        prompt = request["messages"][0]["content"]
        question = re.search(r"^Question: (.*)", prompt, re.M)[1]
        return '{"same": true}' if request["model"] == "judge" else f"Answer: It is surely {answers[question]}"

    command = ["urqa-model", "evaluate", "suite", "--model=m", "--batch=b", "--budget=20", "--out=run", "--json"]
    command += ["--judge=judge", "--metric=judge_em"]
    sent = []
    for number, skip in enumerate([3, 0, 0], 1):
        assert cli(*command, cwd=tmp_path).stdout.split() == [f"b/requests-{number}.jsonl"]
        assert not (tmp_path / "run" / "results.json").exists()
        sent.append(answer_batch(tmp_path / f"b/requests-{number}.jsonl", reply, skip))
    results = json.loads(cli(*command, cwd=tmp_path).stdout)
    # The missing replies are asked again, and an answer that two splits share is judged once.
    assert sent == [20, 3, 10]
    assert [(each["scores"]["em"], each["scores"]["judge_em"]) for each in results["families"]] == [(0, 100)] * 2
    assert results["usage"] == {"requests": 20, "prompt_tokens": 14_000, "completion_tokens": 180}
    assert "judge:judge|" in results["signature"] and results["complete"]
    assert json.loads(cli(*command, cwd=tmp_path).stdout) == results
    assert "tokens" not in json.loads((tmp_path / "run/predictions/original.json").read_bytes())


def test_from_python_the_wait_is_an_exception(tmp_path):
    with pytest.raises(RepliesAwaited) as awaited:
        evaluate("sample", EndpointReader(None, "m", batch=tmp_path), limit=2)
    answer_batch(*awaited.value.files, lambda request: "Answer: yes")
    assert evaluate("sample", EndpointReader(None, "m", batch=tmp_path), limit=2).splits[0].n == 2


def test_the_judge_sees_only_inexact_answers_and_is_paid_once(sample, tmp_path):
    said = {record.key: record.answer for record in sample[:6]}
    said |= {sample[0].key: "near\n-----\nenough", sample[1].key: "far off", sample[2].key: ""}

    def judge(request):
        return completion(json.dumps({"same": "Candidate: near ----- enough\n" in request.prompt}))

    with serving(judge) as server:
        for _ in range(2):
            scores = urqa.score(sample[:6], said, judge=Judge("j", endpoint=server.url)).splits[0].scores
    assert len(server.requests) == 2
    assert (scores["em"], scores["judge_em"]) == (50, pytest.approx(400 / 6))


@pytest.mark.parametrize(
    "reply", ["They may be.", '{"Same": true}', '{"verdict": {"same": true}}', '{"why": "the same man", "right": true}']
)
def test_a_missing_verdict_gives_no_score_and_an_incomplete_run(sample, reply):
    with serving(lambda request: completion(reply)) as server:
        results = urqa.score(
            sample[:2], {sample[0].key: "x", sample[1].key: sample[1].answer}, judge=Judge("j", endpoint=server.url)
        )
    assert not results.complete and "judge_em" not in results.splits[0].scores
    assert "holds no verdict" in results.splits[0].notes[0]
    with pytest.raises(UrqaError, match="needs a judge"):
        urqa.score(sample, {sample[0].key: "x"}, metric="judge_em")


@pytest.mark.parametrize("command", ["evaluate", "score"])
def test_the_judge_keeps_to_the_commands_retries(command, cli, sample, tmp_path):
    def respond(request):
        if request.body["model"] == "judge":
            return Response({"error": {"message": "Busy"}}, 503, {"Retry-After-Ms": "1"})
        return completion("Answer: nobody")

    (tmp_path / "said.json").write_text(json.dumps({sample[0].id: "nobody"}))
    with serving(respond) as server:
        options = ["--judge=judge", "--judge-endpoint", server.url, "--retries=1"]
        if command == "evaluate":
            system = ["--endpoint", server.url, "--model=m", "--limit=1"]
            cli("urqa-model", "evaluate", "sample", *system, *options, status=1, cwd=tmp_path)
        else:
            cli("urqa-data", "score", "sample", "said.json", "--subset", *options, status=1, cwd=tmp_path)
    assert [request.body["model"] for request in server.requests].count("judge") == 2
