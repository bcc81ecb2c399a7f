import json

import pytest
from msgspec.structs import replace

import urqa
from tests.annotating.replay import annotated_in_batches, free_form, read_rows
from tests.record_files import write_records
from urqa.annotating.by_rule import ENOUGH
from urqa.suites.manifest import find_splits, read_manifest


@pytest.fixture(scope="module")
def suite(annotated, tmp_path_factory):
    out, notes = tmp_path_factory.mktemp("suite"), annotated / "notes.jsonl"
    urqa.build(annotated / "dev.json", out, seeds=[1], annotations=notes)
    urqa.probe(annotated / "dev.json", out, seeds=[1], annotations=notes)
    return out


def split(suite, name):
    return urqa.read_records(find_splits(suite)[name])


def test_the_models_hops_are_the_triples_that_it_never_saw(suite, sample):
    values = {record.id: [value for _, _, value in record.evidences] for record in sample}
    hops = split(suite, "sub-questions")
    assert len({hop.source_id for hop in hops}) == 16 and all(hop.model_written for hop in hops)
    agreeing = [any(value in hop.answer or hop.answer in value for value in values[hop.source_id]) for hop in hops]
    assert sum(agreeing) >= 0.9 * len(hops)
    assert all(hop.answer in hop.sentence(hop.facts[0]) for hop in hops)


def test_every_question_is_rewritten_and_the_rules_own_rewrites_stand(annotated, suite, tmp_path):
    urqa.adversarial(annotated / "dev.json", tmp_path)
    by_rule, rewritten = split(tmp_path, "adversarial"), split(suite, "adversarial")
    sources = {record.id: record for record in free_form()}
    assert 0 < len(by_rule) < len(rewritten) == 16
    assert [record for record in rewritten if not record.model_written] == by_rule
    assert all(record.verified and record.answer != sources[record.id].answer for record in rewritten)


def test_supporting_facts_are_found_and_marked(annotated, suite, sample):
    found = split(suite, "original")[12:]
    assert [set(record.gold) for record in found] == [set(record.gold) for record in sample[20:24]]
    assert read_manifest(suite).splits["original"].model_labelled_support == 4
    plain, helped = (
        urqa.audit_bias(annotated / "dev.json", annotations=each) for each in (None, annotated / "notes.jsonl")
    )
    assert helped.splits[0].position.facts > plain.splits[0].position.facts


def test_the_manifest_the_scores_and_the_report_name_what_a_model_wrote(suite, tmp_path):
    entries = read_manifest(suite).splits
    assert (
        entries["adversarial"].settings["written_by"] == entries["adversarial"].settings["verified_by"] == "strong-llm"
    )
    (tmp_path / "said").mkdir()
    for name in ("original", "adversarial"):
        (tmp_path / "said" / f"{name}.json").write_text(json.dumps({each.id: "no" for each in split(suite, name)}))
    result = urqa.score(suite, tmp_path / "said", out=tmp_path / "run").split("adversarial")
    assert result.model_written == entries["adversarial"].model_written > 0
    assert {"invert", "invert (model-written)", "prune (model-written)"} <= {group.name for group in result.groups}
    page = urqa.report(tmp_path / "run", out=tmp_path / "report.html").path.read_text(encoding="utf-8")
    assert "model-written, model-verified" in page and "written by strong-llm" in page


def test_a_changed_record_is_refused_and_only_it_is_asked_again(annotated, tmp_path):
    records = free_form()
    records[3] = replace(records[3], answer="someone else")
    with pytest.raises(urqa.UrqaError, match=f"{records[3].id}' has changed"):
        urqa.adversarial(records, tmp_path / "suite", annotations=annotated / "notes.jsonl")
    assert not (tmp_path / "suite").exists()
    (tmp_path / "notes.jsonl").write_bytes((annotated / "notes.jsonl").read_bytes())
    done = annotated_in_batches(records, tmp_path / "notes.jsonl", tmp_path / "batch", reply=lambda _: '{"hops": []}')
    assert (done.requests, done.chains) == (1, 15)


def test_annotations_hold_in_another_layout_order_and_subset(annotated, suite, tmp_path):
    rows = read_rows(annotated / "notes.jsonl")
    (tmp_path / "pretty.json").write_text(json.dumps([rows[0], *rows[:0:-1]], indent=2), encoding="utf-16")
    write_records(free_form()[:4:-1], tmp_path / "some.jsonl")
    urqa.adversarial(tmp_path / "some.jsonl", tmp_path / "out", annotations=tmp_path / "pretty.json", format="parquet")
    assert split(tmp_path / "out", "adversarial") == split(suite, "adversarial")[:4:-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "not a file of annotations"),
        (lambda rows: [rows[0] | {"format_version": 2}, *rows[1:]], "newer urqa"),
        (lambda rows: [*rows, rows[1]], "twice"),
        (lambda rows: [rows[0], rows[1] | {"id": "other"}], "none of the input's ids"),
        (lambda rows: [rows[0], rows[1] | {"annotation": {"hops": [{"question": "Who?"}]}}], "damaged"),
        (lambda rows: [rows[0], json.loads(json.dumps(rows[1]).replace('"paragraph": ', '"paragraph": 9'))], "damaged"),
    ],
)
def test_a_faulty_file_is_refused(annotated, tmp_path, change, message):
    (tmp_path / "notes.json").write_text(json.dumps(change(read_rows(annotated / "notes.jsonl"))))
    with pytest.raises(urqa.UrqaError, match=message):
        urqa.adversarial(annotated / "dev.json", tmp_path / "suite", annotations=tmp_path / "notes.json")


def test_nothing_is_asked_where_the_rules_need_no_help(tmp_path):
    done = annotated_in_batches("sample", tmp_path / "notes.json", tmp_path / "batch", reply=lambda _: "I cannot.")
    assert done.skipped["question"][ENOUGH] >= 50 and done.requests <= 10
