"""What the two engines share. A job is a chain of stages, and an engine only moves blocks between their tasks."""

import logging
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

REPORT = -1  # the destination of a small result for the driver

# A task gets its part's number and blocks, in the same order on every run, and sends blocks on to numbered parts.
Stage = Callable[[int, Iterator[Any]], Iterable[tuple[int, Any]]]
Parts = Any  # blocks held by an engine, in numbered parts


class Engine(ABC):
    name: str
    cores: int
    task_memory: int  # bytes that one task should stay within

    @abstractmethod
    def distribute(self, groups: Sequence[Sequence[Any]]) -> Parts:
        """One part for each group of blocks."""

    @abstractmethod
    def run(self, label: str, stage: Stage, inputs: Parts, parts: int = 0) -> tuple[Parts, list[Any]]:
        """Run a task for each part of `inputs`. Returns what they send to `parts` new parts, and their reports."""

    def map(self, label: str, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """`function` of each item, as a task each."""
        inputs = self.distribute([[item] for item in items])
        return self.run(label, lambda _, blocks: [(REPORT, function(next(blocks)))], inputs)[1] if items else []


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], object] | None]:
    """A function that shows how many tasks are done, if there is a terminal and progress is being logged."""
    if not (logging.getLogger("dt").isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit="task", leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)
