import json

import urqa


def test_a_suite_built_from_a_derived_split_pairs_with_its_own_original(tmp_path):
    urqa.probe("sample", tmp_path / "first", sets=["sub-questions"])
    hops = tmp_path / "first" / "sub-questions.json"
    urqa.debias(hops, tmp_path / "suite", sets=["add2"], seeds=[1])
    answers = {row["_id"]: row["answer"] for row in json.loads(hops.read_bytes())}
    (said := tmp_path / "said").mkdir()
    (said / "original.json").write_text(json.dumps(answers), encoding="utf-8")
    (said / "add2.seed1.json").write_text(json.dumps(dict.fromkeys(answers, "wrong")), encoding="utf-8")

    split = urqa.score(tmp_path / "suite", said, out=tmp_path / "run").split("add2.seed1")

    assert split.paired == len(answers)
    assert split.drops["em"].relative == 100
    assert any(group.by == "audit" for group in split.groups)
    assert urqa.report(tmp_path / "run", out=tmp_path / "page.html").flips_shown == len(answers)


def test_a_run_reads_back_twins_that_were_scored_where_they_lay(tmp_path):
    paragraphs = [{"idx": 0, "title": "Vel", "paragraph_text": "Tam built Vel.", "is_supporting": True}]
    question = {"id": "2hop__1_2", "question": "Who built Vel?", "answer": "Tam", "paragraphs": paragraphs}
    rows = [{"id": "2hop__1_2", "predicted_answer": answer} for answer in ("Nobody", "Tam")]
    (tmp_path / "predictions").mkdir()
    (tmp_path / "predictions" / "original.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")

    urqa.score([question | {"answerable": answerable} for answerable in (False, True)], tmp_path, out=tmp_path)

    said = urqa.read_run(tmp_path).predictions("original")
    assert (said["2hop__1_2"].answer, said["2hop__1_2#unanswerable"].answer) == ("Tam", "Nobody")
