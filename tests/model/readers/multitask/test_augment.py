import pytest
from msgspec.structs import replace

from urqa.chains.comparisons.verdict import check_comparison
from urqa.edit.rearrange import with_paragraphs
from urqa.formats.health import has_dangling_fact
from urqa.text.tokens import has_words, paragraph_name, words
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.distractors import with_distractors
from urqa_model.readers.multitask.augment.forms import Forms
from urqa_model.readers.multitask.augment.links import LinkQuestions
from urqa_model.readers.multitask.augment.swaps import Swaps
from urqa_model.readers.multitask.augment.triples import TripleQuestions


@pytest.fixture(scope="module", params=["sample", "real"])
def records(request):
    data = request.getfixturevalue(request.param)
    return data if request.param == "sample" else data("2wiki/train.json")


@pytest.fixture(scope="module")
def made(records):
    ask = TripleQuestions(records)
    return [ask(Dice(0, str(number))) for number in range(400)]


def test_new_questions_have_their_evidence_in_their_supporting_sentences(made):
    for record in made:
        for fact, (_, _, object) in zip(record.facts, record.evidences, strict=True):
            assert has_words(object, record.sentence(fact))
    assert {len(record.facts) for record in made} == {2, 4}
    assert {"yes", "no"} < {record.answer for record in made}


def test_new_comparisons_pass_the_toolkits_own_check(made):
    """The check parses the question's wording, which the generator never does."""
    verdicts = [(check_comparison(record), record) for record in made]
    assert [record.question for verdict, record in verdicts if verdict and verdict.contradicted] == []
    assert sum(bool(verdict and verdict.verified) for verdict, _ in verdicts) > 100


def test_new_questions_have_two_hops_and_only_the_training_questions_words(made, records):
    known = {word for record in records for word in words(record.question)}
    for record in made:
        titles = {word for paragraph in record.paragraphs for word in words(paragraph.title.title())}
        assert set(words(record.question)) <= known | titles
        assert len({paragraph_name(record.paragraphs[at].title) for at in record.gold}) >= 2


def test_link_questions_hide_the_second_paragraphs_name_and_the_answer(records):
    ask = LinkQuestions(records)
    made = [ask(Dice(0, str(number))) for number in range(200)]
    for record in made:
        first, second = map(record.sentence, record.facts)
        assert has_words(paragraph_name(record.facts[1].title), first)
        assert has_words(record.answer, f"{first} {second}")
        assert not has_words(record.answer, record.question)
        assert not has_words(paragraph_name(record.facts[1].title), record.question)
    assert len({record.question for record in made}) > 80


def test_swaps_change_the_text_and_keep_the_labels(records):
    swap, changed = Swaps(records), 0
    for record in (each for each in records[:200] if not has_dangling_fact(each)):
        swapped = swap(record, Dice(0, record.id))
        assert swapped == swap(record, Dice(0, record.id))
        changed += swapped.question != record.question
        assert [len(each.sentences) for each in swapped.paragraphs] == [
            len(each.sentences) for each in record.paragraphs
        ]
        for fact, same in zip(record.facts, swapped.facts, strict=True):
            assert same.title == swapped.paragraphs[same.paragraph].title
            assert has_words(swapped.answer, swapped.sentence(same)) == has_words(record.answer, record.sentence(fact))
    assert changed > 5


def test_distractors_are_whole_paragraphs_and_move_the_labels(sample):
    record = with_paragraphs(sample[0], sample[0].gold)
    longer = [with_distractors(record, sample[0].paragraphs, sample, Dice(0, str(number))) for number in range(400)]
    known = [paragraph for each in sample for paragraph in each.paragraphs]
    for each in longer:
        assert all(paragraph in known for paragraph in each.paragraphs)
        assert list(map(each.sentence, each.facts)) == list(map(record.sentence, record.facts))
    assert max(each.gold[-1] for each in longer) > 10


def test_a_form_is_learnt_however_the_question_capitalises_its_subjects(sample):
    plain, shouted = Forms(), Forms()
    for record in sample:
        plain.learn(record)
        shouted.learn(replace(record, question=record.question.title()))
    assert sum(map(len, shouted.comparisons.values())) == sum(map(len, plain.comparisons.values())) > 10
