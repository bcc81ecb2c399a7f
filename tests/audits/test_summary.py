import pytest

from tests.audits.records import made
from urqa import Fact, Hop, Paragraph
from urqa.audits.summary import audit_records, flagged_keys


def older(answer, id, question="Who was born first, Ada Venn or Bo Tarn?", **fields):
    born = {"Ada Venn": "3 May 1901", "Bo Tarn": "9 June 1950"}
    defaults = {
        "type": "comparison",
        "paragraphs": [Paragraph(name, [f"{name} (born {date}) is a painter."]) for name, date in born.items()],
        "facts": [Fact(name, 0, at) for at, name in enumerate(born)],
        "evidences": [(name, "date of birth", date) for name, date in born.items()],
    }
    return made(question, answer, id=id, **defaults | fields)


def test_yes_and_no_are_counted_by_form():
    same, both = "Are they from the same country?", "Are Same Moon and Gulls both films?"
    asked = [(same, "yes"), (same, "Yes"), (same, "no"), (both, "yes"), (both, "no")]
    records = [made(*pair, id=str(n), type="comparison") for n, pair in enumerate(asked)]
    prior = audit_records(records, "").answer_priors.yes
    assert {form: (balance.n, round(balance.share)) for form, balance in prior.by_form.items()} == {
        "comparison: same country": (3, 67),
        "comparison: both": (2, 50),
    }
    assert (prior.share, prior.ids) == (60, ["0", "1"])


def test_first_against_second_option():
    records = [
        older("Ada Venn", "first"),
        older("Bo Tarn", "later", "Who was born later, Ada Venn or Bo Tarn?"),
        older("Ada Venn", "swapped", "Who was born first, Bo Tarn or Ada Venn?"),
        older("Ada Q. Venn", "free", "Which one paints ships, Bo Tarn or Ada Venn?", evidences=None),
        older("painter", "neither", "What do Ada Venn and Bo Tarn have in common?", evidences=None),
    ]
    prior = audit_records(records, "").answer_priors.first_option
    assert (prior.n, prior.share, prior.majority, prior.ids) == (4, 25, 75, ["later", "swapped", "free"])


def test_answers_that_contradict_their_evidence():
    records = [
        older("Ada Venn", "right"),
        older("Bo Tarn", "triples"),
        older("Bo Tarn", "text", evidences=None, dataset="hotpotqa"),
        made(answer="1950", evidences=[("Bo", "date of death", "3 May 1950")], id="coarser"),
        made(answer="1951", evidences=[("Bo", "date of death", "3 May 1950")], id="date"),
        made(answer="France", evidences=[("Bo", "country", "French")], id="demonym"),
        made(answer="Japan", hops=[Hop("Bo >> country", "France")], id="hop"),
        made(answer="A. Venn", evidences=[("Bo", "mother", "Ada Venn")], id="cannot tell"),
    ]
    contradicted = audit_records(records, "").label_health.contradicted
    assert (contradicted.ids, contradicted.checked) == (["triples", "text", "date", "hop"], 7)


@pytest.mark.parametrize("answer", ["Ada Venn", "ADA VENN"])
def test_triples_decide_however_the_answer_is_spelled(answer):
    born = {"Ada Venn": 1960, "Bo Tarn": 1950}
    paragraphs = [Paragraph(name, [f"{name} (born {year}) is a painter."]) for name, year in born.items()]
    contradicted = audit_records([older(answer, "a", paragraphs=paragraphs)], "").label_health.contradicted
    assert (contradicted.flagged, contradicted.checked) == (0, 1)


def test_a_users_own_type_does_not_make_a_bridge_question():
    audit = audit_records([older("Ada Venn", "a", type="easy")], "")
    assert (audit.answer_priors.first_option.n, audit.word_overlap.bridge) == (1, 0)


def test_word_overlap_has_no_count_without_a_bridge_question():
    assert audit_records([older("Ada Venn", "a")], "").word_overlap.flagged is None


def test_missing_answers_and_facts_that_point_nowhere():
    records = [
        made(answer="America", gold=[["An American."]], id="inside a word"),
        made(answer="Saint-Ives (Upper)", gold=[["Nothing."]], others=[["At saint- ives( Upper)."]], id="respaced"),
        made(answer="9 June 1950", gold=[["Ada Venn( 3 May 19019 June 1950) painted."]], id="glued"),
        made(answer="AV", answer_aliases=["Ada Venn"], id="alias"),
        made(at=1, id="past"),
        made(at=-1, id="negative"),
        made(facts=[Fact("Elsewhere", 0, None)], id="fullwiki"),
    ]
    health = audit_records(records, "").label_health
    assert health.answer_missing.ids == ["inside a word"]
    assert health.dangling_fact.ids == ["past", "negative"]
    assert health.gold_missing.ids == ["fullwiki"]
    assert any("fullwiki" in note for note in audit_records(records, "").notes)
    assert flagged_keys(records)["label_health"] == ["inside a word", "past", "negative", "fullwiki"]


@pytest.mark.parametrize("prefix", ["5a7a0652", "5ab9b29c"])
def test_real_answers_that_contradict_their_text(prefix, hard_case):
    assert audit_records([hard_case(prefix)], "").label_health.contradicted.flagged == 1


def test_unlabelled_records_give_nulls_and_the_reason(sample):
    audit = audit_records([record.blind() for record in sample], "test")
    assert audit.flagged == {}
    assert audit.word_overlap.flagged is audit.position.chance is audit.label_health.answer_missing.flagged is None
    assert "have no answer" in audit.notes[0]


def test_musique_is_audited_but_for_position(real):
    audit = audit_records(real("musique/sample.jsonl"), "")
    assert audit.position.first_sentence_share is None
    assert audit.word_overlap.bridge == audit.n
    assert any("no sentence boundaries" in note for note in audit.notes)


def test_two_cores_give_the_result_of_one(sample, monkeypatch):
    alone = audit_records(sample, "")
    monkeypatch.setattr("urqa.runtime.parallel.MIN_RECORDS", 1)
    monkeypatch.setattr("urqa.runtime.parallel.usable_cores", lambda: 2)
    assert audit_records(sample, "") == alone


def test_a_shortcut_flag_depends_on_its_record_alone(sample):
    together = flagged_keys(sample)
    for record in sample:
        alone = flagged_keys([record])
        for audit in ("position", "word_overlap", "entity_type", "label_health"):
            assert (record.key in alone.get(audit, ())) == (record.key in together[audit])
