from msgspec.structs import replace

from urqa.core.record import Hop, Paragraph, Record
from urqa.formats.hashing import records_hash


def test_records_keep_the_hash_that_the_first_release_stored():
    """If a new field breaks this, list it in `urqa.hashing`. Stored trainings and runs depend on the hash."""
    first = Record(id="a", question="Who?", paragraphs=[Paragraph("T", ["S."])], answer="x", hops=[Hop("Q?", "x", 0)])
    second = replace(first, id="b", hops=None)
    assert records_hash([first, second]) == "d976d248dd949c3a3b832286617800ad"
    assert records_hash([replace(second, aliases_count=True)]) != records_hash([second])
