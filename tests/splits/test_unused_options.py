import pytest

from urqa import UrqaError, debias


@pytest.mark.parametrize(
    ("command", "sets", "option", "message"),
    [
        (debias, ["balanced"], {"sentences": "own.txt"}, "--sentences has no effect on balanced.*add-unrelated, add2"),
        (debias, ["add-related"], {"sentences": "own.txt"}, "--sentences has no effect"),
        (debias, ["balanced", "add-unrelated"], {"templates": "own"}, "--templates has no effect.*: add-related, add2"),
        (debias, ["add-unrelated"], {"ner": "spacy:en_core_web_sm"}, "--ner has no effect"),
    ],
)
def test_an_option_that_no_chosen_set_uses_is_refused(tmp_path, command, sets, option, message):
    with pytest.raises(UrqaError, match=message):
        command("sample", tmp_path / "suite", sets=sets, **option)
    assert not (tmp_path / "suite").exists()


def test_one_set_that_uses_the_option_is_enough(tmp_path):
    sentence = "one two three four five six seven eight nine ten eleven twelve"
    (tmp_path / "own.txt").write_text(sentence)
    debias("sample", tmp_path / "suite", sets=["balanced", "add2"], seeds=[1], sentences=tmp_path / "own.txt")
    assert sentence in (tmp_path / "suite/add2.seed1.json").read_text(encoding="utf-8")
