import gzip
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace

import urqa
from benchmarks.fake_server import Response, completion, serving
from tests.model.readers.llm.endpoints import KEY, SOON, YES, in_turn, run, written
from tests.record_files import write_records
from urqa import UrqaError
from urqa_model import EndpointReader

pytest.importorskip("openai")


def test_a_model_that_cites_the_right_sentences_scores_100_on_every_split(cli, sample, tmp_path):
    by_question = {record.question: record for record in sample}

    def oracle(request):
        record = by_question[re.search(r"^Question: (.*)", request.prompt, re.MULTILINE)[1]]
        numbers = {text: number for number, text in re.findall(r"^(\[[\d.]+\]) (.*)", request.prompt, re.MULTILINE)}
        cited = ", ".join(numbers[record.sentence(fact).strip()] for fact in record.facts)
        return completion(f"Answer: {record.answer}\nSupport: {cited}", reasoning_content="Let me see.")

    urqa.debias("sample", tmp_path / "suite", seeds=[1], sets=["add2"])
    with serving(oracle) as server:
        options = ["--endpoint", server.url, "--model", "oracle", "--param", "temperature=null", "--param", "seed=7"]
        done = cli("urqa-model", "evaluate", "suite", *options, "--limit=20", "--out=run", "--json", cwd=tmp_path)
    splits = json.loads(done.stdout)["splits"]
    assert [(s["n"], s["scores"]["em"], s["scores"]["sp_em"]) for s in splits] == [(20, 100, 100)] * 2
    assert done.stderr.startswith("Sending 40 requests")
    first = server.requests[0]
    assert (first.path, first.authorization) == ("/v1/chat/completions", "Bearer none")
    assert first.body | {"messages": 0} == {"model": "oracle", "messages": 0, "max_tokens": 1024, "seed": 7}
    assert "<think>Let me see.</think>" in (tmp_path / "run" / "predictions" / "original.json").read_text("utf-8")


def test_a_wordy_answer_is_wrong_officially_and_right_leniently(sample, tmp_path):
    record = next(record for record in sample if record.type == "inference")
    write_records([record], tmp_path / "one.json")
    with serving(in_turn(completion(f"It must be {record.answer}, I believe."))) as server:
        (split,) = run(server, source=tmp_path / "one.json").splits
    assert (split.scores["em"], split.scores["lenient_em"], split.flags) == (0, 100, {"unparsed": 1})


def test_a_429_is_retried_no_sooner_than_the_server_asks():
    with serving(in_turn(Response({}, 429, {"Retry-After": "1"}), YES)) as server:
        assert run(server, limit=1).complete
    first, second = server.requests
    assert second.time - first.time >= 1


@pytest.mark.parametrize("fault", [Response({}, 500, SOON), completion("late", delay=5)])
def test_a_server_error_or_a_time_out_is_retried(fault):
    with serving(in_turn(fault, YES)) as server:
        results = run(server, timeout=1)
    assert results.complete and not results.splits[0].flags


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Response({"error": {"message": "out of\nmemory"}}, 500), "HTTP 500 (out of memory)"),
        (Response({"error": {"message": "too long"}}, 400), "HTTP 400 (too long)"),
        (completion("late", delay=5), "the request timed out"),
        (
            completion("Answer: Ostr", finish_reason="abort"),
            "the server did not finish the reply (finish reason abort)",
        ),
        (completion(None, finish_reason="content_filter"), "the reply was filtered (finish reason content_filter)"),
        (Response({"error": {"message": "overloaded", "code": 502}}), "the server sent an error (overloaded)"),
        (Response(b'{"error": {"message": "half \\ud83d"}}', 500), "HTTP 500 (half ?)"),
        (Response(YES.body, trickle=0.3), "the request timed out"),
        (Response(YES.body, trickle=0.3, slow_headers=True), "the request timed out"),
        (Response(b'{"usage": ' + b"[" * 100_000), "the response was not a chat completion"),
        (Response(b""), "the response was not a chat completion"),
        (Response(b"<html>"), "the response was not a chat completion"),
        (Response({"choices": []}), "the response was not a chat completion"),
        (Response(b'data: {"choices": [{"delta": {"content": "An"}}]}\n\n'), "the response was not a chat completion"),
    ],
)
def test_a_failed_request_is_not_scored_or_cached(fault, reason, tmp_path):
    with serving(in_turn(fault, YES)) as server:
        first = run(server, retries=0, timeout=1, out=tmp_path / "run")
        second = run(server, out=tmp_path / "run")
    assert (first.complete, first.splits, first.notes) == (False, [], [f"3 failed: {reason}"])
    assert second.complete and second.splits[0].n == 3


@pytest.mark.parametrize(
    ("response", "flags"),
    [
        (completion(None), {"empty", "unparsed"}),
        (completion(""), {"empty", "unparsed"}),
        (completion("Answer: no\nSupport: [1.1], [2", finish_reason="length"), {"cut-off"}),
        (completion([{"type": "text", "text": "Answer: no"}]), {"no-support"}),
    ],
)
def test_empty_replies_and_those_cut_off_after_the_answer_are_scored_and_counted(response, flags):
    with serving(in_turn(response)) as server:
        results = run(server)
    assert results.complete and results.splits[0].flags == dict.fromkeys(flags, 3)


def test_an_incomplete_run_says_so_and_never_shows_the_key(cli, tmp_path):
    def echo(request):
        if len(request.prompt) % 2:
            return Response({"error": {"message": f"bad: {request.authorization}"}}, 500)
        return completion(f"Answer: {request.authorization}")

    with serving(echo) as server:
        options = ["--endpoint", f"{server.url}?token=hunter2hunter2", "--model=m", "--retries=0", "--out=run"]
        options += ["--key-variable=OPENAI_API_KEY"]
        done = cli("urqa-model", "evaluate", "sample", *options, status=1, cwd=tmp_path)
    assert server.requests[0].path == "/v1/chat/completions?token=hunter2hunter2"
    assert "incomplete" in done.stderr and "HTTP 500 (bad: Bearer [key])" in done.stdout
    assert "Answer: Bearer [key]" in written(tmp_path)
    assert not re.search(f"{KEY}|hunter2", written(tmp_path) + done.stdout + done.stderr)


@pytest.mark.parametrize(("status", "advice"), [(401, "OPENAI_API_KEY"), (404, "--model")])
def test_a_wrong_key_or_model_stops_the_run_at_once(status, advice):
    refusal = Response({"error": {"message": f"no {KEY}"}}, status)
    with serving(in_turn(refusal)) as server, pytest.raises(UrqaError, match=rf"{status} \(no \[key\]\).*{advice}"):
        run(server, limit=None, concurrency=2, key_variable="OPENAI_API_KEY")
    assert len(server.requests) <= 2


def test_an_unreachable_server_is_one_line():
    with serving(in_turn(YES)) as server:
        pass
    with pytest.raises(UrqaError, match="that the server is running"):
        run(server, retries=0)


def test_a_server_that_stays_down_is_not_sent_every_request(sample):
    with serving(in_turn(Response({}, 503))) as server:
        results = run(server, limit=None, retries=0, concurrency=1)
    assert len(server.requests) == 32
    assert f"{len(sample) - 32} failed: not sent, because the requests before it kept failing" in results.notes


def test_filtered_questions_do_not_stop_the_others(sample):
    def respond(request):
        return completion(None, finish_reason="content_filter") if len(server.requests) <= 40 else YES

    with serving(respond) as server:
        (split,) = run(server, limit=None, concurrency=1).splits
    assert (split.failed, split.n) == (40, len(sample) - 40)


def test_a_compressed_response_is_read():
    response = Response(gzip.compress(json.dumps(YES.body).encode()), headers={"Content-Encoding": "gzip"})
    with serving(in_turn(response)) as server:
        assert run(server).complete


def test_a_rerun_pays_only_for_what_changed(tmp_path):
    (tmp_path / "prompt.jinja").write_bytes(b"\xef\xbb\xbfQ: {{ question }}\r\n")
    with serving(in_turn(YES)) as server:
        sent = []
        for options in [{}, {}, {"limit": 5}, {"params": {"temperature": 1}}, {"prompt": tmp_path / "prompt.jinja"}]:
            results = run(server, **options)
            sent.append(len(server.requests))
    assert sent == [3, 3, 5, 8, 11]
    assert server.requests[-1].prompt.startswith("Q: ")
    assert results.splits[0].scores["sp_em"] is None


def test_a_kill_loses_only_the_request_in_flight(cli, sample, tmp_path):
    def respond(request):
        if len(server.requests) == 20:
            process.kill()
        return YES

    with serving(respond) as server:
        arguments = ["evaluate", "sample", "--endpoint", server.url, "--model=m", "--concurrency=1"]
        process = subprocess.Popen([Path(sys.executable).with_name("urqa-model"), *arguments], env=os.environ)
        assert process.wait() < 0
        assert "19 replies are cached" in cli("urqa-model", *arguments).stderr
    assert len(server.requests) == len(sample) + 1


def test_requests_run_side_by_side():
    together = threading.Barrier(16, timeout=30)
    with serving(lambda request: (together.wait(), YES)[1]) as server:
        assert run(server, limit=32, concurrency=16, retries=0).complete


def test_more_than_5000_requests_need_consent(sample, tmp_path):
    records = [replace(sample[0].blind(), id=str(n), question=f"Who is {n}?", paragraphs=[]) for n in range(5001)]
    write_records(records, tmp_path / "many.json")
    with serving(in_turn(YES)) as server:
        with pytest.raises(UrqaError, match=r"5,001 requests.*--yes"):
            run(server, source=tmp_path / "many.json", limit=None)
        EndpointReader(server.url, "m").announce(records[:5000])
        EndpointReader(server.url, "m", yes=True).announce(records)
    assert not server.requests


@pytest.mark.parametrize(
    ("endpoint", "template", "message"),
    [
        ("127.0.0.1:8000", "{{ question }}", "not an HTTP URL"),
        ("http://me:secret@127.0.0.1/v1", "{{ question }}", "^--endpoint holds a user name or password"),
        ("http://127.0.0.1/v1", "{question}", "never asks the question"),
        ("http://127.0.0.1/v1", "{{ question }}\n{% for %}", "line 2"),
        ("http://127.0.0.1/v1", "{{ question }} {{ answer }}", "'answer' is undefined"),
    ],
)
def test_bad_options_are_named_before_any_request(endpoint, template, message, sample, tmp_path):
    (tmp_path / "prompt").write_text(template, encoding="utf-8")
    with pytest.raises(UrqaError, match=message):
        EndpointReader(endpoint, "m", prompt=tmp_path / "prompt").announce(sample[:1])
