import pytest

from tests.chains.bridge_records import bridge
from urqa.chains.identity import WRONG_PERSON, may_be_namesake
from urqa.splits.adversarial.prune import prune
from urqa.splits.counterfactual.changing import counterfactual
from urqa.splits.sub_questions import sub_questions

FILM = "Salt Road is a 1950 film directed by Ada Lorn."
SON = "Tim Lorn (1900–1970) was a poet."


@pytest.mark.parametrize(
    ("relation", "text", "person", "namesake"),
    [
        ("director", FILM, "(1901–1980) was a film director.", False),
        ("director", FILM, "(1901–1949) was an actress.", False),
        ("director", FILM, "was a doctor. She is known for Salt Road.", False),
        ("director", FILM, "was a doctor. She directed two shorts.", False),
        ("director", FILM, "(1901–1980) was a sitarist. She was music director of a film studio.", True),
        ("director", FILM, "(1850–1920) was a film director.", True),
        ("director", FILM, "(born 1945) is a film director.", True),
        ("director", "Salt Road was released in 2008.", "(1901–1980) was a director who made Salt Road.", False),
        ("composer", FILM, "(1678–1741) was a composer.", False),
        ("performer", FILM, "(born 1920) is a boxer.", True),
        ("performer", FILM, "(born 1960) is a singer.", True),
        ("founded by", "Salt Road was founded in 1894.", "(1320–1395) was a poet.", True),
        ("mother", SON, "(1875–1950) was a judge.", False),
        ("mother", SON, "was a judge.", False),
        ("mother", SON, "(1930–1990) was a judge.", True),
        ("mother", SON, "(died 1850) was a judge.", True),
        ("child", SON, "(1930–1990) was a judge.", False),
        ("child", SON, "(1875–1950) was a judge.", True),
        ("spouse", SON, "(born 1948) is a judge.", False),
        ("spouse", SON, "(born 1975) is a judge.", True),
    ],
)
def test_a_person_needs_the_trade_and_the_lifetime(relation, text, person, namesake):
    assert may_be_namesake(relation, "Salt Road", text, f"Ada Lorn {person}") == namesake


def test_only_the_first_hop_survives_a_namesake():
    source = bridge(FILM, biography=["Ada Lorn (3 May 1901 – 9 June 1980) was a curler."])
    assert prune(source).verified
    assert [hop.hop for hop in sub_questions(source)] == [1]
    assert counterfactual(source, 1).reason == WRONG_PERSON
