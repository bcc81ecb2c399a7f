import json

import pytest
from msgspec.structs import replace

from urqa.core.errors import UrqaError
from urqa.core.prediction import Prediction
from urqa.core.record import Fact, Paragraph, Record
from urqa.scoring.scorer import Scorer
from urqa.scoring.tables import result_notes, result_tables

TRIPLE = ("Vel", "father", "Tam")
PERFECT = Prediction(answer="Tam", facts=[("Vel", 0)], evidence=[TRIPLE])


def record(id, **changes):
    fields = {
        "question": "Who is the father of Vel?",
        "paragraphs": [Paragraph("Vel", ["Vel is the son of Tam.", "He sails."]), Paragraph("Orn", ["Orn is a town."])],
        "answer": "Tam",
        "type": "compositional",
        "facts": [Fact("Vel", 0, 0)],
        "evidences": [TRIPLE],
    }
    return Record(id=str(id), **fields | changes)


def answers(records, right):
    return {r.key: Prediction(answer=r.answer if r.id in map(str, right) else "wrong") for r in records}


def one(records, predictions, name="dev", **options):
    return Scorer(audit=False, **options).add(name, records, predictions)


def against_original(name, records, predictions, *, right_before, sources=4):
    scorer, original = Scorer(audit=False), [record(id) for id in range(sources)]
    scorer.add("original", original, answers(original, right_before))
    return scorer.add(name, records, predictions)


@pytest.mark.parametrize("nothing", [None, []])
def test_a_task_that_is_never_predicted_is_null_and_so_is_the_joint_score(nothing):
    split = one([record(0)], {"0": replace(PERFECT, evidence=nothing)})
    assert (split.scores["sp_em"], split.scores["evi_em"], split.scores["joint_em"]) == (100, None, None)
    assert (split.not_predicted, split.missing) == (["evidence"], {})


def test_a_missing_prediction_is_wrong_and_counted():
    split = one([record(0), record(1)], {"0": PERFECT, "stray": PERFECT})
    assert [split.scores[name] for name in ("em", "sp_em", "evi_em", "joint_f1")] == [50] * 4
    assert (split.missing, split.unknown_ids) == ({"answer": 1, "support": 1, "evidence": 1}, 1)


def test_a_task_that_only_one_split_lacks_is_missing_there():
    scorer = Scorer(audit=False)
    scorer.add("original", [record(0)], {"0": PERFECT})
    split = scorer.add("add2.seed1", [record(0)], {"0": Prediction(answer="Tam")})
    assert (split.scores["sp_em"], split.missing) == (0, {"support": 1, "evidence": 1})


@pytest.mark.parametrize(
    ("changes", "joint"),
    [({"dataset": "hotpotqa", "evidences": None}, 100), ({"dataset": "hotpotqa"}, 0), ({"evidences": None}, None)],
)
def test_the_joint_score_multiplies_the_tasks_of_the_dataset(changes, joint):
    wrong_evidence = replace(PERFECT, evidence=[["Vel", "mother", "Tam"]])
    assert one([record(0, **changes)], {"0": wrong_evidence}).scores["joint_em"] == joint


def test_our_aliases_and_wordy_answers_have_their_own_scores():
    records = [record(id, answer_aliases=["Tam Orn"]) for id in range(2)]
    scores = one(records, {"0": Prediction(answer="Tam Orn"), "1": Prediction(answer="It is Tam.")}).scores
    assert (scores["em"], scores["alias_em"], scores["lenient_em"]) == (0, 50, 100)


def test_wikidata_aliases_count_officially_for_answers_and_triples(tmp_path):
    aliases = tmp_path / "aliases.json"
    aliases.write_text(json.dumps({"Q_id": "Q2", "aliases": ["Old Tam"], "demonyms": []}), encoding="utf-8")
    gold = [record(0, answer_id="Q2", evidences_id=[("Q1", "father", "Q2")])]
    said = {"0": Prediction(answer="Old Tam", evidence=[("Vel", "father", "old tam")])}
    scores = one(gold, said, aliases=aliases).scores
    assert (scores["em"], scores["evi_em"], scores["plain_em"]) == (100, 100, 0)
    assert one(gold, said).scores["em"] == 0
    aliases.write_text('{"Q_id": "Q1", "aliases": []}\n{"id": "Q2"}\n', encoding="utf-8")
    with pytest.raises(UrqaError, match=r"line 2.*Q_id"):
        Scorer(aliases=aliases)


def musique(**changes):
    paragraphs = [Paragraph("Vel", ["One."], {"idx": 7}), Paragraph("Vel", ["Two."], {"idx": 3})]
    fields = {"paragraphs": paragraphs, "facts": [Fact("Vel", None, 1)], "evidences": None, "answerable": True}
    return record(**{"dataset": "musique", "segmented": False, "answer_aliases": ["Tam Orn"]} | fields | changes)


def test_musique_counts_its_aliases_and_tells_paragraphs_of_one_title_apart():
    said = {"0": Prediction(answer="Tam Orn", paragraphs=[1]), "1": Prediction(answer="x", paragraphs=[0])}
    scores = one([musique(id=0), musique(id=1)], said).scores
    assert [scores[name] for name in ("em", "answer_em", "answer_f1", "sp_f1", "support_f1")] == [50] * 5


def test_musique_full_scores_a_pair_only_if_both_twins_are_judged_rightly():
    records = [musique(id=id, answerable=answerable) for id in range(2) for answerable in (False, True)]
    right = Prediction(answer="Tam", paragraphs=[1], answerable=True)
    said = {"0": right, "0#unanswerable": Prediction(answer="", answerable=False), "1": right, "1#unanswerable": right}
    scores = one(records, said).scores
    assert (scores["answer_f1"], scores["support_f1"]) == (100, 100)
    assert (scores["group_answer_sufficiency_f1"], scores["group_support_sufficiency_f1"]) == (50, 50)


def test_paragraph_labels_of_hotpotqa_do_not_pass_for_sentence_scores():
    records = [record(id, dataset="hotpotqa", segmented=False, facts=[Fact("Vel", None, 0)]) for id in range(3)]
    said = {"0": Prediction(paragraphs=[0]), "1": Prediction(facts=[("Vel", 4)]), "2": Prediction(facts=[("X", 0)])}
    scores = one(records, said).scores
    assert (scores["para_em"], scores["sp_em"]) == (pytest.approx(200 / 3), None)


def test_a_drop_is_against_the_same_source_questions():
    kept = [record(0, rule="prune"), record(1, rule="invert"), record(9, rule="invert")]
    split = against_original("adversarial", kept, answers(kept, [0, 9]), right_before=[0, 1])
    drop = split.drops["em"]
    assert (split.n, split.paired, split.measures["both_right"]) == (3, 2, 50)
    assert (drop.original, drop.score, drop.points, drop.relative) == (100, 50, 50, 50)
    assert {g.name: g.drops["em"].relative for g in split.groups if g.by == "rule"} == {"invert": 100, "prune": 0}


def test_there_is_no_relative_drop_from_zero():
    kept = [record(0)]
    drop = against_original("adversarial", kept, answers(kept, [0]), right_before=[]).drops["em"]
    assert (drop.points, drop.relative, drop.interval) == (-100, None, None)


def test_seeds_fold_into_a_mean_and_a_sample_deviation():
    scorer, records = Scorer(audit=False), [record(id) for id in range(4)]
    for name, right in {"original": range(4), "add2.seed1": range(3), "add2.seed2": range(1)}.items():
        scorer.add(name, records, answers(records, right))
    results = scorer.finish()
    family = results.family("add2")
    assert (family.splits, family.scores["em"], family.drops["em"].relative) == (["add2.seed1", "add2.seed2"], 50, 50)
    assert family.deviations["em"] == family.drop_deviations["em"] == pytest.approx(35.355339)
    assert result_tables(results)[0].rows[1][:3] == ["add2 (x2)", "4", "50.0 ±35.4"]


def test_closed_book_scores_answers_only_and_beside_chance():
    questions = [
        ("comparison", "Who is older, Tam or Vel?", "Tam"),
        ("comparison", "Are Tam and Vel both sailors?", "yes"),
        ("comparison", "What trade do Tam and Vel share?", "sailor"),
        ("compositional", "Who made Sink or Swim?", "Tam"),
    ]
    records = [record(id, type=type, question=text, answer=answer) for id, (type, text, answer) in enumerate(questions)]
    split = one(records, {r.key: PERFECT for r in records}, "closed-book")
    assert (split.scores["em"], split.scores["sp_em"], split.not_predicted) == (50, None, [])
    chance = {group.name: group.measures["chance"] for group in split.groups}
    assert chance == {"comparison": pytest.approx(100 / 3), "compositional": 0}


def test_a_question_is_still_answered_if_any_paragraph_could_go():
    records = [record(f"{source}{part}", source_id=str(source)) for source in range(4) for part in "ab"]
    split = against_original("drop-hop", records, answers(records, ["0a", "0b", "3b"]), right_before=[0])
    assert (split.scores["em"], split.measures["still_answered"]) == (37.5, 50)
    assert split.measures["still_answered_of_right"] == 100


def test_old_answers_are_counted_where_the_answer_changed():
    old = {"old_answer": "Orn", "old_aliases": ["Old Orn"]}
    records = [record(0, **old), record(1, **old), record(2), record(3)]
    said = {"0": Prediction(answer="the old Orn")} | {id: Prediction(answer="Tam") for id in "123"}
    assert against_original("counterfactual", records, said, right_before=[0]).measures["old_answer"] == 50


def test_hop_consistency_needs_every_hop():
    ids = ["0a", "0b", "1a", "1b", "2a", "2b", "3a", "3b", "4a"]
    records = [record(id, source_id=id[0], hop_count=2) for id in ids]
    said = answers(records, ["0a", "1a", "1b", "2b", "4a"])
    measures = against_original("sub-questions", records, said, right_before=[0, 2], sources=5).measures
    assert (measures["final_right_hop_wrong"], measures["final_wrong_hops_right"]) == (50, 25)


def test_every_split_is_broken_down_by_the_flags_of_its_source_questions():
    scorer, original = Scorer(), [record(0), record(1, facts=[Fact("Vel", 1, 0)])]
    scorer.add("original", original, answers(original, [0, 1]))
    moved = [record(id, facts=[Fact("Vel", 1, 0)]) for id in range(2)]
    groups = {group.name: group for group in scorer.add("add2.seed1", moved, answers(moved, [1])).groups}
    assert (groups["position: flagged"].scores["em"], groups["position: unflagged"].scores["em"]) == (0, 100)


def test_a_failure_is_not_a_wrong_answer_and_makes_the_run_incomplete():
    scorer, records = Scorer(settings={"model": "tiny"}), [record(0), record(1)]
    said = {"0": Prediction(answer="Tam", flags=["truncated"])}
    split = scorer.add("original", records, said, failed=["1"], seen_in_training="name swaps")
    assert scorer.add("add2.seed1", records, {}, failed=["0", "1"]) is None
    results = scorer.finish(left_out=3)
    assert (split.n, split.failed, split.scores["em"], results.complete) == (1, 1, 100, False)
    assert "model:tiny" in results.signature
    notes = "\n".join(result_notes(results))
    for part in ("INCOMPLETE", "3 questions", "truncated 1", "name swaps", "add2.seed1: not scored", "1 failed"):
        assert part in notes


def test_the_original_comes_first():
    scorer = Scorer(audit=False)
    scorer.add("add2.seed1", [record(0)], {"0": PERFECT})
    with pytest.raises(UrqaError, match="original first"):
        scorer.add("original", [record(0)], {"0": PERFECT})


def test_each_record_of_a_mixed_split_is_scored_by_its_own_dataset():
    records = [
        musique(id=0),
        record(1, dataset="generic", evidences=None, answer_aliases=["Tam Orn"]),
        record(2, answer_aliases=["Tam Orn"]),
    ]
    said = replace(PERFECT, answer="Tam Orn", paragraphs=[1])
    for ordered in (records, records[::-1]):
        scorer = Scorer(audit=False)
        split = scorer.add("dev", ordered, dict.fromkeys("012", said) | {"0": replace(said, paragraphs=[0])})
        figures = [split.scores[name] for name in ("em", "sp_em", "joint_em", "answer_em", "support_f1")]
        assert figures == pytest.approx([200 / 3, 200 / 3, 100 / 3, 100, 0])
        results = scorer.finish()
        assert (split.dataset, split.datasets) == ("mixed", {"2wiki": 1, "generic": 1, "musique": 1})
        assert all("scorer:2wiki+generic+musique|" in each.signature for each in (split, results))
        assert any("no one official scorer" in note for note in result_notes(results))


def test_chance_needs_no_question():
    kinds = [("comparison", "Tam"), (None, "no"), ("compositional", "Tam"), (None, "The")]
    records = [record(id, question="", type=type, answer=answer) for id, (type, answer) in enumerate(kinds)]
    assert one(records, answers(records, []), "closed-book").shares["em"].chance == 25


def test_every_share_has_its_own_denominator_and_chance():
    choice = {"type": "comparison", "question": "Who is older, Tam or Vel?"}
    said = {"0": ["Tam", "Tam"], "1": ["Vel (sailor)", "Tam"], "2": ["Tam", "unknown"], "3": ["Orn", "Orn"]}
    records = [record(id + part, source_id=id, **(choice if id != "3" else {})) for id in said for part in ("a", "b")]
    predictions = {r.key: Prediction(answer=said[r.id[0]][r.id[1] == "b"]) for r in records}
    shares = against_original("drop-hop", records, predictions, right_before=[0, 3]).shares
    assert {name: (share.n, share.value, share.chance) for name, share in shares.items()} == {
        "em": (8, 50, 37.5),
        "still_answered": (4, 75, 50),
        "still_answered_of_right": (2, 50, 50),
    }
    assert all(share.interval[0] < share.value < share.interval[1] for share in shares.values())
