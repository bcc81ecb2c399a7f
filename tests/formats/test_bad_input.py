import gzip
import json
import resource
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.record_files import write_records
from urqa import UrqaError, read_records
from urqa.formats.columns import column_row
from urqa.formats.official import official_row
from urqa.formats.streams import CHUNK_BYTES, MAX_RECORD_BYTES

ROW = {"_id": "a", "question": "Q?", "answer": "A", "context": [["T", ["S."]]], "supporting_facts": [["T", 0]]}
LINE = json.dumps(ROW)


def second(**changes):
    return json.dumps([ROW, ROW | {"_id": "b"} | changes]).encode()


BAD = {
    "is empty": b" \n",
    "holds no records": b"[]",
    "line 1, column 40: the JSON is truncated": second()[:40],
    "line 2, column .*truncated": f"{LINE}\n{LINE[:30]}".encode(),
    "line 3, column 2: this is not valid JSON": f"{LINE}\n\n{{oops}}\n".encode(),
    "more follows the end": second() * 2,
    "not text in UTF-8, UTF-16 or Windows-1252": second(question="XX").replace(b"XX", b"\x81\x8d"),
    "record 2: the text is not UTF-8": second(own="YY" + " " * CHUNK_BYTES + "XX")
    .replace(b"XX", b"\xe9t")
    .replace(b"YY", "é".encode()),
    "half of a character": second(question="\ud83d and more"),
    "it starts with '<html>": b"<html></html>",
    "damaged gzip": gzip.compress(second())[:-12],
    "damaged Parquet": b"PAR1 and no more",
    "duplicate id 'a' in records 1 and 2": second(_id="a"),
    "record 2: expected a record": json.dumps([ROW, None]).encode(),
    "record 2: the record has no 'question'": second(question=None),
    "record 2: the record has no context": second(context=None),
    r"record 2: 'context'\[0\]\[1\]\[1\] should be text, but is a whole number": second(context=[["T", ["S.", 3]]]),
    "record 2: 'supporting_facts'.* should be a whole number, but is text": second(supporting_facts=[["T", "first"]]),
    "record 2: 'evidences'.* should be a list of 3 items": second(evidences=[["a", "b"]]),
    "columns of 'context' differ": second(context={"title": ["T"], "sentences": []}),
    "'context' should be a JSON list": second(context='[["T", ["Cut sho'),
    "'own' is nested deeper": second(own=json.loads("[" * 40 + "]" * 40)),
    "JSON is nested deeper": b"[" * 100_000,
}


@pytest.mark.parametrize("message", BAD)
def test_the_error_names_the_file_the_place_and_the_cause(tmp_path, message):
    (tmp_path / "input").write_bytes(BAD[message])
    with pytest.raises(UrqaError, match=f"input.*{message}") as caught:
        read_records(tmp_path / "input")
    assert "`" not in str(caught.value)


@pytest.mark.parametrize(("source", "message"), [("nowhere.json", "does not exist"), ("hf:name", "lacks a part")])
def test_a_source_that_is_not_there(cli, tmp_path, source, message):
    assert message in cli("urqa-data", "build", source, "--out", tmp_path / "suite", status=1).stderr
    assert not (tmp_path / "suite").exists()


OVERSIZED = {
    "larger than the limit": lambda: second(own=[[]] * (MAX_RECORD_BYTES // 3)),
    "times its size": lambda: gzip.compress(b'[{"question": "') + gzip.compress(b"a" * (1 << 24)) * 200,
}


@pytest.mark.parametrize("message", OVERSIZED)
def test_oversized_input_is_refused_under_a_memory_cap(cli, tmp_path, message):
    (tmp_path / "input").write_bytes(OVERSIZED[message]())

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))

    done = cli("urqa-data", "debias", tmp_path / "input", "--out", tmp_path / "suite", status=1, preexec_fn=cap)
    assert message in done.stderr


def test_an_oversized_parquet_row_is_refused(tmp_path):
    pd.DataFrame([{"question": "a" * (MAX_RECORD_BYTES + 1)}]).to_parquet(tmp_path / "input")
    with pytest.raises(UrqaError, match="larger than the limit"):
        read_records(tmp_path / "input")


KEYS = st.sampled_from(
    [
        "_id",
        "id",
        "question",
        "answer",
        "type",
        "context",
        "contexts",
        "paragraphs",
        "supporting_facts",
        "supporting_paragraphs",
        "evidences",
        "title",
        "sentences",
        "content",
        "paragraph_text",
        "is_supporting",
        "idx",
        "sent_id",
        "golden_answers",
        "metadata",
        "answers_objects",
        "spans",
        "data",
        "columns",
        "question_decomposition",
        "derivation",
        "paragraph_extras",
        "segmented",
        "extra_json",
        "answerable",
        *("answers", "gold", "ground_truth", "extra_info", "ctxs", "text", "support_paragraph", "level", "dataset"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.sampled_from(["", "T", "0", "[]", "{}", "null", 0.5, 10**30]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


def read_or_refuse(folder, content):
    """Either a clear refusal, or records that survive being written and read again."""
    (folder / "input").write_bytes(content)
    records = None
    with suppress(UrqaError):
        records = read_records(folder / "input")
    if records:
        write_records(records, folder / "output.json")
        assert len(read_records(folder / "output.json")) == len(records)
        assert all(column_row(record) and official_row(record) for record in records)


@settings(max_examples=400)
@given(changes=st.dictionaries(KEYS, VALUES, max_size=3), wrap=st.booleans())
def test_fuzzed_fields(tmp_path_factory, changes, wrap):
    row = ROW | changes
    read_or_refuse(tmp_path_factory.getbasetemp(), json.dumps([row] if wrap else row).encode())


@settings(max_examples=400)
@given(
    content=st.sampled_from([second(), f"{LINE}\n{LINE}\n".encode(), gzip.compress(second(), mtime=0)]),
    at=st.integers(0, 220),
    cut=st.integers(0, 5),
    inserted=st.binary(max_size=3),
)
def test_fuzzed_bytes(tmp_path_factory, content, at, cut, inserted):
    read_or_refuse(tmp_path_factory.getbasetemp(), content[:at] + inserted + content[at + cut :])
