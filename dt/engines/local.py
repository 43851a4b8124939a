"""The engine for input that fits in memory: tasks on threads, and no JVM."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any

from dt.engines.base import REPORT, Engine, Parts, Stage, progress


class LocalEngine(Engine):
    name = "in process"

    def __init__(self, cores: int, task_memory: int) -> None:
        self.cores, self.task_memory = cores, task_memory

    def distribute(self, groups: Sequence[Sequence[Any]]) -> Parts:
        return [list(group) for group in groups]

    def run(self, label: str, stage: Stage, inputs: Parts, parts: int = 0) -> tuple[Parts, list[Any]]:
        stopped = Event()

        def task(part: int) -> list[tuple[int, Any]]:
            blocks = inputs[part]
            blocks.reverse()  # popped as they are used, which frees them
            return list(stage(part, (blocks.pop() for _ in range(len(blocks)) if not stopped.is_set())))

        outputs: list[list[Any]] = [[] for _ in range(parts + 1)]
        with ThreadPoolExecutor(self.cores) as pool, progress(label, len(inputs)) as show:
            try:
                for done, sent in enumerate(pool.map(task, range(len(inputs))), 1):
                    if show:
                        show(done)
                    for destination, block in sent:
                        outputs[destination].append(block)
            finally:
                stopped.set()
                pool.shutdown(cancel_futures=True)
        return outputs[:parts], outputs[REPORT]
