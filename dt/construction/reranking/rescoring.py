"""The last stage of reranking: join the overlap's candidates and the proposals, score them, and keep the best."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from dt.construction.reranking.batches import Batch, dots
from dt.construction.stages.overlap import Asked, Overlap, write_neighbors
from dt.engines.routing import Splitter, route
from dt.models import formula
from parsers_adapters.base.arrays import Floats, Ints, offsets_of, owners, positions, run_starts, sort_rows
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Coded

CANDIDATES = 400  # by overlap


@dataclass(frozen=True)
class Rerank:
    overlap: Overlap
    parts: int
    constants: formula.Constants

    def __call__(self, part: int) -> int:
        """Write a part of `neighbors`, and return its number of rows."""
        draft, limit = self.overlap.draft, self.overlap.settings.neighbors
        own = Batch.load(draft, f"profiles/{part}")
        terms, candidates, scores = self._candidates(part, own)
        splitter = Splitter(candidates)
        for home, rows in route(candidates, self.parts):  # so that only two parts' vectors are held at a time
            others, wanted = Batch.load(draft, f"profiles/{home}"), splitter.take(rows)[0]
            numbers = places(wanted.values, others.terms).take(wanted.codes)
            scores[rows] = self._scores(scores.take(rows), own, terms.take(rows), others, numbers)

        # Ties go to the lower number, which has precedence. A pair that was found twice ends up in adjacent rows.
        gaps: Ints = np.rint(formula.SCORE_STEPS * (1 - scores)).astype(np.int32)
        terms, gaps, neighbors = sort_rows(terms, gaps, candidates.codes)
        distinct = np.flatnonzero(run_starts(terms, neighbors))
        sizes = np.bincount(terms.take(distinct), minlength=len(own.terms))
        best, offsets = distinct[positions(offsets_of(sizes)) < limit], offsets_of(np.minimum(sizes, limit))
        scores = (formula.SCORE_STEPS - gaps.take(best)) / formula.SCORE_STEPS
        write_neighbors(draft.file("neighbors", part), own.terms, offsets, candidates.values, neighbors[best], scores)
        return len(best)

    def _candidates(self, part: int, own: Batch) -> tuple[Ints, Coded, Floats]:
        """Pairs of a term's number and a candidate, and their overlaps. The candidates' values are by precedence."""
        settings, pool = self.overlap.settings, Batch.load(self.overlap.draft, "pool").terms
        wider = replace(self.overlap, settings=replace(settings, neighbors=max(settings.neighbors, CANDIDATES)))
        proposed = own["proposed"]
        _, lists, overlaps, answers = wider.search(part, Asked(pool, proposed))

        # Whatever is not in the pool is rarer than all that is.
        numbers = places(lists.vocabulary, pool).copy()
        rarer = np.flatnonzero(numbers < 0)
        numbers[rarer] = len(pool) + np.arange(len(rarer))
        vocabulary = pa.concat_arrays([pool, lists.vocabulary.take(rarer)])

        wanted = (proposed >= 0) & (proposed != places(own.terms, pool)[:, None])
        terms = np.append(owners(lists.offsets), np.nonzero(wanted)[0].astype(np.int32))
        candidates = Coded(np.append(numbers.take(lists.neighbors), proposed[wanted]), vocabulary)
        return terms, candidates, np.append(overlaps, answers[wanted])

    def _scores(self, overlaps: Floats, own: Batch, first: Ints, others: Batch, second: Ints) -> Floats:
        """As `formula.factors` and `formula.score` give them, for pairs of rows in two batches."""
        constants, scoring = self.constants, self.overlap.settings.scoring

        def both(name: str) -> tuple[formula.Numbers, formula.Numbers]:
            return own[name].take(first, axis=0), others[name].take(second, axis=0)

        levels = np.minimum(*both("level"))
        product = overlaps + constants.padding(scoring)
        for view in formula.VIEWS:
            cosines = formula.cosines(dots(own[view], first, others[view], second), *both(f"{view} length"))
            product *= constants.factor(view, cosines, levels)
        left, right = both("letters")
        product *= constants.factor("ending", formula.shared_ending(left.T, right.T), levels)
        return constants.scores(product * np.multiply(*both("distinctness")), scoring)
