import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import urqa
from tests.chains.bridge_records import bridge
from urqa.core.record import Fact, Paragraph, Record
from urqa.core.split import Skip
from urqa.edit.draft import OLD_NAME
from urqa.splits.rivals import rivals_splits
from urqa.text.dates import parse_date
from urqa.text.tokens import has_words

FILM = "Salt Road is a 1950 film directed by Ada Lorn."
LIFE = "Ada Lorn (3 May 1899 – 9 June 1971) was a film director."
seeds = st.integers(0, 10**6)


def died(film=FILM, life=LIFE, director="Ada Lorn"):
    return bridge(film, value=director, biography=[life], last=("date of death", "9 June 1971"))


def made(record, seed=1, rivals=3, cut=False):
    result = rivals_splits(rivals)[cut].make(record, seed)
    return result if isinstance(result, Skip) else result[0]


def follow(record):
    """The answer by taking the hops, and those of the other copies."""
    deaths = {each.title: re.search(r"– (.*)\)", each.text)[1] for each in record.paragraphs if "–" in each.text}
    (film,) = (each for each in record.paragraphs if has_words(each.title, record.question))
    return deaths.pop(re.search(r"directed by (.*)\.", film.text)[1]), list(deaths.values())


@given(seeds, st.integers(0, 9))
def test_the_hops_lead_to_the_answer_and_each_copy_has_its_own(seed, rivals):
    record = made(died(), seed, rivals)
    answer, others = follow(record)
    assert record.answer == answer
    assert sorted(record.rival_answers) == sorted(others)
    assert len({answer, *others} - {"9 June 1971"}) == rivals + 1
    assert not re.search("Salt Road|Ada|Lorn", repr([record.question, record.paragraphs, record.evidences]))


MARKS = {
    "position": lambda record, each: record.paragraphs.index(each),
    "length": lambda _, each: len(each.text),
    "spelling": lambda _, each: each.title,
    "year": lambda _, each: each.text.partition(")")[0][-4:],
    "mentions": lambda record, each: sum(other.text.count(each.title) for other in record.paragraphs),
}


@pytest.mark.parametrize("pick", [min, max])
@pytest.mark.parametrize("mark", MARKS)
def test_nothing_but_the_link_marks_the_true_copy(mark, pick):
    source, hits = died(), 0
    for seed in range(600):
        record = made(source, seed)
        values = {each.text: MARKS[mark](record, each) for each in record.paragraphs if "–" in each.text}
        tied = [text for text, value in values.items() if value == pick(values.values())]
        hits += sum(has_words(record.answer, text) for text in tied) / len(tied)
    # Chance is 150, with a deviation of at most 11.
    assert 115 < hits < 185


@given(seeds)
def test_the_cut_takes_the_first_hop_from_every_copy_and_changes_nothing_else(seed):
    whole, cut = made(died(), seed), made(died(), seed, cut=True)
    assert cut.paragraphs == [each for each in whole.paragraphs if "directed by" not in each.text]
    assert (cut.question, cut.answer) == (whole.question, whole.answer)


def test_copies_take_the_place_of_distractors():
    source = died()
    source.paragraphs.extend(Paragraph(f"Moor {letter}", ["It is wet."]) for letter in "ABCDEFGH")
    assert len(made(source).paragraphs) == len(source.paragraphs)


@pytest.mark.parametrize(
    ("life", "reason"),
    [
        (f"{LIFE} She made Salt Road.", "start also stands in a later paragraph"),
        (f"{LIFE} Critics wrote of Lorne's eye.", None),
    ],
)
def test_a_shortcut_is_skipped_and_a_stranger_is_not(life, reason):
    result = made(died(life=life))
    assert reason in result.reason if reason else "Lorne" in repr(result.paragraphs)


def test_another_spelling_of_a_name_goes_with_its_sentence_or_is_skipped():
    film, life = (text.replace("Lorn", "Puttanna") for text in (FILM, LIFE))
    assert "Puttana" not in repr(made(died([film, "It was Puttana's last."], life, "Ada Puttanna")).paragraphs)
    assert made(died(f"{film[:-1]}, and was Puttana's last.", life, "Ada Puttanna")) == Skip(OLD_NAME, "Puttana")


def hotpot(question, answer, *pages):
    return Record(
        id="h1",
        dataset="hotpotqa",
        type="bridge",
        question=question,
        answer=answer,
        paragraphs=[Paragraph(title, [text]) for title, text in pages],
        facts=[Fact(title, 0, at) for at, (title, _) in enumerate(pages)],
    )


FILM_PAGE = "Vokarn Harbour", "Vokarn Harbour is a 1950 film starring Ada Lorn."


@pytest.mark.parametrize(
    ("question", "answer", "life"),
    [
        ("How many awards did the star of Vokarn Harbor win?", "four", "Ada Lorn is an actress who won four awards."),
        ("When did the star of Vokarn Harbor act?", "1931 to 1960", "Ada Lorn was an actress from 1931 to 1960."),
    ],
)
def test_counts_and_spans_of_years_get_their_own_values_and_a_start_may_be_misspelt(question, answer, life):
    record = made(hotpot(question, answer, FILM_PAGE, ("Ada Lorn", life)))
    (film,) = (each for each in record.paragraphs if has_words(each.title, record.question))
    (star,) = (each for each in record.paragraphs if film.text.endswith(f"starring {each.title}."))
    assert star.text == life.replace("Ada Lorn", star.title).replace(answer, record.answer)
    assert len({answer, record.answer, *record.rival_answers}) == 5


def test_a_question_that_ends_at_its_bridge_is_skipped():
    source = hotpot(
        "Which actress starred in Vokarn Harbour?", "Ada Lorn", FILM_PAGE, ("Ada Lorn", "Ada Lorn is an actress.")
    )
    assert made(source).reason == "the answer also stands in the first paragraph"


def test_a_question_that_names_its_bridge_is_skipped():
    pages = ("Salt Road", FILM), ("Ada Lorn", LIFE)
    assert isinstance(made(hotpot("When did Ada Lorn, who made Salt Road, die?", "9 June 1971", *pages)), Skip)


def test_a_place_keeps_the_aliases_of_its_source():
    source = bridge(
        FILM, biography=["Ada Lorn was born in Lund, Scania.", "She directed films."], last=("place of birth", "Lund")
    )
    record = made(source)
    assert record.answer_aliases == [f"{record.answer}, Scania"]
    assert sorted(record.rival_aliases) == sorted(f"{answer}, Scania" for answer in record.rival_answers)


def test_no_alias_keeps_the_day_of_the_old_date():
    record = made(replace(died(), answer_aliases=["June 9, 1971", "9th June 1971", "June 1971"]))
    assert [parse_date(alias) for alias in record.answer_aliases] == [parse_date(record.answer)]


@pytest.mark.parametrize("rivals", [1, 2, 3, 4])
def test_counting_countries_does_not_tell_whether_two_directors_share_one(sample, rivals):
    compared = (each for each in sample if each.type == "bridge_comparison" and each.answer in ("yes", "no"))
    source = next(each for each in compared if not isinstance(made(each), Skip))
    records = [made(source, seed, rivals, cut=True) for seed in range(200)]
    for record in records:
        people = [each.text for each in record.paragraphs if each.title not in {old.title for old in source.paragraphs}]
        assert set(Counter(re.search(r" a (\w+ian) ", text)[1] for text in people).values()) == {2}
    assert 75 < sum(record.answer == "yes" for record in records) < 125


def test_real_facts_stay_on_their_sentences(real):
    counts = Counter()
    for source in real("2wiki/dev.json")[:300]:
        if not isinstance(record := made(source), Skip):
            counts[source.type] += 1
            assert len(record.gold) == len(source.gold)
            if not source.is_comparison:
                said = " ".join(record.paragraphs[at].text for at in record.gold)
                assert any(has_words(name, said) for name in (record.answer, *(record.answer_aliases or ())))
                assert record.answer not in record.rival_answers
    assert set(counts) == {"compositional", "inference", "bridge_comparison"}


def test_the_number_of_rivals_is_checked(tmp_path):
    with pytest.raises(urqa.UrqaError, match="from 0 to 9"):
        urqa.build("sample", tmp_path, rivals=10)


def test_a_question_about_a_names_spelling_is_skipped():
    source = replace(died(), question="When did the director of Salt Road, whose name starts with the letter A, die?")
    assert made(source).reason == OLD_NAME


def test_a_bare_possessive_follows_the_new_name():
    film = "Salt Road is a 1950 film directed by Ada Lorns. It was Lorns' 3rd film."
    record = made(died(film, LIFE.replace("Lorn", "Lorns"), "Ada Lorns"))
    assert all(re.search(r"\w's 3rd film", each.text) for each in record.paragraphs if "3rd" in each.text)
    assert sum("3rd" in each.text for each in record.paragraphs) == 4


def test_a_repeated_word_of_a_name_gets_one_invented_word():
    life = "Chick Chick Boom is a band. It was formed on 9 June 1971."
    source = bridge(
        "Salt Road is a song performed by Chick Chick Boom.",
        relation="performer",
        value="Chick Chick Boom",
        biography=[life],
        last=("inception", "9 June 1971"),
    )
    bands = [each.title for each in made(source).paragraphs if "is a band" in each.text]
    assert len(bands) == 4 and all(len(set(band.split()) - {"Chick", "Boom"}) == 1 for band in bands)
    assert all(band.count(band.split()[0]) == 1 for band in bands)
