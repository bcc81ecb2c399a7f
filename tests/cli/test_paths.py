import json
import os
import shutil
import sys

import pytest

import urqa
from urqa.runtime.files import RESOURCES


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_paths_that_are_not_utf8(tmp_path, cli, sample):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    odd = shutil.copy(RESOURCES / "sample.json", folder / os.fsdecode(b"d\xe9v.json"))
    gold = shutil.copy(odd, folder / "dev.json")
    said = folder / "said.json"
    said.write_text(json.dumps({record.id: record.answer for record in sample}), encoding="utf-8")

    assert json.loads(cli("urqa-data", "score", odd, said, "--json").stdout)["splits"][0]["scores"]["em"] == 100
    assert json.loads(cli("urqa-data", "audit-bias", odd, "--json").stdout)["splits"][0]["name"] == "d?v"
    urqa.score(gold, said, out=folder / "run")
    assert urqa.read_run(folder / "run").gold() == str(gold)
    assert urqa.report(folder / "run", out=folder / "page.html").path.is_file()


def test_a_suite_given_as_input_is_told_which_file_to_name(tmp_path):
    urqa.probe("sample", tmp_path, sets=["gold-only"])
    with pytest.raises(urqa.UrqaError, match=r"such as .*original\.json"):
        urqa.debias(tmp_path, tmp_path)
