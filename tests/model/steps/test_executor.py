import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa_model.steps.executor import execute
from urqa_model.steps.step import Step


def test_each_depth_is_one_batch_and_sees_the_earlier_answers():
    plans = [[Step("a"), Step("b of #1"), Step("#2 or #1")], [], [Step("c")]]
    batches = []

    def answer(turns):
        batches.append([(turn.plan, turn.question, turn.inputs, turn.is_last) for turn in turns])
        return [turn.question.upper() for turn in turns]

    assert execute(plans, answer) == [["A", "B OF A", "B OF A OR A"], [], ["C"]]
    assert batches == [
        [(0, "a", [], False), (2, "c", [], True)],
        [(0, "b of A", ["A"], False)],
        [(0, "B OF A or A", ["B OF A", "A"], True)],
    ]


def test_only_earlier_steps_are_references():
    assert Step("#1 , #10 and the #40 hit").filled([r"\1 #2", *"bcdefghij"]) == r"\1 #2 , j and the #40 hit"
    assert Step("#3 minus #2").references(2) == [1]


def test_a_missing_answer_is_an_error():
    with pytest.raises(ValueError):
        execute([[Step("a")], [Step("b")]], lambda turns: ["only one"])


@given(st.lists(st.lists(st.sampled_from(["x", "#1 y", "#2 #1"]).map(Step), max_size=4), max_size=5))
def test_batching_changes_no_answer(plans):
    def answer(turns):
        return [f"({turn.question})" for turn in turns]

    assert execute(plans, answer) == [execute([plan], answer)[0] for plan in plans]


def test_steps_need_no_torch():
    code = "import sys, urqa_model.steps, urqa_model.readers.stepwise; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
