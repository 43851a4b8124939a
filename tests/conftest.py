import os
import shutil
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.naive", "tests.cluster", "tests.tables")
pytest_plugins = ["tests.scheduling"]

ROOT = Path(__file__).parent.parent

# For the hundreds of short processes that the tests start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # short runs never repay the full JIT


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI must run every test: {report.longrepr}"
    return report


def pytest_itemcollected(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if "spark" in item.fixturenames or parameters.get("engine") == "spark":
        item.add_marker(pytest.mark.spark(session=True))
    elif "java" in item.fixturenames:
        item.add_marker(pytest.mark.spark)


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds other people's corpora, treebanks and benchmarks."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the data in ../shared")
    return folder


@pytest.fixture(scope="session")
def java():
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("needs Java")


@pytest.fixture(scope="session")
def spark(java):
    """One session for all tests. Pass it as `spark=`, or name its master, "local[2]"."""
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    session = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")  # opens a port and slows the start
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "1")  # the tables are tiny
        .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .config("spark.executorEnv.PYTHONPATH", str(ROOT))
        .config("spark.python.daemon.module", "tests.spark_daemon")
        .getOrCreate()
    )
    session.sparkContext.setLogLevel("OFF")  # several tests make tasks fail
    yield session
    session.stop()


@pytest.fixture(params=["process", "spark"])
def engine(request):
    """The keywords that make `build` or `merge` run on each engine."""
    return {"spark": request.getfixturevalue("spark")} if request.param == "spark" else {}


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """10,000 sentences of real prose that need no download."""
    from jobs.demo_text import sample_sentences

    path = tmp_path_factory.mktemp("sample") / "sample.txt"
    path.write_text("\n".join(sample_sentences()[:10_000]) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def full_model(sample, tmp_path_factory):
    """The `--full` thesaurus of the sample. Copy it before you change it."""
    import dt

    return dt.build(sample, tmp_path_factory.mktemp("full") / "model", full=True)
