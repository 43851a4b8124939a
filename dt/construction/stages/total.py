"""Step 1b: add up each feature's counts, store them, and apply the filters that need no more than that."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from dt.construction.stages.blocks import Candidates, CountBlock, PruneBlock, receive
from dt.construction.stages.gather import Hottest
from dt.construction.stages.selection import Selection
from dt.construction.stages.sending import Routes
from dt.engines.base import Report, Sent
from dt.engines.routing import Splitter, Tally, route
from dt.store import tables
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Ints, group, offsets_of, sums
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Coded, strings
from parsers_adapters.corpus.sentences import Pairs
from parsers_adapters.sources import Contexts


@dataclass
class Totalled:
    """A task's report."""

    rows: Counter[str] = field(default_factory=Counter)  # written to each table, and dropped by each filter
    totals: Counter[str] = field(default_factory=Counter)  # of the counts, by source


@dataclass(frozen=True)
class Total:
    selection: Selection | None  # without one, the counts are only stored
    draft: Draft
    routes: Routes
    hottest: Hottest | None = None

    def __call__(self, part: int, blocks: Iterator[CountBlock]) -> Sent[PruneBlock, Totalled]:
        report = Totalled()
        margins, counted = receive(blocks, self.routes.common)
        seen = [own.take(np.flatnonzero(own.frequencies)) for own in margins]
        frequencies = {own.source: Tally(own.terms, own.frequencies) for own in seen}
        report.rows["terms"] = write_terms(self.draft, part, frequencies)
        yield from ((part, own) for own in margins)

        first_id = part << 32
        with tables.writing(self.draft.file("counts", part), tables.SCHEMAS["counts"]) as writer:
            for source, contexts in counted:
                pairs = contexts.pairs()
                del contexts
                columns = [Coded.repeat(source, len(pairs)), pairs.terms, pairs.features]
                table = pa.Table.from_arrays(
                    [*(column.to_arrow() for column in columns), pairs.counts], schema=writer.schema
                )
                writer.write_table(table, row_group_size=len(table))
                report.rows["counts"] += len(pairs)
                report.totals[source] += int(pairs.counts.sum())
                if self.selection is not None:
                    yield from self._candidates(self.selection, source, pairs, first_id, report.rows)
                first_id += len(pairs.features.values)
        yield Report(report)

    def _candidates(
        self, selection: Selection, source: str, pairs: Pairs, first_id: int, dropped: Counter[str]
    ) -> Iterator[tuple[int, Candidates]]:
        settings, codes, size = selection.settings, pairs.features.codes, len(pairs.features.values)
        totals, terms_seen = sums(codes, pairs.counts, size), sums(codes, 1, size)
        rare = totals < settings.min_feature_count
        common = ~rare & (terms_seen > settings.max_terms_per_feature)
        passed = (~rare & ~common).take(codes)
        keep = passed & (pairs.counts >= settings.min_pair_count)
        dropped["min_feature_count"] += int(terms_seen[rare].sum())
        dropped["max_terms_per_feature"] += int(terms_seen[common].sum())
        dropped["min_pair_count"] += int(np.count_nonzero(passed) - np.count_nonzero(keep))

        terms, features = Splitter(pairs.terms), Splitter(pairs.features)

        def block(rows: Ints) -> Candidates:
            own, used = features.take(rows)
            share = Pairs(terms.take(rows)[0], own, pairs.counts.take(rows))
            return Candidates(source, share, totals.take(used), used.astype(np.int64) + first_id)

        if self.hottest is not None:  # every task prunes its share of their pairs, so no one task gets them all
            hot_terms = pa.concat_arrays([own.terms for own in self.hottest.margins])
            is_hot = (places(pairs.terms.values, hot_terms) >= 0).take(pairs.terms.codes)
            hot = np.flatnonzero(keep & is_hot).astype(np.int32)
            kept = selection.choose([block(hot)], self.hottest.margins, self.hottest.totals)
            keep[hot] = False
            keep[hot[kept.rows]] = True
            dropped.update(kept.dropped)

        rows = np.flatnonzero(keep).astype(np.int32)
        for part, chosen in route(pairs.terms[rows], self.routes.parts):
            yield part, block(rows.take(chosen))


def write_terms(draft: Draft, part: int, frequencies: dict[str, Tally]) -> int:
    """Write a part of `terms` from each source's tally, and return its number of rows."""
    terms, counts = Tally.concat(list(frequencies.values()))
    terms = terms.sorted()
    sizes = offsets_of(np.array([len(tally.counts) for tally in frequencies.values()], int))
    order, offsets = group(terms.codes, len(terms.values))
    sources = Coded((np.searchsorted(sizes, order, "right") - 1).astype(np.int32), strings(list(frequencies)))
    tables.write_by_term(
        draft.file("terms", part),
        tables.SCHEMAS["terms"],
        terms.values,
        offsets,
        lambda rows: {"source": sources[rows].to_arrow(), "frequency": counts[order[rows]]},
    )
    return len(order)


def add_up(blocks: list[Pairs]) -> Pairs:
    """The distinct pairs with their whole counts, in order of feature code."""
    pairs = Pairs.concat(blocks)
    blocks.clear()
    return Contexts.ready(pairs).added_up().pairs()
