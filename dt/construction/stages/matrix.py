"""Which terms keep which features, as a sparse matrix that tasks hand on through the draft folder."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.store.batches import load_batch, save_batch
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Ints, offsets_of, owners, run_starts, sort_rows
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Strings


@dataclass(frozen=True)
class Matrix:
    """By term, `entries` from `offsets[i]` are the features of term i; in an index, the terms of feature i."""

    terms: Strings
    frequencies: Ints
    feature_ids: Ints  # ascending
    offsets: Ints
    entries: Ints

    def compact(self) -> "Matrix":
        """A matrix by term, without the terms and features that have no entry."""
        filled = np.flatnonzero(np.diff(self.offsets))
        offsets = np.append(self.offsets[filled], self.offsets[-1])
        used = np.zeros(len(self.feature_ids), bool)
        used[self.entries] = True
        entries = (np.cumsum(used, dtype=np.int32) - 1).take(self.entries)
        return Matrix(self.terms.take(filled), self.frequencies[filled], self.feature_ids[used], offsets, entries)

    def save(self, file: Location) -> None:
        columns = {field.name: pa.array(getattr(self, field.name)) for field in fields(self)}
        row = pa.record_batch(
            {name: pa.LargeListArray.from_arrays([0, len(column)], column) for name, column in columns.items()}
        )
        save_batch(file, row)

    @classmethod
    def load(cls, file: Location) -> "Matrix":
        row = load_batch(file)
        terms, *numbers = (column.values for column in row.columns)
        return cls(terms, *(column.to_numpy() for column in numbers))


def kept_file(draft: Draft, part: int) -> Location:
    """The matrix of the features that a part's terms keep."""
    return draft.work / f"kept/{part}"


def index_file(draft: Draft, block: int) -> Location:
    """The matrix of the terms that keep each feature, for some of the terms."""
    return draft.work / f"index/{block}"


def precedence(terms: Strings, frequencies: Ints) -> tuple[Ints, Ints]:
    """The order in which terms win ties (the more frequent, then by code point), and each term's place in it."""
    keys: Any = pa.table({"frequency": frequencies, "term": terms})
    order = np.asarray(pc.sort_indices(keys, [("frequency", "descending"), ("term", "ascending")]), np.int64)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return order, ranks


def write_index(parts: Sequence[Location], file: Location) -> None:
    """Turn some parts' matrices into one list of terms for each feature. Terms are numbered by precedence."""
    matrices = [Matrix.load(part) for part in parts]
    terms = pa.concat_arrays([matrix.terms for matrix in matrices])
    frequencies = np.concatenate([matrix.frequencies for matrix in matrices])
    order, ranks = precedence(terms, frequencies)

    ids = np.sort(np.concatenate([matrix.feature_ids for matrix in matrices]))
    ids = ids[run_starts(ids)]
    features = np.concatenate(
        [np.searchsorted(ids, matrix.feature_ids).astype(np.int32).take(matrix.entries) for matrix in matrices]
    )
    owner = ranks.take(owners(offsets_of(np.concatenate([np.diff(matrix.offsets) for matrix in matrices]))))
    offsets = offsets_of(np.bincount(features, minlength=len(ids)))
    # With each list in order, counting runs through memory in one direction.
    Matrix(terms.take(order), frequencies[order], ids, offsets, sort_rows(features, owner)[1]).save(file)
