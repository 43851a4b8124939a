"""Finding and numbering rows. Nothing here calls a kernel, so look-ups may use it."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Ints, offsets_of, positions
from parsers_adapters.base.strings import Coded, Strings


def places(values: Strings, among: Strings) -> Ints:
    """Where each value stands in the other array, or -1."""
    return np.asarray(pc.index_in(values, among).fill_null(-1), np.int32)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """[10, 4] and [2, 3] -> [10, 11, 4, 5, 6]"""
    return np.repeat(starts, sizes) + positions(offsets_of(sizes))


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One number for two of 32 bits. Keys sort as their pairs do."""
    return (first.astype(np.int64) << 32) + second


def encoded(values: Strings) -> Coded:
    """As `Coded.of`."""
    return from_dictionary(pc.dictionary_encode(values))


def from_dictionary(column: Any) -> Coded:
    """From one of Arrow's dictionary arrays."""
    return Coded(column.indices.to_numpy(), column.dictionary.cast("large_string"))
