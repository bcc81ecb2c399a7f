"""A plain script that writes each question's prompt as a line of JSON: python plain_prompts.py FILE..."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryFile

for name in sys.argv[1:]:
    with TemporaryFile("w", encoding="utf-8") as file:
        for record in json.loads(Path(name).read_bytes()):
            lines = ["Read the paragraphs, then answer the question that follows them."]
            for number, (title, sentences) in enumerate(record["context"], 1):
                lines.append(f"\nTitle: {title}")
                lines += [f"[{number}.{at}] {sentence.strip()}" for at, sentence in enumerate(sentences, 1)]
            lines.append(f"\nQuestion: {record['question']}")
            file.write(json.dumps({"id": record["_id"], "answer": record["answer"], "prompt": "\n".join(lines)}) + "\n")
