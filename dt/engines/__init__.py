"""Choosing an engine, and sizing the work for it."""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from dt.engines import resources
from dt.engines.base import Engine, Parts, Report, Sent, Stage
from dt.engines.local import LocalEngine
from dt.engines.settings import RunSettings

__all__ = ["Engine", "Parts", "Report", "Sent", "Session", "Stage", "count_parts", "start_engine", "wants_spark"]

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Session: TypeAlias = "SparkSession | None"  # what every verb takes as `spark`

log = logging.getLogger("dt")

TASK_MEMORY = 2 << 30  # larger tasks are no faster
LEAST_TASK_MEMORY = 1 << 20


def is_submitted() -> bool:
    """Whether this runs under `spark-submit`."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def wants_spark(settings: RunSettings) -> bool:
    """Whether the user asked for Spark, by naming a master or by running under `spark-submit`."""
    return settings.master is not None or is_submitted()


def wants_connect(settings: RunSettings, spark: Session) -> bool:
    """Whether that Spark is reached through Spark Connect."""
    if spark is None:
        return (settings.master or "").startswith("sc://")
    return any(kind.__module__ == "pyspark.sql.connect.session" for kind in type(spark).__mro__)


@contextmanager
def start_engine(settings: RunSettings, needed_memory: float, spark: Session = None) -> Iterator[Engine]:
    """Spark if it is asked for or if the job needs more memory than there is; otherwise threads."""
    cores, memory = resources.cores(), resources.free_memory()
    chosen = settings.task_memory and settings.task_memory << 20
    share = chosen or min(max(memory // (2 * cores), LEAST_TASK_MEMORY), TASK_MEMORY)
    asked = spark is not None or wants_spark(settings)
    if not asked and needed_memory < 0.7 * memory:
        log.info("Running in process, on %d cores.", cores)
        yield LocalEngine(cores, share)
        return

    if wants_connect(settings, spark):
        from dt.engines.connect import ConnectEngine, connect_session

        with connect_session(settings.master, spark) as session:
            log.info("Running %s.", ConnectEngine.name)
            yield ConnectEngine(session, chosen, TASK_MEMORY)
        return

    from dt.engines.context import is_local, spark_context
    from dt.engines.spark import SparkEngine

    if not asked:
        log.info("In process, this would need about %.0f GB, and %.0f GB are free.", needed_memory / 1e9, memory / 1e9)
    with spark_context(settings.master, memory, spark) as context:
        engine = SparkEngine(context, chosen, share if is_local(context) else TASK_MEMORY, spark)
        log.info("Running %s.", engine.name)
        yield engine


def count_parts(size: float, most: float, least: float, engine: Engine) -> int:
    """How many parts give each at most `most` of `size` and, unless they get under `least`, fill all cores evenly."""
    parts = math.ceil(size / most / engine.cores) * engine.cores
    return max(1, math.ceil(size / most), min(parts, int(size / least)))
