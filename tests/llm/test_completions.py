import json
import subprocess
import sys

import pytest

from urqa.core.prediction import Failure
from urqa.llm.completions import read_completion
from urqa.llm.replies import Reply, read_reply


def body(content, finish_reason="stop", **fields):
    return {"choices": [{"message": {"content": content, **fields}, "finish_reason": finish_reason}]}


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (body("Answer: Ostr", "abort"), "finish reason abort"),
        (body("Answer: Ostr", "insufficient_system_resource"), "finish reason insufficient_system_resource"),
        (body("Answer: Ostr", "error"), "finish reason error"),
        (body(None, "tool_calls"), "finish reason tool_calls"),
        (body(None, "content_filter"), "filtered"),
        (body("Answer: Ostr", "SAFETY"), "filtered"),
        (body(None, refusal="I cannot help."), "refused (I cannot help.)"),
        (body([{"type": "refusal", "refusal": "No."}]), "refused (No.)"),
        (body("Answer: Ostr") | {"error": {"message": "upstream died"}}, "upstream died"),
        ({"choices": [{"message": {"content": "An"}, "error": {"message": "upstream died"}}]}, "upstream died"),
        ({"error": "model not loaded"}, "model not loaded"),
        ({"object": "error", "message": "out of memory"}, "out of memory"),
        ({"choices": "none"}, "not a chat completion"),
    ],
)
def test_a_response_without_a_whole_reply_is_a_failure_with_its_reason(response, reason):
    failure = read_completion(response)
    assert isinstance(failure, Failure) and reason in failure.reason
    assert read_completion(json.dumps(response).encode()) == failure


@pytest.mark.parametrize(
    "response",
    [
        body("Oslo", None) | {"error": None},
        body("Oslo", "eos_token", refusal=None),
        body("Oslo", reasoning="Answer: Bergen"),
        body([{"type": "thinking", "thinking": [{"type": "text", "text": "Answer: Bergen"}]}, {"text": "Oslo"}]),
        body([{"type": "reasoning", "text": "Answer: Bergen"}, {"type": "text", "text": "Oslo"}]),
    ],
)
def test_reasoning_sent_apart_is_not_the_answer(response):
    assert read_reply(read_completion(response), None).answer == "Oslo"


@pytest.mark.parametrize("reason", ["length", "model_length", "MAX_TOKENS"])
def test_reasoning_that_is_also_sent_as_content_is_not_the_answer(reason):
    reply = read_completion(body("Answer: Bergen\nOr", reason, reasoning_content="Answer: Bergen\nOr"))
    assert reply.cut_off and read_reply(reply, None).answer == ""


def test_a_stream_is_joined_unless_it_ends_in_an_error():
    start = b': waiting\n\ndata: {"choices": [{"delta": {"content": "Os"}}]}\n\n'
    end = b'data: {"choices": [{"delta": {"content": "lo"}, "finish_reason": "stop"}]}\n\n'
    usage = b'data: {"choices": [], "usage": {"prompt_tokens": 7}}\n\ndata: [DONE]\n\n'
    assert read_completion(start + end + usage) == Reply("Oslo", False, 7)
    assert "died" in read_completion(start + b'data: {"error": {"message": "died"}}\n\n').reason


def test_reading_replies_needs_no_client():
    code = "import sys, urqa.llm.completions; print({'openai', 'urqa_model', 'urqa.formats'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
