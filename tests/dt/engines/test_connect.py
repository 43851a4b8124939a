"""These tests lack the `spark` mark on purpose: those that have it also run on Spark 3.5, which has no server."""

import shutil
from contextlib import nullcontext

import pytest

import dt
from dt.engines import Report, start_engine
from dt.engines.settings import RunSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from tests import naive
from tests.cluster import connect_server, free_port, interrupted
from tests.tables import assert_same_tables

LINES = ["the cat sat down", "the dog sat down", "a cat ran off", "a dog ran off", "", "one"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    if not shutil.which("java"):
        pytest.skip("needs Java")
    with connect_server(tmp_path_factory.mktemp("connect")) as address:
        yield address


@pytest.fixture(scope="module")
def session(address):
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(address)
    yield session
    session.stop()


def test_a_full_build_has_the_tables_of_one_in_process(address, sample, tmp_path):
    (corpus := tmp_path / "c.txt").write_text("\n".join(sample.read_text("utf-8").splitlines()[:1000]), "utf-8")
    dt.build(corpus, tmp_path / "expected", full=True, partitions=2)
    model = dt.build(corpus, tmp_path / "m", full=True, partitions=2, master=address)
    assert model.manifest["engine"] == "on Spark Connect"
    assert len(model.manifest["rows"]) > 4
    assert_same_tables(tmp_path / "m", tmp_path / "expected")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.txt", "expected", "m"]


def test_a_large_dataframe(session, tmp_path, monkeypatch):
    monkeypatch.setattr("dt.construction.layout.LARGE_ROWS", 0)
    frame = session.createDataFrame([(line.split(), 1) for line in LINES], "`my.words` array<string>, id int")
    dt.build(frame, tmp_path / "m")
    counted = naive.count([line.split() for line in LINES], ["bigram", "trigram"])
    naive.assert_same(tmp_path / "m", naive.thesaurus(*counted))
    assert not session.is_stopped


@pytest.mark.parametrize("has_folder", [True, False])
def test_each_task_runs_once_and_blocks_arrive_in_order(session, tmp_path, has_folder):
    def send(part, blocks):
        with (tmp_path / "runs").open("a") as runs:
            runs.write(str(part))
        yield Report(part)
        yield from ((1, block) for block in blocks)

    def gather(part, blocks):
        yield Report(list(blocks))

    with (
        start_engine(RunSettings(), 0, session) as engine,
        engine.working_in(Location.of(tmp_path / "blocks")) if has_folder else nullcontext(),
    ):
        sent, reports = engine.run("send", send, engine.distribute([["a", "b"], [], ["c"]]), 2)
        assert engine.run("gather", gather, sent)[1] == [[], ["a", "b", "c"]]
    assert reports == [0, 1, 2] and sorted((tmp_path / "runs").read_text()) == ["0", "1", "2"]
    assert not (tmp_path / "blocks").exists()


def test_errors_and_ctrl_c_leave_the_session_usable(session, tmp_path):
    (tmp_path / "c.txt").write_bytes("\n".join([*LINES, "caf\xe9"]).encode("latin-1"))
    with pytest.raises(DtError, match=r"^\S*c.txt, line 7: not valid UTF-8"):
        dt.build(tmp_path / "c.txt", tmp_path / "m", spark=session)
    with start_engine(RunSettings(), 0, session) as engine:
        interrupted(engine, tmp_path)
    assert session.interruptAll() == [] and session.range(3).count() == 3


def test_a_server_that_is_not_there(tmp_path, monkeypatch):
    monkeypatch.setattr("dt.engines.connect.CONNECT_SECONDS", 0.2)
    with pytest.raises(DtError, match=r"No Spark Connect server answers at sc://127.0.0.1:\d+/\.$"):
        dt.build(iter(LINES), tmp_path / "m", master=f"sc://127.0.0.1:{free_port()}/;user_id=me")
