"""Columns of strings as integer codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Bools, Bytes, Ints, offsets_of
from parsers_adapters.base.kernels import kernel

Strings = Any  # an Arrow array of type large_string, without nulls
PADDING = 9


def strings(values: Sequence[str]) -> Strings:
    return pa.array(values, pa.large_string())


def buffers(values: Strings) -> tuple[Bytes, Ints]:
    """The UTF-8 bytes of an array, and where each string starts in them."""
    _, offsets, data = values.buffers()
    return np.frombuffer(data, np.uint8), np.frombuffer(offsets, np.int64, len(values) + 1, 8 * values.offset)


def matches(values: Strings, pattern: str) -> Bools:
    """Which strings contain the RE2 pattern."""
    return np.asarray(pc.match_substring_regex(values, pattern), bool)


def having(column: "Coded", pattern: str) -> Bools:
    """Which rows contain the pattern."""
    return matches(column.values, pattern).take(column.codes)


def being(column: "Coded", pattern: str) -> Bools:
    """Which rows match the pattern as a whole."""
    return having(column, f"^(?:{pattern})$")


@dataclass(frozen=True)
class Coded:
    """Row i holds `values[codes[i]]`. The values are distinct."""

    codes: Ints  # int32
    values: Strings

    @classmethod
    def of(cls, values: Strings | Sequence[str]) -> Self:
        data, offsets = buffers(values if isinstance(values, pa.Array) else strings(values))
        return cls.of_spans(data, offsets[:-1], offsets[1:])

    @classmethod
    def each(cls, values: Strings) -> Self:
        """One row for each of these distinct values."""
        return cls(np.arange(len(values), dtype=np.int32), values)

    @classmethod
    def repeat(cls, value: str, rows: int) -> Self:
        return cls(np.zeros(rows, np.int32), strings([value]))

    @classmethod
    def of_spans(cls, data: Bytes, starts: Ints, ends: Ints) -> Self:
        """Encode `data[starts[i]:ends[i]]` for each i. Values come in order of first appearance."""
        codes, offsets = np.empty(len(starts), np.int32), np.empty(len(starts) + 1, np.int64)
        text = np.empty(int(ends.sum() - starts.sum()) + PADDING, np.uint8)
        spans = _windows(data if ends.max(initial=0) + PADDING <= len(data) else padded(data)), starts, ends
        slots = np.zeros(0, np.uint64)
        offsets[0], done = 0, np.zeros(2, np.int64)
        while done[0] < len(codes):  # a table that is no larger than needed stays in the processor's cache
            old, slots = slots, np.zeros(max(4 * len(slots), 1 << min(len(codes).bit_length() + 2, 17)), np.uint64)
            _intern(*spans, done, old, slots, codes, offsets, _windows(text))
        count = int(done[1])
        kept = [pa.py_buffer(part.copy()) for part in (offsets[: count + 1], text[: offsets[count]])]
        return cls(codes, pa.LargeStringArray.from_buffers(count, *kept))

    @classmethod
    def concat(cls, columns: Sequence["Coded"]) -> "Coded":
        if len(columns) == 1:
            return columns[0]
        if columns and all(column.values is columns[0].values for column in columns):
            return cls(np.concatenate([column.codes for column in columns]), columns[0].values)
        joined = cls.of(pa.concat_arrays([strings([]), *(column.values for column in columns)]))
        values = offsets_of(np.array([len(column.values) for column in columns], int))
        rows = offsets_of(np.array([len(column) for column in columns], int))
        codes = np.empty(rows[-1], np.int32)
        for i, column in enumerate(columns):
            joined.codes[values[i] :].take(column.codes, out=codes[rows[i] : rows[i + 1]], mode="clip")
        return cls(codes, joined.values)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Coded":
        if isinstance(rows, slice) or rows.dtype == bool:
            return Coded(self.codes[rows], self.values)
        return Coded(np.take(self.codes, cast(Ints, rows)), self.values)  # faster than indexing

    def renamed(self, values: Strings | Sequence[str]) -> "Coded":
        """The same rows under new values, some of which may now be equal."""
        renamed = Coded.of(values)
        return Coded(self.codes, renamed.values) if len(renamed.values) == len(values) else renamed[self.codes]

    def map(self, function: Callable[[str], str], where: Bools | None = None) -> "Coded":
        """Apply a Python function once to each value, or to those marked in `where`."""
        if where is not None and not where.any():
            return self
        mask = pa.array(np.ones(len(self.values), bool) if where is None else where)
        old = self.values.filter(mask).to_pylist()
        new = [function(value) for value in old]
        return self if new == old else self.renamed(pc.replace_with_mask(self.values, mask, strings(new)))

    def lookup(self, function: Callable[[str], Any], dtype: type) -> Any:
        """An array with the function's result for each row, calling it once per value."""
        return np.array([function(value) for value in self.values.to_pylist()], dtype).take(self.codes, 0)

    def compact(self) -> "Coded":
        """Without the values that no row uses."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        return Coded((np.cumsum(used, dtype=np.int32) - 1)[self.codes], self.values.filter(used))

    def sorted(self) -> "Coded":
        """With codes that compare as their strings do, by code point."""
        order = np.asarray(pc.sort_indices(self.values))
        ranks = np.empty(len(order), np.int32)
        ranks[order] = np.arange(len(order))
        return Coded(ranks[self.codes], self.values.take(order))

    def to_arrow(self) -> Any:
        return pa.DictionaryArray.from_arrays(self.codes, self.values, safe=False)

    def to_list(self) -> list[str]:
        return list(self.values.take(self.codes).to_pylist())


def framed(frame: Sequence[str], values: Strings, codes: Ints) -> Strings:
    """For each column of `codes`, its values with the frame's strings before, between and after them."""
    data, starts = buffers(pa.concat_arrays([values, strings(frame)]))
    lengths, rows = np.diff(starts), codes.shape[1]
    size = lengths.take(codes).sum() + rows * lengths[len(values) :].sum()
    offsets, text = np.zeros(rows + 1, np.int64), np.empty(size + PADDING, np.uint8)
    _frame(_windows(padded(data)), starts, np.ascontiguousarray(codes), len(values), offsets, _windows(text))
    return pa.LargeStringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(text[:size]))


def padded(data: Bytes) -> Bytes:
    """With room to read a whole window at the very end. `of_spans` makes this copy if its caller has not."""
    return np.concatenate([data, np.zeros(PADDING, np.uint8)])


def _windows(data: Bytes) -> Ints:
    """Item i is the 8 bytes from i, so that most words are hashed, compared and copied in one step."""
    return np.ndarray((len(data) - 7,), np.uint64, data, strides=(1,))


@kernel
def _frame(data: Ints, starts: Ints, codes: Ints, first_of_frame: int, offsets: Ints, text: Ints) -> None:
    """Whole windows are copied, and the next string overwrites what was too much."""
    end = np.uint64(0)
    for row in range(codes.shape[1]):
        for place in range(2 * len(codes) + 1):
            code = np.uint32(codes[place >> 1, row] if place & 1 else first_of_frame + (place >> 1))
            start, length = np.uint64(starts[code]), np.uint64(starts[code + np.uint32(1)] - starts[code])
            text[end], k = data[start], np.uint64(8)
            while k < length:
                text[end + k] = data[start + k]
                k += np.uint64(8)
            end += length
        offsets[row + 1] = end


@kernel
def _intern(
    data: Ints,
    starts: Ints,
    ends: Ints,
    done: Ints,
    old: Ints,
    slots: Ints,
    codes: Ints,
    offsets: Ints,
    text: Ints,
) -> None:
    """Move the `old` table's entries to `slots`, and go on until that is full. `done` counts spans and values.

    Open addressing: a slot holds 32 bits of hash, then the code + 1. Equal hashes are checked against the text.
    """
    one, eight, half, odd = np.uint64(1), np.uint64(8), np.uint64(32), np.uint64(0x9E3779B97F4A7C15)
    mask = np.uint64(len(slots) - 1)
    for moved in old:
        slot = (moved >> half) & mask
        while moved and slots[slot]:
            slot = (slot + one) & mask
        slots[slot] |= moved
    i, count = done[0], done[1]
    while i < len(starts) and 5 * count <= 2 * len(slots):
        start, length = np.uint64(starts[i]), np.uint64(ends[i] - starts[i])
        whole = length & ~np.uint64(7)  # the bytes that fill whole windows
        tail = (one << (length - whole) * eight) - one
        digest, k = length, np.uint64(0)
        while k < whole:
            digest = (digest ^ data[start + k]) * odd
            digest, k = digest ^ (digest >> half), k + eight
        digest = (digest * odd) ^ (data[start + whole] & tail)
        digest = ((digest ^ (digest >> half)) * odd) >> half
        slot = digest & mask
        while slots[slot]:
            entry = slots[slot]
            if entry >> half == digest:
                code = np.uint32(entry) - one
                at, k = np.uint64(offsets[code]), np.uint64(0)
                if np.uint64(offsets[code + one]) - at == length:
                    while k < whole and text[at + k] == data[start + k]:
                        k += eight
                    if k == whole and not (text[at + k] ^ data[start + k]) & tail:
                        codes[i] = code
                        break
            slot = (slot + one) & mask
        else:
            at, k = np.uint64(offsets[count]), np.uint64(0)
            while k <= whole:
                text[at + k] = data[start + k]
                k += eight
            codes[i] = count
            count += 1
            offsets[count] = at + length
            slots[slot] = digest << half | np.uint64(count)
        i += 1
    done[0], done[1] = i, count
