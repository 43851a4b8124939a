"""The blocks that stages send to each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
import pyarrow as pa

from dt.engines.routing import Tally, route
from parsers_adapters.base.arrays import Ints, offsets_of, sums
from parsers_adapters.base.strings import Coded, Strings
from parsers_adapters.corpus.sentences import Pairs
from parsers_adapters.sources import Contexts


@dataclass(frozen=True)
class Margins:
    """Under one source, each term's number of tokens, and the sum of its pairs' counts."""

    source: str
    terms: Strings
    frequencies: Ints
    totals: Ints

    @classmethod
    def of(cls, source: str, terms: Strings, frequencies: Ints | None = None, totals: Ints | None = None) -> "Margins":
        """What is not given is 0, and may come in other blocks."""
        zeros = np.zeros(len(terms), np.int64)
        return cls(source, terms, zeros if frequencies is None else frequencies, zeros if totals is None else totals)

    def take(self, rows: Ints) -> "Margins":
        return Margins(self.source, self.terms.take(rows), self.frequencies.take(rows), self.totals.take(rows))

    def by_term(self, parts: int) -> Iterator[tuple[int, "Margins"]]:
        return ((part, self.take(rows)) for part, rows in route(Coded.each(self.terms), parts))


@dataclass(frozen=True)
class Counted:
    """Contexts of one source, counted over some of the corpus."""

    source: str
    frame: tuple[str, ...]
    codes: Ints  # a row for each filler, and a last for the terms; they number the common words, and then `words`
    words: Strings
    counts: Ints


@dataclass(frozen=True)
class Candidates:
    """Pairs whose feature passed the filters. The last two fields have an entry for each of the features' values."""

    source: str
    pairs: Pairs
    feature_totals: Ints
    feature_ids: Ints  # unique in the whole build


CountBlock = Counted | Margins  # what the count sends to the totals
PruneBlock = Candidates | Margins  # and those to the pruning


def receive(blocks: Iterable[CountBlock], common: Strings) -> tuple[list[Margins], Iterator[tuple[str, Contexts]]]:
    """A part's blocks, added up: each source's margins, and its contexts in one shape after another."""
    margins = []
    counted: defaultdict[tuple[str, tuple[str, ...]], list[Counted]] = defaultdict(list)
    for block in blocks:
        if isinstance(block, Counted):
            counted[block.source, block.frame].append(block)
        else:
            margins.append(block)
    contexts = ((shape[0], _joined(counted.pop(shape), common).added_up()) for shape in sorted(counted))
    return added_up(margins), contexts


def added_up(blocks: Iterable[Margins]) -> list[Margins]:
    """One block for each source."""
    summed = []
    for source, group in groupby(sorted(blocks, key=attrgetter("source")), attrgetter("source")):
        own = list(group)
        terms, frequencies = Tally.concat([Tally(block.terms, block.frequencies) for block in own])
        totals = np.concatenate([block.totals for block in own])
        added = (sums(terms.codes, numbers, len(terms.values)) for numbers in (frequencies, totals))
        summed.append(Margins(source, terms.values, *added))
    return summed


def _joined(blocks: Sequence[Counted], common: Strings) -> Contexts:
    words = Coded.of(pa.concat_arrays([common, *(block.words for block in blocks)]))
    shifts = offsets_of(np.array([len(block.words) for block in blocks])).astype(np.int32)
    columns = [
        words.codes.take(block.codes + shift * (block.codes >= len(common)))
        for block, shift in zip(blocks, shifts, strict=False)
    ]
    *fillers, terms = (Coded(codes, words.values) for codes in np.concatenate(columns, axis=1))
    counts = np.concatenate([block.counts for block in blocks], dtype=np.int64)
    return Contexts(terms, tuple(fillers), blocks[0].frame, counts)
