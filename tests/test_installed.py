"""The project as users install it, run far from the checkout and among the user's own modules."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.cluster import ROOT, SPARK_HOME, environment_without_project, python_with_libraries
from tests.tables import assert_same_tables

CORPUS = "mein Körper.txt"


@dataclass
class Home:
    """The user's folder, with the project installed in its `env`."""

    folder: Path

    def run(self, *command):
        path = f"{self.folder / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
        environment = environment_without_project() | {"PATH": path}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    def engine_of(self, model):
        return json.loads((self.folder / model / "manifest.json").read_text("utf-8"))["engine"]


@pytest.fixture(scope="module")
def home(request, sample, tmp_path_factory):
    if not (shutil.which("uv") and (ROOT / ".git").exists()):
        pytest.skip("needs uv and a git checkout")
    scratch = tmp_path_factory.mktemp(request.param)
    folder = scratch / "Meine Wörter ü"
    python = python_with_libraries(folder / "env")
    if request.param == "wheel":
        subprocess.run(["uv", "build", "-q", "--wheel", "-o", scratch, ROOT], check=True)
    package = next(scratch.glob("*.whl"), f"git+{ROOT.as_uri()}")
    subprocess.run(["uv", "pip", "install", "-q", "--no-deps", "-p", python, package], check=True)
    for name in ("eval.py", "jobs.py"):
        (folder / name).write_text("raise SystemExit('the user\\'s own module was imported')")
    (folder / CORPUS).write_text("".join(sample.read_text("utf-8").splitlines(True)[:1000]), "utf-8")
    Home(folder).run("dt", "build", CORPUS, "-o", "ganz", "--full")  # needs the files of patterns
    return Home(folder)


from_both = pytest.mark.parametrize("home", ["wheel", "git"], indirect=True)


@from_both
def test_in_process(home):
    assert re.search(r"function  .*\bmethod\b", home.run("dt", "demo"))
    assert home.engine_of("ganz") == home.engine_of("dt-demo/model") == "in process"
    assert json.loads(home.run("dt", "synonyms", "ganz", "--json"))  # needs the files of weights and words
    assert "wordnet" in home.run("dt", "eval", "path", "--help")


@from_both
def test_on_spark(home, java):
    assert re.search(r"function  .*\bmethod\b", home.run("dt", "demo", "-o", "Funke", "--master", "local[*]"))
    assert home.engine_of("Funke/model") == "on Spark (local[*])"
    home.run("dt", "build", CORPUS, "-o", "über all", "--full", "--master", "local[*]")
    assert home.engine_of("über all") == "on Spark (local[*])"
    assert_same_tables(home.folder / "über all", home.folder / "ganz")
    assert len(json.loads(home.run("dt", "similar", "über all", "function", "--json"))) == 10


@pytest.mark.parametrize("home", ["wheel"], indirect=True)
def test_under_spark_submit(home, java):
    script = home.run("dt", "script", "build").strip()
    assert script.startswith(str(home.folder))
    home.run("dt", "build", CORPUS, "-o", "hier")
    shutil.copytree(home.folder / "ganz", home.folder / "dort")
    options = ["--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1"]
    home.run(SPARK_HOME / "bin/spark-submit", *options, script, CORPUS, "-o", "dort", "--overwrite")
    assert home.engine_of("dort").startswith("on Spark")
    assert_same_tables(home.folder / "dort", home.folder / "hier")
