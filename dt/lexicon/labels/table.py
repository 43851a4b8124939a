"""The table `hypernyms`: a row for each form of a noun."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dt.store import tables
from parsers_adapters.base.storage import Location

TABLE = "hypernyms"
GROUP_ROWS = 1024
SCHEMA = pa.schema(
    {
        "term": tables.TEXT,
        "base": tables.TEXT,
        "per_million": pa.float64(),
        "hypernyms": pa.large_list(tables.TEXT),
        "counts": pa.large_list(pa.int32()),
        "weights": pa.large_list(pa.float64()),
        "rates": pa.large_list(pa.float64()),
        "sentences": pa.large_list(pa.int32()),
    }
)

Rows = Any  # an Arrow table with the SCHEMA


class Entry(NamedTuple):
    """What is known of a word. The lists are its hypernyms as a base form, the strongest first."""

    base: str
    per_million: float  # of the base, in all its forms
    hypernyms: list[str]
    counts: list[int]
    weights: list[float]
    rates: list[float]  # per million
    sentences: list[int]


def as_rows(entries: Mapping[str, Entry]) -> Rows:
    """In order of their terms."""
    terms = sorted(entries)
    columns = {name: [getattr(entries[term], name) for term in terms] for name in Entry._fields}
    return pa.table({"term": terms} | columns, SCHEMA)


def write_entries(file: Location, entries: Mapping[str, Entry]) -> None:
    rows = as_rows(entries)
    tables.write_by_term(
        file,
        SCHEMA.set(0, pa.field("term", tables.CODED)),
        rows["term"].combine_chunks(),
        np.arange(len(rows) + 1),
        lambda group: {name: rows[name][group] for name in Entry._fields},
        GROUP_ROWS,
    )
