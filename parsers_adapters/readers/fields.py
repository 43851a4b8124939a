"""Tab-separated lines as columns, and the numbers in them."""

from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Bools, Bytes, Floats, Ints
from parsers_adapters.base.kernels import kernel
from parsers_adapters.base.strings import Coded, buffers, matches, padded

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
COUNT = r"\d{1,15}(?:\.00?)?"  # "1.000" is 1 to some and 1000 to others, so only "1.0" and "1.00" pass
MAX_COUNT = 10**15  # float64 holds every integer below this
QUOTED_CELL = r'"[^"]*(""[^"]*)+"'  # how a spreadsheet saves a cell that has a quotation mark


class Fields:
    """Tab-separated lines, split without copying. `lines` numbers those that are not blank."""

    def __init__(self, text: bytes) -> None:
        self.data = padded(np.frombuffer(text, np.uint8))
        self._bounds, first = (np.empty(len(self.data), np.int32) for _ in range(2))
        self._first = first[: _split(self.data, self._bounds, first) + 1]
        self.widths = np.diff(self._first)
        self.starts = self._bounds.take(self._first) + np.int64(1)

    @classmethod
    def without_trailing(cls, text: bytes, blanks: bytes) -> Self:
        """Of the text without these characters at the ends of its lines. Few texts have any, and need a copy."""
        fields = cls(text)
        if np.isin(fields.data[fields.starts[1:] - 2], list(blanks)).any():
            return cls(b"\n".join(line.rstrip(blanks) for line in text.split(b"\n")))
        return fields

    @cached_property
    def lines(self) -> Ints:
        filled = self.data[self.starts[:-1]] > 32
        for line in np.flatnonzero(~filled & (np.diff(self.starts) > 1)):
            filled[line] = self.data[self.starts[line] : self.starts[line + 1]].max() > 32
        return np.flatnonzero(filled)

    def column(self, index: int | Ints, lines: Ints) -> Coded:
        """That field of each of the lines, which must all have it."""
        starts, ends = np.add(self._first.take(lines), index, dtype=np.int64), np.empty(len(lines), np.int64)
        _spans(self._bounds, starts, ends)
        return Coded.of_spans(self.data, starts, ends)


def numbers(column: Coded, pattern: str = NUMBER) -> Floats:
    """Each cell's number, or NaN unless it matches the pattern. Spaces around it do not matter."""
    cells = pc.utf8_trim(column.values, " ")
    return np.asarray(pc.if_else(matches(cells, f"^{pattern}$"), cells, "nan").cast(pa.float64()))[column.codes]


def is_empty(column: Coded) -> Bools:
    return np.asarray(np.diff(buffers(column.values)[1]) == 0, bool).take(column.codes)


def trimmed(column: Coded) -> Coded:
    """Without spaces around the cells."""
    spaced = pc.or_(pc.starts_with(column.values, " "), pc.ends_with(column.values, " "))
    return column.map(lambda cell: cell.strip(" "), np.asarray(spaced))


@kernel
def _spans(bounds: Ints, starts: Ints, ends: Ints) -> None:
    """`starts` comes with the fields' numbers."""
    for i in range(len(starts)):
        starts[i], ends[i] = bounds[starts[i]] + 1, bounds[starts[i] + 1]


@kernel
def _split(data: Bytes, bounds: Ints, first: Ints) -> int:
    """Field i lies between `bounds[i]` and the next, and line j starts with field `first[j]`. Returns the lines."""
    bounds[0], first[0] = -1, 0
    fields = lines = np.uint64(1)
    for at in range(len(data)):
        bounds[fields] = at
        fields += np.uint64(np.uint8(data[at] - 9) < 2)  # a tab or a newline
    for number in range(1, fields):
        first[lines] = number
        lines += np.uint64(data[np.uint32(bounds[number])] == 10)
    return int(np.int64(lines)) - 1
