"""`--aliases` leaves official scores official, and drops like for like."""

import json

import pytest
from msgspec.structs import replace

from tests.scoring.test_scorer import record
from urqa import Prediction, Scorer, build, read_records, read_run
from urqa.scoring.tables import result_notes
from urqa.suites.manifest import find_splits

IDS = {"answer_id": "Q2", "evidences_id": [("Q1", "father", "Q2")]}
BY_ALIAS = Prediction(answer="Old Tam", facts=[("Vel", 0)], evidence=[("Vel", "father", "Old Tam")])
BY_NAME = Prediction(answer="Tam", facts=[("Vel", 0)], evidence=[("Vel", "father", "Tam")])
WRONG = Prediction(answer="Orn", facts=[("Vel", 0)], evidence=[("Vel", "father", "Orn")])


def write_aliases(path, spellings):
    rows = (json.dumps({"Q_id": id, "aliases": [alias]}) for id, alias in spellings.items())
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


@pytest.fixture
def scored(tmp_path):
    def run(original, said_before, records, said, name="adversarial"):
        aliases = write_aliases(tmp_path / "aliases.json", {"Q2": "Old Tam"})
        with Scorer(aliases=aliases, audit=False, out=tmp_path / "run") as scorer:
            scorer.add("original", original, {r.key: p for r, p in zip(original, said_before, strict=True)})
            scorer.add(name, records, {r.key: p for r, p in zip(records, said, strict=True)})
            return scorer.finish()

    return run


@pytest.mark.parametrize("kept", [{}, {"answer_id": "Q2"}, {"evidences_id": IDS["evidences_id"]}, IDS])
def test_a_right_alias_on_both_sides_is_no_drop_whichever_ids_are_lost(scored, kept, tmp_path):
    results = scored([record(0, **IDS)], [BY_ALIAS], [record(0, **kept)], [BY_ALIAS])
    original, split = results.splits
    assert {name: drop.points for name, drop in split.drops.items() if drop.points} == {}
    assert {"em", "f1", "evi_em", "evi_f1", "joint_em", "joint_f1", "alias_em", "lenient_em"} <= split.drops.keys()
    assert not read_run(tmp_path / "run").questions("adversarial").flips

    official = {"em": "answer_id" in kept, "evi_em": "evidences_id" in kept, "joint_em": kept == IDS}
    for name, right in official.items():
        assert (original.scores[name], split.scores[name], split.drops[name].score) == (100, 100 * right, 100 * right)
    assert split.paired_without_aliases == (kept != IDS)
    assert any("without aliases on both sides" in note for note in result_notes(results)) == (kept != IDS)


def test_real_losses_count_with_aliases_where_both_sides_have_them(scored):
    records = [record(0, **IDS), record(1), record(2), record(3)]
    said_before, said = [BY_ALIAS, BY_NAME, BY_NAME, BY_ALIAS], [WRONG, WRONG, BY_NAME, BY_ALIAS]
    drops = scored([record(id, **IDS) for id in range(4)], said_before, records, said).splits[1].drops
    assert [(drops[name].original, drops[name].score) for name in ("em", "evi_em", "joint_em")] == [(75, 25)] * 3


def test_ids_that_only_the_rewrite_has_are_no_gain(scored):
    assert scored([record(0)], [BY_ALIAS], [record(0, **IDS)], [BY_ALIAS]).splits[1].drops["joint_em"].points == 0


@pytest.mark.parametrize("answer", ["9 June 1988", "yes"])
def test_an_answer_that_can_have_no_alias_does_not_cost_the_other_side_its_own(scored, answer):
    results = scored([record(0, answer=answer)], [Prediction(answer=answer)], [record(0, **IDS)], [BY_ALIAS])
    drop = results.splits[1].drops["em"]
    assert (drop.original, drop.score) == (100, 100)


def test_a_hop_without_an_id_is_not_a_hop_gone_wrong(scored):
    hops = [record("0a", source_id="0", **IDS), record("0b", source_id="0")]
    results = scored([record(0, **IDS)], [BY_ALIAS], hops, [BY_NAME, BY_ALIAS], "sub-questions")
    assert results.splits[1].measures["final_right_hop_wrong"] == 0


def test_a_perfect_system_has_no_drop_on_any_split(sample, tmp_path):
    sources = [replace(r, answer_id=f"Q-{r.id}", evidences_id=None) for r in sample]
    build(sources, tmp_path / "suite", seeds=[1])
    aliases = write_aliases(tmp_path / "aliases.json", {r.answer_id: f"{r.answer} alias" for r in sources})
    scorer = Scorer(tmp_path / "suite", aliases=aliases, audit=False)
    for name, path in find_splits(tmp_path / "suite").items():
        records = read_records(path)
        facts = {r.key: [(fact.title, fact.sentence) for fact in r.facts] for r in records}
        scorer.add(
            name,
            records,
            {r.key: Prediction(answer=r.answer, facts=facts[r.key], evidence=r.evidences) for r in records},
        )
    results = scorer.finish()
    assert results.split("adversarial").paired_without_aliases > 0
    assert {drop.points for family in results.families for drop in family.drops.values()} == {0}
