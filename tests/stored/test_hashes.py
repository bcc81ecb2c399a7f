from msgspec.structs import replace

from urqa.core.record import Hop, Paragraph, Record
from urqa.formats.hashing import records_hash


def test_records_keep_the_hash_that_the_first_release_stored():
    """If a new field breaks this, list it in formats/hashing.py. Stored trainings and runs depend on the hash."""
    first = Record(id="a", question="Who?", paragraphs=[Paragraph("T", ["S."])], answer="x", hops=[Hop("Q?", "x", 0)])
    second = replace(first, id="b", hops=None)
    assert records_hash([first, second]) == "d976d248dd949c3a3b832286617800ad"
    assert records_hash([replace(second, aliases_count=True)]) != records_hash([second])


def test_a_derived_record_keeps_its_hash_although_its_provenance_has_left_extra():
    record = Record(id="a", question="Who?", paragraphs=[], hop=1, hop_count=2, extra={"own": 3})
    assert records_hash([record]) == "4ff143abdcd72d1ad325ea2e9baf3419"
