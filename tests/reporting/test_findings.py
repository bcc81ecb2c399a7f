"""What the report claims about systems whose behaviour is planted."""

import csv
import json
import random
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

import urqa
from tests.scoring.test_scorer import record
from urqa import Fact, Prediction, Scorer, Split, read_run, report
from urqa.scoring.tables import result_notes, result_tables

SIZE = 400
OPTIONS = ["Tam", "Vel"]


@pytest.fixture
def told(tmp_path):
    """`told(splits, predict)` gives the results and the report of `predict(record, split)`, which gives an answer."""

    def run(splits, predict):
        with Scorer(out=tmp_path / "run", audit=False) as scorer:
            for name, records in splits.items():
                scorer.add(name, records, {r.key: Prediction(answer=predict(r, name)) for r in records})
            results = scorer.finish()
        return results, report(tmp_path / "run", out=tmp_path / "report.html", tables=tmp_path)

    return run


def probes(comparisons=SIZE, bridges=0):
    generator = random.Random(1)
    original = [
        record(id, type="comparison", question="Who is older, Tam or Vel?", answer=generator.choice(OPTIONS))
        for id in range(comparisons)
    ] + [record(comparisons + id) for id in range(bridges)]

    def parts(**changes):
        return [replace(r, id=r.id + part, source_id=r.id, **changes) for r in original for part in "ab"]

    flipped = [replace(r, answer=OPTIONS[r.answer == "Tam"], old_answer=r.answer) for r in original]
    return {
        "original": original,
        "closed-book": original,
        "drop-hop": parts(),
        "counterfactual.seed1": flipped,
        "counterfactual.seed2": flipped,
        "sub-questions": parts(question="When was he born?", answer="1950", hop_count=2),
    }


GUESSERS = {
    "anew on each record": lambda r, split: random.Random(f"{split}/{r.id}").choice(OPTIONS),
    "the same each time": lambda r, split: random.Random(r.source_key).choice(OPTIONS),
    "the option that is left": lambda r, split: OPTIONS[r.id.endswith("b")],
}


def csv_rows(path, metric):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["split"]: row for row in csv.DictReader(file) if row["metric"] == metric}


@pytest.mark.parametrize(("guesser", "still"), list(zip(GUESSERS, (75, 50, 100), strict=True)))
def test_guessing_is_no_weakness(told, guesser, still, tmp_path):
    results, written = told(probes(), GUESSERS[guesser])
    assert [finding.text for finding in written.findings if finding.tone == "bad"] == []
    expected = {
        ("closed-book", "em"): (SIZE, 50),
        ("drop-hop", "em"): (2 * SIZE, 50),
        ("drop-hop", "still_answered"): (SIZE, still),
        ("counterfactual", "old_answer"): (SIZE, 50),
        ("sub-questions", "final_right_hop_wrong"): (SIZE, 50),
        ("sub-questions", "final_wrong_hops_right"): (SIZE, 0),
        ("sub-questions", "all_hops_right"): (SIZE, 0),
    }
    cells = [row[-4:] for table in result_tables(results) for row in table.rows]
    for (split, name), (n, chance) in expected.items():
        family = results.family(split)
        share, (low, high) = family.shares[name], family.shares[name].interval
        assert (share.n, share.value) == (n, (family.scores | family.measures)[name])
        assert share.chance == pytest.approx(chance, abs=4) and low <= share.chance <= high
        row = csv_rows(tmp_path / "results.csv", name)[split]
        assert [float(row[f"share_{part}"]) for part in ("n", "low", "high", "chance")] == [n, low, high, share.chance]
        assert [f"{n:,}", f"{share.value:.1f}", f"[{low:.1f},{high:.1f}]", f"{share.chance:.1f}"] in cells
    assert not results.family("drop-hop").shares["still_answered_of_right"].above_chance


def test_weaknesses_are_ranked_by_their_excess_over_chance(told):
    splits = probes(comparisons=SIZE, bridges=SIZE)
    old = {r.key: r.answer for r in splits["original"]}

    def predict(r, split):
        recalls = int(r.source_key) % 10 < {"drop-hop": 6, "counterfactual": 5}.get(split.partition(".")[0], 10)
        if split.startswith("counterfactual"):
            return old[r.key] if recalls else r.answer
        if split == "drop-hop":
            # Both options are tried on comparisons, so the larger share is the smaller excess.
            return (
                OPTIONS[r.id.endswith("b")]
                if r.type == "comparison"
                else r.answer
                if int(r.source_key) % 5 == 0
                else "?"
            )
        return "?" if split == "closed-book" else r.answer

    splits = {name: records for name, records in splits.items() if name != "counterfactual.seed2"}
    results, written = told(splits, predict)
    shares = results.family("drop-hop").shares["still_answered"], results.family("counterfactual").shares["old_answer"]
    assert [(share.value, share.chance) for share in shares] == [(60, 50), (50, 25)]
    bad = [finding for finding in written.findings if finding.tone == "bad"]
    assert [finding.split for finding in bad] == ["counterfactual", "drop-hop"]
    assert bad[1].size == 10 and "guessing gives 50.0%" in bad[1].text and "480 of 800 (60.0%, 95%" in bad[1].detail


def test_refusing_comparisons_does_not_hide_memory_of_open_questions(told):
    def predict(r, split):
        return r.answer if split == "original" or (r.type != "comparison" and int(r.source_key) % 5 == 0) else "?"

    splits = probes(comparisons=SIZE, bridges=SIZE)
    results, written = told({name: splits[name] for name in ("original", "closed-book", "drop-hop")}, predict)
    assert results.family("drop-hop").shares["still_answered"].excess < 0
    for finding in written.findings:
        assert (finding.tone, finding.size) == ("bad", 20) and "in the type compositional" in finding.text
    assert len(written.findings) == 2


def rewritten(unverified=()):
    original = [record(id) for id in range(200)]
    rules = ["invert"] * 50 + ["prune"] * 150
    return {
        "original": original,
        "adversarial": [
            replace(r, rule=rule, verified=int(r.id) not in unverified) for r, rule in zip(original, rules, strict=True)
        ],
    }


def falls_on_one_and_rises_on_the_other(r, split):
    id = int(r.id)
    return r.answer if (id < 125 if split == "original" else id >= 20) else "wrong"


def test_each_rule_has_its_own_row_interval_and_finding(told, tmp_path):
    results, written = told(rewritten(), falls_on_one_and_rises_on_the_other)
    assert [(finding.rule, finding.tone, finding.text) for finding in written.findings] == [
        ("invert", "bad", "Answer EM falls 40 points when comparisons are inverted."),
        ("prune", "neutral", "Answer EM rises 50 points when bridge questions are cut to their first hop."),
    ]
    family = results.family("adversarial")
    invert, prune = (rule.drops["em"] for rule in family.rules)
    assert family.drops["em"].points == -27.5
    assert invert.points_interval[0] > 0 > prune.points_interval[1] and invert.interval[0] > 0 > prune.interval[1]

    names = ["adversarial", "adversarial: invert", "adversarial: prune"]
    drops = result_tables(results)[1]
    assert [row[0] for row in drops.rows] == names and all("[" in row[1] for row in drops.rows)
    rows = csv_rows(tmp_path / "results.csv", "em")
    assert float(rows[names[1]]["drop_points_low"]) == invert.points_interval[0]
    page = written.path.read_text(encoding="utf-8")
    assert all(f"<p>{name}" in page for name in names[1:])


def test_unverified_rewrites_are_marked_wherever_they_count(told, tmp_path):
    results, written = told(rewritten(unverified=range(170, 200)), falls_on_one_and_rises_on_the_other)
    mark = "unverified rewrites"
    assert {f.rule: f.marks for f in written.findings} == {"invert": [], "prune": [], "prune (unverified)": [mark]}
    assert {split: row["marks"] for split, row in csv_rows(tmp_path / "results.csv", "em").items() if row["marks"]} == {
        "adversarial": mark,
        "adversarial: prune (unverified)": mark,
    }
    assert [rule.n for rule in results.family("adversarial").rules] == [50, 120, 30]
    for table in result_tables(results)[:2]:
        assert "adversarial (30 unverified)" in [row[0] for row in table.rows]
    assert any("30 of 200 records are unverified" in note for note in result_notes(results))
    assert written.path.read_text(encoding="utf-8").count(f'"marks":["{mark}"]') == 30


def test_a_split_that_is_all_unverified_is_marked(told):
    original = [record(id) for id in range(50)]
    splits = {"original": original, "bpb-raw": [replace(r, rule="append_bool", verified=False) for r in original]}
    (finding,) = told(splits, lambda r, split: r.answer if split == "original" else "?")[1].findings
    assert (finding.tone, finding.marks) == ("bad", ["unverified rewrites"])


def test_a_users_own_declaration_is_followed_after_the_suite_is_gone(scored, tmp_path):
    mine = Split(
        name="mine",
        kind="probe",
        when="the context is withheld",
        keeps=("question",),
        tasks=("answer",),
        drop="good",
        beside_chance=True,
        seeded=True,
        make=lambda r, seed: [r],
    )
    urqa.write_splits("sample", tmp_path / "suite", [mine], seeds=[1, 2])

    def predict(r, split):
        return Prediction(answer=r.answer if split == "original" else "?", facts=[("Vel", 0)])

    run = scored(tmp_path / "suite", "run", predict)
    shutil.rmtree(tmp_path / "suite")
    family = read_run(run).results.family("mine")
    assert (family.kind, family.drop_is, family.scores["sp_em"]) == ("probe", "good", None)
    assert family.shares["em"].chance == family.measures["chance"] > 0
    (finding,) = report(run, out=tmp_path / "report.html").findings
    assert finding.text == "Answer EM falls 100 points when the context is withheld, as it should."
    assert finding.tone == "good"


@pytest.mark.parametrize(("copied", "named"), [((1, 2), "add2"), ((2,), "add2.seed2"), ((), None)])
def test_a_copy_of_the_originals_predictions_is_scored_and_named(copied, named, tmp_path):
    original = [record(id) for id in range(30)]
    with Scorer(out=tmp_path / "run", audit=False) as scorer:
        said = {r.key: Prediction(answer="Tam", facts=[("Vel", 0)]) for r in original}
        scorer.add("original", original, said)
        for seed in (1, 2):
            own = {} if seed in copied else {"0": Prediction(answer="Tam", facts=[("Vel", 1)])}
            scorer.add(f"add2.seed{seed}", [replace(r, facts=[Fact("Vel", 1, 0)]) for r in original], said | own)
        notes = result_notes(scorer.finish())
    (finding,) = report(tmp_path / "run", out=tmp_path / "report.html").findings
    assert finding.text.startswith("Supporting-fact EM falls")
    for text in (finding.text, " ".join(notes)):
        assert [part in text for part in ("identical", "file was copied", "only position")] == [bool(named)] * 3
    if named:
        assert f"for {named} are" in finding.text and any(note.startswith(f"{named}: ") for note in notes)


def findings_as_first_released(run):
    """The findings of a run without what urqa 0.1.0 did not store."""

    def older(part):
        if part.get("by"):
            part["drops"] = {name: d | {"interval": None, "points_interval": None} for name, d in part["drops"].items()}
        return {key: value for key, value in part.items() if key != "shares"}

    stored = json.loads((Path(__file__).parents[1] / "stored/format1/run/results.json").read_bytes())
    results = json.loads((run / "results.json").read_bytes(), object_hook=older) | {"settings": stored["settings"]}
    (run / "results.json").write_text(json.dumps(results), encoding="utf-8")
    return report(run, out=run.with_name("report.html")).findings


def test_a_run_without_chance_levels_gets_no_verdict_on_its_probes(told, tmp_path):
    told(probes(), lambda r, split: "Tam" if split == "closed-book" else r.answer)
    findings = findings_as_first_released(tmp_path / "run")
    assert "score it again" in findings[0].text
    assert {f.split: f.tone for f in findings[1:]} == dict.fromkeys(
        ("closed-book", "drop-hop", "counterfactual", "sub-questions"), "neutral"
    )


def test_rules_without_intervals_are_not_called_steady_or_pooled(told, tmp_path):
    told(rewritten(), falls_on_one_and_rises_on_the_other)
    _, invert, prune = findings_as_first_released(tmp_path / "run")
    assert "no interval" in invert.text and "100.0 → 60.0" in invert.detail and prune.rule == "prune"


@pytest.mark.parametrize(
    ("wording", "warned"),
    [("{}", None), ("I think that it is {}.", "give --metric lenient_em"), ("No idea", "little room to fall")],
)
def test_a_run_with_almost_no_exact_match_gives_no_comfort(told, wording, warned):
    original = [record(id) for id in range(40)]
    _, written = told({"original": original, "add2.seed1": original}, lambda r, _: wording.format(r.answer))
    warnings = [finding.text for finding in written.findings if finding.tone == "warning"]
    assert [warned in text for text in warnings] == ([True] if warned else [])
