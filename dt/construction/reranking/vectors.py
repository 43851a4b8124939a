"""Two short vectors for each term: its weighted windows, on the main directions of the frequent terms' windows.

Only finding those directions runs on the driver, and the constants here bound its size.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from dt.construction import svd
from dt.construction.reranking.batches import Batch, to_bytes
from dt.construction.stages.matrix import Matrix, kept_file
from dt.construction.stages.significance import significance
from dt.construction.windows import Occurrences, SendWindows, Windows, load_rows, save_rows
from dt.engines import Sent
from dt.engines.job import Job
from dt.engines.resources import cores
from dt.engines.routing import Tally
from dt.lexicon.frequencies import frequent_terms
from dt.lexicon.text.tokens import TokenSource
from dt.store import tables
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Ints, owners
from parsers_adapters.base.indexing import places
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Strings

CONTEXT_WORDS = 20_000
ENOUGH = 10_000  # occurrences of a term; more hardly change its vectors
SMOOTHING = 0.75  # the power of a context word's frequency. Below 1, a chance meeting with a rare word counts for less
CONTEXTS_PER_TERM = 4000
FITTED_TERMS = 8000  # rarer terms' noise would take up dimensions
DIMENSIONS = (128, 256, 384, 512)  # the most that leaves TERMS_PER_DIMENSION of those seen WELL_SEEN times
WELL_SEEN, TERMS_PER_DIMENSION = 20, 32
POWER = 0.25  # of the singular values. A low one brings out fine differences, and a high one broad classes
BASIS_PER_DIMENSION = 2.25  # less than for a space, to save time: ranking needs no exact directions
LEAST_BASIS = 288


@dataclass(frozen=True)
class View:
    """A way to count the words near a term."""

    name: str
    reach: int  # tokens on each side
    positional: bool  # whether a word counts apart for each side and distance
    words: int  # the most context words
    shift: float  # bits of PMI that count for nothing


VIEWS = (
    View("window", reach=5, positional=False, words=20_000, shift=1.25),  # the topic
    View("position", reach=2, positional=True, words=10_000, shift=0.5),  # the kind of word
)


def write_vectors(job: Job, parts: int, text: Sequence[TokenSource]) -> None:
    """Save the batches `raw/PART`, with a row for each term that keeps a feature."""
    engine, draft = job.engine, job.draft
    terms = tables.TermTable([draft.file("terms", part) for part in range(parts)])
    frequent = frequent_terms(terms, least=1, most=CONTEXT_WORDS)
    sender = SendWindows(frequent.terms, max(view.reach for view in VIEWS), parts, frequent, ENOUGH)
    weigher = Weigh(draft, frequent, frequent.terms[:FITTED_TERMS])
    weighted = engine.run("weigh", weigher, sender.run(engine, text), parts)[0]

    affordable = np.count_nonzero(frequent.counts >= WELL_SEEN) / TERMS_PER_DIMENSION
    dimensions = max((size for size in DIMENSIONS if size <= affordable), default=DIMENSIONS[0])
    with ThreadPoolExecutor(min(cores(), len(VIEWS))) as pool:
        list(pool.map(partial(_fit, draft, parts, dimensions, len(frequent.terms)), VIEWS))
    engine.run("project", partial(_project, draft), weighted)


@dataclass(frozen=True)
class Weigh:
    draft: Draft
    contexts: Tally
    fitted: Strings

    def __call__(self, part: int, blocks: Iterator[Windows]) -> Sent[list[Any], None]:
        """Hand each view's matrix on, and save the rows that the SVD is fitted to."""
        terms = Matrix.load(kept_file(self.draft, part)).terms
        occurrences, ranks = Occurrences(terms, blocks, len(self.contexts.terms)), places(terms, self.fitted)
        fitted, matrices = np.flatnonzero(ranks >= 0), []
        for view in VIEWS:
            counts = occurrences.count(view.reach, view.positional, view.words)
            matrices.append(_unit_rows(_weigh(counts, self.contexts.counts[: view.words], view.shift)))
            save_rows(_fitted_file(self.draft, view, part), matrices[-1][fitted], ranks[fitted])
        yield part, matrices


def _weigh(counts: Any, frequencies: Ints, shift: float) -> Any:
    """Each cell's PMI less `shift`, where that is positive. `frequencies` are those of the context words.

    Rows come sorted, so that sums of floats over them do not depend on how the corpus was split.
    """
    smoothed = np.array([round(frequency**SMOOTHING) for frequency in frequencies.tolist()], np.int64)
    smoothed = np.tile(smoothed, counts.shape[1] // len(smoothed))
    totals = np.asarray(counts.sum(axis=1), np.int64).take(owners(counts.indptr))
    scores = significance("pmi", counts.data, totals, smoothed.take(counts.indices), int(smoothed.sum()))
    weights = np.maximum(scores - shift, 0, dtype=np.float32)
    matrix = sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
    matrix.eliminate_zeros()
    return matrix.tocsc().tocsr()  # turning it over twice is the quickest sort


def _unit_rows(matrix: Any) -> Any:
    """Each row's best CONTEXTS_PER_TERM cells, and any that tie with the last, scaled to length 1."""
    for term in np.flatnonzero(np.diff(matrix.indptr) > CONTEXTS_PER_TERM):
        row = matrix.data[matrix.indptr[term] : matrix.indptr[term + 1]]
        row[row < np.partition(row, -CONTEXTS_PER_TERM)[-CONTEXTS_PER_TERM]] = 0
    matrix.eliminate_zeros()
    rows = owners(matrix.indptr)
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2)).astype(np.float32).take(rows)
    return matrix


def _fitted_file(draft: Draft, view: View, part: int) -> Location:
    return draft.work / f"reranking/fitted/{view.name}-{part}"


def _fit(draft: Draft, parts: int, dimensions: int, context_words: int, view: View) -> None:
    """Save what turns a row into its row of U·S^power."""
    width = min(view.words, context_words) * (2 * view.reach if view.positional else 1)
    matrix = load_rows((_fitted_file(draft, view, part) for part in range(parts)), width)
    threads, basis = max(cores() // len(VIEWS), 1), max(round(BASIS_PER_DIMENSION * dimensions), LEAST_BASIS)
    found = svd.directions(matrix, dimensions, POWER, threads, basis)
    Batch.of({"direction": found}).save(draft, f"directions/{view.name}")


def _project(draft: Draft, part: int, blocks: Iterator[list[Any]]) -> list[tuple[int, Any]]:
    (matrices,), kept = blocks, Matrix.load(kept_file(draft, part))
    columns = {"term": kept.terms, "frequency": kept.frequencies, "features": np.diff(kept.offsets)}
    for view, matrix in zip(VIEWS, matrices, strict=True):
        columns[view.name] = to_bytes(svd.product(matrix, Batch.load(draft, f"directions/{view.name}")["direction"]))
    Batch.of(columns).save(draft, f"raw/{part}")
    return []
