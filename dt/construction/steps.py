"""The steps of a plain thesaurus. Each runs stages on the job's engine, and adds a table to its draft."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from dt.construction.layout import Layout, settle_layout
from dt.construction.stages.blocks import CountBlock, PruneBlock
from dt.construction.stages.gather import Hottest, gather
from dt.construction.stages.matrix import index_file, kept_file, write_index
from dt.construction.stages.prune import Prune
from dt.construction.stages.reload import reload_counts
from dt.construction.stages.selection import Selection
from dt.construction.stages.sending import Routes
from dt.construction.stages.total import Total, Totalled
from dt.engines import Engine, Parts
from dt.engines.job import Job
from dt.engines.saving import joined_parts, some_parts
from dt.store.manifest import Manifest
from parsers_adapters.base.storage import Location

BYTES_PER_INDEX_ROW = 50


@dataclass(frozen=True)
class SentCounts:
    blocks: Parts[CountBlock]
    routes: Routes  # by which they were sent
    described: Manifest  # its inputs and dropped


# The first half of a count: on this engine, it sends the counts of a corpus or of stored models by these routes.
Counting = Callable[[Engine, Routes], SentCounts]


@dataclass(frozen=True)
class StoredCounts:
    layout: Layout
    described: Manifest  # its inputs and dropped
    rows: Counter[str]  # written to each table, and dropped by each filter
    totals: dict[str, int]  # of the counts, by source
    candidates: Parts[PruneBlock] | None  # None in a resumed run


def store_counts(job: Job, counting: Counting, wanted: Layout, selection: Selection | None) -> StoredCounts:
    """Write `counts` and `terms`. Given a selection, the pairs that pass the features' filters are sent on to it."""
    draft, started = job.draft, time.perf_counter()
    layout = settle_layout(draft, wanted)
    engine = _engine(job, layout)
    described: Manifest = {}
    candidates, reports = None, list[Totalled]()
    if not draft.is_done("count"):
        sent = counting(engine, Routes(layout.parts, layout.gathering))
        blocks, hottest = _gathered(engine, sent) if layout.is_large else (sent.blocks, None)
        candidates, reports = engine.run("total", Total(selection, draft, sent.routes, hottest), blocks, layout.parts)
        draft.check_shared(draft.file("counts", part) for part in (0, layout.parts - 1))
        described = sent.described
    rows, totals = add_reports(own.rows for own in reports), add_reports(own.totals for own in reports)
    described, rows, totals = draft.once("count", lambda: (described, rows, totals), started)
    if layout.is_large:
        layout.saving_engine(job).release("count", "load", "gather")
    return StoredCounts(layout, described, Counter(rows), totals, candidates)


def _engine(job: Job, layout: Layout) -> Engine:
    return layout.saving_engine(job) if layout.is_large else job.engine


def _gathered(engine: Engine, sent: SentCounts) -> tuple[Parts[CountBlock], Hottest]:
    parts, blocks = sent.routes.parts, sent.blocks
    added, reports = engine.run("gather", partial(gather, sent.routes), some_parts(blocks, parts, blocks.count), parts)
    return joined_parts(some_parts(blocks, 0, parts), added), Hottest.of(reports)


def store_features(job: Job, counts: StoredCounts, selection: Selection) -> list[Counter[str]]:
    """Score, filter and prune. Writes `features`, and returns each part's numbers of kept and dropped pairs."""

    def prune() -> list[Counter[str]]:
        candidates = counts.candidates or _candidates_again(job, counts.layout, selection)
        return _engine(job, counts.layout).run("prune", Prune(selection, job.draft, counts.totals), candidates)[1]

    reports = job.draft.once("prune", prune)
    if counts.layout.is_large:
        counts.layout.saving_engine(job).release("total", "prune")
    return list(map(Counter, reports))


def _candidates_again(job: Job, layout: Layout, selection: Selection) -> Parts[PruneBlock]:
    """Those of a run that stopped after its count."""
    if layout.is_large:
        return layout.saving_engine(job).sent_by("total")
    files = [(table, job.draft.file(table, part)) for table in ("counts", "terms") for part in range(layout.parts)]
    sent = reload(files, {}, job.engine, Routes(layout.parts))
    return job.engine.run("total", Total(selection, job.draft, sent.routes), sent.blocks, layout.parts)[0]


def index_features(job: Job, sizes: Sequence[int]) -> list[Location]:
    """Each feature's terms, in as few blocks as a task's memory allows. `sizes` are the parts' numbers of features."""
    draft = job.draft
    blocks = draft.fixed("blocks", list(_blocks(sizes, job.engine.task_memory // BYTES_PER_INDEX_ROW)))
    files = [index_file(draft, number) for number in range(len(blocks))]

    def write(number: int) -> None:
        write_index([kept_file(draft, part) for part in blocks[number]], files[number])

    draft.once("index", lambda: job.engine.map("index", write, range(len(blocks))))
    return files


def store_neighbors(job: Job, rank: Callable[[int], int], parts: int) -> int:
    """Have `rank` write each part of `neighbors`, and return the number of rows."""
    return job.draft.once("overlap", lambda: sum(job.engine.map("overlap", rank, range(parts))))


def reload(files: Sequence[tuple[str, Location]], described: Manifest, engine: Engine, routes: Routes) -> SentCounts:
    """Send stored counts and frequencies, as if they had just been counted."""
    tasks = min(len(files), max(routes.parts, engine.cores))
    groups = engine.distribute([files[task::tasks] for task in range(tasks)])
    return SentCounts(engine.run("load", partial(reload_counts, routes), groups, routes.all)[0], routes, described)


def add_reports(reports: Iterable[Mapping[str, int]]) -> Counter[str]:
    """Unlike `sum`, this keeps a count of 0."""
    total: Counter[str] = Counter()
    for report in reports:
        total.update(report)
    return total


def _blocks(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Runs of parts whose sizes add up to at most the budget, or single parts."""
    block: list[int] = []
    used = 0
    for part, size in enumerate(sizes):
        if block and used + size > budget:
            yield block
            block, used = [], 0
        block.append(part)
        used += size
    yield block
