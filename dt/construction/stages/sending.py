"""Where counts go: pairs meet by feature, and margins by term."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from dt.construction.stages.blocks import CountBlock, Counted, Margins
from dt.engines.routing import Splitter, Tally, checksums
from parsers_adapters.base.arrays import Ints, offsets_of, sums
from parsers_adapters.base.kernels import kernel
from parsers_adapters.base.strings import Coded, Strings, strings
from parsers_adapters.corpus.sentences import Pairs
from parsers_adapters.sources import Contexts

BUCKET_BITS = 18  # features are hashed to buckets, of which there are many more than parts
HOT_SHARE = 0.25  # of an average part's rows, in one bucket


@dataclass(frozen=True)
class Routes:
    """In a large count, margins and the hottest features are first added up in `gathering` more parts."""

    parts: int
    gathering: int = 0
    common: Strings = field(default_factory=lambda: strings([]))  # words that all tasks know, so blocks omit them

    @property
    def all(self) -> int:
        return self.parts + self.gathering

    def send_margins(self, margins: Margins) -> Iterator[tuple[int, Margins]]:
        first = self.parts if self.gathering else 0
        return ((first + part, share) for part, share in margins.by_term(self.gathering or self.parts))

    def send_contexts(self, source: str, contexts: Contexts) -> Iterator[tuple[int, Counted]]:
        words = Coded.concat([*contexts.fillers, contexts.terms])
        columns = words.codes.reshape(len(contexts.fillers) + 1, -1)
        homes = self._homes(checksums(words.values), columns)
        offsets = offsets_of(sums(homes, 1, self.all))
        fits = contexts.counts.max(initial=0) < 1 << 31
        codes = np.empty(columns.size, np.int32)
        counts: Ints = np.empty(len(homes), "int32" if fits else "int64")
        _deal(columns, contexts.counts, homes, offsets, offsets.copy(), codes, counts)

        splitter, width = Splitter(Coded(codes, words.values), self.common), len(columns)
        for part, (start, end) in enumerate(pairwise(offsets.tolist())):
            if end > start:
                own = splitter.take(np.arange(width * start, width * end, dtype=np.int32))[0]
                yield part, Counted(source, contexts.frame, own.codes.reshape(width, -1), own.values, counts[start:end])

    def send_pairs(self, source: str, pairs: Pairs) -> Iterator[tuple[int, CountBlock]]:
        """Pairs that came spelled out, and their terms' totals."""
        totals = Tally.of(pairs.terms, pairs.counts)
        yield from self.send_margins(Margins.of(source, totals.terms, totals=totals.counts))
        yield from self.send_contexts(source, Contexts.ready(pairs))

    def _homes(self, hashes: Ints, columns: Ints) -> Ints:
        """Each row's part. `hashes` are those of the words, so every task finds the same part for a feature."""
        *fillers, terms = columns
        buckets = np.zeros(len(terms), np.uint32)
        for codes in fillers:
            buckets ^= hashes.take(codes)
            buckets *= np.uint32(0x9E3779B1)
        buckets >>= 32 - BUCKET_BITS
        homes = (buckets % np.uint32(self.parts)).view(np.int32)
        if self.gathering:  # tasks need not agree on what is hot, since all rows reach the feature's part in the end
            hot = np.bincount(buckets) > HOT_SHARE * len(terms) / self.parts
            rows = np.flatnonzero(hot.take(buckets))
            homes[rows] = self.parts + hashes.take(terms.take(rows)) % np.uint32(self.gathering)
        return homes


@kernel
def _deal(columns: Ints, counts: Ints, homes: Ints, offsets: Ints, ends: Ints, codes: Ints, dealt: Ints) -> None:
    """Lay out each part's rows, column after column. Picking them part by part would miss the cache at every row."""
    for row in range(len(homes)):
        home = np.uint32(homes[row])
        start, size, at = offsets[home], offsets[home + np.uint32(1)] - offsets[home], ends[home]
        ends[home] = at + 1
        dealt[np.uint64(at)] = counts[row]
        for column in range(len(columns)):
            codes[np.uint64(len(columns) * start + column * size + at - start)] = columns[column, row]
