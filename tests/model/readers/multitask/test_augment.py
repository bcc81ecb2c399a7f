import pytest
from msgspec.structs import replace

from urqa.chains.comparisons.verdict import check_comparison
from urqa.core.record import Paragraph, Record
from urqa.edit.rearrange import with_paragraphs
from urqa.formats.health import has_dangling_fact
from urqa.text.dates import parse_date
from urqa.text.names import name_tokens
from urqa.text.tokens import has_words, paragraph_name, words
from urqa_model.readers.multitask.augment.comparisons import DRILLS, ComparisonQuestions
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.distractors import with_distractors, with_full_contexts
from urqa_model.readers.multitask.augment.forms import Forms
from urqa_model.readers.multitask.augment.harvest import harvest
from urqa_model.readers.multitask.augment.links import LinkQuestions
from urqa_model.readers.multitask.augment.makers import learn_forms
from urqa_model.readers.multitask.augment.pairs import PairQuestions
from urqa_model.readers.multitask.augment.pool import StatementPool
from urqa_model.readers.multitask.augment.swaps import Swaps
from urqa_model.readers.multitask.augment.triples import BridgeQuestions


@pytest.fixture(scope="module", params=["sample", "real"])
def records(request):
    data = request.getfixturevalue(request.param)
    return data if request.param == "sample" else data("2wiki/train.json")


@pytest.fixture(scope="module")
def pool(records):
    return StatementPool(records)


@pytest.fixture(scope="module")
def made(records, pool):
    forms = learn_forms(records, pool, inversions=False)
    kinds = BridgeQuestions(forms, pool), ComparisonQuestions(forms, pool)
    return [ask(Dice(0, str(number))) for ask in kinds for number in range(200)]


def test_new_questions_have_their_evidence_in_their_supporting_sentences(made):
    for record in made:
        for subject, _, object in record.evidences:
            own = [fact for fact in record.facts if name_tokens(fact.title) & name_tokens(subject)]
            assert any(has_words(object, record.sentence(fact)) for fact in own)
    assert {len(record.evidences) for record in made} == {2, 4}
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


def about(**texts):
    paragraphs = [Paragraph(title.replace("_", " "), text.split("|")) for title, text in texts.items()]
    return Record(id="a", question="?", paragraphs=paragraphs)


@pytest.mark.parametrize("lesson", DRILLS)
def test_drills_and_inversions_have_the_answer_that_the_toolkit_computes(records, pool, lesson):
    ask = ComparisonQuestions(learn_forms(records, pool, inversions=True), pool, lesson)
    verdicts = [check_comparison(ask(Dice(0, str(number)))) for number in range(150)]
    assert not any(verdict.contradicted for verdict in verdicts if verdict)
    assert {verdict.comparison.operator for verdict in verdicts if verdict and verdict.verified} == set(lesson.asks)


def test_the_first_drills_are_short_and_far_apart(records, pool):
    ask = ComparisonQuestions(learn_forms(records, pool, inversions=False), pool, DRILLS[0])
    for record in (ask(Dice(0, str(number))) for number in range(100)):
        first, second = (parse_date(value).year for _, _, value in record.evidences)
        assert abs(first - second) >= 15
        assert [len(paragraph.sentences) for paragraph in record.paragraphs] == [1, 1]


def test_rules_read_the_subjects_own_relatives_and_nobody_elses():
    record = about(
        Ada_Lorn="Ada Lorn (3 May 1900 – 1 June 1970) was a Danish painter.|She was born in Aarhus, the daughter of "
        "Ivo Lorn and his wife Mette Vik.|She married Bo Holm, the son of Nils Holm.|Her uncle's brother was the "
        "husband of Mia Holm."
    )
    assert {each.relation: each.object for each in harvest([record])} == {
        "date of birth": "3 May 1900",
        "date of death": "1 June 1970",
        "country of citizenship": "Danish",
        "place of birth": "Aarhus",
        "father": "Ivo Lorn",
        "mother": "Mette Vik",
        "spouse": "Bo Holm",
    }


def test_pair_questions_have_the_answer_that_both_paragraphs_give():
    ask = PairQuestions(
        [
            about(
                Ada_Lorn="Ada Lorn (born 1950) is a Danish painter.|She lives on a boat.",
                Bo_Vik="Bo Vik (born 1960) is a Swedish painter.",
                Kai_Holm="Kai Holm (born 1970) is a Danish chemist.",
            )
        ]
    )
    made = [record for number in range(300) if (record := ask(Dice(0, str(number))))]
    for record in made:
        said = [word for word in ("danish", "swedish", "painter", "chemist", "boat") if word in record.question.lower()]
        fitting = [each.title for each in record.paragraphs if all(word in each.text.lower() for word in said)]
        if record.answer in ("yes", "no"):
            assert (record.answer == "yes") == (len(fitting) == 2)
        else:
            assert [record.answer] == (fitting if said else ["painter"])
    assert {record.answer for record in made} == {"yes", "no", "painter", "Ada Lorn", "Bo Vik", "Kai Holm"}


def asked_of_both(one, other):
    """The yes-or-no questions on two people of one country, with their answers."""
    leads = {"Ann_Lee": f"Ann Lee (born 1950) is a Danish {one}.", "Bo_Ray": f"Bo Ray (born 1960) is a Danish {other}."}
    ask = PairQuestions([about(**leads)])
    made = filter(None, (ask(Dice(0, str(number))) for number in range(100)))
    return {(each.question.split()[-1].rstrip("?"), each.answer) for each in made if each.answer in ("yes", "no")}


@pytest.mark.parametrize(
    ("general", "kind"),
    [
        ("artist", "painter"),
        ("performer", "singer"),
        ("musician", "violinist"),
        ("scientist", "astronomer"),
        ("athlete", "sprinter"),
        ("ruler", "emperor"),
    ],
)
def test_nobody_is_denied_a_general_noun(general, kind):
    asked = asked_of_both(general, kind)
    assert ("Danish", "yes") in asked and (f"{general}s", "no") not in asked


@pytest.mark.parametrize(("noun", "plural"), [("wife", "wives"), ("child", "children"), ("monarch", "monarchs")])
def test_irregular_plurals(noun, plural):
    assert asked_of_both(noun, noun) == {("Danish", "yes"), (plural, "yes")}


def test_a_known_given_name_tells_a_mother_who_stands_first():
    record = about(
        Ada_Lorn="Ada Lorn (born 1900) was a Danish painter.|She was the daughter of Mary Vik and John Lorn."
    )
    found = {each.relation: each.object for each in harvest([record])}
    assert (found["mother"], found["father"]) == ("Mary Vik", "John Lorn")


def test_only_a_context_of_gold_paragraphs_is_filled_and_never_with_its_answer(sample):
    bridge = next(record for record in sample if record.type == "compositional")
    bare = with_paragraphs(bridge, bridge.gold)
    filled, *others = with_full_contexts([bare, *sample])
    assert others == sample
    assert (filled.paragraphs[:2], filled.facts, len(filled.paragraphs)) == (bare.paragraphs, bare.facts, 20)
    assert len({each.title for each in filled.paragraphs}) == 20
    assert not any(has_words(bare.answer, each.text) for each in filled.paragraphs[2:])
