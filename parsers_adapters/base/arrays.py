"""Array types, and sorting rows of integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsers_adapters.base.kernels import kernel

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

NO_ROWS = np.empty(0, np.int64)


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


def sort_rows(*columns: Ints) -> list[Ints]:
    """Sort non-negative columns together, by the first, then the second, and so on."""
    packed = _Packed.of(columns)
    if packed is None:
        order = np.lexsort(columns[::-1])
        return [column[order] for column in columns]
    return packed.columns(packed.keys)


def count_rows(*columns: Ints, skipped: Ints = NO_ROWS) -> tuple[list[Ints], Ints]:
    """The distinct rows of non-negative columns, sorted, and how often each occurs. `skipped` rows do not count."""
    packed = _Packed.of(columns, skipped)
    rows = sort_rows(*(np.delete(column, skipped) for column in columns)) if packed is None else [packed.keys]
    bounds = np.flatnonzero(np.append(run_starts(*rows), True))
    rows = [row.take(bounds[:-1]) for row in rows]
    return rows if packed is None else packed.columns(rows[0]), np.diff(bounds)


@dataclass(frozen=True)
class _Packed:
    """Rows as one integer each, sorted. That is many times faster than sorting by several keys."""

    keys: Ints
    widths: list[int]

    @classmethod
    def of(cls, columns: Sequence[Ints], skipped: Ints = NO_ROWS) -> "_Packed | None":
        widths = [int(column.max(initial=0)).bit_length() for column in columns]
        if sum(widths) > 63:
            return None
        keys = columns[0].astype(np.int64)
        for column, width in zip(columns[1:], widths[1:], strict=True):
            keys <<= width
            keys |= column
        keys[skipped] = -1  # which spares a copy of each column
        keys.sort()
        return cls(keys[np.searchsorted(keys, 0) :], widths)

    def columns(self, keys: Ints) -> list[Ints]:
        columns = []
        for width in reversed(self.widths):
            column = np.empty(len(keys), np.int32 if width < 32 else np.int64)
            columns.append(np.bitwise_and(keys, (1 << width) - 1, out=column, casting="unsafe"))
            keys >>= width
        return columns[::-1]


def group(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The rows in stable order of their keys, which are below `size`, and where each key's rows start."""
    order, offsets = np.empty(len(keys), np.int32), np.zeros(size + 2, np.int64)
    _counting_sort(keys.astype(np.int32, copy=False), order, offsets)
    return order, offsets[:-1]


@kernel
def _counting_sort(keys: Ints, order: Ints, offsets: Ints) -> None:
    for key in keys:
        offsets[np.uint32(key + 2)] += 1
    for i in range(2, len(offsets)):
        offsets[i] += offsets[i - 1]
    for row in range(len(keys)):
        slot = np.uint32(keys[row] + 1)
        order[np.uint64(offsets[slot])] = row
        offsets[slot] += 1


def number_rows(first: Ints, *others: Ints) -> tuple[Ints, Ints]:
    """A number for each row that equal rows share, and one row for each number. The columns hold small codes.

    Rows that are equal in their first columns get numbers next to each other. Nothing is compared or hashed.
    """
    numbers, rows = first, np.empty(len(first), np.int32)
    for column in others:
        order, offsets = group(numbers, int(numbers.max(initial=0)) + 1)
        numbers, latest = np.empty(len(first), np.int32), np.full(int(column.max(initial=0)) + 1, -1, np.int32)
        count = _number_within(order, offsets, column, latest, numbers, rows)
    return numbers, rows[:count]


@kernel
def _number_within(order: Ints, offsets: Ints, column: Ints, latest: Ints, numbers: Ints, rows: Ints) -> int:
    """`latest` holds each code's last number, which is from this group if it is at or past `first`."""
    count = 0
    for own in range(len(offsets) - 1):
        first = count
        for i in range(np.uint64(offsets[own]), np.uint64(offsets[own + 1])):
            row = np.uint32(order[i])
            code = np.uint32(column[row])
            fresh = latest[code] < first
            number = np.uint32(count if fresh else latest[code])
            latest[code], numbers[row], rows[number] = number, number, row
            count += fresh
    return count


def sums(keys: Ints, values: Ints | int, size: int) -> Ints:
    """The values added up by key, exactly."""
    totals = np.zeros(size, np.int64)
    np.add.at(totals, keys, values)
    return totals
