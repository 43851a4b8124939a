"""What Spark's two engines share: their tasks run in other processes, which need our code and fail in stack traces."""

import hashlib
import io
import os
import re
import time
import zipfile
from abc import abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from threading import Thread

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from dt.engines.base import Engine, T
from parsers_adapters.base.errors import DtError

APP_NAME = "spark-thesaurus"
SHIPPED = ("dt", "parsers_adapters")  # all that tasks import
CANCEL_SECONDS = 10

MARK = "<dt-error>"  # around a message for the user, within a stack trace
STORAGE_MARK = "<dt-storage>"

# Why a task failed, where a user can mend it.
CAUSES = {
    f"(?s){MARK}(.*?){MARK}": "{}",
    r"(No space left on device)": "A disk that Spark uses is full: {}.",
    r"ModuleNotFoundError: (No module named .*)": "The workers' Python lacks a library: {}. "
    "See docs/reference/spark.md.",
    r"(Python in worker has different version.*)": "{}",
    r"(java.lang.OutOfMemoryError.*|exceeding (?:physical )?memory limits|OOMKilled)": "Spark ran out of "
    "memory ({}). Raise --partitions, or Spark's settings memory and memoryOverhead for executors and driver.",
    r"(MemoryError.*|Python worker exited unexpectedly)": "A task ran out of memory or was killed ({}). "
    "Lower --task-memory or raise --partitions.",
}


class RemoteEngine(Engine):
    @abstractmethod
    def wait(self, label: str, action: Callable[[], T]) -> T:
        """The result of an action on Spark. Ctrl-C cancels its jobs, and no others."""


def new_tag() -> str:
    """Marks the jobs of one action. Unlike a job group, a tag does not replace the caller's."""
    return f"{APP_NAME}-{os.urandom(4).hex()}"


@contextmanager
def marking_causes() -> Iterator[None]:
    """In a task: lets `naming_causes` find the message again."""
    try:
        yield
    except (DtError, OSError) as error:
        mark = MARK if isinstance(error, DtError) else STORAGE_MARK
        raise RuntimeError(f"{mark}{error}{mark}") from None


@contextmanager
def naming_causes() -> Iterator[None]:
    """On the driver: turns a failed task's stack trace into a message."""
    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        trace = str(error)
        if found := re.search(f"(?s){STORAGE_MARK}(.*?){STORAGE_MARK}", trace):
            raise OSError(found[1]) from None  # as in process, so that the job names what it was writing
        for pattern, message in CAUSES.items():
            if found := re.search(pattern, trace):
                raise DtError(message.format(found[1])) from None
        raise


def interruptible(
    action: Callable[[], T],
    cancel: Callable[[], object],
    tick: Callable[[], object] = lambda: None,
    thread: Callable[..., Thread] = Thread,
) -> T:
    """Run `action` on another thread, since Ctrl-C during a call into Spark ends in a stack trace and stops no task."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(action())
        except Exception as error:
            result.set_exception(error)

    try:
        thread(target=run, daemon=True).start()
        while not wait([result], 0.5).done:
            tick()
        return result.result()
    finally:
        deadline = time.monotonic() + CANCEL_SECONDS
        while not result.done() and time.monotonic() < deadline:  # the job may not have reached Spark yet
            cancel()
            wait([result], 0.5)


def pack_code(folder: str) -> str:
    """Zip this very code for the executors, so that they need only the libraries. Equal code gives an equal file."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for root in (Path(str(files(package))) for package in SHIPPED):
            for file in sorted(root.rglob("*.py")):
                packed.writestr(zipfile.ZipInfo(file.relative_to(root.parent).as_posix()), file.read_bytes())
    archive = Path(folder, f"spark_thesaurus_{hashlib.sha256(content.getvalue()).hexdigest()[:16]}.zip")
    archive.write_bytes(content.getvalue())
    return str(archive)
