"""Writing a space's files."""

import logging
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dt.models.space import FORMAT_VERSION, KIND, checksum
from dt.store.batches import save_batch
from dt.store.draft import Draft
from dt.store.manifest import Manifest
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Strings

log = logging.getLogger("dt")

SLICE_ROWS = 256


def check_room(size: int, remedy: str) -> None:
    """Refuse a matrix of so many bytes before it is made, if it would not fit."""
    import psutil

    if size > (free := psutil.virtual_memory().available):
        raise DtError(f"The space needs {size / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free. {remedy}")


def publish(draft: Draft, terms: Strings, frequencies: Ints, matrix: Any, features: Any, details: Manifest) -> None:
    """Store a space. `matrix` is a NumPy array, or a CSR array with sorted rows whose columns `features` lists."""
    tables = {"terms": pa.table({"term": terms, "frequency": frequencies})}
    if isinstance(matrix, np.ndarray):
        rows = {"vector": pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])}
    else:
        tables["features"], offsets = features, matrix.indptr.astype(np.int64)
        rows = {
            "features": pa.LargeListArray.from_arrays(offsets, matrix.indices.astype(np.int32, copy=False)),
            "weights": pa.LargeListArray.from_arrays(offsets, matrix.data),
            "length": _lengths(matrix.data, offsets),
        }
    for name, table in tables.items():
        with draft.file(name).replacing() as stream:
            pq.write_table(table, stream, write_page_checksum=True)
    file = draft.file("vectors", suffix="arrow")
    save_batch(file, pa.record_batch(rows))
    with pa.memory_map(file.path) if file.is_local else file.open() as content:  # Arrow's format has no checksums
        details = details | {"checksums": {f"vectors/{file.base}": checksum(content.read_buffer())}}
    sizes: Manifest = {"terms": len(terms), "dimensions": matrix.shape[1], "cells": matrix.size}
    draft.publish(Manifest(kind=KIND, format_version=FORMAT_VERSION) | details | sizes)
    log.info("Wrote %s: %s terms in %s dimensions.", draft.output, f"{len(terms):,}", f"{matrix.shape[1]:,}")


def _lengths(weights: Floats, offsets: Ints) -> Floats:
    """Of rows that are not empty. In slices, since doubles for all cells might not fit in memory."""
    squares = []
    for first, last in pairwise([*range(0, len(offsets) - 1, SLICE_ROWS), len(offsets) - 1]):
        cells = weights[offsets[first] : offsets[last]].astype(np.float64)
        squares.append(np.add.reduceat(cells * cells, offsets[first:last] - offsets[first]))
    return np.asarray(np.sqrt(np.concatenate(squares)))
