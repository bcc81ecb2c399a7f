import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from urqa.llm.reasoning import split_reasoning
from urqa.llm.replies import Reply, read_reply
from urqa.record import Paragraph, Record
from urqa_model.readers.llm.prompt import Prompt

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
