import json
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pytest
from click.testing import CliRunner

import dt
from dt import DtError, Thesaurus, UnknownTerm
from dt.exchange import import_jobimtext
from dt.lexicon.senses import add_senses, senses
from dt.lexicon.senses.whispers import visiting_orders
from jobs import senses as job

ANIMALS, DEVICES = ["cat", "rat", "dog", "hamster"], ["keyboard", "screen", "printer"]


@pytest.fixture(scope="module")
def built(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("senses")
    (folder / "text").write_text("".join(sample.read_text("utf-8").splitlines(True)[:1500]), "utf-8")
    dt.build(folder / "text", folder / "model", partitions=3)
    return folder / "model"


@pytest.fixture
def model(built, tmp_path):
    return shutil.copytree(built, tmp_path / "model")


@pytest.fixture
def mouse(tmp_path):
    """Two cliques, with one weak link between them, and a neighbor that is linked to neither."""
    rows = [("mouse", other, 20 - i) for i, other in enumerate([DEVICES[0], *ANIMALS, "loner", *DEVICES[1:]])]
    rows += [(a, b, 5) for clique in (ANIMALS, DEVICES) for a in clique for b in [*clique, "mouse"]]
    (tmp_path / "dt").write_text("".join(f"{a}\t{b}\t{score}\n" for a, b, score in [*rows, ("cat", "screen", 1)]))
    return import_jobimtext(tmp_path / "dt", tmp_path / "mouse")


def plain_whispers(lists, term, neighbors=200, links=100, min_size=None, seed=0):
    nodes = [other for other, _ in lists[term][:neighbors]]
    ranked = [(a, b, rank) for a in nodes for rank, (b, _) in enumerate(lists.get(a, [])[:links])]
    edges = [(a, b, float(np.float32(1 / (20 + rank)))) for a, b, rank in ranked if b in nodes]
    linked = defaultdict(list)
    for a, b, score in edges + [(b, a, score) for a, b, score in edges]:
        linked[a].append((b, score))
    labels = {node: node for node in nodes}
    for order in visiting_orders(seed, neighbors).tolist():
        before = dict(labels)
        for node in (nodes[rank] for rank in order if rank < len(nodes)):
            votes = {labels[node]: 0}
            for other, score in linked[node]:
                votes[labels[other]] = votes.get(labels[other], 0) + score
            labels[node] = max(votes, key=votes.get)
        if labels == before:
            break
    clusters = [[node for node in nodes if labels[node] == label] for label in dict.fromkeys(labels.values())]
    large = [cluster for cluster in clusters if len(cluster) >= (min_size or max(2, len(nodes) // 20))]
    return [cluster for cluster in large if cluster in sorted(large, key=len, reverse=True)[:6]]


@pytest.mark.parametrize("seed", range(5))
def test_two_cliques_are_two_senses(mouse, seed):
    assert senses(mouse, "mouse", seed=seed) == [(0, DEVICES, []), (1, ANIMALS, [])]
    assert senses(mouse, "mouse", seed=seed, min_size=1)[2].members == ["loner"]


def test_neighbors_without_links_give_no_sense(mouse):
    assert senses(mouse, "mouse", neighbors=2) == []
    assert add_senses(mouse.folder, neighbors=1).manifest["rows"]["senses"] == 0
    assert senses(Thesaurus.open(mouse.folder), "mouse") == []


@pytest.mark.parametrize("options", [{}, {"neighbors": 30, "links": 5, "min_size": 1, "seed": 7}])
def test_one_word_and_the_whole_model_agree_with_a_plain_implementation(model, engine, options):
    before = Thesaurus.open(model)
    lists = before.similar_many(before.terms(), 200)
    add_senses(model, **engine, **options)
    stored = defaultdict(list)
    for term, members in duckdb.sql(f"select term, members from '{model}/senses/*.parquet' order by sense").fetchall():
        stored[term].append(members)
    for term in ["the", "file", *random.Random(0).sample(sorted(lists), 25)]:
        expected = plain_whispers(lists, term, **options)
        assert stored[term] == expected
        assert [sense.members for sense in senses(before, term, **options)] == expected
    assert any(len(own) > 1 for own in stored.values())


def test_the_seed_matters(built):
    model = Thesaurus.open(built)
    assert len({str([senses(model, term, links=2, seed=seed) for term in ("the", "file")]) for seed in range(4)}) > 1


def test_adding_senses_keeps_the_model_and_replaces_senses_only_when_asked(model):
    before = Thesaurus.open(model).manifest
    after = add_senses(model, neighbors=5)
    assert before["files"].items() < after.manifest["files"].items()
    assert after.settings == before["settings"] and before["seconds"].items() < after.manifest["seconds"].items()
    assert sum(len(sense.members) for sense in senses(after, "file")) <= 5
    with pytest.raises(DtError, match="already has senses"):
        add_senses(model)
    assert sum(len(sense.members) for sense in senses(add_senses(model, overwrite=True), "file")) > 5
    assert len(list(model.glob("senses/*"))) == 3


def test_a_failed_run_leaves_the_model_as_it_was(model):
    add_senses(model)
    part = next(model.glob("neighbors/*"))
    part.write_bytes(bytes(part.stat().st_size))
    before = {path: path.read_bytes() for path in model.parent.rglob("*") if path.is_file()}
    with pytest.raises(DtError, match="damaged"):
        add_senses(model, overwrite=True)
    assert {path: path.read_bytes() for path in model.parent.rglob("*") if path.is_file()} == before


def test_mistakes(mouse, tmp_path):
    with pytest.raises(UnknownTerm, match="mouse"):
        senses(mouse, "mose")
    with pytest.raises(DtError, match="not a model"):
        add_senses(tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()


def test_the_command(mouse):
    def output(*arguments):
        return CliRunner().invoke(job.command, [mouse.folder.path, *arguments], catch_exceptions=False).stdout

    assert output("mouse", "-n", "2") == "0\t3\tkeyboard, screen\n1\t4\tcat, rat\n"
    assert json.loads(output("mouse", "--json"))[1] == {"sense": 1, "members": ANIMALS, "labels": []}
    assert json.loads(output("--json"))["senses"]["links"] == 100


def test_spark_submit(java, mouse):
    programs = Path(sys.executable).parent
    done = subprocess.run(
        [
            programs / "spark-submit",
            "--master",
            "local[2]",
            "--conf",
            "spark.ui.enabled=false",
            "--driver-java-options",
            "-XX:TieredStopAtLevel=1",  # a short run never repays the full JIT
            job.__file__,
            mouse.folder.path,
        ],
        env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    assert "Running on Spark" in done.stdout + done.stderr and done.returncode == 0
    assert Thesaurus.open(mouse.folder).table("senses").rows("mouse")["members"].to_pylist() == [DEVICES, ANIMALS]
