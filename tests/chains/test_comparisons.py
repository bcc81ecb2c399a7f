import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa.chains.comparisons.questions import parse_comparison
from urqa.chains.comparisons.solving import answer_from_subjects, evidence_subjects
from urqa.runtime.files import TEMPLATES, read_text

OPPOSITE = {"less": "more", "more": "less", "same": "different", "different": "same"}

# 2Wiki's templates and a few of HotpotQA's wordings: the question, its inverse, and what it compares.
CASES = [
    line.split(" | ")
    for line in """\
Who was born first, A or B? | Who was born later, A or B? | birth
Who was born first out of A and B? | Who was born later out of A and B? | birth
Was A or B born first? | Was A or B born later? | birth
Who died later, A or B? | Who died earlier, A or B? | death
Who is younger, A or B? | Who is older, A or B? | age
Who lived longer, A or B? | Who lived a shorter life, A or B? | lifespan
Which song came out earlier, A or B? | Which song came out later, A or B? | publication
Which album was released more recently, A or B? | Which album was released earlier, A or B? | publication
Which book was published first, A or B? | Which book was published later, A or B? | publication
Which one was established first, A or B? | Which one was established later, A or B? | inception
Which high school was opened first, A or B? | Which high school was opened later, A or B? | inception
Which film has more directors, A or B? | Which film has fewer directors, A or B? | count
Who has a wider scope of profession, A or B? | Who has a narrower scope of profession, A or B? | count
Who has more scope of profession, A or B? | Who has a narrower scope of profession, A or B? | count
Did A and B have the same occupation? | Did A and B have different occupations? | occupation
Were both A and B, born in the same place? | Were A and B born in different places? | place
Does A have the same nationality as B? | Does A have a different nationality from B? | country
Do A and B share the same nationality? | Do A and B have different nationalities? | country
Are A and B of the same nationality? | Are A and B of different nationalities? | country
Are A and B both located in the same country? | Are A and B located in different countries? | country
Are both lakes, A and B, located in the same country? | Are the two lakes, A and B, located in different countries? | country
Did the bands A and B, originate from the same country? | Did the bands A and B originate from different countries? | country
Which film has the director born first, A or B? | Which film has the director born later, A or B? | director birth
Which film has the producer died later, A or B? | Which film has the producer who died earlier, A or B? | producer death
Which film whose director is younger, A or B? | Which film has the director who is older, A or B? | director age
Which film has the director who is older than the other, A or B?  | Which film has the director who is younger than the other, A or B? | director age
Do both A and B films have the producers from the same country? | Do the films A and B have producers from different countries? | producer country
Do both films: A and B have the directors from the same country? | Do the films A and B have directors from different countries? | director country
Are both directors of films A and B from the same country? | Are the directors of the films A and B from different countries? | director country
Are the directors of both films A and B from the same country? | Are the directors of the films A and B from different countries? | director country
Do director of film A and director of film B share the same nationality? | Do the director of the film A and the director of the film B have different nationalities? | director country
Between two poets A and B, who is older? | Between two poets A and B, who is younger? | age
Which documentary is the oldest, A or B? | Which documentary is the newest, A or B? | age
which band was formed first A or  B | Which band was formed later, A or B? | inception
Was the film A released before the film B? | Was the film A released after the film B? | publication
Were A and B released in the same year? | Were A and B released in different years? | publication
Who went into space at a later date, A or B? | Who went into space at an earlier date, A or B? | None
Whose father was born first, A or B? | Whose father was born later, A or B? | None
Which band, A or B, has more members? | Which band, A or B, has fewer members? | None
Who had a more diverse career, A or B? | Who had a less diverse career, A or B? | None""".splitlines()  # noqa: E501
]

TITLES = ["Dead Or Alive", "Pride and the same country", "The first, the last", "Who'S Older?", "3 Lakes (1955 Film)"]


def fill(template, first="Ada Lorn", second="Bo Vik"):
    return template.replace(" A", " {0}").replace(" B", " {1}").format(first, second)


@pytest.mark.parametrize(("question", "inverse", "compared"), CASES)
def test_each_template_is_inverted_and_its_inverse_is_understood(question, inverse, compared):
    comparison = parse_comparison(fill(question))
    assert comparison.options == ("Ada Lorn", "Bo Vik")
    assert comparison.inverse == fill(inverse)
    assert f"{comparison.via or ''} {comparison.attribute}".strip() == compared
    back = parse_comparison(comparison.inverse)
    assert (back.options, back.attribute, back.via) == (comparison.options, comparison.attribute, comparison.via)
    assert back.operator == OPPOSITE[comparison.operator]


@given(st.sampled_from(CASES), st.permutations(TITLES))
def test_words_inside_an_option_are_never_touched(case, titles):
    comparison = parse_comparison(fill(case[0], *titles[:2]), titles)
    assert comparison.options == tuple(titles[:2])
    assert comparison.inverse == fill(case[1], *titles[:2]).replace("??", "?")


@pytest.mark.parametrize(
    "question",
    [
        "Who has written more than 300 papers, A or B?",
        "Who was born first, Cy Moe, A or B?",
        "Who was born first, A or B or Cy Moe?",
        "Who was not born first, A or B?",
        "How many more titles did A win than B?",
        "Is A or B the largest hospital in Lund?",
        "Who was the first mayor of Lund, A or B?",
        "Were A and B both born before 1950?",
        "Which is older and has more members, A or B?",
        "Are A and B both poets?",
        "Who is the father of A?",
        "",
    ],
)
def test_questions_whose_answer_would_not_flip_are_refused(question):
    assert parse_comparison(fill(question), ["Ada Lorn", "Bo Vik"]) is None


def test_no_phrase_is_paired_with_one_of_its_own_direction():
    groups = tomllib.loads(read_text(TEMPLATES / "inversions.toml"))["group"]
    operators = {phrase: group["operator"] for group in groups for phrase in group["phrases"]}
    pairs = [(group["operator"], inverse) for group in groups for inverse in group["phrases"].values()]
    checked = [operators[inverse] == OPPOSITE[operator] for operator, inverse in pairs if inverse in operators]
    assert all(checked)
    assert len(checked) > 0.9 * len(pairs)


@given(st.lists(st.sampled_from(" ".join(case[0] for case in CASES).split() + list('",?({}')), max_size=14))
def test_any_jumble_of_words_is_refused_or_keeps_its_options(words):
    question = fill(" ".join(words).replace("{", "{{").replace("}", "}}"))
    if comparison := parse_comparison(question):
        assert tuple(question[start:end] for start, end in comparison.spans) == comparison.options
        assert all(option in comparison.inverse for option in comparison.options)


@pytest.mark.parametrize(("co_director_born", "answer"), [("1910", "Rain"), ("1960", None)])
def test_several_directors_must_all_decide_alike(co_director_born, answer):
    triples = [
        ("Snow", "director", "Cy Moe"),
        ("Rain (film)", "director", "Áda de Lorn"),
        ("Rain (film)", "director", "Bo Vik"),
        ("Ada DeLorn", "date of birth", "1900"),
        ("Bo Vik (director)", "date of birth", co_director_born),
        ("Cy Moe", "date of birth", "1950"),
    ]
    comparison = parse_comparison("Which film has the director born first, Rain or Snow?")
    assert answer_from_subjects(comparison, evidence_subjects(comparison, triples)) == answer
