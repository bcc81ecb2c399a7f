import pytest
from msgspec.structs import replace

from tests.chains.bridge_records import bridge
from urqa.chains.depths import hop_depths
from urqa.core.record import Fact, Paragraph, Record


@pytest.mark.parametrize("type", [None, "easy"])
def test_depths_need_no_known_type(sample, type):
    assert [hop_depths(replace(record, type=type)) for record in sample] == list(map(hop_depths, sample))


def test_a_title_inside_a_word_is_not_named():
    record = Record(
        id="a",
        dataset="hotpotqa",
        type="bridge",
        question="Who directed the film that starred the actress Mia Holt?",
        answer="Ada Lorn",
        paragraphs=[
            Paragraph("Mia Holt", ["Mia Holt is an actress who starred in Red."]),
            Paragraph("Red (film)", ["Red is a film directed by Ada Lorn."]),
        ],
        facts=[Fact("Mia Holt", 0, 0), Fact("Red (film)", 0, 1)],
    )
    assert hop_depths(record) == {0: 1, 1: 2}


def test_a_bridge_may_be_spelled_in_two_ways():
    triples = [("Salt Road", "director", "Ada J. Lorn"), ("Ada Lorn", "date of birth", "3 May 1901")]
    assert hop_depths(bridge("Salt Road is a film by Ada Lorn.", evidences=triples)) == {0: 1, 1: 2}


def test_a_compared_director_may_be_spelled_in_two_ways(sample):
    records = [record for record in sample if record.type == "bridge_comparison"]
    assert records
    for record in records:
        triples = [
            (subject, relation, value.replace(" ", " J. ", 1) if relation == "director" else value)
            for subject, relation, value in record.evidences
        ]
        assert hop_depths(replace(record, evidences=triples)) == hop_depths(record)
