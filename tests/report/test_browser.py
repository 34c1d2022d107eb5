"""The HTML report in a real browser. Skipped where there is no Chromium."""

import shutil

import pandas as pd
import pytest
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
def page(browser, troubled, tmp_path):
    """A copy of the file alone, which must raise no error and ask for nothing."""
    alone = tmp_path / "report.html"
    shutil.copy(troubled / "report" / "report.html", alone)
    page, complaints, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(what))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    yield page
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    page.close()


def cells(page, column):
    return page.locator(f"#verdicts td:nth-child({column})").all_inner_texts()


def test_verdicts_sort_by_number_in_both_directions(page, troubled):
    verdicts = pd.read_csv(troubled / "results" / "verdicts.csv")
    expected = list(verdicts.measured.dropna().sort_values())
    for direction in (1, -1):
        page.get_by_role("button", name="Measured").click()
        shown = page.locator("#verdicts td:nth-child(4)").evaluate_all(
            "cells => cells.map(cell => Number(cell.dataset.value))"
        )
        assert len(shown) == 25 and shown == pytest.approx(expected[::direction][:25])
    while (more := page.get_by_role("button", name="Show more")).is_visible():
        more.click()
    assert sorted(cells(page, 2)) == sorted(verdicts.subject)


def test_verdicts_filter_and_lead_to_their_figure(page):
    page.get_by_role("searchbox").fill("boastful")
    assert set(cells(page, 1)) == {"holds", "refuted"}
    page.get_by_role("combobox").select_option("refuted")
    assert all(subject.startswith("tight / boastful") for subject in cells(page, 2))
    page.locator("#verdicts td a").first.click()
    assert "The claim of boastful on tight is refuted" in page.locator(":target").inner_text()
    assert 0 <= page.locator(":target").bounding_box()["y"] < 100


def test_a_link_opens_the_fold_that_hides_its_figure(page):
    page.evaluate("""() => {
        const fold = document.querySelector("details");
        fold.append(document.querySelector("#figure-2"));
    }""")
    assert not page.locator("#figure-2").is_visible()
    page.get_by_role("link", name="tight / boastful").first.click()
    assert page.locator("#figure-2").is_visible()


def test_each_figure_downloads_as_its_files(page, troubled):
    for kind in ("SVG", "PDF", "CSV"):
        with page.expect_download() as started:
            page.locator("#figure-1").get_by_role("link", name=kind).click()
        saved = troubled / "report" / "figures" / started.value.suggested_filename
        assert started.value.path().read_bytes() == saved.read_bytes()


def test_the_page_fits_a_phone_and_every_picture_has_words(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    pictures = page.locator("figure > img").evaluate_all("found => found.map(one => one.width)")
    assert min(pictures) > 300
    assert page.evaluate("[...document.images].every(image => image.alt && image.naturalWidth)")
    assert page.evaluate("""[...document.querySelectorAll('a[href^="#"]')]
        .every(link => document.getElementById(link.hash.slice(1)))""")
    assert page.title() == "=1+1 <script>alert(1)</script> #panic() $x_$ λέξη é"
