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
