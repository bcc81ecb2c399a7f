import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa.core.record import Paragraph
from urqa.text.relations import relation_table
from urqa_model.readers.stepwise.grammar import grammar
from urqa_model.readers.stepwise.linking import Page
from urqa_model.readers.stepwise.planning import Planner
from urqa_model.readers.stepwise.plans import CompareStep, ReadStep

TITLES = [
    "Grey Tide", "Salt or Smoke (1951 film)", "Ada Venn", "Otto Brandt", "Place of birth", "The Father of Spring",
    "Spring", "Why Wait?", "Tarn, Upper Vale", "Rust and Rain", "The Miller's Wife",
]  # fmt: skip
PAGES = [Page(Paragraph(title, [])) for title in TITLES]


def describe(question):
    """A plan in short: 'Grey Tide > director > date of birth', with a comparison's test after its sides."""
    plan = Planner(PAGES).plan(question)
    if plan is None:
        return None
    chains = []
    for step in plan:
        if isinstance(step, ReadStep):
            start = TITLES[step.page] if step.after is None else chains[step.after]
            chains.append(f"{start} > {'|'.join(step.relations)}")
    if isinstance(plan[-1], CompareStep):
        first, second = (chains[side[-1]] for side in plan[-1].sides)
        return f"{first} {'is ' * (plan[-1].options is None)}{plan[-1].test} {second}"
    return chains[-1]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who directed Grey Tide?", "Grey Tide > director"),
        ("who was the film \"Grey Tide\" directed by", "Grey Tide > director"),
        ("Who is Ada Venn's father?", "Ada Venn > father"),
        ("Whom did Ada Venn marry?", "Ada Venn > spouse"),
        ("When is the director of film Grey Tide 's birthday?", "Grey Tide > director > date of birth"),
        ("Who is the director of Grey Tide's wife?", "Grey Tide > director > spouse"),
        ("What is the place of birth of Ada Venn's father?", "Ada Venn > father > place of birth"),
        ("In which city was the person who directed Grey Tide born?", "Grey Tide > director > place of birth"),
        ("Which country the composer of song Spring is from?", "Spring > composer > country of origin"),
        ("Which award the performer of song Spring won?", "Spring > performer > award received"),
        ("Who is the founder of the company that published Spring?", "Spring > publisher > founded by"),
        ("Where was the place of detention of Ada Venn’s mother?", "Ada Venn > mother > place of detention"),
        ("Who is the maternal grandfather of Ada Venn?", "Ada Venn > mother > father"),
        ("Who is Ada Venn's uncle?", "Ada Venn > father|mother > brother"),
        ("Why did the stepfather of Spring's author die?", "Spring > author > mother > spouse > cause of death"),
        # Titles that look like parts of a question.
        ("Who directed The Father Of Spring?", "The Father of Spring > director"),
        ("Who directed The Miller'S Wife?", "The Miller's Wife > director"),
        ("Who is the director of film Why Wait??", "Why Wait? > director"),
        ("Who directed Why Wait?", "Why Wait? > director"),
        ("Who directed Grey Tide (1931 film)?", "Grey Tide > director"),
        ("Who directed Salt or Smoke?", "Salt or Smoke (1951 film) > director"),
    ],
)  # fmt: skip
def test_chains(question, expected):
    assert describe(question) == expected


@pytest.mark.parametrize(
    ("question", "relation", "test"),
    [
        ("Who was born first, Ada Venn or Otto Brandt?", "date of birth", "lowest"),
        ("Who was born later out of Ada Venn and Otto Brandt?", "date of birth", "highest"),
        ("Was Ada Venn or Otto Brandt born more recently?", "date of birth", "highest"),
        ("Between Ada Venn and Otto Brandt, who is younger?", "beginning", "highest"),
        ("Which of Ada Venn and Otto Brandt died last?", "date of death", "highest"),
        ("Who lived longer: Ada Venn or Otto Brandt?", "date of death", "highest"),
        ("Who had a shorter life, Ada Venn or Otto Brandt?", "date of death", "lowest"),
        ("Was Ada Venn born before Otto Brandt?", "date of birth", "is lowest"),
        ("Did Ada Venn live longer than Otto Brandt?", "date of death", "is highest"),
        ("Does Ada Venn have the same nationality as Otto Brandt?", "country of citizenship", "is same"),
        ("Do Ada Venn and Otto Brandt have different nationalities?", "country of citizenship", "is different"),
        ("Are Ada Venn and Otto Brandt both from the same country?", "country of origin", "is same"),
        ("Are Ada Venn and Otto Brandt from different countries?", "country of origin", "is different"),
        (
            "Are the two hill forts, Ada Venn and Otto Brandt, located in different countries?",
            "country",
            "is different",
        ),
        ("Were both Ada Venn and Otto Brandt, born in the same place?", "place of birth", "is same"),
        ("Do Ada Venn and Otto Brandt have the same father?", "father", "is same"),
    ],
)
def test_comparisons(question, relation, test):
    assert describe(question) == f"Ada Venn > {relation} {test} Otto Brandt > {relation}"


@pytest.mark.parametrize(
    ("question", "relation", "test"),
    [
        ("Which film has the director who died first, {} or {}?", "date of death", "lowest"),
        ("Which film whose director is younger, {} or {}?", "beginning", "highest"),
        ("Which film's director was born later, {} or {}?", "date of birth", "highest"),
        ("Which film has the director who is older than the other, {} or {}? ", "beginning", "lowest"),
        ("Whose director died later, {} or {}?", "date of death", "highest"),
        ("Which movie has the older director, {} or {}?", "beginning", "lowest"),
        ("Do both films: {} and {} have the directors from the same country?", "country of origin", "is same"),
        ("Do both {} and {} films have directors from different countries?", "country of origin", "is different"),
        ("Are the directors of both films {} and {} from the same country?", "country of origin", "is same"),
        ("Are director of film {} and director of film {} from the same country?", "country of origin", "is same"),
    ],
)  # fmt: skip
def test_comparisons_through_a_hop(question, relation, test):
    first, second = "Salt or Smoke (1951 film)", "Rust and Rain"
    expected = f"{first} > director > {relation} {test} {second} > director > {relation}"
    assert describe(question.format(first, second)) == expected


def test_options_keep_the_questions_spelling():
    plan = Planner(PAGES).plan("Which one was established first, Tarn, Upper Vale or Salt Or Smoke (1951 Film)?")
    assert plan[-1].options == ("Tarn, Upper Vale", "Salt Or Smoke (1951 Film)")


@pytest.mark.parametrize(
    "question",
    [
        "",
        "Who is Ada Venn?",
        "Where is Ada Venn's father?",
        "In which city is Ada Venn's father?",
        "Who directed Blue Harvest?",
        "When was the singer who toured with Ada Venn born?",
        "When was Ada Venn's dentist born?",
        "Who has more children, Ada Venn or Otto Brandt?",
        "Who was not born first, Ada Venn or Otto Brandt?",
        "Who was born first, Ada Venn, Otto Brandt or Spring?",
    ],
)
def test_what_the_rules_do_not_cover_has_no_plan(question):
    assert describe(question) is None


@pytest.mark.parametrize("relation", sorted(grammar().relations.keys() & relation_table().keys()))
def test_every_pruned_wording_is_one_hop(relation):
    template = relation_table()[relation]
    for wording in [template.question, *(wording for _, wording in template.when)]:
        (hop,) = Planner(PAGES).plan(wording.replace("#Subject", "Ada Venn"))
        assert hop.relations[0].startswith(relation)


@given(
    st.lists(st.sampled_from([*TITLES, "who", "is", "the", "of", "father", "'s", "or", "and", "born first", ",", "#1"]))
)
def test_steps_only_refer_backwards(parts):
    for position, step in enumerate(Planner(PAGES).plan(" ".join(["Who is", *parts])) or ()):
        if isinstance(step, ReadStep):
            assert (step.page is None) != (step.after is None)
            assert step.after is None or step.after < position


def test_real_training_questions_start_from_their_gold_paragraphs(real):
    for record in real("2wiki/train.json"):
        plan = Planner([Page(paragraph) for paragraph in record.paragraphs]).plan(record.question)
        starts = {step.page for step in plan if isinstance(step, ReadStep)} - {None}
        assert starts and starts <= set(record.gold), record.question


def test_entirely_different_is_planned_as_different():
    strict = describe("Are Grey Tide and Rust and Rain from entirely different countries?")
    assert strict == "Grey Tide > country of origin is different Rust and Rain > country of origin"
