"""Count the context words near each term, for reranking and for window spaces.

One pass over the text sends each occurrence's window to its term's part. There, the same windows are counted at any
reach, with or without their places.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
from scipy import sparse

from dt.engines import Engine, Parts, Sent
from dt.engines.routing import Tally, route
from dt.lexicon.text.tokens import Tokens, TokenSource
from dt.store.batches import load_batch, save_batch
from parsers_adapters.base.arrays import Ints, group, offsets_of
from parsers_adapters.base.indexing import places
from parsers_adapters.base.kernels import kernel
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded, Strings

DRAWS = 1 << 32
MIXER = 0x5851F42D4C957F2D  # any large odd number


@dataclass(frozen=True)
class Windows:
    """Term i has the rows of `near` from `offsets[i]`: one an occurrence, with the context words left to right."""

    terms: Strings
    offsets: Ints
    near: Ints  # the number after the last context word stands for any other word, and for none


@dataclass(frozen=True)
class SendWindows:
    contexts: Strings
    reach: int  # tokens on each side, within the sentence
    parts: int
    frequent: Tally | None = None  # those with more than `enough` occurrences send a sample of about so many
    enough: int = 1

    def run(self, engine: Engine, text: Sequence[TokenSource]) -> Parts[Windows]:
        return engine.run("windows", self, engine.distribute([[source] for source in text]), self.parts)[0]

    def __call__(self, _: int, sources: Iterator[TokenSource]) -> Sent[Windows, NoReturn]:
        for source in sources:
            yield from self._send(source.tokens())

    def _send(self, text: Tokens) -> Iterator[tuple[int, Windows]]:
        terms, codes, nothing = text.terms.values, text.terms.codes.astype(np.int32), len(self.contexts)
        numbers = places(terms, self.contexts)
        columns: Ints = np.where(numbers < 0, nothing, numbers).astype("u2" if nothing < 1 << 16 else "u4").take(codes)
        frequencies = np.ones(len(terms), np.int64)
        if self.frequent is not None:
            frequencies = np.append(self.frequent.counts, 1).take(places(terms, self.frequent.terms))
        sentences, sizes = text.offsets.astype(np.int64), np.zeros(len(terms), np.int64)
        _sample(codes, columns, sentences, DRAWS * self.enough // frequencies, sizes)

        homes = list(route(Coded.each(terms), self.parts))
        order = np.concatenate([np.empty(0, np.int32), *(members for _, members in homes)])
        offsets, rows = offsets_of(sizes[order]), np.empty(len(terms), np.int64)
        rows[order] = offsets[:-1]
        near = np.empty((offsets[-1], 2 * self.reach), columns.dtype)
        _gather(codes, columns, sentences, nothing, rows, near)
        first = 0
        for part, members in homes:
            own = offsets[first : first + len(members) + 1]
            yield part, Windows(terms.take(members), own - own[0], near[own[0] : own[-1]].copy())
            first += len(members)


class Occurrences:
    """All the windows of some terms of one part."""

    def __init__(self, terms: Strings, blocks: Iterable[Windows], context_words: int) -> None:
        listed = list(blocks) or [Windows(terms[:0], np.zeros(1, np.int64), np.empty((0, 0), np.uint16))]
        self._words = context_words
        self._near = np.concatenate([block.near for block in listed])
        self._runs = offsets_of(np.concatenate([np.diff(block.offsets) for block in listed]))
        numbers = places(pa.concat_arrays([block.terms for block in listed]), terms) + 1  # 0 for other terms
        self._order, offsets = group(numbers, len(terms) + 1)
        self._offsets = offsets[1:]
        self._sizes = np.bincount(numbers, np.diff(self._runs), len(terms) + 1)[1:].astype(np.int64)

    def count(self, reach: int, positional: bool, words: int | None = None) -> Any:
        """A CSR array with a row for each term, and a column for each of the first `words` context words.

        If `positional`, there is a run of such columns for each place, left to right. Rows are not sorted.
        """
        words = min(words or self._words, self._words)
        width, first = words * (2 * reach if positional else 1), self._near.shape[1] // 2 - reach
        ends = np.zeros(len(self._offsets), np.int64)
        columns, counts = np.empty((2, np.minimum(2 * reach * self._sizes, width).sum() + 1), np.int32)
        size = _count(
            self._offsets, self._order, self._runs, self._near, first, 2 * reach, words, words * positional,
            np.zeros(width + 1, np.int32), ends, columns, counts,
        )  # fmt: skip
        return sparse.csr_array((counts[:size], columns[:size], _narrow(ends)), (len(ends) - 1, width))


def save_rows(file: Location, matrix: Any, ranks: Ints) -> None:
    """Leave rows of a CSR array for the driver, as they are too large for a report. `ranks` gives their order there."""
    cells = {"columns": matrix.indices.astype(np.int32, copy=False), "values": matrix.data}
    lists = {name: pa.LargeListArray.from_arrays(matrix.indptr, values) for name, values in cells.items()}
    save_batch(file, pa.record_batch(lists | {"rank": ranks}))


def load_rows(files: Iterable[Location], width: int) -> Any:
    """The rows of all parts, in one order whatever the parts, since rounding depends on it."""
    rows = pa.concat_batches(list(map(load_batch, files))).sort_by("rank")
    offsets = _narrow(offsets_of(np.asarray(rows["columns"].value_lengths())))
    cells = np.array(rows["values"].flatten()), np.array(rows["columns"].flatten()), offsets
    return sparse.csr_array(cells, (len(rows), width))


def _narrow(offsets: Ints) -> Ints:
    """With offsets of 64 bits, SciPy would widen the columns too."""
    return offsets.astype(np.int32) if offsets[-1] < 1 << 31 else offsets


@kernel
def _sample(codes: Ints, columns: Ints, sentences: Ints, chances: Ints, sizes: Ints) -> None:
    """Set the codes of the tokens that are left out to -1, and count the rest. A draw depends on its sentence alone."""
    for sentence in range(len(sentences) - 1):
        draw = np.uint64(1)
        for at in range(sentences[sentence], sentences[sentence + 1]):
            draw = (draw + np.uint64(columns[at])) * np.uint64(MIXER)
        for at in range(sentences[sentence], sentences[sentence + 1]):
            draw = (draw ^ (draw >> np.uint64(29))) * np.uint64(MIXER)
            code = codes[at]
            taken = np.int64(draw >> np.uint64(32)) < chances[code]
            sizes[code] += taken
            codes[at] = code if taken else -1


@kernel
def _gather(codes: Ints, columns: Ints, sentences: Ints, nothing: int, rows: Ints, near: Ints) -> None:
    """Write each token's window to the next of its term's rows."""
    reach = near.shape[1] // 2
    for sentence in range(len(sentences) - 1):
        start, end = sentences[sentence], sentences[sentence + 1]
        for at in range(start, end):
            if codes[at] >= 0:
                row = np.uint64(rows[codes[at]])
                rows[codes[at]] += 1
                for i in range(reach):
                    left, right = at - reach + i, at + 1 + i
                    near[row, np.uint64(i)] = columns[np.uint64(left)] if left >= start else nothing
                    near[row, np.uint64(reach + i)] = columns[np.uint64(right)] if right < end else nothing


@kernel
def _count(
    offsets: Ints, order: Ints, runs: Ints, near: Ints, first: int, slots: int, words: int, stride: int, counter: Ints,
    ends: Ints, columns: Ints, counts: Ints,
) -> int:  # fmt: skip
    """List each term's columns and their counts. `stride` parts the columns of two places."""
    size = 0
    for term in range(len(offsets) - 1):
        for run in order[offsets[term] : offsets[term + 1]]:
            for row in range(np.uint64(runs[run]), np.uint64(runs[run + 1])):
                for slot in range(slots):
                    word = np.int64(near[row, np.uint64(first + slot)])
                    column = np.uint32(word + slot * stride if word < words else len(counter) - 1)
                    columns[np.uint64(size)] = column
                    size += (counter[column] == 0) & (word < words)
                    counter[column] += 1
        for i in range(np.uint64(ends[term]), np.uint64(size)):
            counts[i] = counter[np.uint32(columns[i])]
            counter[np.uint32(columns[i])] = 0
        ends[term + 1] = size
    return size
