import csv
import re
import shutil

import pytest
from msgspec.structs import replace

from tests.audits.records import made
from urqa import Fact, Paragraph, Prediction, adversarial, debias, read_run, report
from urqa_model import evaluate

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>\"'&amp;{{7*7}}$\\frac{😀"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Open a page offline. The test fails if the page asks for anything but itself, or logs an error."""
    faults = []
    context = browser.new_context(offline=True)

    def open(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("request", lambda r: r.url == path.as_uri() or r.url.startswith("data:") or faults.append(r.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        return page

    yield open
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def written(sound, shallow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    return report(sound, shallow, out=folder / "report.html", tables=folder)


def first_flip(page, **filters):
    for name, value in filters.items():
        page.select_option(f"#{name}", value)
    flip = page.locator(".flip").first
    flip.locator("> summary").click()
    flip.locator(".pair").first.wait_for()
    return flip


def test_filters_search_and_paging(visit, written, sample):
    page = visit(written.path)
    assert page.inner_text("#count") == f"{written.flips:,} of {written.flips:,} match"
    page.click("#more")
    assert page.locator(".flip").count() == 40
    page.select_option("#system", "shallow")
    page.select_option("#family", "add-unrelated")
    assert page.inner_text("#count").startswith(f"{2 * len(sample)} of")
    page.fill("#search", sample[0].id.upper())
    assert page.locator(".flip").count() == 2
    page.select_option("#direction", "gained")
    assert page.locator(".flip").count() == 0


def test_a_flip_marks_the_changes_and_both_predictions(visit, written):
    page = visit(written.path)
    flip = first_flip(page, system="shallow", family="add-unrelated")
    before, after = flip.locator(".pair").nth(1).locator("> div").all()
    assert (before.locator("del").count(), after.locator("ins").count()) == (0, 1)
    assert before.locator(".gold").first.inner_text() == after.locator(".gold").first.inner_text()
    assert (before.locator(".gold.predicted").count(), after.locator(".gold.predicted").count()) == (1, 0)
    assert flip.locator("dd .tag").all_inner_texts() == ["right", "wrong"]
    assert flip.locator("ol").first.inner_text() == "I recall."

    question = first_flip(page, family="adversarial", task="em").locator(".pair").first
    assert question.locator("del").count() and question.locator("ins").count()


@pytest.mark.parametrize("width", [360, 900, 1400])
def test_nothing_overflows_and_the_plots_load(visit, written, width):
    page = visit(written.path, width)
    first_flip(page)
    page.evaluate("document.querySelectorAll('details:not(.flip)').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3


def test_a_download_is_the_exported_file(visit, written):
    page = visit(written.path)
    with page.expect_download() as download:
        page.click("a[download='results.tex']")
    assert download.value.path().read_bytes() == written.path.with_name("results.tex").read_bytes()


def test_whole_paragraphs_are_labelled_where_there_are_no_sentences(visit, scored, tmp_path):
    record = made(others=[["A distractor."]], at=None, id="2hop__1_2", dataset="musique", segmented=False)
    debias([record], tmp_path / "suite", seeds=[1], sets=["add2"])
    run = scored(tmp_path / "suite", "run", lambda r, split: Prediction(paragraphs=[int(split != "original")]))
    flip = first_flip(visit(report(run, out=tmp_path / "report.html").path))
    labels = [heading.locator(".gold, .predicted").all_inner_texts() for heading in flip.locator("h4").all()[2:]]
    assert labels == [["supporting", "predicted"], ["supporting"], [], ["predicted"]]


def test_text_from_data_and_models_stays_text(visit, scored, sample, tmp_path):
    labels = {"id": MARKUP, "question": MARKUP, "answer": MARKUP, "type": MARKUP, "evidences": [(MARKUP,) * 3]}
    record = replace(sample[0], paragraphs=[Paragraph(MARKUP, [MARKUP])], facts=[Fact(MARKUP, 0, 0)], **labels)
    debias([record, sample[1]], tmp_path / "suite", seeds=[1], sets=["add2"])

    def predict(record, split):
        answer = record.answer if split == "original" else f"not {MARKUP}"
        return Prediction(answer=answer, facts=[(MARKUP, 0)], trace=[MARKUP], raw=MARKUP, flags=[MARKUP])

    run = scored(tmp_path / "suite", "run", predict, settings={"model": MARKUP})
    page = visit(report(run, run, out=tmp_path / "report.html", names=[MARKUP, "plain"]).path, 360)
    flip = first_flip(page, type=MARKUP)
    assert page.evaluate("window.ran") is None
    assert (page.locator("script").count(), page.locator("img:not([src^='data:'])").count()) == (3, 0)
    assert page.inner_text("h1") == f"{MARKUP}, plain"
    for shown in (flip.locator("pre"), flip.locator("ol"), flip.locator(".gold"), flip.locator("dd")):
        assert shown.first.inner_text() == MARKUP
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def finding(page, split, system="shallow"):
    card = page.locator("#findings article", has=page.locator("h3", has_text=system))
    card.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    return card.locator("li", has=page.locator(f".quiet .tag:text-is('{split}')")).first


@pytest.mark.parametrize(
    ("split", "good"),
    [("drop-hop", "a drop is good"), ("counterfactual", "keeps its score"), ("sub-questions", "every hop right")],
)
def test_a_probes_finding_says_what_it_tests_and_gives_its_verdict_in_words(visit, written, split, good):
    page = visit(written.path)
    own = finding(page, split)
    assert own.locator(".purpose").is_visible()
    assert re.fullmatch(rf"Here .+\. This tests .+\. .*{good}.*", own.locator(".purpose").inner_text())
    assert own.locator(".verdict").inner_text() == "Weakness"
    assert finding(page, split, "sound").locator(".verdict").inner_text() != "Weakness"
    assert not page.locator("#drops .tag.good, #drops .tag.bad, #drops p[title]").count()


def test_two_systems_open_with_their_largest_gap_and_significant_rows_are_marked(visit, written):
    page = visit(written.path)
    tests = [row for row in written.comparisons if row.metric == "em" and row.test]
    largest = max(tests, key=lambda row: abs(row.test.difference))
    first = page.locator("#findings li").first
    assert largest.split != "original" and first.bounding_box()["y"] < 900
    assert first.inner_text().startswith("Largest gap") and f"on {largest.split}." in first.inner_text()
    marked = page.locator("#systems table").first.locator("tr.significant td:first-child").all_inner_texts()
    assert marked == [row.split for row in tests if row.significant]
    drops = [row for row in tests if row.drop_test]
    marked = page.locator("#systems table").nth(1).locator("tr.significant td:first-child").all_inner_texts()
    assert marked == [row.split for row in drops if row.drops_differ] and 0 < len(marked) < len(drops)


def test_answers_from_a_fallback_are_marked(visit, suite, scored, tmp_path):
    def predict(record, split):
        return Prediction(answer=record.answer, flags=["fallback"] if split == "closed-book" else None)

    page = visit(report(scored(suite, "steps", predict), out=tmp_path / "report.html").path)
    assert "its fallback gave all 60 answers" in finding(page, "closed-book", "steps").inner_text()
    assert "fallback" not in finding(page, "drop-hop", "steps").inner_text()


def test_a_share_has_its_count_and_interval_and_the_csv_agrees(visit, written, shallow):
    page = visit(written.path)
    share = read_run(shallow).results.family("drop-hop").shares["still_answered"]
    hits, (low, high) = round(share.value * share.n / 100), share.interval
    text = finding(page, "drop-hop").inner_text()
    assert f"{hits} of {share.n} questions ({share.value:.1f}%, 95% interval {low:.1f} to {high:.1f})" in text
    assert "on the same questions" in text and "only some of the questions" in page.inner_text("#findings > p")
    with written.path.with_name("results.csv").open(encoding="utf-8") as file:
        assert {row["n"] for row in csv.DictReader(file) if row["metric"] == "still_answered"} == {str(share.n)}


def test_on_a_phone_row_names_stay_in_view_and_wide_tables_say_that_they_scroll(visit, written):
    page = visit(written.path, 390)
    page.evaluate("document.querySelectorAll('details:not(.flip)').forEach(details => details.open = true)")
    page.wait_for_function(
        """() => [...document.querySelectorAll('.scroll')].every(
            table => (table.scrollWidth > table.clientWidth + 1) === table.previousElementSibling.checkVisibility())"""
    )
    shifts = page.evaluate(
        """[...document.querySelectorAll('.scroll')].filter(table => (table.scrollLeft = 999) && table.scrollLeft).map(
            table => table.querySelector('td').getBoundingClientRect().left - table.getBoundingClientRect().left)"""
    )
    assert shifts and max(map(abs, shifts)) < 2


@pytest.mark.parametrize("by_link", [False, True])
def test_back_brings_the_filters_and_their_list(visit, written, by_link):
    page = visit(written.path)
    page.select_option("#family", "adversarial")
    page.fill("#search", "invert")
    count = page.inner_text("#count")
    if by_link:
        page.click("nav a[href='#audit']")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#family"), page.input_value("#search")) == ("adversarial", "invert")
    assert page.inner_text("#count") == count != f"{written.flips:,} of {written.flips:,} match"


def test_show_more_puts_the_focus_on_the_first_new_row(visit, written):
    page = visit(written.path)
    page.press("#more", "Enter")
    row = page.locator(".flip > summary").nth(20)
    assert row.evaluate("row => row === document.activeElement") and 0 <= row.bounding_box()["y"] < 900


def test_search_ignores_accents_and_order_highlights_and_clears(visit, scored, sample, tmp_path):
    question = "Who is the director of the film Ana Sánchez?"
    records = [replace(sample[0], question=question), *sample[1:]]
    debias(records, tmp_path / "suite", seeds=[1], sets=["add2"])
    adversarial(records, tmp_path / "suite")
    run = scored(
        tmp_path / "suite", "run", lambda r, split: Prediction(answer=r.answer if split == "original" else "Oz")
    )
    page = visit((written := report(run, out=tmp_path / "report.html")).path)
    for typed, marks in [("Sanchez", ["Sánchez"]), ("film director sanchez", ["director", "film", "Sánchez"])]:
        page.fill("#search", typed)
        assert page.locator(".flip").first.locator("mark").all_inner_texts() == marks
    page.fill("#search", "invert")
    inverted = page.inner_text("#count")
    assert set(page.locator(".flip mark").all_inner_texts()) == {"invert"}
    page.click("#clear")
    assert page.inner_text("#count") == f"{written.flips:,} of {written.flips:,} match" != inverted
    page.select_option("#rule", "invert")
    assert page.inner_text("#count") == inverted
    page.fill("#search", "oz")
    assert "predicted: Oz" in page.locator(".flip").first.inner_text()


def test_the_latex_opens_with_one_table_for_a_paper(visit, written):
    page = visit(written.path)
    with page.expect_download() as download:
        page.click("a[download='results.tex']")
    text = download.value.path().read_text("utf-8")
    first, labels = text.partition("\\end{table*}")[0], re.findall(r"\\label\{(.*)\}", text)
    assert "Split & n & sound & Drop & n & shallow & Drop" in first and "drop in points" in first
    assert re.search(r"^add-unrelated & .*\\dagger", first, re.M) and "\\dagger$ seen in training" in first
    assert len(set(labels)) == text.count("\\begin{table*}")


CONTRAST = """selector => [...document.querySelectorAll(selector)].map(node => {
    const light = color => color.match(/[\\d.]+/g).slice(0, 3).map(part => (part / 255) ** 2.2)
        .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
    let ground = node.matches('.interval') ? node.parentElement : node;
    while (getComputedStyle(ground).backgroundColor.endsWith(', 0)')) ground = ground.parentElement;
    const style = getComputedStyle(node);
    const ink = node.matches('.interval') ? (parseFloat(style.borderTopWidth) && style.borderTopColor) : style.color;
    const ratio = light(ink) / light(getComputedStyle(ground).backgroundColor);
    return Math.max(ratio, 1 / ratio);
})"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_themes_are_readable(visit, written, scheme):
    page = visit(written.path)
    page.emulate_media(color_scheme=scheme)
    red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 64) == (scheme == "dark")
    assert min(page.evaluate(CONTRAST, ".claim, .quiet, .tag, td, th, a")) >= 4.5
    assert min(page.evaluate(CONTRAST, ".interval")) >= 3


def test_interval_bars_show_in_high_contrast(visit, written):
    page = visit(written.path)
    bar = page.locator(".interval").first
    page.emulate_media(forced_colors="active")
    shown = bar.screenshot()
    bar.evaluate("bar => bar.style.opacity = 0")
    assert bar.screenshot() != shown


def test_print_unfolds_every_finding(visit, written):
    page = visit(written.path)
    claims = page.locator(".claim")
    assert not all(claim.is_visible() for claim in claims.all())
    seen = "[...document.querySelectorAll('.claim')].map(claim => claim.checkVisibility())"
    page.evaluate(f"addEventListener('beforeprint', () => window.seen = {seen})")
    page.pdf()
    assert page.evaluate("window.seen") == [True] * len(written.findings)
    assert not all(claim.is_visible() for claim in claims.all())


def test_the_page_names_its_data_and_says_why_the_audit_has_more_questions(visit, suite, tmp_path):
    evaluate(suite, lambda record: "yes", limit=7, out=tmp_path / "run")
    page = visit(report(tmp_path / "run", out=tmp_path / "report.html").path)
    assert "2Wiki" in page.inner_text("#dataset")
    assert re.search(r"all 60 questions.* scored on 7: --limit 7 drew them", page.inner_text("#audit"))
