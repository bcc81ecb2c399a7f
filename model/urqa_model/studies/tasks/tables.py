"""The study as tables of text."""

from collections.abc import Sequence

from urqa.core import Table
from urqa_model.studies.tasks.design import LABELS
from urqa_model.studies.tasks.results import Contrast, Figure, TableRow, TaskStudy

# Each table's title, and what it calls a row's `part`.
_TABLES = {
    1: ("questions", ""),
    2: ("scores on the original dev set", "Task"),
    3: ("drops on the debiased sets (%)", ""),
    4: ("the adversarial set", ""),
    5: ("BPB's contrast sets", ""),
    6: ("right answers and right triples on the adversarial set", ""),
    7: ("beside other systems", "Task"),
    8: ("drops for each seed of the debiased sets (%)", "Time"),
    9: ("by question type", "Type"),
}
_MEASURES = {
    "em": "EM",
    "f1": "F1",
    "em_drop": "EM drop",
    "f1_drop": "F1 drop",
    "sp_em_drop": "Sentence EM drop",
    "records": "Ours",
    "answers": "Right answer",
    "entities": "Right triples",
    "both": "Both",
    "both_share": "Both, % of right triples",
}
_COUNTS = ("records", "answers", "entities", "both")
_TEST_HEADER = ["Test", "Questions", "Difference", "Paper", "p"]
_NONE = "-"


def verdict_table(study: TaskStudy) -> Table:
    rows = [[each.claim, each.verdict, each.rule, *_test_cells(each.test)] for each in study.findings]
    return Table("Findings", ["Claim", "Verdict", "Because", *_TEST_HEADER], rows, left=4)


def paper_table(study: TaskStudy, number: int) -> Table:
    """One of tables 1 to 9. One that is unavailable holds just the reason."""
    title, part = _TABLES[number]
    title = f"Table {number}: {title}"
    if number in study.unavailable:
        return Table(title, ["Unavailable"], [[study.unavailable[number]]])
    rows = [row for row in study.rows if row.table == number]
    labels = {
        "Split": [row.split for row in rows],
        part: [row.part for row in rows],
        "Setting": [LABELS.get(row.setting, row.setting) for row in rows],
    }
    labels = {name: column for name, column in labels.items() if any(column)}
    measures = [measure for measure in _MEASURES if any(measure in row.figures for row in rows)]
    header = [*labels, *(heading for measure in measures for heading in (_MEASURES[measure], "Paper"))]
    cells = [[*names, *_figure_cells(row, measures)] for row, *names in zip(rows, *labels.values(), strict=True)]
    return Table(title, header, cells, left=len(labels))


def study_tables(study: TaskStudy) -> list[Table]:
    """The verdicts, the paper's tables, the paired tests and the trainings."""
    trainings = [
        [
            LABELS[each.setting],
            ", ".join(f"{name} {count:,}" for name, count in each.records.items()),
            f"{each.device} {each.precision}",
            *(f"{number:,}" for number in (each.seed, each.epochs, each.steps)),
        ]
        for each in study.trainings
    ]
    return [
        verdict_table(study),
        *(paper_table(study, number) for number in _TABLES),
        Table("Paired tests", _TEST_HEADER, [_test_cells(test) for test in study.tests]),
        Table("Trainings", ["Setting", "Records", "Device", "Seed", "Epochs", "Steps"], trainings, left=3),
    ]


def _figure_cells(row: TableRow, measures: Sequence[str]) -> list[str]:
    figures = ((row.figures.get(measure, Figure()), measure in _COUNTS) for measure in measures)
    return [cell for figure, count in figures for cell in _cells(figure, count=count)]


def _test_cells(test: Contrast | None) -> list[str]:
    if test is None:
        return [""] * len(_TEST_HEADER)
    return [test.name, f"{test.n:,}", *_cells(test.figure), _NONE if test.p is None else f"{test.p:.3f}"]


def _cells(figure: Figure, *, count: bool = False) -> tuple[str, str]:
    """Ours has one decimal, which is all that its interval warrants. The paper's has the two that it prints."""
    ours, paper = (",.0f", ",.0f") if count else ("z.1f", "z.2f")
    value = _NONE if figure.value is None else format(figure.value, ours)
    if figure.interval:
        value += f" [{figure.interval[0]:{ours}}, {figure.interval[1]:{ours}}]"
    return value, _NONE if figure.published is None else format(figure.published, paper)
