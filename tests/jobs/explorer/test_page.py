import shutil
from itertools import combinations
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

# Without these, Chromium calls its maker's hosts at every start.
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())


@pytest.fixture
def page(browser, server):
    """Any test fails on a script error, a dialog, or a request to another server."""
    faults = []
    with browser.new_context(base_url=server) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(server) or faults.append(request.url))
        yield page
    assert faults == []


def test_by_keyboard_from_search_to_shared_contexts_and_on(page):
    page.goto("/?model=small")
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("ca")
    expect(page.get_by_role("option")).to_have_text(["catfish", "Cattle", "cat"])
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Cattle")

    for key in ("Tab", "Tab", "Tab", "ArrowDown", "Enter"):  # past the two models, to the second neighbor
        page.keyboard.press(key)
    expect(page.locator(".explanation code")).to_have_text(["(@,eats)", "(furry,@)", "(wild,@)"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("mouse")
    expect(page.locator("h1")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("rat\n")
    expect(page.locator("h1")).to_have_text("rat")


def test_awkward_terms_stay_text_and_can_be_bookmarked(page, awkward):
    page.goto("/?model=small")
    for term in awkward[:6]:  # each page lists all the others
        page.get_by_role("combobox").fill(term)
        page.get_by_role("option").first.click()
        expect(page.locator("h1")).to_have_text(term)
        page.locator(".neighbor").first.click()
        page.reload()
        expect(page.locator("h1")).to_have_text(term)
        expect(page.locator(".explanation code")).to_have_text(["(<b>,@)", "(@,<script>alert(1)</script>)"])
        assert sorted(page.locator(".term").all_text_contents()) == sorted(set(awkward) - {term})
        expect(page.locator(".graph a")).to_have_count(len(awkward) - 1)
        assert page.locator("main :is(script, img)").count() == 0


def test_bars_follow_scores_and_colors_follow_senses(page):
    page.goto("/?term=mouse&model=small")
    expect(page.locator(".graph a")).to_have_count(7)
    widths = [bar.bounding_box()["width"] for bar in page.locator(".bar").all()]
    assert widths[-1] / widths[0] == pytest.approx(2 / 3, abs=0.01)
    color = {
        term: page.get_by_label(term, exact=True).locator("rect").evaluate("node => getComputedStyle(node).stroke")
        for term in ("cat", "rat", "screen", "printer")
    }
    assert color["cat"] == color["rat"] != color["screen"] == color["printer"]
    page.get_by_label("screen").click()
    expect(page.locator("h1")).to_have_text("screen")
    page.go_back()
    expect(page.locator("h1")).to_have_text("mouse")


def test_models_side_by_side(page):
    page.goto("/?term=mouse")
    lists = page.locator(".list")
    expect(lists.locator("h2")).to_have_text(["small", "vectors.txt"])
    assert lists.first.bounding_box()["y"] == lists.last.bounding_box()["y"]
    expect(lists.last.locator(".alone")).to_have_text(["vole", "zebra"])
    page.locator(".tabs").get_by_text("vectors.txt").click()
    expect(page.locator(".graph text")).to_have_text(["rat", "vole", "zebra"])
    page.locator("#models").get_by_text("small").click()
    page.reload()
    expect(lists.locator("h2")).to_have_text(["vectors.txt"])


def test_an_unknown_word_offers_close_spellings(page):
    page.goto("/?term=mose")
    expect(page.get_by_role("status").first).to_contain_text("'mose' was never seen in the corpus.")
    page.get_by_role("link", name="mouse").first.click()
    expect(page.locator("h1")).to_have_text("mouse")


def test_on_a_phone_nothing_sticks_out_or_overlaps(page, awkward):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/?" + urlencode({"term": "#", "other": awkward[-1]}))
    expect(page.locator(".explanation code")).to_have_count(2)
    expect(page.locator(".graph a")).to_have_count(len(awkward) - 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    boxes = page.locator(".graph rect").evaluate_all(
        "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    )
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
