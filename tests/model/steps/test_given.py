import pytest

from urqa.core.errors import UrqaError
from urqa.core.record import Hop, Record
from urqa_model.steps.given import Decomposition, read_qdmr, steps_from_hops
from urqa_model.steps.step import Step

HEADER = "question_id,question_text,decomposition,operators,split\n"
ROW = "DROP_dev_nfl_1_ab,\"Who, then?\",return the  kicker ;return age of #1,\"['select', 'None']\",dev\n"
TABBED = "DROP_dev_nfl_1_ab\tWho, then?\treturn the kicker ;return age of #1\t['select', 'None']\tdev"


def read(tmp_path, text):
    (path := tmp_path / "qdmr.csv").write_bytes(text.encode())
    return read_qdmr(path)


@pytest.mark.parametrize(
    "text",
    [HEADER + ROW, HEADER.upper().replace(",", "\t") + TABBED, f"\ufeff{HEADER}\n{ROW},,,,\n".replace("\n", "\r\n")],
)
def test_a_row(tmp_path, text):
    steps = (Step("the kicker", "select"), Step("age of #1"))
    assert read(tmp_path, text) == [Decomposition("DROP_dev_nfl_1_ab", "DROP", "nfl_1_ab", "Who, then?", steps)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no decompositions"),
        ("question_id,question\na,b", "lacks the column"),
        (HEADER, "no decompositions"),
        (HEADER + ROW[:-12], "line 2.*truncated"),
        (HEADER + ROW[:40], "line 2.*truncated"),
        (HEADER + ROW + ROW, "line 3.*duplicate"),
        (HEADER + "HOTPOT_test_1,Who?,,,test\n", "test file has no decompositions"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(UrqaError, match=message):
        read(tmp_path, text)


def test_hops_lose_their_answers():
    hops = [Hop("Spring >> author", "Ada Venn", 3), Hop("Where was  #1 born?", "Tarn", 4)]
    record = Record(id="1", question="?", paragraphs=[], hops=hops)
    assert steps_from_hops(record) == (Step("Spring >> author"), Step("Where was #1 born?"))
    assert steps_from_hops(record.blind()) == ()


def test_breaks_dev_file_joins_hotpotqa(data, real):
    rows = read_qdmr(data / "break/high_level_dev.csv")
    ids = {row.source_id for row in rows if row.source == "HOTPOT"}
    assert (len(rows), len(ids)) == (3130, 1382)
    assert ids & {record.id for record in real("hotpotqa/dev_distractor.json")}
