"""The streaming JSON reader gives what `json` gives, wherever a chunk happens to end."""

import io
import json
import os
from threading import Thread

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import urqa
from urqa import UrqaError, read_records
from urqa.formats import jsonfile, streams
from urqa.formats.escaping import ascii_json
from urqa.formats.jsonfile import JsonFile
from urqa.formats.labels import read_labels
from urqa.formats.official import official_row
from urqa.runtime.decoding import as_text

leaves = st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(allow_infinity=False) | st.text()
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3))
rows = st.lists(st.dictionaries(st.text(), values, max_size=3), min_size=2, max_size=4)


def streamed(data, size):
    chunks = [data[:1], *(data[at : at + size] for at in range(1, len(data), size))]
    return [row for _, row in JsonFile("file", chunks).content("row")]


@given(rows, st.integers(1, 40), st.sampled_from([None, 1]), st.booleans())
def test_any_chunks_give_the_same_rows(rows, size, indent, escaped):
    expected = json.loads(json.dumps(rows), parse_constant=lambda _: None)
    array = json.dumps(rows, indent=indent, ensure_ascii=escaped)
    lines = "\r\n".join(json.dumps(row, indent=indent, ensure_ascii=escaped) for row in rows)
    assert streamed(array.encode(), size) == streamed(lines.encode(), size) == expected


@given(st.lists(st.sampled_from([1, '}, {"id"', [{"id": 1}, {"id": 2}], {"id": []}]), min_size=2), st.integers(20, 200))
def test_a_row_may_hold_what_stands_between_rows(inner, size):
    rows = [{"id": each} for each in inner]
    assert streamed(json.dumps(rows).encode(), size) == streamed(" ".join(map(json.dumps, rows)).encode(), size) == rows


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_fault_has_its_place_whatever_the_chunks(size):
    with pytest.raises(UrqaError, match="line 3, column 49: this is not valid"):
        streamed(b'[\n{"a": 1},\n{"a": "some text that is long enough"}, {"b": 1 2}\n]', size)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_may_straddle_the_first_chunk(sample, tmp_path, encoding):
    for padding in range(3):
        row = official_row(sample[0]) | {"own": "x" * padding + "Ż東" * (streams.CHUNK_BYTES // 4)}
        (tmp_path / "in").write_text(json.dumps([row], ensure_ascii=False), encoding=encoding)
        assert read_records(tmp_path / "in")[0].extra["own"] == row["own"]


def test_a_large_wrapper_is_streamed_and_checked_to_its_end(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(jsonfile, "MAX_RECORD_BYTES", 20_000)
    text = json.dumps({"version": "1.0", "data": [official_row(record) for record in sample], "more": [1]})
    (tmp_path / "in").write_text(text, encoding="utf-8")
    assert not isinstance(JsonFile(tmp_path / "in").content("row"), memoryview)
    assert read_records(tmp_path / "in") == sample
    (tmp_path / "in").write_text(text[:-1], encoding="utf-8")
    with pytest.raises(UrqaError, match="truncated"):
        read_records(tmp_path / "in")


def test_a_large_object_by_id_is_streamed_and_gives_what_a_small_one_does(sample, tmp_path, monkeypatch):
    rows = {f'é"{record.id}': {**official_row(record), "_id": None} for record in sample}
    text, path = json.dumps(rows, indent=1), tmp_path / "in"
    path.write_text(text, encoding="utf-8")
    small = read_records(path)
    monkeypatch.setattr(jsonfile, "MAX_RECORD_BYTES", 20_000)
    assert not isinstance(JsonFile(path).content("row"), memoryview)
    assert read_records(path) == small
    assert [label.id for label in read_labels(path).labels] == list(rows)
    faults = {"duplicate id": f"{text[:-1]},{text[1:]}", "truncated": text[:-1], "not a JSON": f'{text[:-1]},"x":1}}'}
    for message, faulty in faults.items():
        path.write_text(faulty, encoding="utf-8")
        with pytest.raises(UrqaError, match=message):
            read_records(path)


def test_a_large_table_by_columns_is_not_taken_for_rows_by_id(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(jsonfile, "MAX_RECORD_BYTES", 20_000)
    pd.DataFrame(map(official_row, sample)).to_json(tmp_path / "in")
    assert read_records(tmp_path / "in") == sample


@given(st.text("a,\r\né東"), st.integers(1, 5))
def test_any_chunks_give_the_same_lines(text, size):
    data = f"é{text}".encode()
    chunks = [data[:2], *(data[at : at + size] for at in range(2, len(data), size))]
    assert list(streams.text_lines("file", chunks)) == list(io.StringIO(f"é{text}", newline=None))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_csv_file_may_have_its_first_accent_late(tmp_path, encoding):
    rows = "".join(f"{number},{'x' * 1000},a\r\n" for number in range(1500))
    (tmp_path / "in").write_text(f"id,question,answer\r\n{rows}last,Où?,Orléans", encoding=encoding, newline="")
    assert read_records(tmp_path / "in")[-1].answer == "Orléans"


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\ufeff")))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert as_text(text.encode(), "file") == text


@given(st.text())
def test_escaping_keeps_the_value(text):
    escaped = ascii_json(json.dumps([text, "\\x"], ensure_ascii=False).encode())
    assert escaped.isascii() and json.loads(escaped) == [text, "\\x"]


def test_a_large_wrapper_with_an_example_is_not_taken_for_rows_by_id(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(jsonfile, "MAX_RECORD_BYTES", 20_000)
    (tmp_path / "in").write_text(json.dumps({"example": {"question": "?"}, "data": list(map(official_row, sample))}))
    assert read_records(tmp_path / "in") == sample


@pytest.mark.parametrize(("encoding", "letter"), [("cp1252", "é"), ("utf-16", "😀")])
def test_a_chunk_may_end_in_the_first_unusual_character(encoding, letter):
    for shift in range(4):
        text = "x" * (streams.CHUNK_BYTES // len("xx".encode(encoding)[-4:]) * 2 - shift) + f"{letter} and more"
        data = text.encode(encoding)
        assert (
            b"".join(streams.as_utf8("file", [data[: streams.CHUNK_BYTES], data[streams.CHUNK_BYTES :]]))
            == text.encode()
        )


def test_many_records_from_memory_may_hold_anything_and_open_without_paragraphs(sample, tmp_path):
    records = [replace(sample[0], id=str(number), extra={"from": tmp_path}) for number in range(300)]
    assert urqa.audit_bias(iter(records)).splits == urqa.audit_bias(records).splits
    bare = [replace(record, extra={}, paragraphs=[], facts=None) for record in records]
    assert urqa.debias([*bare, sample[1]], tmp_path / "out", seeds=[1]).splits["original"].records == 301


def test_a_pipe_can_be_audited_and_filtered(sample, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_text, args=[json.dumps(list(map(official_row, sample)))]).start()
    piped, whole = (
        urqa.audit_bias(source, out=tmp_path / name, without=["position"])
        for name, source in (("a", pipe), ("b", sample))
    )
    assert piped.subsets[0].kept == whole.subsets[0].kept > 0
