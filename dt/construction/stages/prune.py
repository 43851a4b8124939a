"""The stage that gives each term its features."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NoReturn

from dt.construction.stages.blocks import Candidates, Margins, PruneBlock
from dt.construction.stages.matrix import Matrix, kept_file
from dt.construction.stages.selection import Selection
from dt.engines.base import Report, Sent
from dt.store import tables
from dt.store.draft import Draft


@dataclass(frozen=True)
class Prune:
    selection: Selection
    draft: Draft
    totals: Mapping[str, int]  # of all counts, by source

    def __call__(self, part: int, blocks: Iterator[PruneBlock]) -> Sent[NoReturn, Counter[str]]:
        received = list(blocks)
        candidates = [block for block in received if isinstance(block, Candidates)]
        margins = [block for block in received if isinstance(block, Margins)]
        kept = self.selection.choose(candidates, margins, self.totals)

        codes = kept.features.codes.take(kept.rows)
        sources, texts = kept.features.sources[codes], kept.features.texts.take(codes)
        tables.write_by_term(
            self.draft.file("features", part),
            tables.SCHEMAS["features"],
            kept.terms,
            kept.offsets,
            lambda at: {
                "source": sources[at].to_arrow(),
                "feature": texts[at],
                "score": kept.scores[at],
                "count": kept.counts[at],
            },
        )
        matrix = Matrix(kept.terms, kept.frequencies, kept.features.ids, kept.offsets, codes).compact()
        matrix.save(kept_file(self.draft, part))
        yield Report(Counter({**kept.dropped, "features": len(codes), "entries": len(matrix.terms)}))
