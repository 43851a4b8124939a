"""A short vector for each term: its weighted window, on the main directions of the frequent terms' windows.

Only finding those directions runs on the driver, and the constants here bound its size.
"""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from dt import tables
from dt.engines import REPORT, Engine
from dt.reranking.formula import squared_lengths
from dt.reranking.text import TEXT
from dt.reranking.windows import CountWindows, Rows, places, weigh
from dt.spaces import svd
from dt.stages.blocks import Tally
from dt.stages.matrix import Matrix, precedence
from dt.store import Draft
from parsers_adapters.arrays import Floats, Ints
from parsers_adapters.storage import Location
from parsers_adapters.strings import Strings

CONTEXT_WORDS = 20_000
FITTED_TERMS = 30_000
DIMENSIONS = 512
POWER = 0.25  # of the singular values. Below 1, the first few directions do not drown the others
GROUP_ROWS = 64
SCHEMA = pa.schema([tables.SCHEMAS["neighbors"].field("term"), ("vector", pa.large_binary())])


def write_vectors(engine: Engine, draft: Draft, index: Sequence[Location], parts: int) -> int:
    """Write the table `vectors`, with a row for each term that keeps a feature. Returns its number of rows."""
    frequent = _most_frequent(engine.map("frequent terms", _head, index))
    contexts = Tally(frequent.terms[:CONTEXT_WORDS], frequent.counts[:CONTEXT_WORDS])

    # A failed task may have left a hidden file.
    files = [draft.work / TEXT / name for name in (draft.work / TEXT).files() if not name.startswith(".")]
    batches = engine.distribute([[file] for file in files])
    counted = engine.run("windows", CountWindows(contexts.terms, parts), batches, parts)[0]
    weighted, fitted = engine.run("weigh", Weigh(draft, contexts.counts, frequent.terms), counted, parts)

    stream = io.BytesIO()
    np.save(stream, _directions(fitted, frequent.terms))
    (draft.work / "directions").write(stream.getvalue())
    return sum(engine.run("project", Project(draft), weighted)[1])


def load_vectors(draft: Draft, part: int) -> tuple[Strings, Ints, Ints]:
    """A part's terms, their vectors, and the squares of the vectors' lengths."""
    saved = Matrix.load(draft.work / f"vectors/{part}")
    return saved.terms, saved.entries.reshape(len(saved.terms), len(saved.feature_ids)), saved.frequencies


def _head(file: Location) -> Tally:
    index = Matrix.load(file)
    first = np.arange(min(FITTED_TERMS, len(index.terms)))  # taken, as a slice would travel with all the terms
    return Tally(index.terms.take(first), index.frequencies[first])


def _most_frequent(heads: list[Tally]) -> Tally:
    joined = Tally.sum(heads)
    order = precedence(joined.terms, joined.counts)[0][:FITTED_TERMS]
    return Tally(joined.terms.take(order), joined.counts[order])


@dataclass(frozen=True)
class Weigh:
    draft: Draft
    frequencies: Ints  # of the context words
    fitted: Strings

    def __call__(self, part: int, blocks: Iterator[Rows]) -> Iterator[tuple[int, Rows]]:
        terms = Matrix.load(self.draft.work / f"kept/{part}").terms
        matrix = weigh(terms, list(blocks), self.frequencies)
        yield part, Rows(terms, matrix)
        fitted = np.flatnonzero(places(terms, self.fitted) >= 0)
        yield REPORT, Rows(terms.take(fitted), matrix[fitted])


def _directions(blocks: list[Rows], terms: Strings) -> Floats:
    """What turns a row into its row of U·S^POWER."""
    order = places(terms, pa.concat_arrays([block.terms for block in blocks]))
    matrix: Any = sparse.vstack([block.matrix for block in blocks], format="csr")[order]
    if not matrix.nnz:
        return np.zeros((matrix.shape[1], 1), np.float32)
    vectors, values = svd.reduce(matrix, DIMENSIONS, POWER, len(terms), os.cpu_count() or 1)
    return np.asarray(matrix.T @ vectors / values**2, np.float32)


@dataclass(frozen=True)
class Project:
    draft: Draft

    def __call__(self, part: int, blocks: Iterator[Rows]) -> Iterator[tuple[int, int]]:
        (rows,) = blocks
        vectors = rows.matrix @ np.load(io.BytesIO((self.draft.work / "directions").read()))
        # In bytes, a cosine is exact, and so the same in a build as in a look-up.
        vectors *= 127 / np.abs(vectors).max(axis=1, keepdims=True, initial=1e-30)
        vectors = np.rint(vectors).astype(np.int8)
        size, dimensions = vectors.shape
        steps = np.arange(size + 1)
        saved = Matrix(rows.terms, squared_lengths(vectors), np.arange(dimensions), steps * dimensions, vectors.ravel())
        saved.save(self.draft.work / f"vectors/{part}")
        column = pa.Array.from_buffers(pa.large_binary(), size, [None, *map(pa.py_buffer, (saved.offsets, vectors))])
        file = self.draft.file("vectors", part)
        tables.write_by_term(file, SCHEMA, rows.terms, steps, lambda at: {"vector": column[at]}, GROUP_ROWS)
        yield REPORT, size
