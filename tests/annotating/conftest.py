import pytest

from tests.annotating.replay import annotated_in_batches, free_form
from tests.record_files import write_records


@pytest.fixture(scope="session")
def annotated(tmp_path_factory):
    """A folder with the questions as dev.json, and their annotations as notes.jsonl."""
    folder = tmp_path_factory.mktemp("annotated")
    write_records(free_form(), folder / "dev.json")
    annotated_in_batches(folder / "dev.json", folder / "notes.jsonl", folder / "batch")
    return folder
