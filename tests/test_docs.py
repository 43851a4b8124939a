"""The commands and Python examples of the README and the manual."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from dt.construction.settings import ScoreSettings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```")
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(command, folder):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, run(["dt", "demo"], folder)


def test_the_demo_shows_neighbors_and_commands_that_work(demo):
    folder, output = demo
    assert re.search(r"function  .*\bmethod\b", output)
    commands = re.findall(r"(?m)^  (dt (?!build).*)", output)
    assert commands and all(run(["bash", "-c", command], folder) for command in commands)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.stem
)
def test_a_pages_examples_run(page, demo, tmp_path):
    text = page.read_text("utf-8")
    blocks = BLOCK.findall(text)
    if any("eval path" in code or "wordnet" in code for _, code in blocks) and not Path("/usr/share/wordnet").is_dir():
        pytest.skip("needs WordNet")
    shutil.copytree(demo[0], tmp_path, dirs_exist_ok=True)
    for language, code in blocks:
        run(["bash", "-euo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code], tmp_path)


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_manual_gives_the_real_defaults():
    text = (ROOT / "docs/building.md").read_text("utf-8")
    for each in fields(ScoreSettings):
        if type(each.default) is int:
            assert re.search(rf"`--{each.name.replace('_', '-')}` [(|] ?{each.default}\b", text), each.name
