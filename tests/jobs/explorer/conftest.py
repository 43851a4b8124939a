import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import dt

AWKWARD = ["<script>", "a/b", "#", "Straße", "<img src=x onerror=alert(1)>", "a&b=c+d%20", "..", "__proto__", "x" * 300]
ANIMALS, DEVICES = ["cat", "catfish", "Cattle", "rat"], ["keyboard", "screen", "printer"]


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
        {"term": term, "feature": each} for features, terms in groups.items() for term in terms for each in features
    ]
    dt.build(pa.Table.from_pylist(pairs), folder / "small", significance="freq", keep_punctuation=True)
    (folder / "vectors.txt").write_text("4 2\nmouse 1 0\nrat 0.8 0.6\nvole 0.6 0.8\nzebra -1 0.1\n")
    return [folder / "small", folder / "vectors.txt"]


@pytest.fixture(scope="session")
def server(models):
    """The address of a running `dt serve`."""
    command = [Path(sys.executable).with_name("dt"), "serve", *models, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
