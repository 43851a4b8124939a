"""What the two engines share. A job is a chain of stages, and an engine only moves blocks between their tasks."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tqdm import tqdm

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


def progress(label: str, total: int) -> "tqdm[Any]":
    """A bar on a terminal, if progress is being logged at all."""
    quiet = not logging.getLogger("dt").isEnabledFor(logging.INFO)
    return tqdm(desc=label, total=total, unit="task", leave=False, disable=quiet or None)
