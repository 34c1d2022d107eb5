"""The HTML report in a real browser. Skipped where there is no Chromium."""

import io
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]

pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in QUIET]
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a copy of the file alone, which must raise no error and ask for nothing."""
    alone, page, complaints, requests = tmp_path / "report.html", browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(what))
    page.on("request", lambda request: requests.append(request.url))

    def opened(study):
        shutil.copy(study / "report" / "report.html", alone)
        page.goto(alone.as_uri())
        return page

    yield opened
    assert complaints == []
    assert {url.split("#")[0] for url in requests if not url.startswith("data:")} == {
        alone.as_uri()
    }
    page.close()


@pytest.fixture
def page(visit, troubled):
    return visit(troubled)


def cells(page, column):
    return page.locator(f"#verdicts td:nth-child({column})").all_inner_texts()


def figure(page, name):
    return page.locator("figure", has=page.locator(f'[download="{name}.csv"]'))


def test_verdicts_sort_by_number_in_both_directions(page, troubled):
    measured = pd.read_csv(troubled / "results" / "verdicts.csv").query("steps > 0").measured
    page.get_by_role("searchbox").fill("bound")
    for expected in measured.nsmallest(25), measured.nlargest(25):
        page.locator("#verdicts th", has_text="Measured").click()
        page.wait_for_timeout(100)  # DataTables sorts in a later task
        shown = page.locator("#verdicts td:nth-child(4)").evaluate_all(
            "cells => cells.map(cell => Number(cell.dataset.order))"
        )
        assert shown == pytest.approx(list(expected))


def test_search_matches_words_from_their_start(visit, lecture):
    page = visit(lecture)

    def found(words):
        page.get_by_role("searchbox").fill(words)
        return set(zip(cells(page, 1), cells(page, 2), strict=False))

    assert {subject.split(" / ")[1] for _, subject in found("gd svm")} == {"gd"}
    assert {verdict for verdict, _ in found("premise_failed")} == {"premise failed"}
    assert {subject for _, subject in found("boosting holds")} == {
        "adaboost",
        "adversary",
        "lecture",
    }
    assert found("not tested") == found("premise_failed")  # as page one calls them
    assert found("1,024") == found("T=1024") != set()
    assert found("no such thing") == set()


def test_back_and_reload_return_to_the_row_under_the_same_filter(page):
    page.get_by_role("searchbox").fill("boastful")
    page.get_by_role("combobox").select_option("refuted")
    subjects, link = cells(page, 2), page.locator("#verdicts td a").first
    assert subjects and set(cells(page, 1)) == {"refuted"}
    link.scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.click()
    assert "The claim of boastful on" in page.locator(":target").inner_text()
    assert 0 <= page.locator(":target").bounding_box()["y"] < 100
    for move in page.go_back, page.reload:
        move()
        page.wait_for_timeout(200)
        assert link.bounding_box()["y"] == pytest.approx(place, abs=2)
        assert cells(page, 2) == subjects
        assert page.get_by_role("searchbox").input_value() == "boastful"


def test_search_finds_each_part_of_a_dotted_name(page):
    for words in "sorted", "free.sorted":
        page.get_by_role("searchbox").fill(words)
        assert {subject.split(" / ")[0] for subject in cells(page, 2)} == {"free.sorted"}


def test_open_folds_move_no_row_after_back_or_reload(page):
    link = page.locator('#verdicts a[href*="-s"]').first
    for fold in page.locator("section > details > summary").all()[-6:-3]:
        fold.click()
    link.scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.click()
    for move in page.go_back, page.reload:
        move()
        page.wait_for_timeout(300)
        assert link.bounding_box()["y"] == pytest.approx(place, abs=2)


TARGETS = """links => links.map(link => {
    const target = document.getElementById(link.hash.slice(1));
    const curves = [...target.querySelectorAll("[data-marks]")];
    const marks = curves.flatMap(curve => JSON.parse(curve.dataset.marks).flat());
    const cells = [...link.closest("tr").cells].map(cell => cell.firstChild.textContent.trim());
    return [cells, target.tagName, target.textContent + " " + marks.join(" ")];
})"""


@pytest.mark.parametrize("study", ["troubled", "lecture"])
def test_every_verdict_links_to_where_it_is_shown(visit, request, study):
    folder = request.getfixturevalue(study)
    page, found = visit(folder), []
    while True:
        found += page.locator("#verdicts td a").evaluate_all(TARGETS)
        if (further := page.locator(".dt-paging .next:not(.disabled)")).count() == 0:
            break
        further.click()
    verdicts = pd.read_csv(folder / "results" / "verdicts.csv", keep_default_na=False)
    assert len(found) == len(verdicts)
    rows = {(row.subject, row.claim): row for row in verdicts.itertuples()}
    for (_, subject, claim, *_), tag, text in found:
        row = rows[subject, claim]
        expected = {
            "training error bound": ["training error", "multiplier" if row.control else subject],
            "weak learner's edge": ["weighted error", subject],
            "margin bound": ["margins", subject],
            "growth bound": ["labelings", "bound for " + subject.split(", ")[-1]],
            "VC dimension bound": ["Shattered", subject.split(", ")[-1]],
            "generalisation bound": ["test error", f"Errors in {row.experiment}"],
            "convexity": [subject.split(" / ")[-1]],
            "separable with margin 1": ["Separability", subject.split(" / ")[-1]],
        }.get(claim, [row.solver or subject])
        if row.steps and row.problem and not row.tight:
            expected.append(row.problem)
        assert tag == "FIGURE" and all(word in text for word in expected), (subject, claim)


def test_page_one_leads_from_a_failure_to_its_figure(page):
    first = page.locator(".summary tbody").first
    assert "boastful" in first.inner_text() and "refuted" in first.inner_text()
    first.get_by_role("link").click()
    assert "The claim of boastful on" in page.locator(":target").inner_text()


def test_a_link_opens_the_fold_that_hides_its_target(page):
    link = page.locator('#verdicts a[href*="-s"]').first
    target = page.locator(link.get_attribute("href"))
    assert not target.is_visible()
    link.click()
    assert target.is_visible() and 0 <= target.bounding_box()["y"] < 100


def test_pointing_at_a_mark_gives_its_numbers(page, troubled):
    runs = pd.read_csv(troubled / "results" / "convergence.csv")
    plot = figure(page, "gap-svm")
    marks = plot.locator("""[data-marks^='[["sgd"'] use""")
    marks.last.hover(force=True)
    gap = runs.query("problem == 'svm' and solver == 'sgd' and steps == 256").gap.mean()
    assert (
        f"sgd\nsteps T: 256\ngap to the optimum: {gap:.4g}" in plot.locator("output").inner_text()
    )


def test_the_keyboard_reads_marks_and_hides_curves(page):
    plot = figure(page, "gap-svm")
    plot.locator("svg").press("ArrowRight")
    assert plot.locator("output").inner_text().startswith("gd\nsteps T: 16")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    switch, curve = plot.get_by_role("switch").first, plot.locator("[data-marks]").first
    opacity = "curve => getComputedStyle(curve).opacity"
    assert switch.inner_html().count("Gradient descent") == 1 and not switch.is_checked()
    assert curve.evaluate(opacity) == "0"
    switch.click()
    assert switch.is_checked() and curve.evaluate(opacity) == "1"


def test_a_figure_leaves_the_browser_its_keys(page):
    plot = figure(page, "gap-svm")
    plot.locator("svg").press("ArrowLeft")
    assert "steps T: 256" in plot.locator("output").inner_text()
    page.keyboard.press("Escape")
    assert not plot.locator("output").inner_text()
    back = "new KeyboardEvent('keydown', {key: 'ArrowLeft', altKey: true, cancelable: true})"
    assert plot.locator("svg").evaluate(f"svg => svg.dispatchEvent({back})")


def test_each_figure_downloads_as_its_files(page, troubled):
    for kind in ("PDF", "CSV", "SVG"):
        with page.expect_download() as started:
            page.locator("#figure-1").get_by_role("link", name=kind).click()
        saved = troubled / "report" / "figures" / started.value.suggested_filename
        got, kept = started.value.path().read_bytes(), saved.read_bytes()
        if kind == "SVG":
            texts = "{http://www.w3.org/2000/svg}text"
            got, kept = ([t.text for t in ElementTree.XML(svg).iter(texts)] for svg in (got, kept))
        assert got == kept


def test_dark_mode_shows_formulas_and_figures_light_on_dark(page):
    page.emulate_media(color_scheme="dark")
    for selector in ".summary", ".formula", ".plot":
        picture = Image.open(io.BytesIO(page.locator(selector).first.screenshot()))
        grey = np.asarray(picture.convert("L"))
        assert np.median(grey) < 60 and grey.max() > 180, selector


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert min(page.locator(".plot").evaluate_all("all => all.map(one => one.clientWidth)")) > 300
    rights = "all => all.map(one => one.getBoundingClientRect().right)"
    assert max(page.locator(":is(#verdicts, .summary) td").evaluate_all(rights)) <= 390
    page.locator("#verdicts").scroll_into_view_if_needed()
    contents = page.get_by_role("button", name="Contents")
    assert 0 < contents.bounding_box()["y"] < 740
    contents.click()
    page.get_by_role("link", name="Summary").click()
    assert page.evaluate("scrollY") < 50 and not page.locator("#contents").is_visible()


def test_every_picture_has_words_and_every_link_a_target(page):
    assert page.evaluate("[...document.images].every(image => image.alt && image.naturalWidth)")
    assert page.locator(".plot[aria-label*=against]").count() == page.locator(".plot").count()
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    targets = page.locator("[href^='#']").evaluate_all(
        "all => all.map(a => a.getAttribute('href'))"
    )
    assert len(ids) == len(set(ids)) and {target[1:] for target in targets} <= set(ids)
    assert page.title() == "=1+1 <script>alert(1)</script> #panic() $x_$ λέξη é"
