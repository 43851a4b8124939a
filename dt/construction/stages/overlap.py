"""Steps 5 and 6: count the features that terms share, and rank each term's neighbors.

Term pairs are never listed. A term walks the term lists of its features into one dense counter. An index too large
for a task comes in blocks, and the best lists from each are merged.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.construction.settings import ScoreSettings
from dt.construction.stages.matrix import Matrix, kept_file, precedence
from dt.construction.stages.neighbors import BINS, BUFFER_ROWS, STRETCH, list_neighbors
from dt.models.scoring import UNIT, feature_weights
from dt.store import tables
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Floats, Ints, offsets_of, owners, positions, sort_rows
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Strings


@dataclass(frozen=True)
class Lists:
    """Term i's neighbors stand from `offsets[i]`, best first. They number the vocabulary, which is by precedence."""

    offsets: Ints
    neighbors: Ints
    scores: Ints
    vocabulary: Strings
    frequencies: Ints


@dataclass(frozen=True)
class Asked:
    """Pairs whose overlap is wanted, however small. Row i of `others` has numbers of `terms`, or -1, for term i."""

    terms: Strings
    others: Ints


@dataclass(frozen=True)
class Overlap:
    settings: ScoreSettings
    draft: Draft
    index: Sequence[Location]

    def __call__(self, part: int) -> int:
        """Write a part of `neighbors`, and return its number of rows."""
        terms, lists, scores, _ = self.search(part)
        file = self.draft.file("neighbors", part)
        write_neighbors(file, terms, lists.offsets, lists.vocabulary, lists.neighbors, scores)
        return len(scores)

    def search(self, part: int, asked: Asked | None = None) -> tuple[Strings, Lists, Floats, Floats]:
        """A part's terms, their lists, the lists' scores, and the scores of the pairs asked for."""
        kept = Matrix.load(kept_file(self.draft, part))
        asked = asked or Asked(kept.terms[:0], np.empty((len(kept.terms), 0), np.int32))
        weights, answers = np.empty(0, np.int64), np.zeros(asked.others.shape, np.int64)
        if self.settings.scoring != "count":
            keepers = sum(np.subtract(*_postings(kept, Matrix.load(file))[::-1]) for file in self.index)
            weights = feature_weights(self.settings.scoring, np.asarray(keepers))
        blocks = (self._search(kept, weights, Matrix.load(file), asked, answers) for file in self.index)
        lists, unit = reduce(self._merge, blocks), UNIT if len(weights) else 1
        return kept.terms, lists, lists.scores / unit, answers / unit

    def _search(self, kept: Matrix, weights: Ints, index: Matrix, asked: Asked, answers: Ints) -> Lists:
        others = np.append(_numbers(asked.terms, index), np.int32(len(index.terms))).take(asked.others)
        found = list(self._candidates(kept, weights, index, others, answers))
        sizes, neighbors, scores = (np.concatenate(columns) for columns in zip(*found, strict=True))
        return Lists(offsets_of(sizes), neighbors, scores, index.terms, index.frequencies)

    def _candidates(
        self, kept: Matrix, weights: Ints, index: Matrix, asked: Ints, answers: Ints
    ) -> Iterator[tuple[Ints, Ints, Ints]]:
        """The best lists of one run of terms after another. This block's share is added to `answers`."""
        size, limit = len(index.terms), self.settings.neighbors
        selves = _numbers(kept.terms, index)
        spans = np.stack(_postings(kept, index), axis=1)
        counter, sums = np.zeros(size + 1, np.uint16), np.zeros(size + 1 if len(weights) else 0, np.int64)
        zeros = np.zeros((size // STRETCH + 1) * STRETCH, np.uint16)
        neighbors, scores = np.empty(BUFFER_ROWS + size + 1, np.int32), np.empty(BUFFER_ROWS + size + 1, np.int64)
        ends, bins = np.zeros(len(kept.terms) + 1, np.int64), np.empty(BINS, np.int64)
        first = 0
        while True:
            ends[first] = 0
            counter.fill(0)
            end = list_neighbors(
                first, kept.offsets, kept.entries, spans, index.entries, selves, weights, self.settings.min_overlap,
                limit, counter, zeros, sums, bins, ends, neighbors, scores, asked, answers,
            )  # fmt: skip
            yield _top(ends[first : end + 1], neighbors[: ends[end]], scores[: ends[end]], limit)
            if (first := end) == len(kept.terms):
                return

    def _merge(self, a: Lists, b: Lists) -> Lists:
        used_a, used_b = (np.flatnonzero(np.bincount(side.neighbors)) for side in (a, b))
        vocabulary = pa.concat_arrays([a.vocabulary.take(used_a), b.vocabulary.take(used_b)])
        frequencies = np.append(a.frequencies[used_a], b.frequencies[used_b])
        order, places = precedence(vocabulary, frequencies)
        offsets = a.offsets + b.offsets
        neighbors, scores = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int64)
        for side, used, own, shifts in (
            (a, used_a, places[: len(used_a)], b.offsets[:-1]),
            (b, used_b, places[len(used_a) :], a.offsets[1:]),
        ):
            renumbered = np.empty(len(side.vocabulary), np.int32)
            renumbered[used] = own
            rows = np.arange(len(side.scores)) + np.repeat(shifts, np.diff(side.offsets))
            neighbors[rows], scores[rows] = renumbered.take(side.neighbors), side.scores
        sizes, neighbors, scores = _top(offsets, neighbors, scores, self.settings.neighbors)
        return Lists(offsets_of(sizes), neighbors, scores, vocabulary.take(order), frequencies[order])


def write_neighbors(
    file: Location, terms: Strings, offsets: Ints, vocabulary: Strings, neighbors: Ints, scores: object
) -> None:
    ranks = np.arange(1, offsets[-1] + 1, dtype=np.int32) - np.repeat(offsets[:-1].astype(np.int32), np.diff(offsets))
    values = pa.array(scores, pa.float64())
    tables.write_by_term(
        file,
        tables.SCHEMAS["neighbors"],
        terms,
        offsets,
        lambda rows: {"neighbor": vocabulary.take(neighbors[rows]), "score": values[rows], "rank": ranks[rows]},
    )


def _numbers(terms: Strings, index: Matrix) -> Ints:
    """Each term's number in the index. One that is not there gets the number after the last."""
    numbers = np.full(len(terms), len(index.terms), np.int32)
    if len(terms):
        where = pc.index_in(index.terms, terms)  # hashes the shorter of the two
        numbers[np.asarray(where.drop_null())] = np.flatnonzero(where.is_valid())
    return numbers


def _postings(kept: Matrix, index: Matrix) -> tuple[Ints, Ints]:
    """Where the term list of each of a part's features starts and ends in the index."""
    at = np.searchsorted(index.feature_ids, kept.feature_ids)
    present = at < len(index.feature_ids)
    present[present] = index.feature_ids[at[present]] == kept.feature_ids[present]
    return index.offsets[at], index.offsets[at + present]


def _top(offsets: Ints, neighbors: Ints, scores: Ints, limit: int) -> tuple[Ints, Ints, Ints]:
    """Sort each term's list and cut it. Returns the lists' lengths, the neighbors and the scores."""
    highest = scores.max(initial=0)
    _, gaps, neighbors = sort_rows(owners(offsets), highest - scores, neighbors)
    keep = positions(offsets) < limit
    return np.minimum(np.diff(offsets), limit), neighbors[keep], highest - gaps[keep]
