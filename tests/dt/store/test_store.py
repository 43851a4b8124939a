"""Real faults. Each must end in the right model or a clear message, and leave an earlier model whole."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import dt
from dt import DtError
from dt.store.draft import drafting
from tests.cluster import wait_for
from tests.faults import kill_at
from tests.tables import assert_same_tables

DT = [sys.executable, "-c", "from jobs.cli import main; main()"]


@pytest.fixture(scope="module")
def corpus(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "c.txt"
    path.write_text("".join(sample.read_text("utf-8").splitlines(True)[:1000]), "utf-8")
    return path


@pytest.fixture(scope="module")
def whole(corpus):
    return dt.build(corpus, corpus.with_name("whole")).folder.path


def kill_build_at(pattern, corpus, output, *options):
    kill_at(pattern, "build", corpus, "-o", output, "--partitions", "3", *options)


@pytest.mark.parametrize(
    ("moment", "resumed"),
    [
        ("draft/counts/part-00001", []),
        ("kept/1", ["count"]),
        ("index/0", ["count", "prune"]),
        ("draft/neighbors/part-00002", ["count", "prune", "index"]),
        ("/m/neighbors", ["count", "prune", "index", "overlap"]),
        ("/m/manifest", ["count", "prune", "index", "overlap"]),
    ],
)
@pytest.mark.parametrize("earlier", [False, True])
def test_a_killed_build_harms_nothing_and_resumes(corpus, whole, tmp_path, caplog, moment, resumed, earlier):
    output = tmp_path / "m"
    before = earlier and dt.build(corpus, output, features="bigram").similar("file")
    kill_build_at(moment, corpus, output, *["--overwrite"] * earlier)
    if earlier:
        assert dt.Thesaurus.open(output).similar("file") == before
    else:
        with pytest.raises(DtError, match="not a model"):
            dt.Thesaurus.open(output)

    with caplog.at_level("INFO", "dt"):
        dt.build(corpus, output, overwrite=earlier)
    assert [
        stage for stage in ("count", "prune", "index", "overlap") if f"{stage} is already done" in caplog.text
    ] == resumed
    assert_same_tables(output, whole)
    assert os.listdir(tmp_path) == ["m"]


def test_other_settings_or_input_start_afresh(corpus, whole, tmp_path):
    kill_build_at("/m/manifest", corpus, tmp_path / "m", "--min-frequency", "9")
    dt.build(corpus, tmp_path / "m")
    assert_same_tables(tmp_path / "m", whole)

    (tmp_path / "c.txt").write_bytes(corpus.read_bytes().replace(b"file", b"fyle"))
    kill_build_at("/n/manifest", tmp_path / "c.txt", tmp_path / "n")
    (tmp_path / "c.txt").write_bytes(corpus.read_bytes())
    dt.build(tmp_path / "c.txt", tmp_path / "n")
    assert_same_tables(tmp_path / "n", whole)


def test_a_disk_that_takes_no_more(corpus, whole, tmp_path):
    dt.build(corpus, tmp_path / "m")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000));"
    command = [*DT[:2], limit + DT[2], "build", corpus, "-o", tmp_path / "m", "--overwrite"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "Cannot write" in done.stderr and "Traceback" not in done.stderr
    assert_same_tables(tmp_path / "m", whole)


def test_two_builds_on_one_output(corpus, tmp_path):
    with drafting(tmp_path / "m", inputs=(), overwrite=False):
        done = subprocess.run([*DT, "build", corpus, "-o", tmp_path / "m"], capture_output=True, text=True)
    assert done.returncode == 1 and "Another run is writing" in done.stderr


def is_alive(process):
    with suppress(psutil.NoSuchProcess):  # it may end between the two questions
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_ctrl_c_leaves_no_jvm_and_no_files(java, sample, tmp_path):
    (tmp_path / "spark").mkdir()
    build = subprocess.Popen(
        [*DT, "build", sample, "-o", tmp_path / "m", "--master", "local[2]", "--partitions", "16"],
        env=os.environ | {"SPARK_LOCAL_DIRS": str(tmp_path / "spark")},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
    )
    wait_for((tmp_path / ".m.draft/counts").exists)
    started = psutil.Process(build.pid).children(recursive=True)
    os.killpg(build.pid, signal.SIGINT)  # as a terminal does
    assert "Traceback" not in build.communicate(timeout=60)[1]
    wait_for(lambda: not any(map(is_alive, started)), 60)
    assert build.returncode and started and [path.name for path in tmp_path.rglob("*")] == ["spark"]


def test_missing_java_is_a_plain_message(corpus, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"} | {"PATH": str(tmp_path)}
    command = [*DT, "build", corpus, "-o", tmp_path / "m", "--master", "local[1]"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.splitlines()[1:] == [
        "Error: Spark needs Java 17 or later, and none was found. Install it, or set JAVA_HOME."
    ]


def test_only_a_model_is_overwritten_and_only_when_asked(corpus, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/manifest.json").write_text('{"name": "a web app"}')
    for output in (tmp_path / "site", corpus, corpus.parent):
        with pytest.raises(DtError, match=r"is not a model|is input too|holds the input"):
            dt.build(corpus, output, overwrite=True)

    dt.build(corpus, tmp_path / "m", partitions=4)
    (tmp_path / "m/notes.txt").write_text("mine")
    with pytest.raises(DtError, match="--overwrite"):
        dt.build(corpus, tmp_path / "m")
    with pytest.raises(DtError, match="No term has a neighbor"):
        dt.build(corpus, tmp_path / "m", overwrite=True, min_overlap=9999)
    assert len(os.listdir(tmp_path / "m/neighbors")) == 4
    dt.build(corpus, tmp_path / "m", partitions=1, overwrite=True)
    assert (len(os.listdir(tmp_path / "m/neighbors")), (tmp_path / "m/notes.txt").read_text()) == (1, "mine")


def flip_bytes(part, _):
    data = bytearray(part.read_bytes())
    data[200:20000:97] = bytes(255 - byte for byte in data[200:20000:97])
    part.write_bytes(data)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda part, _: part.unlink(), "damaged: neighbors/.* is missing"),
        (lambda part, _: part.write_bytes(part.read_bytes()[:-9]), "damaged: neighbors/.* bytes instead of"),
        (flip_bytes, "damaged: cannot read .*neighbors/"),
        (lambda _, manifest: manifest.write_text(manifest.read_text()[:99]), "manifest.json is damaged"),
        (
            lambda _, manifest: manifest.write_text(
                json.dumps(json.loads(manifest.read_text()) | {"format_version": 99})
            ),
            "newer format",
        ),
    ],
)
def test_damage_is_named(corpus, tmp_path, damage, message):
    terms = dt.build(corpus, tmp_path / "m", partitions=1).terms()
    damage(next(tmp_path.glob("m/neighbors/*")), tmp_path / "m/manifest.json")
    with pytest.raises(DtError, match=message):
        dt.Thesaurus.open(tmp_path / "m").similar_many(terms)
