"""Stages whose tasks keep what they send in the draft, so that a stopped run continues task by task.

An engine's own shuffle ends with the run. Here, a task writes one file with its blocks in order of their parts, and
a task of the next stage reads its stretch of each file.
"""

import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from dt.engines.base import Engine, In, Out, Parts, Report, Result, Sent, Stage, T
from dt.engines.packing import pack, unpack
from parsers_adapters.base.arrays import Ints
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import once
from parsers_adapters.base.storage import Location

INDEX = "index"
REMOTE_READS = 16  # at once, since a store takes long to answer each


@dataclass(frozen=True)
class Saved:
    """File i holds its blocks for part p from `bounds[i, p]` to `bounds[i, p + 1]`."""

    names: list[str]
    bounds: Ints


class SavingEngine(Engine):
    """Runs tasks on another engine. Each label is one stage, whose tasks must get the same input in every run.

    So work is sized by the `cores` and `task_memory` that the first run had.
    """

    def __init__(self, engine: Engine, folder: Location, marks: Location, *, cores: int, task_memory: int) -> None:
        self._engine, self._folder, self._marks = engine, folder, marks
        self.name, self.cores, self.task_memory = engine.name, cores, task_memory

    def distribute(self, groups: Sequence[Sequence[T]]) -> Parts[T]:
        return self._engine.distribute(groups)

    def fetch(self, parts: Parts[T]) -> Iterator[T]:
        for stretches in _stretches(parts.held):
            yield from _load(self._folder, parts.held.names, iter([stretches]))

    def run(
        self, label: str, stage: Stage[In, Out, Result], inputs: Parts[In], parts: int = 0
    ) -> tuple[Parts[Out], list[Result]]:
        read: Callable[[Iterator[Any]], Iterator[In]] = iter
        given: Parts[Any] = inputs
        if isinstance(saved := inputs.held, Saved):
            read = partial(_load, self._folder, saved.names)
            given = self._engine.distribute([[stretches] for stretches in _stretches(saved)])
        task = _Task(label, stage, read, parts, self._folder, self._marks)
        names, bounds, reports = zip(*self._engine.run(label, task, given)[1], strict=True)
        sent = Saved(list(names), np.stack(bounds))
        (self._folder / label / INDEX).write(pack(sent))
        return Parts(sent, parts), [report for own in reports for report in own]

    def sent_by(self, label: str) -> Parts[Any]:
        """What a stage of an earlier run sent."""
        saved: Saved = unpack((self._folder / label / INDEX).read())
        return Parts(saved, saved.bounds.shape[1] - 1)

    def release(self, *labels: str) -> None:
        """Remove the blocks of these stages, once all tasks that read them are done."""
        for label in labels:
            (self._folder / label).remove()


def some_parts(parts: Parts[T], start: int, end: int) -> Parts[T]:
    """A range of the parts that a `SavingEngine` holds."""
    return Parts(Saved(parts.held.names, parts.held.bounds[:, start : end + 1]), end - start)


def joined_parts(first: Parts[T], second: Parts[T]) -> Parts[T]:
    """Each part with its blocks from two stages of a `SavingEngine`."""
    bounds = np.concatenate([first.held.bounds, second.held.bounds])
    return Parts(Saved(first.held.names + second.held.names, bounds), first.count)


@dataclass(frozen=True)
class _Task:
    label: str
    stage: Stage[Any, Any, Any]
    read: Callable[[Iterator[Any]], Iterator[Any]]
    parts: int
    folder: Location
    marks: Location

    def __call__(self, part: int, given: Iterator[Any]) -> Sent[NoReturn, tuple[str, Ints, list[Any]]]:
        mark = self.marks / f"{self.label}-{part:05}.json"
        yield Report(unpack(b64decode(once(mark, partial(self._save, part, given)))))

    def _save(self, part: int, given: Iterator[Any]) -> str:
        packed: list[list[bytes]] = [[] for _ in range(self.parts)]
        reports = []
        for item in self.stage(part, self.read(given)):
            if isinstance(item, Report):
                reports.append(item.value)
            else:
                packed[item[0]].append(pack(item[1]))

        name = f"{self.label}/{part:05}-{os.urandom(4).hex()}"  # a task's speculative twin has a file of its own
        bounds = np.zeros(self.parts + 1, np.int64)
        with (self.folder / name).create() as stream:
            for number, blocks in enumerate(packed, 1):
                stream.write(b"".join(len(block).to_bytes(8) + block for block in blocks))
                bounds[number] = stream.tell()
        return b64encode(pack((name, bounds, reports))).decode()


def _stretches(saved: Saved) -> Iterator[Ints]:
    """For each part, where its blocks start and end in each file."""
    return (saved.bounds[:, part : part + 2].copy() for part in range(saved.bounds.shape[1] - 1))


def _load(folder: Location, names: list[str], given: Iterator[Ints]) -> Iterator[Any]:
    def read(name: str, stretch: list[int]) -> bytes:
        start, end = stretch
        if start == end:
            return b""
        try:
            with (folder / name).open() as file:
                content = bytes(file.read_at(end - start, start)) if end <= file.size() else None
        except FileNotFoundError:
            raise DtError(f"A task cannot see {folder / name}. Write to a URI or to a disk that all share.") from None
        if content is None:  # as after a power cut
            raise DtError(f"{folder / name} is cut short. Delete the draft that it is in, and start again.")
        return content

    with ThreadPoolExecutor(REMOTE_READS) as threads:
        for content in (map if folder.is_local else threads.map)(read, names, next(given).tolist()):
            start = 0
            while start < len(content):
                end = start + 8 + int.from_bytes(content[start : start + 8])
                yield unpack(content[start + 8 : end])
                start = end
