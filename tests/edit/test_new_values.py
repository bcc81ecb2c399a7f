from tests.chains.bridge_records import BIOGRAPHY, bridge, musique
from urqa.core.split import Skip
from urqa.edit.draft import Draft
from urqa.splits.counterfactual.changing import counterfactual


def test_a_new_count_leaves_the_references_of_steps_alone():
    record = musique(
        ("Salt Road >> director", "Anders Kolvig", "Salt Road", "Salt Road is a film directed by Anders Kolvig."),
        ("#1 >> place of birth", "Vellby", "Anders Kolvig", "Anders Kolvig is a director. He was born in Vellby."),
        ("How many schools does #2 have?", "2", "Vellby", "Vellby is a town in Jutland. Vellby has 2 schools."),
        question="How many schools does the birthplace of the director of Salt Road have?",
    )
    changed = counterfactual(record, 1)
    assert changed.hops[-1].answer == changed.answer != "2"
    assert [hop.question for hop in changed.hops] == [hop.question for hop in record.hops]


def test_an_amount_does_not_move_with_a_year_of_the_same_digits():
    life = [BIOGRAPHY, " She paid $1901 and ran the 1901 m race."]
    record = bridge("Salt Road is a film directed by Ada Lorn.", biography=life)
    changed = counterfactual(record, 1)
    assert isinstance(changed, Skip) and "as an amount" in changed.detail


def test_a_sentence_of_a_passage_is_left_out_whole():
    draft = Draft(musique(("Who?", "Vik", "Osk", "Osk is a fort. It was held by Brig. Lorn in May. It fell.")))
    draft.omit(0, lambda sentence: "Lorn" in sentence)
    assert draft.finish().paragraphs[0].text == "Osk is a fort. It fell."
