"""The engine for input that fits in memory: tasks on threads, and no JVM."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

from threadpoolctl import threadpool_limits

from dt.engines.base import Engine, In, Out, Parts, Report, Result, Stage, T, progress
from parsers_adapters.base.errors import DtError


class LocalEngine(Engine):
    name = "in process"

    def __init__(self, cores: int, task_memory: int) -> None:
        self.cores, self.task_memory = cores, task_memory

    def distribute(self, groups: Sequence[Sequence[T]]) -> Parts[T]:
        return Parts([list(group) for group in groups], len(groups))

    def fetch(self, parts: Parts[T]) -> Iterator[T]:
        return (block for part in parts.held for block in part)

    def run(
        self, label: str, stage: Stage[In, Out, Result], inputs: Parts[In], parts: int = 0
    ) -> tuple[Parts[Out], list[Result]]:
        stopped = Event()

        def task(part: int) -> list[tuple[int, Out] | Report[Result]]:
            return list(stage(part, _used_up(inputs.held[part], stopped)))

        outputs: list[list[Out]] = [[] for _ in range(parts)]
        reports: list[Result] = []
        with (
            threadpool_limits(max(self.cores // max(inputs.count, 1), 1), "blas"),  # or its threads fight the tasks'
            ThreadPoolExecutor(self.cores) as pool,
            progress(label, inputs.count) as show,
        ):
            try:
                for done, sent in enumerate(pool.map(task, range(inputs.count)), 1):
                    if show:
                        show(done)
                    for item in sent:
                        if isinstance(item, Report):
                            reports.append(item.value)
                        else:
                            outputs[item[0]].append(item[1])
            except MemoryError:
                raise DtError(
                    f"The stage {label!r} ran out of memory. Pass --master 'local[*]', which keeps the data on disk, "
                    "or lower --task-memory."
                ) from None
            finally:
                stopped.set()
                pool.shutdown(cancel_futures=True)
        return Parts(outputs, parts), reports


def _used_up(blocks: list[T], stopped: Event) -> Iterator[T]:
    """Each block is freed once it is used. A task that is stopped must not take its input for complete."""
    blocks.reverse()
    while blocks:
        if stopped.is_set():
            raise CancelledError
        yield blocks.pop()
