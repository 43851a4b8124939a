"""The table `vectors`: all that the formula needs to know of a term, besides its overlaps."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dt import tables
from dt.reranking import formula
from dt.reranking.vectors import load_vectors
from dt.stages.matrix import Matrix
from dt.stages.overlap import Overlap
from dt.store import Draft
from parsers_adapters.arrays import Floats, Ints, owners, sums
from parsers_adapters.strings import Strings

GROUP_ROWS = 64  # a row is long, and a look-up reads a whole group
SCHEMA = pa.schema(
    [
        tables.SCHEMAS["neighbors"].field("term"),
        *((view.name, pa.large_binary()) for view in formula.VIEWS),
        ("distinctness", pa.float64()),
    ]
)


def write_profiles(overlap: Overlap, part: int) -> int:
    """Write a part of the table, and return its number of rows."""
    draft = overlap.draft
    counting = replace(overlap.settings, scoring="count", neighbors=formula.RIVALS)
    terms, lists, _ = replace(overlap, settings=counting).search(part)
    features = np.diff(Matrix.load(draft.work / f"kept/{part}").offsets)
    distinctness = formula.distinctness(features, sums(owners(lists.offsets), lists.scores, len(terms)))
    columns: dict[str, Any] = {"term": terms, "distinctness": distinctness}
    for view in formula.VIEWS:
        vectors = load_vectors(draft, view, part)
        buffers = [None, pa.py_buffer(np.arange(len(terms) + 1) * vectors.shape[1]), pa.py_buffer(vectors)]
        columns[view.name] = pa.Array.from_buffers(pa.large_binary(), len(terms), buffers)
        columns[f"{view.name} length"] = formula.squared_lengths(vectors)

    batch = pa.record_batch(columns)
    with (draft.work / f"profiles/{part}").replacing() as stream, pa.ipc.new_file(stream, batch.schema) as writer:
        writer.write(batch)
    tables.write_by_term(
        draft.file("vectors", part),
        SCHEMA,
        terms,
        np.arange(len(terms) + 1),
        lambda rows: {name: batch[name][rows] for name in SCHEMA.names[1:]},
        GROUP_ROWS,
    )
    return len(terms)


@dataclass(frozen=True)
class Profiles:
    """A part of the table, from a copy that the tasks on one machine can map and share."""

    batch: Any

    @classmethod
    def load(cls, draft: Draft, part: int) -> "Profiles":
        file = draft.work / f"profiles/{part}"
        return cls(pa.ipc.open_file(pa.memory_map(file.path) if file.is_local else file.open()).get_batch(0))

    @property
    def terms(self) -> Strings:
        return self.batch["term"]

    def distinctness(self, rows: Ints) -> Floats:
        return np.asarray(self.batch["distinctness"]).take(rows)

    def squared_lengths(self, view: formula.View, rows: Ints) -> Ints:
        return np.asarray(self.batch[f"{view.name} length"]).take(rows)

    def vectors(self, view: formula.View) -> Ints:
        column = self.batch[view.name]
        size = len(column) * len(column[0].as_py())
        return np.frombuffer(column.buffers()[2], np.int8, size).reshape(len(column), -1)
