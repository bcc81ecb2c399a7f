import ast
import json

import pytest
from msgspec.structs import replace

import urqa


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_the_chosen_splits_get_the_users_prompt(cli, sample, tmp_path):
    urqa.debias(sample[:3], tmp_path / "suite", sets=["add2", "balanced"], seeds=[1])
    (tmp_path / "mine.jinja").write_text("Say: {{ question }}")
    options = ["--out=tasks", "--for=lm-eval", "--split=add2", "--prompt=mine.jinja", "--json"]
    written = json.loads(cli("urqa-data", "export", "suite", *options, cwd=tmp_path).stdout)
    assert [split["task"] for split in written["splits"].values()] == ["urqa_original", "urqa_add2_seed1"]
    assert [row["prompt"] for row in rows(tmp_path / "tasks/urqa_add2_seed1.jsonl")] == [
        f"Say: {record.question}" for record in sample[:3]
    ]


def test_a_prompt_cannot_show_a_label(sample, tmp_path):
    (prompt := tmp_path / "mine.jinja").write_text("{{ question }} {{ paragraphs }}")
    marked = replace(
        sample[0], id="SECRET", answer="SECRET", facts=None, paragraphs=[urqa.Paragraph("T", ["S."], {"a": "SECRET"})]
    )
    urqa.export([marked], tmp_path / "tasks", "inspect", prompt=prompt)
    assert "SECRET" not in rows(tmp_path / "tasks/urqa_original.jsonl")[0]["prompt"]


def test_any_names_of_splits_give_distinct_tasks_and_stay_text(sample, tmp_path):
    names = ["a-b", "a_b", "ü'); {{ 1 }} #"]
    splits = [urqa.Split(name=name, kind="probe", when="", keeps=(), make=lambda r, seed: [r]) for name in names]
    urqa.write_splits(sample[:1], tmp_path / "suite", splits)
    urqa.export(tmp_path / "suite", tmp_path / "tasks", "inspect")
    tasks = ast.parse((tmp_path / "tasks/tasks.py").read_bytes()).body[-3:]
    assert [task.decorator_list[0].keywords[0].value.value for task in tasks] == names
    assert len({task.name for task in tasks}) == 3


def test_unlabelled_questions_are_counted_or_refused(sample, tmp_path):
    unlabelled = replace(sample[0], answer=None)
    written = urqa.export([unlabelled, sample[1]], tmp_path / "some", "lm-eval")
    assert written.splits["original"].left_out == {"no gold answer": 1}
    with pytest.raises(urqa.UrqaError, match="no gold answer"):
        urqa.export([unlabelled], tmp_path / "none", "lm-eval")
    assert not (tmp_path / "none").exists()


def test_a_folder_is_renewed_but_never_mixed(sample, tmp_path):
    urqa.probe(sample[:2], suite := tmp_path / "suite", sets=["closed-book"], format="jsonl")
    for _ in range(2):
        urqa.export(suite, tmp_path / "tasks", "lm-eval")
    card = (suite / "README.md").read_bytes()
    for out, target, splits in ((tmp_path / "tasks", "lm-eval", ["original"]), (suite, "chat", [])):
        with pytest.raises(urqa.UrqaError, match="Choose another --out"):
            urqa.export(suite, out, target, splits=splits)
    assert (suite / "README.md").read_bytes() == card
