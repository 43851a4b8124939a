"""Sending rows to the part that their term or feature belongs in."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Bytes, Ints, group, sums
from parsers_adapters.base.indexing import places
from parsers_adapters.base.kernels import kernel
from parsers_adapters.base.strings import Coded, Strings, buffers

_CRC = np.array([zlib.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)], np.uint32)


@dataclass(frozen=True)
class Tally:
    """A number for each term."""

    terms: Strings
    counts: Ints

    @classmethod
    def of(cls, terms: Coded, counts: Ints) -> "Tally":
        return cls(terms.values, sums(terms.codes, counts, len(terms.values)))

    @classmethod
    def sum(cls, tallies: Sequence["Tally"]) -> "Tally":
        return cls.of(*cls.concat(tallies))

    @staticmethod
    def concat(tallies: Sequence["Tally"]) -> tuple[Coded, Ints]:
        terms = Coded.concat([Coded.each(tally.terms) for tally in tallies])
        return terms, np.concatenate([np.empty(0, np.int64), *(tally.counts for tally in tallies)])

    def largest(self, count: int) -> "Tally":
        """The terms with the largest numbers first, and equals in code point order."""
        keys = pa.table({"count": self.counts, "term": self.terms})
        order = pc.select_k_unstable(keys, count, [("count", "descending"), ("term", "ascending")]).to_numpy()
        return Tally(self.terms.take(order), self.counts[order])

    def by_term(self, parts: int) -> Iterator[tuple[int, "Tally"]]:
        for part, rows in route(Coded.each(self.terms), parts):
            yield part, Tally(self.terms.take(rows), self.counts[rows])


def route(keys: Coded, parts: int) -> Iterator[tuple[int, Ints]]:
    """Each part, with the rows whose key belongs there. This is `tables.part_of` for a whole column."""
    order, offsets = group((checksums(keys.values) % np.uint32(parts)).take(keys.codes), parts)
    return ((part, order[start:end]) for part, (start, end) in enumerate(pairwise(offsets.tolist())) if end > start)


def checksums(values: Strings) -> Ints:
    """The CRC-32 of each string."""
    found = np.empty(len(values), np.uint32)
    _crc32(*buffers(values), _CRC, found)
    return found


class Splitter:
    """Takes rows of a column with only the values that they use, in time proportional to the rows.

    Values that the receiver has as `known` are left out. Their codes are their places there, and the others' follow.
    """

    def __init__(self, column: Coded, known: Strings | None = None) -> None:
        self._column, self._known = column, 0 if known is None else len(known)
        self._codes = np.full(len(column.values), -1, np.int32)
        if self._known:
            self._codes[:] = places(column.values, known)

    def take(self, rows: Ints) -> tuple[Coded, Ints]:
        """The rows, and the old code of each value."""
        codes, used = np.empty(len(rows), np.int32), np.empty(len(rows) + 1, np.int32)
        used = used[: _renumber(self._column.codes, rows, self._codes, self._known, codes, used)]
        return Coded(codes, self._column.values.take(used)), used


@kernel
def _renumber(old: Ints, rows: Ints, new: Ints, first: int, codes: Ints, used: Ints) -> int:
    count = 0
    for i in range(len(rows)):
        value = np.uint32(old[np.uint32(rows[i])])
        fresh = new[value] < 0  # no branch on this: it is a coin toss
        codes[i] = new[value] = first + count if fresh else new[value]
        used[count] = value
        count += fresh
    for i in range(count):
        new[np.uint32(used[i])] = -1
    return count


@kernel
def _crc32(data: Bytes, offsets: Ints, table: Ints, found: Ints) -> None:
    for i in range(len(found)):
        crc = np.uint32(0xFFFFFFFF)
        for at in range(np.uint64(offsets[i]), np.uint64(offsets[i + 1])):
            crc = np.uint32(table[np.uint8(crc ^ data[at])] ^ (crc >> np.uint32(8)))
        found[i] = ~crc
