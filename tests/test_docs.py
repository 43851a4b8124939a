"""The README and the manual: their examples, links, names and length.

Blocks marked `sh` or `python` are run, and a `text` block right after one is its output. Blocks marked `console` need a
cluster, a server or other people's data.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from dataclasses import fields
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import dt
from dt.construction.settings import ScoreSettings
from jobs.cli import command

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]}
MANUAL = "\n".join(text for page, text in PAGES.items() if page.is_relative_to(DOCS) and page.parent.name != "results")
EXAMPLE = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```\n(?:```text\n(.*?)^```)?")
OTHER_PROGRAMS_OPTIONS = {"--archives", "--conf", "--data-binary", "--deploy-mode", "--rm"}


def run_line(line):
    """What a line of shell prints. `dt` runs in this process, since starting it would take most of the time."""
    if line.startswith("dt "):
        arguments, _, target = line.removeprefix("dt ").partition(" > ")
        result = CliRunner().invoke(command, shlex.split(arguments, comments=True), catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        if target:
            Path(target).write_text(result.stdout, "utf-8")
        return result.stdout
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -Dspark.ui.enabled=false",  # starts sooner
    }
    done = subprocess.run(["bash", "-c", line], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder `dt-demo`, and what `dt demo` printed."""
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder):
        return folder / "dt-demo", run_line("dt demo")


@pytest.fixture
def after_the_demo(demo, tmp_path, monkeypatch):
    """Work beside the demo's model and, to keep builds short, the start of its text."""
    monkeypatch.chdir(tmp_path)
    Path("dt-demo").mkdir()
    Path("dt-demo/model").symlink_to(demo[0] / "model")
    sentences = (demo[0] / "corpus.txt").read_bytes().splitlines(keepends=True)
    Path("dt-demo/corpus.txt").write_bytes(b"".join(sentences[:1000]))


def test_the_demo_shows_neighbors_and_commands_that_work(demo, after_the_demo):
    assert re.search(r"function  .*\bmethod\b", demo[1])
    lines = re.findall(r"(?m)^  (dt (?!build).*)", demo[1])
    assert lines and all(map(run_line, lines))


def pages_with_examples():
    for page, text in PAGES.items():
        if examples := EXAMPLE.findall(text):
            on_spark = any("spark-submit" in code for _, code, _ in examples)
            yield pytest.param(examples, id=str(page.relative_to(ROOT)), marks=[pytest.mark.spark] * on_spark)


@pytest.mark.parametrize("examples", list(pages_with_examples()))
def test_a_pages_examples_run_and_print_what_it_shows(examples, after_the_demo, request):
    for language, code, shown in examples:
        if "spark-submit" in code:
            request.getfixturevalue("java")
        if re.search("dt eval path|dt experiment|open_wordnet", code) and not Path("/usr/share/wordnet").is_dir():
            pytest.skip("needs WordNet")
        if language == "python":
            exec(code, {})
            continue
        printed = [run_line(line) for line in code.splitlines()]
        if shown:
            assert printed[-1].split() == shown.split()


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_leads_to_every_page():
    dangling, listed = [], {ROOT / "README.md"}
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
            target = Path(os.path.normpath(page.parent / file)) if file else page
            if not target.exists() or (anchor and anchor not in anchors(PAGES[target])):
                dangling.append(f"{page.name}: {file}#{anchor}")
            if page.parent == ROOT:
                listed.add(target)
    assert dangling == []
    assert set(PAGES) - listed == set()


def commands(group, prefix="dt"):
    context = click.Context(group)
    for name in group.list_commands(context):
        member = group.get_command(context, name)
        if isinstance(member, click.Group):
            yield from commands(member, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", member


def test_the_manual_names_every_command_and_only_real_options():
    real = {"--help"} | OTHER_PROGRAMS_OPTIONS
    for name, member in commands(command):
        assert name in MANUAL
        for parameter in member.params:
            real.update(parameter.opts, parameter.secondary_opts)
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", MANUAL)) - real == set()


def test_the_manual_names_every_python_function():
    functions = [name for name in dt.__all__ if name.islower() and not name.startswith("_")]
    assert [name for name in functions if f"`{name}`" not in PAGES[DOCS / "reference/python.md"]] == []


def test_the_manual_gives_the_real_defaults():
    for setting in fields(ScoreSettings):
        if type(setting.default) is int:
            assert f"`--{setting.name.replace('_', '-')}` ({setting.default})" in PAGES[DOCS / "reference/building.md"]


def test_guides_and_reference_stay_short():
    assert len(MANUAL.split()) <= 12_000
