"""A plain script that pools each split's paragraphs and dumps them in BEIR's layout: python pool.py SUITE OUT."""

import hashlib
import json
import sys
from pathlib import Path

suite, out = map(Path, sys.argv[1:])
for name, entry in json.loads((suite / "manifest.json").read_bytes())["splits"].items():
    (out / name / "qrels").mkdir(parents=True, exist_ok=True)
    ids: dict[tuple[str, str], str] = {}
    with (
        (out / name / "corpus.jsonl").open("w") as corpus,
        (out / name / "queries.jsonl").open("w") as queries,
        (out / name / "qrels" / "test.tsv").open("w") as qrels,
    ):
        qrels.write("query-id\tcorpus-id\tscore\n")
        for record in json.loads((suite / entry["file"]).read_bytes()):
            gold = {title for title, _ in record["supporting_facts"]}
            queries.write(json.dumps({"_id": record["_id"], "text": record["question"]}) + "\n")
            for title, sentences in record["context"]:
                text = " ".join(sentences)
                if (id := ids.get((title, text))) is None:
                    id = ids[title, text] = hashlib.md5(f"{title}\n{text}".encode()).hexdigest()
                    corpus.write(json.dumps({"_id": id, "title": title, "text": text}) + "\n")
                if title in gold:
                    qrels.write(f"{record['_id']}\t{id}\t1\n")
