"""Questions of the sample without what the rules need, and a strong LLM's stored replies to the requests about them."""

import json
from pathlib import Path

from msgspec.structs import replace

import urqa
from urqa.llm.cache import cache_key

REPLIES = Path(__file__).with_name("replies.jsonl")


def free_form():
    """Twelve questions with supporting facts and no triples, as in HotpotQA, and four with neither."""
    bare = [
        replace(
            record, dataset="generic", type=None, evidences=None, evidences_id=None, entity_ids=None, answer_id=None
        )
        for record in urqa.read_records("sample")
    ]
    return [*bare[8:20], *(replace(record, facts=None) for record in bare[20:24])]


def stored_reply(messages):
    rows = map(json.loads, REPLIES.read_text(encoding="utf-8").splitlines())
    return {row["request"]: row["reply"] for row in rows}[cache_key(messages)[:32]]


def batch_row(request, content):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return {"custom_id": request["custom_id"], "response": {"status_code": 200, "body": {"choices": [choice]}}}


def read_rows(path):
    return list(map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()))


def answer_batch(path, change=lambda rows: rows, reply=stored_reply):
    rows = [batch_row(request, reply(request["body"]["messages"])) for request in read_rows(path)]
    replies = Path(path).with_name(Path(path).name.replace("requests", "replies"))
    replies.write_text("".join(json.dumps(row) + "\n" for row in change(rows)), encoding="utf-8")


def annotated_in_batches(source, out, folder, *, reply=stored_reply, **options):
    while True:
        try:
            return urqa.annotate(source, out, **{"model": "strong-llm", "batch": folder} | options)
        except urqa.RepliesAwaited as awaited:
            for file in awaited.files:
                answer_batch(file, reply=reply)
