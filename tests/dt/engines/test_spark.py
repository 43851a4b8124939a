import copy
import gzip
import lzma
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dt
from dt.engines import start_engine
from dt.engines.corpus import open_corpus
from dt.engines.local import LocalEngine
from dt.engines.settings import RunSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus.settings import ReadSettings
from tests.cluster import interrupted, wait_for
from tests.tables import assert_same_tables


def opening(source, spark=None):
    return open_corpus(source, ReadSettings(), RunSettings(), lambda _: 0, spark=spark)


@pytest.fixture
def mounted(spark, tmp_path):
    """`tmp_path`, under a name that only Hadoop can read."""
    table = tmp_path.name.replace("_", "").lower()
    spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{table}.link./data", tmp_path.as_uri())
    return f"viewfs://{table}/data"


def test_a_dataframe_is_measured(spark):
    frame = spark.range(1000).selectExpr("id", "'ä b c d' as text")
    for _ in range(2):  # each join multiplies Spark's estimate
        frame = frame.join(spark.range(1000), "id")
    with opening(frame) as corpus:
        assert corpus.inputs[0].size == 1000 * len("ä b c d\n".encode())
        assert corpus.tasks().count == 1


def test_ctrl_c_cancels_only_our_jobs(spark, tmp_path):
    context = spark.sparkContext

    def callers(_):
        (tmp_path / "running").touch()
        while not (tmp_path / "over").exists():
            time.sleep(0.05)
        return "finished"

    with ThreadPoolExecutor() as pool, start_engine(RunSettings(), 0, spark) as engine:
        other = pool.submit(context.parallelize([0], 1).map(callers).collect)
        context.setLocalProperty("spark.jobGroup.id", "theirs")
        try:
            wait_for((tmp_path / "running").exists)
            interrupted(engine, tmp_path)
        finally:
            (tmp_path / "over").touch()
            context.setLocalProperty("spark.jobGroup.id", None)
        assert other.result() == ["finished"]
    tracker = context.statusTracker()
    [ours] = tracker.getJobIdsForGroup("theirs")
    wait_for(lambda: tracker.getJobInfo(ours).status == "FAILED", 40)


def test_tasks_that_run_twice_change_nothing(sample, tmp_path, monkeypatch):
    """Spark runs a task again if its executor is lost, or if it is slow and speculation is on."""
    run = LocalEngine.run

    def run_twice(self, label, stage, inputs, parts=0):
        def twice(part, blocks):
            blocks = list(blocks)
            list(stage(part, iter(copy.deepcopy(blocks))))
            return stage(part, iter(blocks))

        return run(self, label, twice, inputs, parts)

    lines = sample.read_text("utf-8").splitlines()[:1500]
    dt.build(iter(lines), tmp_path / "once", full=True)
    monkeypatch.setattr(LocalEngine, "run", run_twice)
    dt.build(iter(lines), tmp_path / "twice", full=True)
    assert_same_tables(tmp_path / "twice", tmp_path / "once")


def test_under_spark_submit_the_context_starts_before_inputs_are_opened(spark, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PYSPARK_GATEWAY_PORT", "0")
    with caplog.at_level("INFO", "dt"), pytest.raises(DtError, match="no such file"):
        dt.build(tmp_path / "absent.txt", tmp_path / "m")
    assert "Running on Spark" in caplog.text


def test_hadoop_reads_small_and_large_files_under_any_name(spark, sample, mounted, tmp_path, monkeypatch):
    monkeypatch.setattr("dt.engines.hadoop.SMALL_BYTES", 1000)
    lines = sample.read_text("utf-8").splitlines()[:200]
    (folder := tmp_path / "in").mkdir()
    for size, own in {"small": lines[:2], "large": lines}.items():
        text = "\r\n".join(own).encode()
        for name in ("news,2020", "news[1]", "news1", "{a} b%20+ä"):
            (folder / f"{name}{size}.txt").write_bytes(f"\ufeff{name} ".encode() + text)
        (folder / f"{size}.txt.gz").write_bytes(gzip.compress(text))
        (folder / f"{size}.txt.xz").write_bytes(lzma.compress(text))
        with pa.output_stream(folder / f"{size}.txt.lz4") as packed:
            packed.write(text)
        pq.write_table(pa.table({"text": own}), folder / f"{size}.parquet")
        with zipfile.ZipFile(folder / f"{size}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.txt", text)
    (folder / "empty.txt").touch()
    (folder / "README").write_text("no text of the corpus")

    dt.build(folder, tmp_path / "expected")
    dt.build(f"{mounted}/in", tmp_path / "m", spark=spark)
    assert_same_tables(tmp_path / "m", tmp_path / "expected")

    names = [f"{mounted}/in/{name}" for name in ("news[1]large.txt", "news,2020small.txt", "README")]
    with opening(names, spark) as corpus:
        assert [input.name for input in corpus.inputs] == names
    (folder / "_hidden.txt").write_text("some text")
    with pytest.raises(DtError, match="Rename it"), opening(f"{mounted}/in/_hidden.txt", spark):
        pass


def test_many_files_on_hadoop_make_few_tasks(spark, mounted, tmp_path):
    for number in range(300):
        (tmp_path / f"{number:03}.txt").write_text(f"file {number}")
    with opening(f"{mounted}/*.txt", spark) as corpus:
        assert corpus.held.count <= 2
        sentences = [sentence for batch in corpus.sentences() for sentence in batch.to_lists()]
    assert sentences == [["file", str(number)] for number in range(300)]
