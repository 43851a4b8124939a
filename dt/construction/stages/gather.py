"""Between the two halves of a large count: add up what would swamp one task.

A feature such as `(the,@)` comes from every counting task with thousands of terms. Split by term, its rows are added
up here, and only the distinct ones go on. The margins pass through too, which shows the hottest terms.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dt.construction.stages.blocks import CountBlock, Margins, added_up, receive
from dt.construction.stages.sending import Routes
from dt.engines.base import Report, Sent
from dt.engines.routing import Tally
from parsers_adapters.base.indexing import places

HOT_TERMS = 16  # of each gathering part


@dataclass(frozen=True)
class Hottest:
    """What it takes to score the hottest terms' pairs anywhere."""

    margins: list[Margins]  # whole, and under every source
    totals: Counter[str]  # of all pairs' counts, by source

    @classmethod
    def of(cls, reports: Sequence["Hottest"]) -> "Hottest":
        margins = added_up(own for report in reports for own in report.margins)
        return cls(margins, sum((report.totals for report in reports), Counter()))


def gather(routes: Routes, _: int, blocks: Iterator[CountBlock]) -> Sent[CountBlock, Hottest]:
    onward = replace(routes, gathering=0)
    margins, counted = receive(blocks, routes.common)
    for own in margins:
        yield from onward.send_margins(own)
    for source, contexts in counted:
        yield from onward.send_contexts(source, contexts)
    if margins:
        hottest = Tally.sum([Tally(own.terms, own.totals) for own in margins]).largest(HOT_TERMS).terms
        whole = [own.take(np.flatnonzero(places(own.terms, hottest) >= 0)) for own in margins]
        yield Report(Hottest(whole, Counter({own.source: int(own.totals.sum()) for own in margins})))
