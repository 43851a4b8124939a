"""Finding or starting a Spark context."""

import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyspark
from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from dt.engines.remote import APP_NAME
from dt.engines.resources import cores
from parsers_adapters.base import process
from parsers_adapters.base.errors import DtError

WORKER_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # or a user's dt.py or random.py in the working folder would be imported
    "OPENBLAS_NUM_THREADS": "1",  # Spark already runs a task on each core
}
LONGEST_SOCKET_FOLDER = 60  # Spark's limit

_started: dict[SparkContext, tempfile.TemporaryDirectory[str]] = {}  # each with the folder of its sockets


def is_ours(context: SparkContext) -> bool:
    """Whether we started it, and so may stop it."""
    return context in _started


def is_local(context: SparkContext) -> bool:
    """Whether the tasks run on this machine, in our own Python."""
    return _is_local(str(context.master))


def _is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


@contextmanager
def spark_context(master: str | None, memory: int, session: SparkSession | None) -> Iterator[SparkContext]:
    """The session's context, the one that is already running, or a new one that stops afterwards."""
    if session is not None and not isinstance(session, SparkSession):
        raise DtError(f"spark must be a SparkSession, not a {type(session).__name__}.")
    if session is not None and session.sparkContext is not SparkContext._active_spark_context:
        raise DtError("The session given as spark has been stopped.")
    if running := SparkContext._active_spark_context:
        if master not in (None, running.master):
            raise DtError(f"Spark is already running on {running.master}, so it cannot use {master}.")
        yield running
        return

    conf = SparkConf().set("spark.speculation", "false")  # a task's twin could still write once the job is over
    sockets = tempfile.TemporaryDirectory(prefix="dt-", ignore_cleanup_errors=True)
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    if not submitted:
        _configure(conf, master or f"local[{cores()}]", memory)
        _speed_up_workers(conf, sockets.name)
    elif master:
        conf.setMaster(master)
    context = _start(conf)
    _started[context] = sockets
    ends_with_us = False
    try:
        yield context
        ends_with_us = process.is_command and is_local(context) and not submitted  # `stop` would sleep for a second
    finally:
        if not ends_with_us:
            context.stop()
            _started.pop(context).cleanup()


def _start(conf: SparkConf) -> SparkContext:
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        context = SparkContext(conf=conf, appName=APP_NAME, environment=dict(WORKER_ENVIRONMENT))
    except (Py4JJavaError, RuntimeError) as error:
        cause = error.java_exception.getMessage() if isinstance(error, Py4JJavaError) else error
        raise DtError(f"Spark did not start: {cause}") from None
    if signal.getsignal(signal.SIGINT) is not on_interrupt:  # PySpark's own handler would outlive the context
        signal.signal(signal.SIGINT, on_interrupt)
    return context


def _configure(conf: SparkConf, master: str, memory: int) -> None:
    """What `spark-submit` would otherwise be told."""
    if not shutil.which("java", path=os.path.join(home, "bin") if (home := os.getenv("JAVA_HOME")) else None):
        raise DtError("Spark needs Java 17 or later, and none was found. Install it, or set JAVA_HOME.")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    conf.setMaster(master).set("spark.ui.showConsoleProgress", "false")
    options = f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}"
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        conf.set("spark.driver.host", "127.0.0.1").set("spark.ui.enabled", "false")
        conf.set("spark.driver.memory", f"{min(max(memory >> 24, 1024), 8192)}m")  # the work is done in Python
        options += " -XX:TieredStopAtLevel=1 -XX:+UseParallelGC"  # the JVM only copies bytes; start it quickly
    conf.set("spark.driver.extraJavaOptions", options)


def _speed_up_workers(conf: SparkConf, private_folder: str) -> None:
    if not _is_local(conf.get("spark.master", "")) or os.name != "posix":
        return
    installed = Path(pyspark.__file__).parent.resolve()
    is_our_python = os.environ["PYSPARK_PYTHON"] == sys.executable
    if is_our_python and Path(os.getenv("SPARK_HOME", installed)).resolve() == installed:
        conf.set("spark.python.daemon.module", "dt.engines.daemon")
    if len(private_folder) <= LONGEST_SOCKET_FOLDER:  # over TCP, each task waits 40 ms for an acknowledgement
        conf.set("spark.python.unix.domain.socket.enabled", "true")
        conf.set("spark.python.unix.domain.socket.dir", private_folder)
