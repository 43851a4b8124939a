"""Comparing two stored models."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def tables_of(model):
    """Every table of a model, in an order that does not depend on its parts."""
    tables = {}
    for folder in {file.parent for file in Path(model).glob("*/*.parquet")}:
        table = pq.read_table(folder)
        flat = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
        tables[folder.name] = table.sort_by([(name, "ascending") for name in flat])
    return tables


def assert_same_tables(model, expected, names=None):
    """All tables, or the named ones. In Arrow, which is many times quicker than `naive.assert_same`."""
    ours, theirs = tables_of(model), tables_of(expected)
    assert ours and ours.keys() == theirs.keys()
    for name in names or ours:
        if not ours[name].equals(theirs[name]):  # rows are slow, but may tie in the order above, and name what differs
            rows, wanted = (sorted(map(repr, side.to_pylist())) for side in (ours[name], theirs[name]))
            wrong = next(((got, want) for got, want in zip(rows, wanted, strict=False) if got != want), None)
            assert (name, wrong, len(rows)) == (name, None, len(wanted))
