import csv
import shutil

import pytest
from msgspec.structs import replace

from tests.record_files import write_records
from urqa import Prediction, UrqaError, debias, report


def right(record, split):
    return Prediction(answer=record.answer)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def both(sound, shallow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return report(sound, shallow, out=folder / "report.html", tables=folder)


def finding(written, system, split):
    (found,) = (f for f in written.findings if (f.system, f.split and f.split.split(".")[0]) == (system, split))
    return found


def test_findings_name_the_score_the_size_and_the_change(both):
    found = finding(both, "shallow", "add-unrelated")
    assert found.text.startswith("Supporting-fact EM falls 100 points when one unrelated sentence is added.")
    assert (found.tone, found.marks) == ("bad", ["seen in training"])


def test_findings_follow_the_declaration_of_a_good_drop(both):
    assert finding(both, "sound", "closed-book").tone == "good"
    assert "as it should" in finding(both, "sound", "closed-book").text
    assert finding(both, "shallow", "closed-book").tone == "bad"
    assert "does not clearly fall" in finding(both, "shallow", "closed-book").text


def test_probes_are_told_by_their_own_measures(both):
    assert finding(both, "sound", "drop-hop").text.startswith("0 of 60 questions (0.0%, 95% interval 0.0 to ")
    assert finding(both, "shallow", "drop-hop").tone == "bad"
    counterfactual = finding(both, "shallow", "counterfactual")
    assert "old answer" in counterfactual.text + counterfactual.detail
    assert "a hop wrong" in finding(both, "shallow", "sub-questions").text


def test_no_change_is_one_finding_and_an_incomplete_run_says_so_first(both):
    assert finding(both, "sound", None).text.startswith("No exact-match score clearly changes on add-unrelated")
    own = [found for found in both.findings if found.system == "shallow"]
    assert "incomplete" in own[0].text
    assert any("gold-last (incomplete)" in found.text for found in own)


def test_systems_are_paired_over_all_seeds(both, sample):
    tests = {row.split: row for row in both.comparisons if (row.metric, row.system) == ("em", "shallow")}
    lost = 100 * sum(record.type == "comparison" for record in sample) / len(sample)
    assert tests["original"].test.difference == pytest.approx(-lost)
    assert tests["original"].significant
    assert tests["add-unrelated"].test.n == 2 * len(sample)
    assert tests["add-unrelated"].test.interval == tests["original"].test.interval
    assert tests["gold-last"].test.n == len(sample) - 1
    assert both.findings[1].text == f"shallow is {lost:.0f} points below sound in answer EM on original."


def test_runs_on_different_data_are_not_paired_although_the_ids_agree(sound, scored, sample, tmp_path):
    write_records(
        [replace(record, question=f"{record.question} Why?") for record in sample], tmp_path / "original.json"
    )
    others = [scored(tmp_path / "original.json", name, right) for name in ("second", "third")]
    written = report(sound, *others, out=tmp_path / "report.html")
    _, second, third = (row for row in written.comparisons if (row.split, row.metric) == ("original", "em"))
    assert (second.test, second.unpaired) == (None, "different data")
    assert third.against == "second"
    assert written.findings[0].tone == "warning"


def test_csv_holds_the_figures_as_numbers(both):
    found = {(row["system"], row["split"], row["metric"]): row for row in rows(both.path.with_name("results.csv"))}
    row = found["shallow", "add-unrelated", "sp_em"]
    assert [float(row[name]) for name in ("value", "original", "drop_relative", "seeds")] == [0, 100, 100, 2]
    assert row["marks"] == "seen in training"
    assert ("sound", "closed-book", "sp_em") not in found
    assert {row["breakdown"] for row in rows(both.path.with_name("breakdowns.csv"))} == {"type", "rule", "seed"}


def test_exports_keep_names_as_text(sound, shallow, tmp_path):
    report(sound, shallow, out=tmp_path / "r.html", tables=tmp_path, names=["\t=1+1", "a|b\n<i>_50% \\x{y}&"])
    assert {row["system"] for row in rows(tmp_path / "results.csv")} == {"'=1+1", "a|b <i>_50% \\x{y}&"}
    assert {row["against"] for row in rows(tmp_path / "comparisons.csv")} == {"", "'=1+1"}
    assert r"| a\|b \<i\>\_50% \\x{y}\& |" in (tmp_path / "results.md").read_text(encoding="utf-8")
    latex = (tmp_path / "results.tex").read_text(encoding="utf-8")
    assert r"a\textbar{}\allowbreak{}b \textless{}i\textgreater{}\_50\% \textbackslash{}x\{y\}\&" in latex
    assert latex.isascii()


def test_the_page_keeps_to_its_size_and_says_what_it_left_out(both, sound, shallow, tmp_path, monkeypatch):
    assert both.flips_shown == both.flips > 100
    limit = both.path.stat().st_size - 100_000
    monkeypatch.setattr("urqa.reporting.page.PAGE_BYTES", limit)
    written = report(sound, shallow, out=tmp_path / "small.html")
    assert limit - 10_000 < written.path.stat().st_size < limit + 100
    assert f"holds {written.flips_shown} of the {both.flips:,} flips" in written.path.read_text(encoding="utf-8")


@pytest.mark.parametrize(("harm", "note"), [("remove", "cannot be found"), ("edit", "has changed since")])
def test_without_the_scored_data_the_page_has_the_rest(harm, note, scored, tmp_path):
    debias("sample", tmp_path / "suite", seeds=[1], sets=["add2"])
    run = scored(
        tmp_path / "suite", "run", lambda r, split: Prediction(answer=r.answer if split == "original" else "?")
    )
    if harm == "remove":
        shutil.rmtree(tmp_path / "suite")
    else:
        shutil.copy(tmp_path / "suite" / "original.json", tmp_path / "suite" / "add2.seed1.json")
    written = report(run, out=tmp_path / "report.html")
    page = written.path.read_text(encoding="utf-8")
    assert note in page
    assert page.count('"paragraphs":null') == written.flips_shown > 0


def test_a_single_file_has_scores_but_no_drops(scored, cli, tmp_path):
    out = tmp_path / "new" / "report.html"
    assert cli("urqa-data", "report", scored("sample", "run", right), "--out", out).stdout.strip() == str(out)
    assert "On sample, answer EM is 100.0." in out.read_text(encoding="utf-8")


def test_traces_show_where_nothing_flipped(scored, sample, tmp_path):
    def predict(record, split):
        return Prediction(answer="?" if record.id == sample[0].id else record.answer, trace=[f"step of {record.id}"])

    page = report(scored("sample", "run", predict), out=tmp_path / "report.html").path.read_text(encoding="utf-8")
    assert f"<li>step of {sample[0].id}</li>" in page
    assert page.count(">wrong</span>") == 1 < page.count(">right</span>")


def test_only_an_earlier_report_is_overwritten_and_by_the_same_bytes(scored, tmp_path):
    run, out = scored("sample", "run", right), tmp_path / "report.html"
    first = report(run, out=out).path.read_bytes()
    assert report(run, out=out).path.read_bytes() == first
    out.write_text("<p>mine</p>", encoding="utf-8")
    with pytest.raises(UrqaError, match="not be overwritten"):
        report(run, out=out)
    assert out.read_text(encoding="utf-8") == "<p>mine</p>"


def test_bad_arguments(sound, suite, tmp_path):
    with pytest.raises(UrqaError, match="--tables"):
        report(sound, out=tmp_path / "results.csv")
    with pytest.raises(UrqaError, match="is not a run"):
        report(suite, out=tmp_path / "report.html")
    with pytest.raises(UrqaError, match="a name of its own"):
        report(sound, sound, out=tmp_path / "report.html", names=["a", "a"])
