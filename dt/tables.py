"""A thesaurus's Parquet tables.

In `terms`, `features` and `neighbors`, a term's rows are in part `crc32(term) % parts`, together in one small row
group. Terms are sorted, and the footer lists each row group's first. So a look-up reads a few kilobytes.
"""

import json
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from parsers_adapters.errors import DtError
from parsers_adapters.storage import Location

KIND, FORMAT_VERSION = "thesaurus", 1

_TEXT = pa.large_string()
_CODED = pa.dictionary(pa.int32(), _TEXT)  # saves the writer from hashing; readers see plain strings
SCHEMAS = {
    "terms": pa.schema({"source": _CODED, "term": _CODED, "frequency": pa.int64()}),
    "counts": pa.schema({"source": _CODED, "term": _CODED, "feature": _CODED, "count": pa.int64()}),
    "features": pa.schema(
        {"source": _CODED, "term": _CODED, "feature": _TEXT, "score": pa.float64(), "count": pa.int64()}
    ),
    "neighbors": pa.schema({"term": _CODED, "neighbor": _TEXT, "score": pa.float64(), "rank": pa.int32()}),
}
GROUP_ROWS = 8192
FIRST_TERMS = b"dt.first_terms"


def part_of(term: str, parts: int) -> int:
    return zlib.crc32(term.encode(errors="replace")) % parts


@contextmanager
def writing(file: Location, schema: Any) -> Iterator[Any]:
    """A Parquet writer whose file appears whole or not at all, since Spark may run a task twice."""
    schema = pa.schema([field.with_nullable(False) for field in schema])
    with (
        file.replacing() as stream,
        pa.BufferedOutputStream(stream, 1 << 20) as buffered,
        pq.ParquetWriter(
            buffered,
            schema,
            use_dictionary=[field.name for field in schema if field.type == _CODED],
            dictionary_pagesize_limit=1 << 30,
            write_batch_size=GROUP_ROWS,
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        yield writer


def write_by_term(
    file: Location,
    schema: Any,
    terms: Any,
    offsets: Any,
    rows: Callable[[slice], dict[str, Any]],
    group_rows: int = GROUP_ROWS,
) -> None:
    """Write a part. `terms` is sorted, term i has the rows from `offsets[i]`, and `rows` gives their other columns."""
    filled = np.flatnonzero(np.diff(offsets))
    terms, offsets = terms.take(filled), np.append(offsets[filled], offsets[-1])
    cuts = np.append(np.flatnonzero(np.diff(offsets[:-1] // group_rows, prepend=-1)), len(terms))
    with writing(file, schema) as writer:
        for first, end in pairwise(cuts.tolist()):
            codes = np.repeat(np.arange(end - first, dtype=np.int32), np.diff(offsets[first : end + 1]))
            columns = rows(slice(offsets[first], offsets[end]))
            columns["term"] = pa.DictionaryArray.from_arrays(codes, terms[first:end], safe=False)
            writer.write_table(pa.Table.from_pydict(columns, writer.schema), row_group_size=len(codes))
        writer.add_key_value_metadata({FIRST_TERMS: json.dumps(terms.take(cuts[:-1]).to_pylist())})


@contextmanager
def naming_damage(file: Location) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise DtError(f"The model is damaged: cannot read {file}: {error}") from None


def open_part(file: Location, coded: Sequence[str] = ()) -> Any:
    return pq.ParquetFile(file.open(), read_dictionary=list(coded), page_checksum_verification=True, pre_buffer=False)


class TermTable:
    """Reads one term's rows from a table written by `write_by_term`. Threads may share it."""

    def __init__(self, files: Sequence[Location]) -> None:
        self.files = files
        self._lock = Lock()
        self._part = lru_cache(128)(self._open)
        self._group = lru_cache(256)(self._read)

    def rows(self, term: str) -> Any:
        """An Arrow table without the term column, or None."""
        if not self.files:
            return None
        part = part_of(term, len(self.files))
        with self._lock, naming_damage(self.files[part]):
            group = bisect_right(self._part(part)[1], term) - 1
            if group < 0:
                return None
            table, terms, codes = self._group(part, group)
        code = bisect_left(terms, term, key=lambda each: each.as_py())
        if code == len(terms) or terms[code].as_py() != term:
            return None
        return table[bisect_left(codes, code) : bisect_right(codes, code)]

    def scan(self, columns: Sequence[str]) -> Iterator[Any]:
        """These columns of each part in turn."""
        for file in self.files:
            with naming_damage(file), open_part(file) as part:
                table = part.read(list(columns))
            yield table

    def terms(self) -> Iterator[str]:
        for file in self.files:
            with naming_damage(file), open_part(file, ["term"]) as part:
                for group in range(part.num_row_groups):
                    yield from part.read_row_group(group, ["term"], False)["term"].chunk(0).dictionary.to_pylist()

    def _open(self, part: int) -> tuple[Any, list[str]]:
        file = open_part(self.files[part], ["term"])
        return file, json.loads(file.metadata.metadata[FIRST_TERMS])

    def _read(self, part: int, group: int) -> tuple[Any, Any, Sequence[int]]:
        table = self._part(part)[0].read_row_group(group, use_threads=False)
        terms = table["term"].chunk(0)
        codes = memoryview(terms.indices.buffers()[1]).cast("B")[: 4 * len(terms)].cast("i")
        return table.drop_columns("term"), terms.dictionary, codes
