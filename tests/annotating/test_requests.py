import json

import pytest

import urqa
from benchmarks.fake_server import Response, completion, serving
from tests.annotating.replay import annotated_in_batches, answer_batch, read_rows, stored_reply
from urqa.llm import batch


def annotate(cli, annotated, folder, *options, status=0):
    command = ["urqa-data", "annotate", annotated / "dev.json", "--out=notes.jsonl", "--model=strong-llm", *options]
    return cli(*command, cwd=folder, status=status)


def failed(row, message="overloaded", status=500):
    return row | {"response": {"status_code": status, "body": {"error": {"message": message}}}}


def test_batch_replies_may_be_out_of_order_missing_or_errors(cli, annotated, tmp_path):
    first = annotate(cli, annotated, tmp_path, "--batch=b")
    assert first.stdout.split() == ["b/requests-1.jsonl"] and "16 requests with about" in first.stderr
    assert annotate(cli, annotated, tmp_path, "--batch=b").stdout == first.stdout
    asked = read_rows(tmp_path / "b/requests-1.jsonl")
    assert {(row["method"], row["url"], row["body"]["model"]) for row in asked} == {
        ("POST", "/v1/chat/completions", "strong-llm")
    }

    answer_batch(tmp_path / "b/requests-1.jsonl", lambda rows: [*rows[:1:-1], failed(rows[1])])
    assert "asked again: HTTP 500 (overloaded)" in annotate(cli, annotated, tmp_path, "--batch=b").stderr
    again = {row["custom_id"] for row in read_rows(tmp_path / "b/requests-2.jsonl")}
    assert again & {row["custom_id"] for row in asked} == {row["custom_id"] for row in asked[:2]}
    assert not (tmp_path / "notes.jsonl").exists()

    answer_batch(tmp_path / "b/requests-2.jsonl")
    annotate(cli, annotated, tmp_path, "--batch=b")
    answer_batch(tmp_path / "b/requests-3.jsonl")
    done = json.loads(annotate(cli, annotated, tmp_path, "--batch=b", "--json").stdout)
    assert done["chains"] == 16 and done["requests"] <= 4 * 16
    assert (tmp_path / "notes.jsonl").read_bytes() == (annotated / "notes.jsonl").read_bytes()


def test_a_request_that_always_fails_is_given_up(annotated, tmp_path):
    def run():
        return urqa.annotate(annotated / "dev.json", tmp_path / "notes.json", model="m", batch=tmp_path, limit=1)

    for number in range(1, batch.MOST_TRIES + 1):
        with pytest.raises(urqa.RepliesAwaited):
            run()
        answer_batch(tmp_path / f"requests-{number}.jsonl", lambda rows: list(map(failed, rows)))
    assert run().failures == {"HTTP 500 (overloaded)": 1}


def test_a_batch_that_refuses_a_default_is_written_again_without_it(annotated, tmp_path):
    options = {"model": "m", "batch": tmp_path, "limit": 2}
    with pytest.raises(urqa.RepliesAwaited):
        urqa.annotate(annotated / "dev.json", tmp_path / "notes.json", **options)
    answer_batch(
        tmp_path / "requests-1.jsonl", lambda rows: [failed(row, "Unsupported: max_tokens", 400) for row in rows]
    )
    assert annotated_in_batches(annotated / "dev.json", tmp_path / "notes.json", tmp_path, **options).chains == 2
    assert all("max_completion_tokens" in row["body"] for row in read_rows(tmp_path / "requests-2.jsonl"))


def test_a_file_is_for_one_model_and_within_the_limits(annotated, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_MOST_REQUESTS", 10)
    annotated_in_batches(annotated / "dev.json", tmp_path / "notes.json", tmp_path, verifier="checker")
    files = [read_rows(path) for path in tmp_path.glob("requests-*")]
    assert max(map(len, files)) == 10
    assert {frozenset(row["body"]["model"] for row in rows) for rows in files} == {
        frozenset({"strong-llm"}),
        frozenset({"checker"}),
    }
    assert json.loads((tmp_path / "notes.json").read_text())[0]["verifier"]["model"] == "checker"


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        (lambda asked: asked, "not its input"),
        (lambda asked: '{"custom_id": "other", "response": null, "error": "x"}', "another batch"),
        (lambda asked: asked[:50], "line 1: the JSON is truncated"),
        (lambda asked: '{"id": 1}', "no 'custom_id'"),
    ],
)
def test_a_wrong_file_of_replies_is_named(annotated, tmp_path, replies, message):
    with pytest.raises(urqa.RepliesAwaited):
        urqa.annotate(annotated / "dev.json", tmp_path / "notes.json", model="m", batch=tmp_path)
    (tmp_path / "replies-1.jsonl").write_text(replies((tmp_path / "requests-1.jsonl").read_text("utf-8")), "utf-8")
    with pytest.raises(urqa.UrqaError, match=message):
        urqa.annotate(annotated / "dev.json", tmp_path / "notes.json", model="m", batch=tmp_path)


def test_a_server_is_asked_nothing_twice_and_failures_are_retried(cli, annotated, tmp_path):
    pytest.importorskip("openai")
    broken = [True]

    def respond(request):
        if broken and "Question: Who directed" in request.prompt and request.prompt.startswith("Answer a question"):
            return Response({"error": {"message": "down"}}, 503)
        return completion(stored_reply(request.body["messages"]))

    with serving(respond) as server:
        options = [f"--endpoint={server.url}", "--cache=cache", "--retries=0"]
        stopped = annotate(cli, annotated, tmp_path, *options, status=1)
        assert "Sending 16 requests with about" in stopped.stderr and "incomplete" in stopped.stderr
        answered = {each.prompt for each in server.requests if respond(each).status == 200}
        broken.clear(), server.requests.clear()
        annotate(cli, annotated, tmp_path, *options)
        assert server.requests and answered.isdisjoint(each.prompt for each in server.requests)
    assert (tmp_path / "notes.jsonl").read_bytes() == (annotated / "notes.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "either --endpoint"),
        (["--batch=b", "--endpoint=http://127.0.0.1:1/v1"], "either --endpoint"),
        (["--batch=b", "--out=mine.txt"], "will not be overwritten"),
        (["--batch=b", "--out=old.jsonl", "--verifier=other"], "made with the model strong-llm"),
    ],
)
def test_nothing_is_written_over_or_sent_by_mistake(cli, annotated, tmp_path, options, message):
    (tmp_path / "mine.txt").write_text("my notes")
    (tmp_path / "old.jsonl").write_bytes((annotated / "notes.jsonl").read_bytes())
    assert message in annotate(cli, annotated, tmp_path, *options, status=1).stderr
    assert (tmp_path / "mine.txt").read_text() == "my notes" and not (tmp_path / "b").exists()
