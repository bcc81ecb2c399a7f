"""`score` on the files that people really have. The folders of tests/cases are model-written."""

import json
from pathlib import Path

import datasets
import pandas as pd
import pytest
from msgspec.structs import replace

import urqa
from tests.record_files import write_records
from urqa import UrqaError, read_records, score
from urqa.formats.official import official_row
from urqa.suites.manifest import find_splits

CASES = Path(__file__).parents[1] / "cases"


def case(name, stem):
    return next((CASES / name).glob(f"{stem}.*"), None) or case(name, "pred")


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="said.jsonl"):
        text = json.dumps(rows) if isinstance(rows, dict) else "".join(json.dumps(row) + "\n" for row in rows)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def rows(sample):
    return json.loads(json.dumps([official_row(record) for record in sample]))


def scores(*arguments, **options):
    return score(*arguments, **options).splits[0].scores


def half_right(at, row):
    return row["answer"] if at % 2 else "Nowhere"


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "json-encoded-cells": {"sp_em": 100},
        "hotpot-under-paragraphs": {"f1": 50},
        "flashrag-musique": {"sp_f1": 100, "em": 100},
        "think-in-prediction-file": {"em": 100},
        "paragraph-lists-by-id": {"sp_f1": 100, "em": None},
        "gold-under-answers": {"em": 50},
        "evidence-as-strings": {"em": 50},
        "wrapped-results": {"em": 50},
        "no-id-predictions": {"em": 50},
        "longbench-predictions": {"em": 50},
        "ircot-ground-truth": {"em": 50},
        "verl-rows": {"em": 50},
        "openai-batch-output": {"em": 50},
    }.items(),
)
def test_cases_score_rightly(name, expected):
    assert scores(case(name, "gold"), case(name, "pred")).items() >= expected.items()


def test_cases_build_rightly(tmp_path):
    def built(name):
        urqa.probe(case(name, "gold"), tmp_path / name, sets=["gold-only", "sub-questions"])
        urqa.debias(case(name, "gold"), tmp_path / name, sets=["add2"], seeds=[1])
        return {split: read_records(path)[0] for split, path in find_splits(tmp_path / name).items()}

    assert built("json-encoded-cells")["original"].paragraphs[2] == urqa.Paragraph(
        "Dunmere", ["Dunmere is a market town on the river Osk.", "It has two bridges."]
    )
    assert built("hotpot-under-paragraphs")["add2.seed1"].level == "hard"
    assert built("flashrag-musique")["gold-only"].paragraph_ids == [0, 2]
    assert len(built("paragraphs-under-ctxs")["add2.seed1"].paragraphs) == 3
    by_title = built("hops-by-title")
    assert [hop.paragraph for hop in by_title["gold-only"].hops] == [0, 1]
    assert by_title["sub-questions"].answer == "Marra Teskin"
    written = json.loads((tmp_path / "hops-by-title/add2.seed1.json").read_bytes())[0]
    assert (
        written["question_decomposition"]
        == json.loads(case("hops-by-title", "gold").read_bytes())[0]["question_decomposition"]
    )


@pytest.mark.parametrize("key", ["model_output", "completion", "result", "refined_answer", "Final", "raw"])
@pytest.mark.parametrize("kept", [None, ("_id", "question", "answer"), ("_id", "answer")])
def test_a_log_is_never_scored_on_its_gold_labels(rows, saved, key, kept):
    log = saved([{k: row[k] for k in kept or row} | {key: half_right(at, row)} for at, row in enumerate(rows)])
    with pytest.raises(UrqaError, match=f"(?s)--answer-key.*\n  {key}: 'Nowhere'"):
        score("sample", log)
    found = scores("sample", log, answer_key=key)
    assert (found["em"], found["sp_em"], found["evi_em"]) == (50, None, None)


def test_other_shapes_of_a_gold_copy(rows, saved, cli):
    ids = [row["_id"] for row in rows]
    wrong = dict.fromkeys(ids, "Nowhere")
    gold = {row["_id"]: row["answer"] for row in rows}
    shapes = [
        rows,
        {"answer": gold, "model_output": wrong},
        {id: {"answer": gold[id], "run": {"text": "Nowhere"}} for id in ids},
        [{"id": id, "answer": gold[id].lower(), "samples": ["Nowhere"]} for id in ids],
        [{"id": id, "output": gold[id], "generation": "Nowhere"} for id in ids],
        [{"id": id, "pred": gold[id], "prediction": "Nowhere"} for id in ids],
        [{"id": id, "answer": "Nowhere", "response": gold[id]} for id in ids],
    ]
    for shape in shapes:
        with pytest.raises(UrqaError, match="--answer-key"):
            score("sample", saved(shape))
    assert scores("sample", saved({"answer": gold, "prediction": wrong}))["em"] == 0
    done = cli("urqa-data", "score", case("gold-echo", "gold"), case("gold-echo", "pred"), status=1)
    assert "thoughts: ['So the answer is: Tarn.']" in done.stderr and not done.stdout


@pytest.mark.parametrize("beside", [{}, {"seconds": 1.5}, {"gold_answer": "answer"}, {"question": "question"}])
def test_a_perfect_system_still_scores_100(rows, saved, beside):
    log = [{"id": row["_id"], "answer": row["answer"]} | {k: row.get(v, v) for k, v in beside.items()} for row in rows]
    assert scores("sample", saved(log))["em"] == 100


def test_gold_support_beside_the_systems_answer_is_not_scored(rows, saved):
    results = score(
        "sample", saved([row | {"answer": half_right(at, row), "model": "m"} for at, row in enumerate(rows)])
    )
    assert (results.splits[0].scores["em"], results.splits[0].scores["sp_em"]) == (50, None)
    assert "'supporting_facts' repeats the gold" in results.splits[0].notes[0]
    own = saved([row | {"sp": row["supporting_facts"][:1]} for row in rows])
    assert scores("sample", own, answer_key="none").items() >= {"em": None, "sp_prec": 100}.items()


def test_rows_are_matched_by_question_where_ids_are_absent_or_misleading(rows, saved):
    gold = saved([row | {"_id": str(at)} for at, row in enumerate(rows)], "gold.jsonl")
    said = [{"query": row["question"].lower(), "pred": row["answer"]} for row in rows[::-1]]
    assert scores(gold, saved(said))["em"] == 100
    assert scores(gold, saved([row | {"id": at} for at, row in enumerate(said)]))["em"] == 100
    assert scores(gold, saved({row["question"]: row["answer"] for row in rows}))["em"] == 100
    with pytest.raises(UrqaError, match="the gold's ids, but other questions"):
        score(gold, saved([{"id": at, "question": f"Who is {at}?", "pred": "x"} for at in range(9)]))
    twice = saved([rows[0], rows[0] | {"_id": "other"}], "gold.jsonl")
    with pytest.raises(UrqaError, match="2 records with the question"):
        score(twice, saved([{"question": rows[0]["question"], "pred": "x"}]))


def test_rows_with_neither_id_nor_question_need_the_gold_answers_in_order(saved):
    rows = [{"answers": ["Tam"], "pred": "Tam"}, {"answers": ["Vel"], "pred": "Vel"}]
    with pytest.raises(UrqaError, match="no id and no question"):
        score(saved(rows, "gold.jsonl"), saved(rows[::-1]))


def test_a_subset_scores_only_the_predicted_questions(rows, saved, cli):
    said = saved({row["_id"]: row["answer"] for row in rows[:15]})
    assert scores("sample", said)["em"] == 25
    results = json.loads(cli("urqa-data", "score", "sample", said, "--subset", "--json").stdout)
    assert (results["splits"][0]["n"], results["splits"][0]["scores"]["em"]) == (15, 100)
    assert "questions:predicted" in results["signature"]


@pytest.mark.parametrize("id", ["7", "5a8c7595554299585d9e36b6"])
@pytest.mark.parametrize("key", ["golden_answers", "answers", "answer"])
def test_every_listed_answer_counts_unless_a_scorer_is_named(saved, tmp_path, id, key):
    row = {"id": id, "question": "Where?", key: ["United States", "USA"], "context": [["T", ["It is there."]]]}
    gold, said = saved([row], "gold.jsonl"), saved({id: "USA"})
    results = score(gold, said)
    assert results.splits[0].scores["em"] == 100 and ("the generic scorer" in results.notes[0]) == (id == "7")
    named = score(gold, said, dataset="HotpotQA")
    assert named.splits[0].scores["em"] == 0 and "HotpotQA's scorer, because --dataset" in named.notes[0]
    urqa.debias(gold, tmp_path / "suite", seeds=[1])
    assert scores(tmp_path / "suite/add2.seed1.json", said)["em"] == 100


def test_raw_replies_score_as_they_do_from_an_endpoint(sample, saved):
    def reply(record):
        cited = ", ".join(f"[{fact.paragraph + 1}.{fact.sentence + 1}]" for fact in record.facts)
        return f"<think>Hm.</think>Answer: {record.answer}\nSupport: {cited}"

    found = scores("sample", saved([{"id": record.id, "response": reply(record)} for record in sample]))
    assert (found["em"], found["sp_em"]) == (100, 100)


def test_failed_requests_of_a_batch_are_not_wrong_answers(sample, saved, cli):
    def row(at, record):
        choice = {"message": {"content": record.answer}, "finish_reason": "content_filter" if at == 1 else "stop"}
        response = {"status_code": 200, "body": {"choices": [choice]}} if at else None
        return {
            "id": f"batch_{at}",
            "custom_id": record.id,
            "response": response,
            "error": None if at else {"message": "expired"},
        }

    done = cli("urqa-data", "score", "sample", saved([row(*each) for each in enumerate(sample)]), "--json", status=1)
    (split,) = json.loads(done.stdout)["splits"]
    assert (split["n"], split["failed"], split["scores"]["em"]) == (58, 2, 100) and "expired" in done.stdout


@pytest.mark.parametrize("way", ["parquet", "disk", "memory", "json", "pandas", "slice"])
def test_what_datasets_saves_reads_as_the_source(sample, tmp_path, way):
    def retitled(record):
        names = {p.title: new for p, new in zip(record.paragraphs, ["1984", "null", 'A "B"/é'], strict=False)}
        paragraphs = [replace(p, title=names.get(p.title, p.title)) for p in record.paragraphs]
        return replace(
            record, paragraphs=paragraphs, facts=[replace(f, title=names.get(f.title, f.title)) for f in record.facts]
        )

    records, out = list(map(retitled, sample[:10])), tmp_path / "out"
    write_records(records, tmp_path / "in/test.json")
    loaded = datasets.load_dataset("json", data_files=str(tmp_path / "in/test.json"), split="train", cache_dir=tmp_path)
    if way in ("parquet", "pandas"):
        loaded.to_parquet(out)
    if way == "pandas":
        pd.read_parquet(out).to_json(out, orient="records", lines=True)
    if way in ("disk", "json"):
        (loaded.save_to_disk if way == "disk" else loaded.to_json)(out)
    source = {"memory": loaded, "slice": f"hf:{tmp_path / 'in'}:test[:4]"}.get(way, out)
    assert read_records(source) == (records[:4] if way == "slice" else records)


def test_no_paragraphs_names_the_keys_found_and_wanted(saved, tmp_path):
    with pytest.raises(UrqaError, match=r"other keys are 'page'.*'context', 'contexts', 'paragraphs'"):
        urqa.debias(saved([{"question": "Who?", "answer": "Tam", "page": "Tam is."}]), tmp_path / "suite")


def test_official_files_open_as_cp1252(sample, tmp_path):
    urqa.build([replace(record, question=f"Ż {record.question}") for record in sample], tmp_path, seeds=[1])
    for path in find_splits(tmp_path).values():
        assert json.loads(path.read_text("cp1252")) == json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize("dataset", ["hotpotqa", "2wikimultihopqa", "musique"])
@pytest.mark.parametrize("system", ["ircot", "nor"])
def test_real_ircot_outputs_score_about_as_their_authors_found(data, dataset, system):
    folder = data / "outputs/ircot" / dataset
    theirs = json.loads((folder / f"{system}_evaluation_metrics.json").read_bytes())
    # They use DROP's normalisation, which differs on hyphens and numbers.
    ours = scores(folder / "ground_truth.json", folder / f"{system}_prediction.json")
    assert ours["em"] == pytest.approx(100 * theirs["em"], abs=0.61)


def test_real_logs(data):
    flashrag = data / "outputs/flashrag_intermediate_data.json"
    theirs = [row["output"]["metric_score"]["em"] for row in json.loads(flashrag.read_bytes())]
    assert scores(flashrag, flashrag)["em"] == pytest.approx(100 * sum(theirs) / len(theirs))
    search = data / "outputs/search_r1_hotpotqa.jsonl"
    assert 0 < scores(search, search)["em"] < 100
    beam = scores(data / "musique/sample.jsonl", data / "outputs/beam_retrieval_musique.json", subset=True)
    assert beam["em"] is None and 70 < beam["sp_f1"] < 100


def test_a_log_inside_the_run_that_the_report_could_not_read_is_refused(rows, saved, tmp_path):
    (tmp_path / "predictions").mkdir()
    log = saved([row | {"result": "x"} for row in rows], "predictions/sample.jsonl")
    with pytest.raises(UrqaError, match="Move it out"):
        score("sample", log, answer_key="result", out=tmp_path)


def test_a_slice_is_named_after_its_split():
    assert list(find_splits("hf:owner/name:distractor:validation[:10]")) == ["validation"]
