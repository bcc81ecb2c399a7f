import pytest

from urqa.chains.checks import check_for
from urqa.core.errors import UrqaError
from urqa.text import relations
from urqa.text.relations import Relation, relation_table

RELATIONS_OF_2WIKI = """award received, cause of death, child, composer, country, country of citizenship,
country of origin, creator, date of birth, date of death, director, doctoral advisor, editor, educated at, employer,
father, founded by, has part, inception, manufacturer, mother, occupation, performer, place of birth, place of burial,
place of death, place of detention, presenter, producer, publication date, publisher, sibling, spouse, student of"""


def test_every_relation_of_2wiki_has_a_template():
    assert {relation.strip() for relation in RELATIONS_OF_2WIKI.split(",")} <= set(relation_table())


@pytest.mark.parametrize("relation", relation_table())
def test_every_template_asks_about_its_subject(relation):
    template = relation_table()[relation]
    question = template.ask("Salt Road", "Lund County")
    assert question[0].isupper() and question.endswith("?") and "Salt Road" in question and "#" not in question
    assert template.check is None or not check_for(relation).before.search("")


def test_the_answer_chooses_the_wording():
    assert relation_table()["date of birth"].ask("Ada", "1901") == "In what year was Ada born?"
    located = relation_table()["located in the administrative territorial entity"]
    assert located.ask("Ada", "Lund County") == "In which county is Ada located?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[director", "malformed"),
        ('[director]\nquestoin = "Who made #Subject?"', "questoin"),
        ('[director]\nquestion = "Who made it?"', "#Subject"),
        ('[director]\nquestion = "Who made #Subject?"\nasked_as = "("', "malformed"),
    ],
)
def test_a_slip_in_an_edited_file_is_named(tmp_path, monkeypatch, text, message):
    (tmp_path / "edited.toml").write_text(text, encoding="utf-8")
    monkeypatch.setattr(relations, "RELATIONS_FILE", tmp_path / "edited.toml")
    with pytest.raises(UrqaError, match=message):
        relation_table.__wrapped__()


def test_a_check_that_does_not_exist_is_named(monkeypatch):
    monkeypatch.setitem(relation_table(), "gaffer", Relation("Who lit #Subject?", check="lighting"))
    with pytest.raises(UrqaError, match="'gaffer' has the check 'lighting'"):
        check_for("gaffer")
