import gc
import json
import weakref

import pyarrow.parquet
import pytest
from msgspec.structs import replace

import urqa
from tests.record_files import write_records
from urqa import UrqaError, read_records
from urqa.formats.feed import Feed
from urqa.runtime.memory import collector_paused
from urqa.splits.registry import all_splits

COMMANDS = [urqa.build, urqa.debias, urqa.probe, urqa.adversarial]


def copies(sample, count):
    return (replace(sample[number % len(sample)], id=f"q{number}") for number in range(count))


def run(command, source, out, **options):
    return command(source, out, **options, **({} if command is urqa.adversarial else {"seeds": [1]}))


@pytest.mark.parametrize("command", [*COMMANDS, urqa.audit_bias])
def test_records_are_let_go_as_the_input_is_read(command, sample, tmp_path, monkeypatch):
    monkeypatch.setattr("urqa.runtime.parallel.usable_cores", lambda: 1)
    # The retrieval audit keeps a sample of a fixed size, which has to be small beside this input.
    monkeypatch.setattr("urqa.audits.retrieval.POOLED_QUESTIONS", 100)
    contexts, held = [], []

    class Context(list):
        pass

    def source():
        for record in copies(sample, 1500):
            context = Context(record.paragraphs)
            contexts.append(weakref.ref(context))
            yield replace(record, paragraphs=context)
        held.extend(filter(None, (context() for context in contexts)))

    command(source()) if command is urqa.audit_bias else run(command, source(), tmp_path / "suite")
    assert 0 < len(held) < 700


@pytest.mark.parametrize("name", ["2wiki/dev.json", "hotpotqa/dev_distractor.json", "musique/sample.jsonl"])
def test_no_split_leaves_cycles_since_builds_run_without_the_collector(name, real):
    records = real(name)[:140]
    for split in all_splits().values():
        with collector_paused():
            # The first pass imports modules and fills tables.
            for _ in range(2):
                gc.collect(0)
                for record in records:
                    split.make(record, 1)
            assert (split.name, gc.collect(0)) == (split.name, 0)


@pytest.mark.parametrize("format", ["official", "parquet"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_fault_in_the_last_record_leaves_nothing(command, format, sample, tmp_path):
    path = tmp_path / "data.jsonl"
    write_records(copies(sample, 400), path)
    path.write_bytes(path.read_bytes() + b'{"_id": "last", "quest')
    with pytest.raises(UrqaError, match="truncated"):
        run(command, path, tmp_path / "suite", format=format)
    assert not (tmp_path / "suite").exists()


def test_an_input_that_differs_only_at_its_end_leaves_a_suite_as_it_was(sample, tmp_path):
    records = list(copies(sample, 400))
    suite = urqa.adversarial(records, tmp_path / "suite").folder
    before = {path.name: path.read_bytes() for path in suite.iterdir()}
    with pytest.raises(UrqaError):
        urqa.debias([*records[:-1], replace(records[-1], answer="other")], suite, seeds=[1])
    assert {path.name: path.read_bytes() for path in suite.iterdir()} == before


def test_parquet_in_several_row_groups_holds_every_record(sample, tmp_path, monkeypatch):
    monkeypatch.setattr("urqa.formats.output._ROW_GROUP_BYTES", 500_000)
    records = list(copies(sample, 700))
    suite = urqa.adversarial(records, tmp_path / "suite", format="parquet").folder
    assert 1 < pyarrow.parquet.read_metadata(suite / "original.parquet").num_row_groups < 6
    assert read_records(suite / "original.parquet") == records


def test_a_number_of_any_size_reaches_a_worker(sample):
    with Feed("sample").workers(lambda batch: json.dumps(batch[0].extra), 1) as start:
        assert start([replace(sample[0], extra={"n": 10**30})])() == json.dumps({"n": 10**30})
