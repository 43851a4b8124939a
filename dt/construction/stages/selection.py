"""Steps 2 to 4: score each term's pairs, filter them, and choose the best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.construction.settings import ScoreSettings
from dt.construction.stages.blocks import Candidates, Margins
from dt.construction.stages.significance import significance
from dt.engines.routing import Tally
from parsers_adapters.base.arrays import Bools, Floats, Ints, group, offsets_of, owners, positions, run_starts, sums
from parsers_adapters.base.strings import Coded, Strings, matches, strings
from parsers_adapters.terms import punctuation_pattern


@dataclass(frozen=True)
class Features:
    """Each pair's feature code and, by code, what is known of the feature."""

    codes: Ints
    sources: Coded
    texts: Strings
    totals: Ints
    ids: Ints

    @classmethod
    def of(cls, blocks: Sequence[Candidates]) -> "Features":
        """No two blocks share a feature, and they arrive in order of id."""
        starts = offsets_of(np.array([len(block.feature_ids) for block in blocks], int))
        codes = [block.pairs.features.codes + int(start) for block, start in zip(blocks, starts, strict=False)]
        return cls(
            _joined(codes, np.int32),
            Coded.of([block.source for block in blocks]).sorted()[owners(starts)],
            pa.concat_arrays([strings([]), *(block.pairs.features.values for block in blocks)]),
            _joined([block.feature_totals for block in blocks]),
            _joined([block.feature_ids for block in blocks]),
        )


@dataclass(frozen=True)
class Kept:
    """The pairs that the sorted `terms` keep. Those of term i stand from `offsets[i]`."""

    terms: Strings
    frequencies: Ints
    offsets: Ints
    rows: Ints  # each pair's place among the candidates
    scores: Floats
    counts: Ints
    features: Features  # of all candidates
    dropped: Counter[str]  # by filter


@dataclass(frozen=True)
class Selection:
    settings: ScoreSettings
    tagged: bool  # terms end in #TAG

    def choose(self, candidates: Sequence[Candidates], margins: Sequence[Margins], totals: Mapping[str, int]) -> Kept:
        """`totals` are the sums of all counts in the corpus, by source.

        Given only some of a term's candidates, it drops none that it would keep among all.
        """
        settings = self.settings
        seen, frequencies = Tally.concat([Tally(own.terms, own.frequencies) for own in margins])
        joined = Coded.concat([seen, *(block.pairs.terms for block in candidates)]).sorted()
        vocabulary, seen_terms, terms = joined.values, joined.codes[: len(seen)], joined.codes[len(seen) :]
        frequency = np.zeros(len(vocabulary), np.int64)
        np.maximum.at(frequency, seen_terms, frequencies)
        term_totals = sums(seen_terms, _joined([own.totals for own in margins]), len(vocabulary))

        features = Features.of(candidates)
        counts = _joined([block.pairs.counts for block in candidates])
        feature_totals, total = features.totals.take(features.codes), sum(totals.values())
        scores = significance(settings.significance, counts, term_totals.take(terms), feature_totals, total)

        dropped: Counter[str] = Counter()
        keep = np.ones(len(terms), bool)
        punctuation = matches(vocabulary, punctuation_pattern(self.tagged))
        for reason, passed in {
            "min_frequency": (frequency >= settings.min_frequency).take(terms),
            "punctuation": (~punctuation | settings.keep_punctuation).take(terms),
            "significance": scores > 0,
        }.items():
            dropped[reason] = int(np.count_nonzero(keep & ~passed))
            keep &= passed

        rows = np.flatnonzero(keep)
        order, offsets = group(terms.take(rows), len(vocabulary))
        rows = rows.take(order)
        best = _best(scores.take(rows), offsets, settings.features_per_term, features, rows)
        rows, offsets = rows[best], offsets_of(np.minimum(np.diff(offsets), settings.features_per_term))
        dropped["features_per_term"] = len(best) - len(rows)
        return Kept(vocabulary, frequency, offsets, rows, scores.take(rows), counts.take(rows), features, dropped)


def _joined(arrays: list[Ints], dtype: type = np.int64) -> Ints:
    return np.concatenate([np.empty(0, dtype), *arrays])


def _best(scores: Floats, offsets: Ints, limit: int, features: Features, rows: Ints) -> Bools:
    """Marks each term's best pairs. Ties at the cut go by source, then by feature, in code point order."""
    cuts = np.zeros(len(offsets) - 1)
    for term in np.flatnonzero(np.diff(offsets) > limit):
        cuts[term] = np.partition(scores[offsets[term] : offsets[term + 1]], -limit)[-limit]
    terms = owners(offsets)
    cut = cuts.take(terms)
    best, tied = np.asarray(scores > cut), np.flatnonzero(scores == cut)

    codes = features.codes[rows[tied]]
    keys = pa.table({"term": terms[tied], "source": features.sources.codes[codes], "text": features.texts.take(codes)})
    tied = tied[np.asarray(pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]))]
    room = limit - np.bincount(terms[best], minlength=len(cuts))
    places = positions(np.append(np.flatnonzero(run_starts(terms[tied])), len(tied)))
    best[tied[places < room[terms[tied]]]] = True
    return best
