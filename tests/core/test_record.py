import pytest

from urqa import Record


@pytest.mark.parametrize(
    "labels",
    [
        {"id": "3hop1__1_2_3", "type": "3hop1"},
        {"id": "2hop__1_2"},
        {"id": "5a8c_hop2", "source_id": "5a8c"},
        {"id": "5a8c_drop1", "source_id": "5a8c"},
        {"id": "Comparison-7", "type": "comparison"},
        {"id": "hard_7", "level": "hard"},
    ],
)
def test_a_blind_id_tells_no_label(labels):
    blind = Record(question="?", paragraphs=[], **labels).blind()
    assert set(blind.id) <= set("0123456789abcdef") and len(blind.id) == 24
    assert blind.blind() == blind


def test_an_id_that_tells_nothing_is_kept(sample):
    assert [record.blind().id for record in sample] == [record.id for record in sample]
