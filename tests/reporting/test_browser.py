import shutil

import pytest
from msgspec.structs import replace

from tests.audits.records import made
from urqa import Fact, Paragraph, Prediction, debias, report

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
    assert (page.locator("script").count(), page.locator("img:not([src^='data:'])").count()) == (2, 0)
    assert page.inner_text("h1") == f"{MARKUP}, plain"
    for shown in (flip.locator("pre"), flip.locator("ol"), flip.locator(".gold"), flip.locator("dd")):
        assert shown.first.inner_text() == MARKUP
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
