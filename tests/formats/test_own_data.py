"""A user's own questions: named columns, workbooks, raw passages, and support given as text."""

import csv
import datetime
import json

import openpyxl
import pytest

import urqa
from urqa import Fact, Mapped, UrqaError, read_records
from urqa.audits.position import audit_position
from urqa.formats.labels import read_labels
from urqa.formats.mapping import with_columns
from urqa.suites.manifest import find_splits

FIRM = "Norr Ltd. makes clocks. It was founded by Dr. Ada Venn."
ADA = "Ada Venn was a smith. She liked maps. She died on February 26, 1903 in Lund."
LAKE = "Vel is a lake. It is deep."
ASK = "Where did the founder of Norr die?"
HEADER = ["No", "Prompt", "Gold", "Name A", "Text A", "Name B", "Text B", "Name C", "Text C", "Proof"]
ROW = [
    7,
    ASK,
    "Lund",
    "Norr",
    FIRM,
    None,
    None,
    "Ada Venn",
    ADA,
    "It was founded by Dr. Ada Venn; she died on February",
]
COLUMNS = {
    "id": "No",
    "question": "Prompt",
    "answer": "Gold",
    "title": ["Name A", "Name B", "Name C"],
    "context": ["Text A", "Text B", "Text C"],
    "supporting_sentences": "Proof",
}


def saved(path, *rows, **sheets):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, own in (sheets or {"Sheet": rows}).items():
            sheet = book.create_sheet(name)
            for row in own:
                sheet.append(row)
        book.save(path)
    elif path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    else:
        path.write_text(json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]))
    return path


def own(**fields):
    return read_records([{"question": ASK, "answer": "Lund", "context": [FIRM, LAKE, ADA]} | fields])[0]


def as_sheet(sample, path, *, titles, support):
    """The sample as a user would keep it, and the columns that say so."""
    rows = [["Prompt", "Gold", "Proof", *(f"{kind} {at}" for at in range(10) for kind in ("Name", "Text"))]]
    for record in sample:
        quoted = [record.sentence(fact) for fact in record.facts]
        proof = quoted if support == "sentences" else [record.paragraphs[at].text for at in record.gold]
        cells = [cell for each in record.paragraphs for cell in (each.title, each.text)]
        rows.append([record.question, record.answer, "\n".join(proof), *cells, *[None] * (20 - len(cells))])
    columns = {"title": [f"Name {at}" for at in range(10)]} if titles else {}
    columns |= {f"supporting_{support}": "Proof"} if support else {}
    texts = [f"Text {at}" for at in range(10)]
    return Mapped(saved(path, *rows), question="Prompt", answer="Gold", context=texts, **columns)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_each_kind_of_file_gives_the_same_record(tmp_path, suffix):
    (record,) = read_records(Mapped(saved(tmp_path / f"quiz.{suffix}", HEADER, ROW), **COLUMNS))
    assert (record.id, record.question, record.answer, record.extra) == ("7", ASK, "Lund", {})
    assert record.paragraphs[0] == urqa.Paragraph(
        "Norr", ["Norr Ltd. makes clocks.", " It was founded by Dr. Ada Venn."]
    )
    assert record.facts == [Fact("Norr", 1, 0), Fact("Ada Venn", 2, 1)]


def test_nested_keys_reach_through_objects_and_lists(tmp_path):
    docs = [{"name": "Vel", "body": LAKE, "gold": False}, {"name": "Ada", "body": ADA, "gold": True}]
    row = {"q": {"text": ASK, "lang": "en"}, "labels": [{"value": "Lund"}, {"value": 1984.0}], "docs": docs}
    (path := tmp_path / "nested.json").write_text(json.dumps({"version": 2, "items": [row]}))
    columns = {"context": "docs.body", "title": "docs.name", "supporting_passages": "docs.gold"}
    (record,) = read_records(Mapped(path, question="q.text", answer="labels.value", **columns))
    assert (record.question, record.answer, record.answer_aliases) == (ASK, "Lund", ["1984"])
    assert (record.facts, record.extra) == ([Fact("Ada", None, 1)], {"q": {"lang": "en"}})
    assert read_records(Mapped(path, question="q.text", answer="labels.1.value"))[0].answer == "1984"
    with pytest.raises(UrqaError, match=r"no column 'docs.text'.*'docs.body'"):
        read_records(Mapped(path, question="q.text", context="docs.text"))


def test_a_table_that_pandas_saved_by_columns(tmp_path):
    (path := tmp_path / "frame.json").write_text(json.dumps({"Q": {"0": ASK, "1": "Who?"}, "A": {"0": "x", "1": "y"}}))
    assert [record.answer for record in read_records(Mapped(path, question="Q", answer="A"))] == ["x", "y"]


def test_a_named_column_replaces_the_usual_one_even_where_it_is_empty(tmp_path):
    path = saved(
        tmp_path / "log.csv", ["question", "answer", "gold_answer", "Truth"], ["A?", *"abc"], ["B?", *"ab", ""]
    )
    source = Mapped(path, answer="Truth")
    assert [record.answer for record in read_records(source)] == ["c", None]
    assert read_labels(source).hash != read_labels(Mapped(path, answer="answer")).hash


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
@pytest.mark.parametrize("options", [[], ["question=Frage"], ["question=Prompt", "answer=Truth"]])
def test_errors_list_the_columns_and_name_the_option(tmp_path, suffix, options):
    with pytest.raises(UrqaError, match=r"(?is)(?=.*--column).*'prompt', 'gold'"):
        read_records(with_columns(saved(tmp_path / f"quiz.{suffix}", HEADER, ROW), options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["Prompt"], "not FIELD=KEY"),
        (["Prompt=question"], "no field called 'prompt'"),
        (["question="], "lacks the name"),
        (["question=A", "question=B"], "given twice"),
        (["sheet=One"], "not a workbook"),
    ],
)
def test_faulty_options(options, message):
    with pytest.raises(UrqaError, match=message):
        read_records(with_columns("sample", options))


@pytest.mark.parametrize(
    ("cell", "passage", "answer"),
    [
        (1984, ADA, "1984"),
        (0.1 + 0.2, ADA, "0.3"),
        ("007", ADA, "007"),
        (True, ADA, "yes"),
        (datetime.time(9, 30), ADA, "09:30"),
        (datetime.date(1903, 2, 26), ADA, "February 26, 1903"),
        (datetime.datetime(1903, 2, 26), LAKE, "26 February 1903"),
        (datetime.date(1990, 5, 1), "It opened in May 1990.", "May 1990"),
    ],
)
def test_answers_that_excel_does_not_keep_as_text(tmp_path, cell, passage, answer):
    rows = ["Quiz 3"], [], [None, "Question", "Answer", "Context"], [None, ASK, cell, passage]
    (record,) = read_records(saved(tmp_path / "quiz.xlsx", *rows))
    assert (record.answer, type(record.answer)) == (answer, str)
    if isinstance(cell, datetime.date):
        assert cell.isoformat()[:10] in record.answer_aliases


def test_several_sheets_are_ambiguous_only_if_several_hold_questions(tmp_path):
    dev, notes = [["question", "answer"], ["A?", "a"]], [["id", "note"], [1, "Checked"]]
    assert read_records(saved(tmp_path / "one.xlsx", Notes=notes, Empty=[], Dev=dev))[0].answer == "a"
    path = saved(tmp_path / "two.xlsx", Dev=dev, Test=[dev[0], ["B?", "b"]])
    with pytest.raises(UrqaError, match=r"'Dev', 'Test'.*--column sheet=NAME"):
        read_records(path)
    assert read_records(Mapped(path, sheet="test"))[0].answer == "b"
    with pytest.raises(UrqaError, match="Its sheets are 'Dev', 'Test'"):
        read_records(Mapped(path, sheet="Train"))


def test_merged_cells_error_cells_and_a_damaged_workbook(tmp_path):
    path = saved(tmp_path / "quiz.xlsx", ["question", "answer", "context"], ["A?", "a", LAKE], ["B?", "b"])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("C2:C3")
    book.save(path)
    assert [record.paragraphs[0].text for record in read_records(path)] == [LAKE, LAKE]
    book.active["B3"] = "#N/A"
    book.save(path)
    with pytest.raises(UrqaError, match="row 3: 'answer' holds the error #N/A"):
        read_records(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(UrqaError, match="cannot be opened as a workbook"):
        read_records(path)


def test_blank_lines_divide_one_cell_unless_it_has_one_title():
    cell = f"{FIRM}\n\n{ADA}"
    assert [each.text for each in own(context=cell).paragraphs] == [FIRM, ADA]
    assert [each.title for each in own(context=cell, title="Norr; Ada").paragraphs] == ["Norr", "Ada"]
    assert [(each.title, len(each.sentences)) for each in own(context=cell, title="Norr").paragraphs] == [("Norr", 5)]


@pytest.mark.parametrize(
    ("fields", "places"),
    [
        ({}, None),
        ({"title": ["Norr", "Vel", "Venn, Ada"], "supporting_passages": "norr | Venn, Ada"}, [(0, None), (2, None)]),
        ({"supporting_passages": json.dumps([ADA, FIRM])}, [(2, None), (0, None)]),
        ({"supporting_paragraphs": [2]}, [(2, None)]),
        ({"supporting_sentences": "It was founded by Dr. Ada Venn. She liked maps."}, [(0, 1), (2, 1)]),
        ({"supporting_sentences": "liked maps. She died"}, [(2, 1), (2, 2)]),
        ({"supporting_paragraphs": [2], "supporting_sentences": "She liked maps."}, [(2, 1)]),
        ({"supporting_passages": [FIRM, ADA], "supporting_sentences": "She liked maps."}, [(0, None), (2, None)]),
    ],
)
def test_support_is_as_fine_as_it_was_given(fields, places):
    facts = own(**fields).facts
    assert (facts and [(fact.paragraph, fact.sentence) for fact in facts]) == places


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"supporting_sentences": "She liked maps.\nShe hated boats."}, "'She hated boats.' in .* no supporting"),
        ({"supporting_sentences": "It is deep.", "context": [LAKE, "Orn is a bay. It is deep."]}, "fits 2 places"),
        ({"supporting_passages": "1, 3"}, "count from 0 or from 1"),
        ({"supporting_passages": "Lund"}, "no passage's title"),
        ({"supporting_passages": "A", "title": ["A", "A", "B"]}, "fits 2 places"),
    ],
)
def test_support_that_names_no_one_place_is_refused(fields, message):
    with pytest.raises(UrqaError, match=f"row 1: .*{message}"):
        own(**fields)


@pytest.mark.parametrize("fields", [{"id": "2hop__1_2"}, {"dataset": "hotpotqa"}, {"segmented": False}])
def test_known_datasets_and_stored_suites_keep_whole_passages(fields):
    record = own(**fields)
    assert (record.segmented, record.paragraphs[0].sentences) == (False, [FIRM])


def test_splitting_does_not_change_a_made_up_id():
    assert own().id == own(segmented=False).id


@pytest.mark.parametrize(("titles", "format"), [(True, "official"), (False, "official"), (False, "parquet")])
def test_quoted_sentences_stay_the_supporting_ones_in_every_split(sample, tmp_path, titles, format):
    source = as_sheet(sample, tmp_path / "quiz.xlsx", titles=titles, support="sentences")
    urqa.debias(source, tmp_path / "suite", sets=["add2", "balanced"], seeds=[1], format=format)
    urqa.probe(source, tmp_path / "suite", sets=["gold-last"])
    wanted = [[record.sentence(fact).strip() for fact in record.facts] for record in sample]
    for path in find_splits(tmp_path / "suite").values():
        records = read_records(path)
        assert [[record.sentence(fact).strip() for fact in record.facts] for record in records] == wanted
        labels = read_labels(path, trusted=True).labels
        assert [label.support for label in labels] == [None if titles else record.gold for record in records]
        assert all(record.blind().segmented == titles for record in records)
    original, add2, balanced, _ = urqa.audit_bias(tmp_path / "suite").splits
    assert original.position.first_sentence_share == audit_position(sample).first_sentence_share
    assert add2.position.first_sentence_share == 0
    assert balanced.position.above_chance < original.position.above_chance / 2


@pytest.mark.parametrize("support", ["passages", None])
def test_without_sentence_labels_the_audit_goes_by_answers_and_no_label_is_made(sample, tmp_path, support):
    source = as_sheet(sample, tmp_path / "quiz.csv", titles=True, support=support)
    audit = urqa.build(source, tmp_path / "suite", seeds=[1]).audit
    assert audit.position.basis == "answer sentences"
    assert 0 < audit.position.checked < len(sample)
    assert any("the sentence which holds the answer" in note for note in audit.notes)
    for path in find_splits(tmp_path / "suite").values():
        assert all(fact.sentence is None for record in read_records(path) for fact in record.facts or ())
    said = {
        record.key: urqa.Prediction(answer=record.answer, facts=[(fact.title, 0) for fact in record.facts or ()])
        for record in read_records(source)
    }
    scores = urqa.score(source, said).splits[0].scores
    assert (scores["em"], scores.get("sp_em"), scores.get("para_em")) == (100, None, support and 100)


def test_the_answer_stands_in_only_where_one_sentence_has_it_and_nothing_is_labelled():
    unlabelled = [own(), own(answer="Ada Venn"), own(answer="yes"), own(answer="clocks")]
    position = audit_position(unlabelled)
    assert (position.basis, position.checked, position.first_sentence_share) == ("answer sentences", 2, 50)
    position = audit_position([*unlabelled, own(supporting_sentences="She liked maps.")])
    assert (position.basis, position.checked, position.first_sentence_share) == ("supporting facts", 1, 0)


@pytest.mark.parametrize("command", ["build", "debias", "adversarial", "probe", "audit-bias", "annotate"])
def test_every_command_takes_the_option(cli, tmp_path, command):
    path = saved(tmp_path / "quiz.csv", ["Q", "A", "Text"], [ASK, "Lund", "Ada died in Lund"])
    more = ["--model", "m", "--batch", tmp_path / "batch"] if command == "annotate" else []
    columns = [f"--column={option}" for option in ("question=Q", "answer=A", "context=Text")]
    cli("urqa-data", command, path, "--out", tmp_path / "out", *more, *columns)
    assert any(file != path and file.is_file() for file in tmp_path.rglob("*"))


def test_a_suite_takes_no_columns_and_unread_columns_are_pointed_out(tmp_path, caplog):
    urqa.debias(saved(tmp_path / "q.csv", ["question", "Truth", "context"], [ASK, "Lund", ADA]), tmp_path / "suite")
    assert "'truth' holds it, add --column answer=KEY" in caplog.text
    with pytest.raises(UrqaError, match="Leave out --column"):
        urqa.audit_bias(Mapped(tmp_path / "suite", answer="Truth"))
