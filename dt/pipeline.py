"""From counts to a published thesaurus: the steps that `build` and `merge` share."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from dt import tables
from dt.engines import Engine, Parts, count_parts
from dt.reranking.text import keeping_text
from dt.settings import ScoreSettings
from dt.stages.matrix import write_index
from dt.stages.overlap import Overlap
from dt.stages.prune import Prune
from dt.stages.reload import reload_counts
from dt.stages.total import Total
from dt.store import Draft, Hopeless, Manifest

log = logging.getLogger("dt")

PART_ROWS = 6_000_000  # pairs in a part before repeats are added up
MANY_PARTS = 32  # past this, parts grow as far as memory allows, since each sends a block to every other
MIN_PART_ROWS = 40_000
BYTES_PER_ROW = 150  # of a task's memory, at the peak of the stages before the index
BYTES_PER_INDEX_ROW = 50

FILTERS = (
    "min_feature_count", "max_terms_per_feature", "min_pair_count", "min_frequency", "punctuation", "significance",
    "features_per_term",
)  # fmt: skip

# Given the number of parts, it sends counts to them, and returns those with the manifest's inputs and dropped.
# For a reranked build, it also takes the stage to count with.
Counting = Callable[..., tuple[Parts, Manifest]]


def choose_parts(rows: float, engine: Engine) -> int:
    most = min(max(PART_ROWS, rows / MANY_PARTS), engine.task_memory / BYTES_PER_ROW)
    return count_parts(rows, most, MIN_PART_ROWS, engine)


def make_thesaurus(
    engine: Engine, draft: Draft, count: Counting, parts: int, settings: ScoreSettings, recorded: dict[str, Any]
) -> None:
    parts = draft.once("plan", lambda: parts)  # a resumed run keeps its parts, whatever engine it has now
    pending: list[Parts] = []

    def add_up(counted: Parts) -> Counter[str]:
        candidates, reports = engine.run("total", Total(settings, draft, parts), counted, parts)
        pending.append(candidates)
        draft.check_shared(draft.file("counts", part) for part in (0, parts - 1))
        return _sum(reports)

    def count_corpus() -> Manifest:
        counted, manifest = count(parts, stage=keeping_text(draft)) if settings.rerank else count(parts)
        return {**manifest, "totals": add_up(counted)}

    def prune() -> list[Counter[str]]:
        if not pending:  # resumed: the blocks went with the earlier run, but the counts are stored
            files = [(table, draft.file(table, part)) for table in ("counts", "terms") for part in range(parts)]
            add_up(reload(engine, files, parts))
        return engine.run("prune", Prune(settings, draft, totals["total"], recorded["pos"]), pending.pop())[1]

    # 1. Count.
    manifest = draft.once("count", count_corpus)
    totals = Counter(manifest.pop("totals"))
    if not totals["counts"]:
        raise Hopeless(f"The input gives no term-feature pairs{_skipped(manifest)}: it has single words, or no arcs.")

    # 2. Score. 3. Filter. 4. Prune.
    reports = draft.once("prune", prune)
    totals.update(_sum(reports))

    # 5. Overlap. 6. Rank.
    blocks = list(_blocks([report["features"] for report in reports], engine.task_memory // BYTES_PER_INDEX_ROW))
    index = [
        draft.work / f"index/{block}" for block in range(draft.once("index", partial(_index, engine, draft, blocks)))
    ]
    overlap = Overlap(settings, draft, index)
    rank: Callable[[int], int] = overlap
    if settings.rerank and totals["entries"]:
        from dt.reranking.rescoring import Rerank  # other builds need not wait for SciPy

        rank = Rerank(overlap, parts, recorded["pos"])
        totals["vectors"] = rank.prepare(engine)
    totals["neighbors"] = draft.once("overlap", lambda: sum(engine.map("overlap", rank, range(parts))))

    filtered = {f"pairs by {reason}": totals[reason] for reason in FILTERS if totals[reason]}
    if not totals["neighbors"]:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in filtered.items())
        raise Hopeless(
            f"No term has a neighbor, so no model was written. Of {totals['counts']:,} pairs, {totals['features']:,} "
            f"were kept (dropped: {reasons or 'none'}), and no two terms share {settings.min_overlap}. "
            "Use more text, or lower --min-overlap, --min-frequency and --min-feature-count."
        )
    rows = {table: totals[table] for table in [*tables.SCHEMAS, *["vectors"] * settings.rerank]}
    draft.publish(
        tables.KIND,
        tables.FORMAT_VERSION,
        settings=recorded,
        sources=sorted({source for input in manifest["inputs"] for source in input["sources"]}),
        inputs=manifest["inputs"],
        rows=rows,
        dropped=manifest["dropped"] | filtered,
        engine=engine.name,
        index_blocks=len(index),
    )
    log.info(
        "Wrote %s: %s neighbors for %s terms%s.",
        draft.output,
        f"{rows['neighbors']:,}",
        f"{totals['entries']:,}",
        _skipped(manifest),
    )


def reload(engine: Engine, files: Sequence[Any], parts: int) -> Parts:
    """Send stored counts and frequencies to the parts, as if they had just been counted."""
    tasks = min(len(files), max(parts, engine.cores))
    groups = engine.distribute([files[task::tasks] for task in range(tasks)])
    return engine.run("load", partial(reload_counts, parts), groups, parts)[0]


def _index(engine: Engine, draft: Draft, blocks: list[list[int]]) -> int:
    jobs = [
        ([draft.work / f"kept/{part}" for part in block], draft.work / f"index/{i}") for i, block in enumerate(blocks)
    ]
    return len(engine.map("index", lambda job: write_index(*job), jobs))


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


def _sum(reports: Sequence[dict[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for report in reports:
        total.update(report)
    return total


def _skipped(manifest: Manifest) -> str:
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in manifest["dropped"].items())
    return f" ({dropped})" if dropped else ""
