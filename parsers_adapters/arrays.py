"""Array types, the kernel decorator, and sorting rows of integers."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with Numba, cached on disk and free of the GIL, so that threads run it side by side."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function))


def offsets_of(lengths: Ints) -> Ints:
    """[2, 0, 3] -> [0, 2, 2, 5]"""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Ints) -> Ints:
    """[0, 2, 2, 5] -> [0, 0, 2, 2, 2]: the run that each item is in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def positions(offsets: Ints) -> Ints:
    """[0, 2, 2, 5] -> [0, 1, 0, 1, 2]: each item's place in its run."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def run_starts(*columns: Ints) -> Bools:
    """Marks each row that differs from the one before it."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def count_rows(*columns: Ints) -> tuple[list[Ints], Ints]:
    """The distinct rows of non-negative columns, sorted, and how often each occurs."""
    widths = [int(column.max(initial=0)).bit_length() for column in columns]
    if sum(widths) > 63:
        order = np.lexsort(columns[::-1])
        rows = [column[order] for column in columns]
        starts = np.flatnonzero(run_starts(*rows))
        return [row[starts] for row in rows], np.diff(starts, append=len(order))

    # One integer a row sorts many times faster than several keys do.
    packed = columns[0].astype(np.int64)
    for column, width in zip(columns[1:], widths[1:], strict=True):
        packed <<= width
        packed |= column
    packed.sort()
    starts = np.flatnonzero(run_starts(packed))
    packed = packed[starts]
    rows = [
        ((packed >> (sum(widths) - used)) & ((1 << width) - 1)).astype(column.dtype, copy=False)
        for column, width, used in zip(columns, widths, accumulate(widths), strict=True)
    ]
    return rows, np.diff(starts, append=len(columns[0]))
