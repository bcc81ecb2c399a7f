import csv
import json
from collections import defaultdict

import pytest

import urqa


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pooled") / "suite"
    urqa.build("sample", folder, seeds=[1])
    urqa.probe("sample", folder, seeds=[1])
    return folder


@pytest.fixture(scope="session")
def corpora(suite):
    urqa.corpus(suite, suite.with_name("corpora"))
    return suite.with_name("corpora")


@pytest.fixture(scope="session")
def beir():
    """`beir(folder)` gives a split's passages, queries and gold ids, read as BEIR's loader reads them."""

    def read(folder):
        rows = [[json.loads(line) for line in (folder / name).read_bytes().splitlines()] for name in FILES]
        gold = defaultdict(list)
        with (folder / "qrels" / "test.tsv").open(encoding="utf-8") as file:
            for query, id, _ in list(csv.reader(file, delimiter="\t"))[1:]:
                gold[query].append(id)
        assert len({row["_id"] for row in rows[0]}) == len(rows[0])
        return {row["_id"]: row for row in rows[0]}, {row["_id"]: row["text"] for row in rows[1]}, dict(gold)

    return read


FILES = ("corpus.jsonl", "queries.jsonl")
