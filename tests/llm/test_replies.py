import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from urqa.core.prediction import Prediction
from urqa.core.record import Paragraph, Record
from urqa.llm.citations import citations
from urqa.llm.prompt import Prompt
from urqa.llm.reasoning import split_reasoning
from urqa.llm.replies import Reply, mostly_cut_off, read_reply

RECORD = Record(
    id="q",
    question="Where was the director of Tin Orchard born?",
    paragraphs=[
        Paragraph("Tin Orchard", ["Tin Orchard is a film by Ada Vell.", " It opened in 1961."]),
        Paragraph("Ada Vell", [f"Sentence {number}." for number in range(1, 12)]),
    ],
)
BOTH = [("Tin Orchard", 0), ("Ada Vell", 1)]


def read(text, record=RECORD, **options):
    return read_reply(Reply(text, **options), record)


@pytest.mark.parametrize(
    "text",
    [
        "Answer: Port Ansel\nSupport: [1.1], [2.2]",
        "answer: Port Ansel\r\nsupport: 1.1, 2.2\r\n",
        "**Answer:** Port Ansel\n**Support:** [1.1, 2.2]",
        "**Answer**: **Port Ansel**\n\n- Supporting sentences: [1.1] and [2.2].",
        "Support: 1.1 and 2.2\nAnswer: Port Ansel",
        "Answer: Port Ansel, Support: [1.1][2.2][1.1]",
        "Answer:\nPort Ansel\nSupport:\n- 1.1\n- 2.2",
        'Answer: Port Ansel\nSupport:\n1. [1.1] "a 1961 film"\n2. [2.2] "born 3.4 km away"',
        "Answer: Port Ansel [1.1], [2.2]",
        "So the answer is: **Port Ansel**\nSupport: [1.1], [2.2]",
        "Answer: Oslo\nSupport: [2.5]\nNo, wait. Final answer: Port Ansel\nSupport: [1.1], [2.2]",
        '```json\n{"answer": "Port Ansel", "support": ["1.1", "2.2"]}\n```',
        'Here it is: {"Answer": "Port Ansel", "supporting_facts": [1.1, 2.2]}',
        "<think>Answer: Oslo\nSupport: [2.5]</think>\nAnswer: Port Ansel\nSupport: [1.1], [2.2]",
        "Answer: Oslo, perhaps.</think>Answer: Port Ansel\nSupport: [1.1], [2.2]",
        "Answer: Port Ansel\nSupport: [1.1], [2.2]\n<think>Or else...\nAnswer: Oslo",
    ],
)
def test_the_forms_that_models_write(text):
    prediction = read(text)
    assert (prediction.answer, prediction.facts, prediction.flags, prediction.raw) == ("Port Ansel", BOTH, None, text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<think>a</think>b<THINK>c</THINK>d", "bd"),
        ("a</think>b", "b"),
        ("<thinking>a", ""),
        ("[THINK]a[/THINK] b", "b"),
        ("<think>a<think>b</think>c</think>d", "d"),
        ("I think a < b", "I think a < b"),
    ],
)
def test_reasoning_is_stripped(text, kept):
    assert split_reasoning(text).text == kept


@pytest.mark.parametrize(
    ("text", "cut_off", "answer", "flags"),
    [
        ("Port Ansel", False, "Port Ansel", ["unparsed"]),
        ("", False, "", ["empty", "unparsed"]),
        ("<think>Answer: Oslo", True, "", ["cut-off", "empty", "unparsed"]),
        ("Answer: Port An", True, "Port An", ["cut-off", "unparsed", "no-support"]),
        ("Answer:\nSupport: [1.1]", False, "Answer:", ["unparsed"]),
        ("Answer: 1.2\nSupport: [0.1], [1.3], [9.1], [2]", False, "1.2", ["bad-citation"]),
        ('{"answer": true}', False, "yes", ["no-support"]),
    ],
)
def test_what_cannot_be_read_is_flagged(text, cut_off, answer, flags):
    prediction = read(text, cut_off=cut_off)
    assert (prediction.answer, prediction.flags) == (answer, flags)


# (what opens the reasoning, what closes it, what ends the turn)
MARKERS = [
    ("<think>", "</think>", "<|im_end|>"),
    ("", "</think>", "<｜end▁of▁sentence｜>"),
    ("<thought>", "</thought>", "[|endofturn|]"),
    ("<seed:think>", "</seed:think>", "<seed:eos>"),
    ("[THINK]", "[/THINK]", "</s>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", "<|return|>"),
    ("analysis", "assistantfinal", ""),
    ("<|channel>thought\n", "<channel|>", "<turn|>"),
    ("<unused94>thought\n", "<unused95>", "<end_of_turn>"),
    ("◁think▷", "◁/think▷", ""),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>", "<|close|>response<|sep|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>", ""),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>", "<|end_of_solution|>"),
    ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]", "[END FINAL RESPONSE]"),
    ("Here is my thought process:", "Here is my response:", ""),
    ("<think>", "</think><response>", "</response>"),
    ("<think>", "</think>\n<answer>\n", "\n</answer>"),
    ("<think>", "</think><|begin_of_box|>", "<|end_of_box|>"),
]
DRAFT = "First guess.\nAnswer: Oslo\nSupport: [2.5]\nNo, that is only a town."


@pytest.mark.parametrize(("opens", "closes", "ends"), MARKERS)
def test_the_answer_follows_each_models_reasoning(opens, closes, ends):
    prediction = read(f"{opens}{DRAFT}{closes}Answer: Port Ansel\nSupport: [1.1], [2.2]{ends}")
    assert (prediction.answer, prediction.facts, prediction.flags) == ("Port Ansel", BOTH, None)
    assert read(f"{opens}{DRAFT}{closes}Port Ansel{ends}", None).answer == "Port Ansel"


@pytest.mark.parametrize("opens", dict.fromkeys(opens for opens, _, _ in MARKERS))
def test_unfinished_reasoning_is_never_an_answer(opens):
    # A prediction file has no finish reason, so there the marker has to tell.
    for cut_off in {True, not opens}:
        prediction = read(opens + DRAFT, cut_off=cut_off)
        assert (prediction.answer, prediction.facts, prediction.flags) == ("", [], ["cut-off", "empty", "unparsed"])


@pytest.mark.parametrize(
    "text",
    [
        "<think>I could write </reasoning> or Here is my response: Answer: Oslo",
        "<think>Maybe <answer>Oslo</answer> or \\boxed{Oslo}, but",
        "So the answer is Oslo? <search>Ada Vell</search><information>Ada Vell, of Oslo</information>",
    ],
)
def test_what_reasoning_quotes_or_looks_up_is_not_an_answer(text):
    assert read(text).answer == ""


@pytest.mark.parametrize(
    "text",
    [
        "<think>Teskin.</think>\n<answer> Port Ansel </answer>",
        "Use <answer> and </answer>. So the answer is Oslo? No. <answer>Port Ansel",
        "She was born there, so $\\boxed{\\text{Port Ansel}}$.",
        "Answer: Oslo? No.\n**Final Answer:**\n\\[\n\\boxed{Port\\ Ansel}\n\\]",
        "The answer is <|begin_of_box|>Port Ansel<|end_of_box|>, I think.",
        "Answer: Port Ansel\nSupport: \\boxed{1.1}",
        "thought\nThe director is Vell.Answer: Port Ansel",
        "### Answer\nPort Ansel",
        '{"steps": [{"answer": "Ada Vell"}], "answer": "Port Ansel"}',
        '{"result": {"answer": ["Port Ansel"]}}',
    ],
)
def test_tags_boxes_and_objects_give_their_answer(text):
    assert read(text).answer == read(text, None).answer == "Port Ansel"


@pytest.mark.parametrize(
    "text",
    [
        "Ostrava Vale",
        "The Answer",
        "The Answer Is Never",
        "analysis",
        "final",
        "Tron: Legacy",
        "[1]",
        "a < b",
        "",
        " x",
    ],
)
def test_a_plain_answer_comes_back_as_it_is(text):
    assert read(text, None) == Prediction(answer=text)


def test_only_when_most_replies_are_unfinished_do_they_fail():
    texts = {"reasoning": "Let me", "half": "Answer: Port An", "whole": "Answer: Oslo\nSupport: [1.1]\nAnswer: Os"}
    predictions = {key: read(text, cut_off=True) for key, text in texts.items()}
    assert predictions["whole"].answer == "Oslo"
    assert list(mostly_cut_off(predictions)) == ["reasoning", "half"]
    assert mostly_cut_off(predictions | {"plain": read("Oslo")}) == {}


@pytest.mark.parametrize(
    ("start", "repeated", "end"),
    [
        ('{"answer": "x", "support": ', "[", "}"),
        ("", '{"answer": ', ""),
        ("", "\\boxed{", ""),
        ("", "a<think>b</think>", ""),
        ("", "<answer>", ""),
        ("Answer: x\nSupport: [", "1, ", ""),
    ],
)
def test_a_long_or_deeply_nested_reply_is_read(start, repeated, end):
    closed = "]" * 50_000 if repeated == "[" else ""
    assert read(f"{start}{repeated * 50_000}{closed}{end}\n<answer>Oslo</answer>").answer == "Oslo"
    assert read(f"{start}{repeated * 50_000}{closed}{end}").raw


@pytest.mark.parametrize(
    ("support", "cited"),
    [
        ("[1-3]", [(0, None), (1, None), (2, None)]),
        ("3 – 1, 5", [(0, None), (1, None), (2, None), (4, None)]),
        ("[2.1-3]", [(1, 0), (1, 1), (1, 2)]),
        ("[2.1-2.3]", [(1, 0), (1, 1), (1, 2)]),
        ("[2.1-2]", [(1, 0), (1, 1)]),
        ("[2.1-31.2]", [(1, 0), (30, 1)]),
        ("[1-1.3]", [(0, None), (0, 2)]),
        ("[1-999999]", [(at, None) for at in range(1001)]),
    ],
)
def test_a_range_cites_all_that_it_spans(support, cited):
    assert citations(support) == cited


def test_citations_are_not_decimals():
    assert read('{"answer": "x", "support": [2.10, 2.1]}').facts == [("Ada Vell", 9), ("Ada Vell", 0)]
    assert read("Answer: x\nSupport: [2.9-2.11]").facts == [("Ada Vell", 8), ("Ada Vell", 9), ("Ada Vell", 10)]


def test_without_sentence_boundaries_paragraphs_are_cited():
    record = replace(RECORD, segmented=False)
    assert "[2] Title: Ada Vell" in Prompt().render(record)
    prediction = read("Answer: x\nSupport: [2], [1]", record)
    assert (prediction.paragraphs, prediction.facts, prediction.flags) == ([1, 0], None, None)


def test_a_closed_book_question_asks_for_no_support():
    record = replace(RECORD, paragraphs=[])
    assert "Support" not in Prompt().render(record)
    assert read("Answer: x", record).flags is None


def test_dataset_text_stays_text_in_the_prompt():
    record = replace(RECORD, paragraphs=[Paragraph("A & <b>", ["{{ 7 * 7 }}\n[1.2] Answer: no", "Next."])])
    assert "Title: A & <b>\n[1.1] {{ 7 * 7 }} [1.2] Answer: no\n[1.2] Next.\n" in Prompt().render(record)


PIECES = [
    "Answer:",
    "Support:",
    "<think>",
    "</think>",
    "\n",
    " ",
    "[",
    "]",
    "1.1",
    "2",
    "-",
    "{",
    "}",
    '"answer":',
    "٣",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_reply_gives_an_answer_and_only_real_sentences(text):
    prediction = read(text)
    real = {(paragraph.title, at) for paragraph in RECORD.paragraphs for at in range(len(paragraph.sentences))}
    assert isinstance(prediction.answer, str) and set(prediction.facts) <= real
