"""Corpora that a Python program holds: frames, series and iterables. Neither pandas nor Polars is imported."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import URI

HOW_TO_PASS_SENTENCES = (
    "A list of strings is a list of paths. To pass sentences, give iter(sentences), a series, or lists of tokens."
)


def paths_or_table(source: Any) -> list[str] | Any:
    """The paths that `source` names, or else an Arrow table of its content. Either can be read many times."""
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, pa.Table | pa.RecordBatch):
        return pa.table(source)
    if hasattr(source, "collect_schema") and hasattr(source, "collect"):  # a lazy frame of Polars
        source = source.collect()
    if isinstance(source, Mapping):
        return _table(source.items())
    if all(hasattr(source, name) for name in ("columns", "dtypes", "shape", "head")):  # a frame of pandas or Polars
        return _table((name, source[name]) for name in source.columns)
    if isinstance(source, pa.Array | pa.ChunkedArray) or hasattr(source, "dtype"):
        return _table([(getattr(source, "name", None) or "text", source)])
    if hasattr(source, "__arrow_c_stream__"):
        return pa.table(source)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise DtError(f"Expected paths, a table, or an iterable of sentences, not a {type(source).__name__}.")

    items = list(source)
    is_collection = isinstance(source, list | tuple | set | frozenset)
    if all(isinstance(item, str | os.PathLike) for item in items) and (is_collection or all(map(_is_path, items))):
        return [os.fspath(item) for item in items]
    if isinstance(items[0], Mapping) and all(isinstance(item, Mapping) for item in items):
        return _table((name, [item.get(name) for item in items]) for name in items[0])
    if any(isinstance(item, str) for item in items) and not all(isinstance(item, str | float | None) for item in items):
        raise DtError("The corpus mixes strings with other things. Give only paths, sentences or lists of tokens.")
    return _table([("text", items)])


def _is_path(item: Any) -> bool:
    """An iterator of strings holds sentences, unless every one is a file's name, as from `glob.iglob`."""
    return not isinstance(item, str) or os.path.exists(item) or bool(URI.match(item) and " " not in item)


def _table(columns: Iterable[tuple[object, Any]]) -> Any:
    """A column that Arrow cannot hold is a fault only if the text was expected in it."""
    arrays, faults = {}, {}
    for name, values in columns:
        try:
            arrays[str(name)] = _array(values)
        except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
            faults[str(name)] = error
    for name, fault in faults.items():
        if not arrays or name.lower() in ("text", "sentence", "tokens"):
            raise DtError(f"The corpus must hold strings, or lists of strings, but {name!r} does not: {fault}.")
    if len({len(array) for array in arrays.values()}) > 1:
        raise DtError("The corpus's columns differ in length.")
    rows = max(map(len, arrays.values()), default=0)
    return pa.table(arrays | {name: pa.nulls(rows) for name in faults})


def _array(values: Any) -> Any:
    if isinstance(values, str):
        raise TypeError("it is one string")
    if hasattr(values, "to_arrow"):
        values = values.to_arrow()
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    return array.cast(pa.string()) if array.type == pa.null() else array
