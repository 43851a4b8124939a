import json
import shutil
import subprocess
import unicodedata

import pytest

import dt
from tests import naive
from tests.cluster import ROOT, end, standalone
from tests.tables import assert_same_tables


@pytest.fixture(scope="module")
def cluster(java, tmp_path_factory):
    with standalone(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(scope="module")
def corpora(sample, tmp_path_factory):
    """Two corpora with their sentences: Leipzig's English and German samples, or else the demo's text in halves."""
    if files := sorted(ROOT.parent.glob("shared/data/corpora/leipzig/*.txt")):
        return {
            file: [line.split("\t", 1)[1] for line in file.read_text("utf-8").rstrip().split("\n")] for file in files
        }
    lines, folder = sample.read_text("utf-8").splitlines(), tmp_path_factory.mktemp("halves")
    halves = {folder / "all.txt": lines, folder / "half.txt": lines[::2]}
    for file, half in halves.items():
        file.write_text("\n".join(half), "utf-8")
    return halves


def test_the_compose_file_is_valid_and_publishes_only_to_localhost():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("needs docker compose")
    config = subprocess.run([*compose, "config", "--format", "json"], cwd=ROOT, capture_output=True, check=True)
    services = json.loads(config.stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def expected_from(lines):
    sentences = (unicodedata.normalize("NFC", line.replace("\ufeff", "")).split() for line in lines)
    return naive.thesaurus(*naive.count(sentences, ["bigram", "trigram"]))


def test_spark_submit_builds_and_merges_on_two_workers(cluster, corpora, tmp_path):
    first, second = corpora
    assert "Running on Spark (spark://" in cluster.run(first, "-o", tmp_path / "first", "--tokenizer", "whitespace")
    naive.assert_same(tmp_path / "first", expected_from(corpora[first]))
    dt.build(second, tmp_path / "second", tokenizer="whitespace")
    cluster.run(tmp_path / "first", tmp_path / "second", "-o", tmp_path / "merged", job="merge")
    dt.build([first, second], tmp_path / "whole", tokenizer="whitespace")
    assert_same_tables(tmp_path / "merged", tmp_path / "whole")


def test_losing_a_worker_changes_nothing(cluster, corpora, tmp_path):
    """The last test, as it leaves one worker."""
    _, second = corpora
    build = cluster.submit(second, "-o", tmp_path / "m", "--tokenizer", "whitespace", "--partitions", 6)
    output, counted = [], tmp_path / ".m.draft/work/done/count.json"
    # After the count, so that shuffled blocks are lost and must be made again.
    for line in build.stdout:
        output.append(line)
        if counted.exists():
            break
    end(cluster.workers[0])
    output.append(build.communicate(timeout=300)[0])
    assert build.returncode == 0 and "Lost executor" in "".join(output), "".join(output)[-4000:]
    naive.assert_same(tmp_path / "m", expected_from(corpora[second]))
