"""Where counts go: pairs meet by feature, and margins by term."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from dt.construction.stages.blocks import CountBlock, Counted, Margins
from dt.engines.routing import Splitter, Tally, checksums, rows_by_part
from parsers_adapters.base.arrays import Ints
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
        starts = np.arange(len(columns), dtype=np.int32)[:, None] * columns.shape[1]
        splitter = Splitter(words, self.common)
        for part, rows in rows_by_part(self._homes(checksums(words.values), columns), self.all):
            own, counts = splitter.take((starts + rows).ravel())[0], contexts.counts.take(rows)
            yield part, Counted(source, contexts.frame, own.codes.reshape(len(columns), -1), own.values, counts)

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
