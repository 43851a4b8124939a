"""The Spark engine. Spark shuffles, spills and retries; the blocks that it moves are opaque to it.

Blocks travel in RDDs, since only those send a record to a part of our choosing, and they start fastest.
"""

import gc
import logging
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from pyspark import InheritableThread, SparkContext, SparkFiles
from pyspark.sql import SparkSession

from dt.engines import grants
from dt.engines.base import In, Out, Parts, Report, Result, Stage, T, progress
from dt.engines.context import is_local, is_ours
from dt.engines.remote import RemoteEngine, interruptible, marking_causes, naming_causes, new_tag, pack_code

log = logging.getLogger("dt")

SETTLING_SECONDS = 0.5  # executors that start together register within so long of each other


class SparkEngine(RemoteEngine):
    """The `held` of its parts is an RDD. A partition past their count holds reports."""

    def __init__(
        self, context: SparkContext, task_memory: int | None, most_memory: int, session: SparkSession | None
    ) -> None:
        self.context, self.name, self._session = context, f"on Spark ({context.master})", session
        conf = context.getConf().get
        self.task_memory = task_memory or min(grants.task_memory(conf) or most_memory, most_memory)
        if not is_local(context):
            _ship(context)
            self._await_executors()
        self.cores = grants.task_slots(conf, context.defaultParallelism)

    @property
    def session(self) -> SparkSession:
        """The caller's session, with its settings, or else a new one."""
        return self._session or SparkSession(self.context)

    def distribute(self, groups: Sequence[Sequence[T]]) -> Parts[T]:
        return Parts(self.context.parallelize(groups, max(len(groups), 1)).flatMap(iter), len(groups))

    def run(
        self, label: str, stage: Stage[In, Out, Result], inputs: Parts[In], parts: int = 0
    ) -> tuple[Parts[Out], list[Result]]:
        sent = inputs.held.mapPartitionsWithIndex(partial(_send, stage, inputs.count, parts))
        if not parts:
            return Parts(None, 0), list(_receive(self.wait(label, sent.collect, inputs.count)))
        # Reports go to one more part. Fetching it runs the stage, and the next stage finds the shuffle done.
        received = sent.partitionBy(parts + 1, int).mapPartitions(_receive)
        reports = self.wait(label, lambda: self.context.runJob(received, list, [parts]), inputs.count)
        return Parts(received, parts), reports

    def fetch(self, parts: Parts[T]) -> Iterator[T]:
        with naming_causes():
            yield from parts.held.toLocalIterator()

    def wait(self, label: str, action: Callable[[], T], tasks: int = 0) -> T:
        context, tag, tracker = self.context, new_tag(), self.context.statusTracker()

        def tagged() -> T:
            context.setJobDescription(label)
            context.addJobTag(tag)
            return action()

        def show_progress() -> None:
            if show and tasks:
                stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
                show(max((stage.numCompletedTasks for stage in stages), default=0))

        # Tasks must end with a failed job, or they would write into a draft that is being removed.
        own = is_ours(context)
        cancel = context.stop if own else partial(context.cancelJobsWithTag, tag)
        with naming_causes(), progress(label, tasks) as show:
            try:
                return interruptible(tagged, cancel, show_progress, InheritableThread)
            except BaseException:
                if own:
                    context.stop()
                    time.sleep(0.5)  # Spark has only signalled its Python workers
                raise

    def _await_executors(self) -> None:
        """A first task waits for an executor, or makes dynamic allocation ask for one. Others follow closely."""
        log.info("Waiting for Spark's executors.")
        self.wait("start", self.context.parallelize([0], 1).count)
        registered = 0
        while registered < self.context.defaultParallelism:
            registered = self.context.defaultParallelism
            time.sleep(SETTLING_SECONDS)


def _send(
    stage: Stage[Any, Any, Any], tasks: int, parts: int, part: int, blocks: Iterable[Any]
) -> Iterator[tuple[int, Any]]:
    blocks = iter(blocks)
    with marking_causes():
        for number, item in enumerate(stage(part, blocks) if part < tasks else ()):
            destination, block = (parts, item.value) if isinstance(item, Report) else item
            yield int(destination), (part, number, block)
    deque(blocks, 0)  # Spark reuses a worker only if it has read all its input
    _spare_collections()


@cache
def _spare_collections() -> None:
    """A worker collects garbage after each task. Walking Numba's objects every time takes longer than a small task."""
    gc.collect()
    gc.freeze()


def _receive(records: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    """Blocks in the order of their senders, so that a task that is run again does the very same."""
    waiting = sorted((record for _, record in records), key=lambda record: record[:2], reverse=True)
    while waiting:
        yield waiting.pop()[2]


@cache
def _ship(context: SparkContext) -> None:
    context.addPyFile(pack_code(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory())))
