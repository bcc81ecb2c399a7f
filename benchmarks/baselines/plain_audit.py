"""The audits as a plain script on a 2Wiki or HotpotQA file: python benchmarks/baselines/plain_audit.py FILE [--paper]

It is the baseline of the speed benchmark, and an independent check of urqa's position and word-overlap figures.
`--paper` stops after those two. The other audits are rougher than urqa's, and nothing is validated.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import Path

RESOURCES = Path(__file__).parents[2] / "resources"
STOPWORDS = set((RESOURCES / "stopwords.txt").read_text(encoding="utf-8").splitlines())
COUNTRIES = {
    name.strip()
    for line in (RESOURCES / "countries.txt").read_text(encoding="utf-8").splitlines()
    for name in re.split("[|,]", line)
}
NAME = r"[A-Z]\w+(?: [A-Z]\w+)*"
CANDIDATES = {
    r"(what|which) (country|nationality)": lambda text: set(re.findall(NAME, text)) & COUNTRIES,
    r"^when|(what|which) (year|date)": lambda text: set(re.findall(r"\b(?:1\d|20)\d\d\b", text)),
    r"how (many|much)|population": lambda text: set(re.findall(r"\b\d[\d,.]*\b", text)),
    r"^where|place of|(what|which) city": lambda text: set(re.findall(rf"\b(?:in|at|from|to|of) ({NAME})", text)),
    r"^who": lambda text: {name for name in re.findall(NAME, text) if " " in name},
}


def tokens(text):
    return re.findall(r"\w+|[^\w\s]", text.lower())


def supporting(record):
    context = dict(record["context"])
    return [context[title][i] for title, i in record["supporting_facts"] if i < len(context.get(title, []))]


def position(records):
    indices = [index for record in records for _, index in record["supporting_facts"]]
    paragraphs = []
    for number, record in enumerate(records):
        context, gold = dict(record["context"]), defaultdict(set)
        for title, index in record["supporting_facts"]:
            if index < len(context.get(title, [])):
                gold[title].add(index)
        paragraphs += [(number % 5, len(context[title]), found) for title, found in gold.items()]
    hits = 0
    for held in range(5):
        counts = defaultdict(Counter)
        for fold, length, gold in paragraphs:
            if fold != held:
                counts[length].update(gold)
        picks = {length: count.most_common(1)[0][0] for length, count in counts.items()}
        hits += sum(picks.get(length, 0) in gold for fold, length, gold in paragraphs if fold == held)
    return {
        "first_sentence_share": 100 * indices.count(0) / len(indices),
        "position_only": 100 * hits / len(paragraphs),
        "chance": 100 * sum(len(gold) / length for _, length, gold in paragraphs) / len(paragraphs),
    }


def overlaps(record):
    answer, question = tokens(record["answer"]), set(tokens(record["question"]))
    for sentence in map(tokens, supporting(record)):
        for start in range(len(sentence)):
            end = start + len(answer)
            if sentence[start:end] == answer:
                window = sentence[max(0, start - 5) : start] + sentence[end : end + 5]
                around = {word for word in window if re.match(r"\w", word)} - STOPWORDS
                if len(around & question) >= 2 and len(around & question) / len(around) >= 0.65:
                    return True
    return False


def one_candidate(record, gold_only):
    find = next((find for asks, find in CANDIDATES.items() if re.search(asks, record["question"].lower())), None)
    gold = {title for title, _ in record["supporting_facts"]}
    text = " ".join(" ".join(sentences) for title, sentences in record["context"] if title in gold or not gold_only)
    return find and len({found for found in find(text) if found.lower() not in record["question"].lower()}) == 1


def parse_date(text):
    for layout in ("%d %B %Y", "%B %d, %Y", "%Y"):
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    return None


def contradicted(record):
    question, triples = record["question"].lower(), record.get("evidences") or []
    if "comparison" not in record["type"]:
        return bool(triples) and record["answer"] not in [value for _, _, value in triples]
    values = [value for _, relation, value in triples if relation != "director"]
    if len(values) != 2:
        return False
    if record["answer"] in ("yes", "no"):
        return (values[0] == values[1]) != (record["answer"] == "yes")
    first, second = map(parse_date, values)
    wants_later = any(word in question for word in ("later", "younger", "recently"))
    chose_first = record["answer"].lower() in question.rpartition(" or ")[0]
    return bool(first and second and first != second) and ((first > second) == wants_later) != chose_first


def missing(record):
    text = " ".join(" ".join([title, *sentences]) for title, sentences in record["context"])
    return not re.search(rf"(?<!\w){re.escape(record['answer'].lower())}(?!\w)", text.lower())


def audit(records, paper_only):
    def ids(questions, test):
        return [record["_id"] for record in questions if test(record)]

    bridges = [record for record in records if "comparison" not in record["type"]]
    result = {"position": position(records), "word_overlap": {"ids": ids(bridges, overlaps), "bridge": len(bridges)}}
    if paper_only:
        return result
    spans = [record for record in records if record["answer"] not in ("yes", "no")]
    choices = [record for record in spans if "comparison" in record["type"] and " or " in record["question"]]
    return result | {
        "one_in_gold": ids(bridges, lambda record: one_candidate(record, True)),
        "one_in_context": ids(bridges, lambda record: one_candidate(record, False)),
        "yes_no": Counter(f"{r['type']}: {r['answer']}" for r in records if r["answer"] in ("yes", "no")),
        "first_option": ids(choices, lambda record: record["answer"] in record["question"].rpartition(" or ")[0]),
        "answer_missing": ids(spans, missing),
        "dangling_fact": ids(records, lambda record: len(supporting(record)) < len(record["supporting_facts"])),
        "contradicted": ids(records, contradicted),
    }


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        print(json.dumps(audit(json.load(file), "--paper" in sys.argv[2:])))
