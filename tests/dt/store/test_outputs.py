"""No job may lose its own input, or another model, however the paths are written."""

import os
import shutil
import subprocess
import sys

import duckdb
import pytest

import dt
from dt import DtError
from dt.construction.stages.overlap import Overlap
from tests.faults import kill_at
from tests.tables import assert_same_tables


@pytest.fixture(scope="module")
def made(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    lines = sample.read_text("utf-8").splitlines(True)
    (folder / "a.txt").write_text("".join(lines[:1500]), "utf-8")
    (folder / "b.txt").write_text("".join(lines[1500:3000]), "utf-8")
    (folder / "targets.txt").write_text("file\nfunction\n")
    (folder / "v.vec").write_text("3 2\nfile 1 0\nfunction 1 1\nmethod 1 2\n")
    dt.build(folder / "a.txt", folder / "m", partitions=2)
    dt.build(folder / "b.txt", folder / "other")
    shutil.copy(folder / "a.txt", folder / "m/mine.txt")
    dt.parse(folder / "a.txt", folder / "parsed", parser="random")
    dt.export_jobimtext(folder / "m", folder / "tables")
    dt.smooth([folder / "m", folder / "v.vec"], folder / "smoothed")
    return folder


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    os.symlink("m", "m-link")
    os.symlink("v.vec", "v-link.vec")
    os.mkdir("links")
    os.symlink("../m/mine.txt", "links/mine.txt")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


LOSSES = {
    "parse its own output": lambda: dt.parse(["parsed", "b.txt"], "parsed", parser="random", overwrite=True),
    "build over a named file": lambda: dt.build(["m/mine.txt", "b.txt"], "m", overwrite=True),
    "build through a link": lambda: dt.build(["m/mine.txt", "b.txt"], "m-link", overwrite=True),
    "build over a linked file": lambda: dt.build("links", "m", overwrite=True),
    "build over its phrases": lambda: dt.build("b.txt", "m", phrases="m/mine.txt", overwrite=True),
    "space over a named file": lambda: dt.build_bow(["m/mine.txt", "b.txt"], "m", overwrite=True),
    "import over its tables": lambda: dt.import_jobimtext("tables/similarities", "tables", overwrite=True),
    "export over a manifest": lambda: dt.export_solr("m", "m/manifest.json", overwrite=True),
    "export over another's manifest": lambda: dt.export_solr("m", "other/manifest.json", overwrite=True),
    "export into a table": lambda: dt.export_solr("m", "other/neighbors/synonyms.txt"),
    "export over its list": lambda: dt.export_solr("m", "targets.txt", words="targets.txt", overwrite=True),
    "export over a member": lambda: dt.export_solr("smoothed", "v.vec", overwrite=True),
    "export over its vectors": lambda: dt.export_word2vec("v.vec", "v.vec", overwrite=True),
    "export over linked vectors": lambda: dt.export_word2vec("v.vec", "v-link.vec", overwrite=True),
    "export over a model": lambda: dt.export_jobimtext("m", "other", overwrite=True),
    "train over its corpus": lambda: dt.train("sogaard", "a.txt", "a.txt", overwrite=True),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_an_output_that_would_lose_data_is_refused(loss, here):
    before = contents(here)
    with pytest.raises(DtError, match=r"is input too|holds the input|is part of the model|never replaced"):
        LOSSES[loss]()
    assert contents(here) == before


def test_scores_by_target_do_not_replace_the_targets(here):
    command = ["eval", "path", "m", "--targets", "targets.txt", "--per-target", "./targets.txt", "--overwrite"]
    done = subprocess.run([sys.executable, "-c", "from jobs.cli import main; main()", *command], capture_output=True)
    assert b"is input too" in done.stderr and (here / "targets.txt").read_text() == "file\nfunction\n"


def test_an_export_onto_a_link_goes_to_its_file(here):
    (here / "deployed.vec").write_text("old")
    os.symlink("deployed.vec", "link.vec")
    dt.export_word2vec("v.vec", "link.vec", overwrite=True)
    assert (here / "link.vec").is_symlink() and (here / "deployed.vec").read_text().startswith("3 2\nfile")


def test_an_export_may_stand_in_its_models_folder(here):
    dt.export_word2vec("v.vec", "m/vectors.vec")
    assert "file" in dt.open_model("m") and "file" in dt.open_model("m/vectors.vec")


def test_a_merge_in_place_keeps_the_senses(here):
    before = dt.senses(dt.add_senses("m"), "file")
    merged = dt.merge("m", "m", overwrite=True)
    assert merged.manifest["rows"]["senses"] and dt.senses(merged, "file") == before


def test_a_merge_keeps_imported_senses(here):
    (here / "senses.tsv").write_text("file\t0\tfolder, path\tthing\n")
    dt.import_jobimtext([], "imported", counts="tables/counts", senses="senses.tsv")
    (sense,) = dt.senses(dt.merge("imported", "imported", overwrite=True), "file")
    assert (sense.members, sense.labels) == (["folder", "path"], ["thing"])


@pytest.mark.parametrize("corpus", ["corpus", "corpus/*"])
def test_models_in_the_corpus_folder_are_not_read(corpus, here):
    os.mkdir("corpus")
    shutil.copy("a.txt", "corpus")
    for output in ("corpus/first", "corpus/second", "corpus/first"):
        dt.build(corpus, output, overwrite=True)
        assert_same_tables(output, "m")


@pytest.mark.parametrize("switched", [False, True])
def test_opening_a_model_mends_what_a_killed_overwrite_left(switched, here):
    old = {path: content for path, content in contents(here / "m").items() if path.suffix == ".parquet"}
    kill_at("/m/manifest", "build", "b.txt", "-o", "m", "--overwrite")
    if switched:  # as if it had been killed one step later
        shutil.copytree(".m.draft", "draft")
        dt.build("b.txt", "m", overwrite=True)
        os.rename("draft", ".m.draft")
        for path, content in old.items():
            path.write_bytes(content)

    def rows():
        return duckdb.sql("select count(*) from 'm/neighbors/*.parquet'").fetchall()[0][0]

    mixed = rows()
    listed = dt.open_model("m").manifest["rows"]["neighbors"]
    assert mixed > rows() == listed == dt.open_model("other" if switched else "m-link").manifest["rows"]["neighbors"]


def test_files_that_cannot_be_mended_are_reported(here, caplog):
    shutil.copy(next(here.glob("other/neighbors/*")), "m/neighbors")
    dt.open_model("m")
    assert "1 files that its manifest does not list" in caplog.text


def test_ctrl_c_keeps_finished_steps(here, monkeypatch, caplog):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Overlap, "__call__", interrupt)
        dt.build("a.txt", "again")
    with caplog.at_level("INFO", "dt"):
        dt.build("a.txt", "again")
    assert "prune is already done" in caplog.text
    assert_same_tables("again", "m")
