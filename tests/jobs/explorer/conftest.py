import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pytest
from playwright.sync_api import expect, sync_playwright

import dt
from tests.jobs.explorer import corpora
from tests.released.making import ARCHIVE

AWKWARD = ["<script>", "a/b", "#", "Straße", "<img src=x onerror=alert(1)>", "a&b=c+d%20", "..", "__proto__", "x" * 300]
ANIMALS, DEVICES = ["cat", "catfish", "Cattle", "rat"], ["keyboard", "screen", "printer"]
# Without these, Chromium calls its maker's hosts at every start.
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A thesaurus in which `mouse` has two senses, and a file of vectors."""
    folder = tmp_path_factory.mktemp("explorer")
    groups = {
        ("(@,eats)", "(furry,@)", "(wild,@)"): ["mouse", *ANIMALS, "catfish"],
        ("(USB,@)", "(@,driver)"): ["mouse", *DEVICES],
        ("(<b>,@)", "(@,<script>alert(1)</script>)"): AWKWARD,
    }
    pairs = [
        {"term": term, "feature": feature}
        for features, terms in groups.items()
        for term in terms
        for feature in features
    ]
    dt.build(pa.Table.from_pylist(pairs), folder / "small", significance="freq", keep_punctuation=True)
    (folder / "vectors.txt").write_text("4 2\nmouse 1 0\nrat 0.8 0.6\nvole 0.6 0.8\nzebra -1 0.1\n")
    return [folder / "small", folder / "vectors.txt"]


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """A folder of models. In `later`, two words have changed places, and version 0.1 built `reranked`."""
    folder = tmp_path_factory.mktemp("library")
    texts = {
        "english": corpora.text(corpora.ENGLISH, corpora.RARE_ENGLISH),
        "later": corpora.text(corpora.ENGLISH, [], violin="carp", carp="violin"),
        "german": corpora.text(corpora.GERMAN, corpora.RARE_GERMAN),
    }
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
        dt.build(folder / f"{name}.txt", folder / name, keep_text=name == "english", rerank=name == "english")
    dt.add_senses(folder / "english")
    (folder / "tagged.conllu").write_text(corpora.treebank())
    dt.build(folder / "tagged.conllu", folder / "tagged", pos=True, keep_text=True)
    dt.add_senses(folder / "tagged")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, [member for member in archive if member.name.startswith("reranked/")], filter="data")
    return folder


@contextmanager
def serving(*arguments):
    command = [Path(sys.executable).with_name("dt"), "serve", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(models):
    """The address of a running `dt serve`, which has no review table."""
    with serving(*models) as address:
        yield address


@pytest.fixture(scope="session")
def library_server(library):
    names = ["english", "later", "german", "tagged", "reranked"]
    with serving(*(library / name for name in names), "--review", library / "review.csv") as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):  # the first is lighter
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())


@contextmanager
def window_on(browser, address):
    """A window takes a second to open, so tests share one. The page keeps nothing outside its own tab."""
    with browser.new_context(base_url=address, permissions=["clipboard-read", "clipboard-write"]) as context:
        context.new_page()  # keeps it open
        yield context


@pytest.fixture(scope="session")
def library_window(browser, library_server):
    with window_on(browser, library_server) as window:
        yield window


@pytest.fixture(scope="session")
def small_window(browser, server):
    with window_on(browser, server) as window:
        yield window


@contextmanager
def watched_page(window, address):
    """Any test fails on a script error, a dialog, or a request to another server."""
    faults = []
    with window.new_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def page(library_window, library_server):
    with watched_page(library_window, library_server) as page:
        yield page


@pytest.fixture
def small_page(small_window, server):
    with watched_page(small_window, server) as page:
        yield page
