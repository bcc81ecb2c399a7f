"""A strong LLM on 100 HotpotQA questions, with and without their first hop, through batch files.

python -m benchmarks.strong_llm requests DIR    write DIR/SPLIT.jsonl in OpenAI's Batch format
python -m benchmarks.strong_llm [DIR]           score the replies in DIR/SPLIT.jsonl, by default the stored ones

The questions are those of the stored replies, which were drawn at random from the unseen ones that have rivals.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import urqa
from benchmarks.heldout import unseen
from benchmarks.rivals import made
from urqa import Record
from urqa.cli.shell import print_results
from urqa.llm.prompt import Prompt
from urqa.runtime.files import read_lines
from urqa.splits.registry import all_splits
from urqa.splits.rivals import rivals_splits
from urqa.suites.manifest import find_splits

REPLIES = Path(__file__).with_name("strong_llm_replies")


def build_suite(folder: str) -> None:
    """Of `drop-hop`, only the records that lack the paragraph which `rivals-cut` lacks."""
    ids = {json.loads(line)["custom_id"] for line in read_lines(REPLIES / "original.jsonl")}
    chosen = made("rivals-cut", [record for record in unseen("hotpotqa") if record.id in ids])
    first, drop_hop = {source.id: cut.dropped for source, cut in chosen}, all_splits()["drop-hop"]

    def first_hop(record: Record, seed: int) -> list[Record]:
        return [new for new in drop_hop.make(record, seed) if new.dropped == first[record.id]]

    splits = [replace(drop_hop, make=first_hop), *rivals_splits()]
    urqa.write_splits([source for source, _ in chosen], folder, splits, seeds=[1])


def write_requests(suite: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    prompt = Prompt()
    for name, source in find_splits(suite).items():
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for record in urqa.read_records(source):
                body = {"messages": [{"role": "user", "content": prompt.render(record.blind())}]}
                request = {"custom_id": record.id, "method": "POST", "url": "/v1/chat/completions", "body": body}
                file.write(json.dumps(request, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        build_suite(temporary)
        if sys.argv[1:2] == ["requests"]:
            write_requests(temporary, Path(sys.argv[2]))
        else:
            print_results(urqa.score(temporary, sys.argv[1] if sys.argv[1:] else REPLIES))
