"""How a build's work is split into parts, and when a stopped run's split is taken over."""

import json
from dataclasses import astuple, dataclass

from dt.engines import Engine, count_parts
from dt.engines.job import Job
from dt.engines.saving import SavingEngine
from dt.store.draft import Draft
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import once
from parsers_adapters.base.storage import Location

PART_ROWS = 14_000_000  # pairs in a part before repeats are added up
MANY_PARTS = 64  # past this, parts grow as far as memory allows, since each sends a block to every other
MIN_PART_ROWS = 40_000
ANY_INPUT_PARTS = 256  # more parts than rows to fill them only cost time and files
BYTES_PER_ROW = 60  # of a task's memory, at the peak of adding up and pruning
LARGE_ROWS = 200_000_000  # about 2M sentences of text; a smaller count is repeated in seconds
LARGE_PARSED_ROWS = 5_000_000
PARTS_PER_GATHERING = 4
MUCH_SMALLER = 1.5  # free memory varies from run to run, and so do the sizes that follow from it


@dataclass(frozen=True)
class Layout:
    """All that decides which task of the count gets which input."""

    parts: int
    is_large: bool  # then the tasks save their work, and the hottest terms and features are split over them
    cores: int
    task_memory: int

    @classmethod
    def choose(cls, rows: float, engine: Engine, asked: int | None = None, *, parses: bool = False) -> "Layout":
        is_large = rows > (LARGE_PARSED_ROWS if parses else LARGE_ROWS)
        return cls(choose_parts(rows, engine, asked), is_large, engine.cores, engine.task_memory)

    @property
    def gathering(self) -> int:
        """Parts of the stage between the count's two halves."""
        return max(self.parts // PARTS_PER_GATHERING, self.cores) if self.is_large else 0

    def saving_engine(self, job: Job) -> SavingEngine:
        blocks = counted_folder(job.draft) / "blocks"
        return SavingEngine(job.engine, blocks, _task_marks(job.draft), cores=self.cores, task_memory=self.task_memory)


def choose_parts(rows: float, engine: Engine, asked: int | None = None) -> int:
    """How many parts suit so many rows, unless the user has asked for a number."""
    if asked is not None:
        if asked > (limit := max(ANY_INPUT_PARTS, int(rows / MIN_PART_ROWS))):
            raise DtError(f"--partitions must be at most {limit} for so small an input, not {asked}.")
        return asked
    most = min(max(PART_ROWS, rows / MANY_PARTS), engine.task_memory / BYTES_PER_ROW)
    return count_parts(rows, most, MIN_PART_ROWS, engine)


def counted_folder(draft: Draft) -> Location:
    """What the count's tasks keep besides its tables. It goes when the count starts afresh."""
    return draft.work / "counted"


def settle_layout(draft: Draft, wanted: Layout) -> Layout:
    """That of a stopped run, if its work can be used. It may have stopped because its tasks were too large."""
    file = draft.work / "layout.json"
    if file.is_file() and not draft.is_done("count"):
        earlier = Layout(*json.loads(file.read()))
        too_large = max(wanted.parts / earlier.parts, earlier.task_memory / wanted.task_memory) > MUCH_SMALLER
        if too_large or not earlier.is_large:
            _forget_count(draft, file)
    return Layout(*once(file, lambda: astuple(wanted)))


def settle_input(draft: Draft, dealing: str) -> None:
    """Keep a stopped run's finished tasks only if each gets the same input now. Spark may have read it otherwise."""
    file = draft.work / "dealing.json"
    if once(file, lambda: dealing) != dealing:
        _forget_count(draft, file)
        once(file, lambda: dealing)


def _forget_count(draft: Draft, outdated: Location) -> None:
    _task_marks(draft).remove()
    draft.remove_tables()
    counted_folder(draft).remove()
    outdated.remove()  # last, so that a run that is killed here is followed by one that forgets


def _task_marks(draft: Draft) -> Location:
    return draft.marks / "tasks"
