"""Do several sources do better if each is scored, or pruned, on its own? Prints a table for the models' combination.

python bench/combinations.py DATA en SUPERVISED_MODEL OTHER_MODEL... [--tuning]

Each model holds one source of the same text. Only the targets' neighbors are computed, by the scheme of `dt build`
with its default filters. Ties at a term's last kept feature fall otherwise than there.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dt import Thesaurus
from dt.construction.settings import ScoreSettings
from dt.construction.stages.significance import significance
from dt.store.tables import open_part
from eval.path import score_lists
from eval.statistics import SIGNIFICANT, paired_t_test
from eval.tables import figure, to_markdown
from eval.targets import TargetSettings, draw_targets, read_targets
from eval.wordnets import open_wordnet
from parsers_adapters.base.strings import matches, strings
from parsers_adapters.terms import punctuation_pattern

DEFAULTS = ScoreSettings()
NEIGHBORS = 40  # enough for ten places, when the target's own forms are skipped


@dataclass(frozen=True)
class Source:
    counts: sparse.csr_array  # terms × the features that pass the filters
    term_totals: np.ndarray
    feature_totals: np.ndarray
    total: int

    @classmethod
    def of(cls, model, terms):
        blocks, feature_totals, term_totals = [], [], np.zeros(len(terms) + 1, np.int64)
        for file in model.table("counts").files:  # a feature's rows are all in one file
            table = open_part(file, ["term", "feature"]).read().unify_dictionaries().combine_chunks()
            term, feature = table["term"].chunk(0), table["feature"].chunk(0)
            rows = np.asarray(pc.index_in(term.dictionary, terms).fill_null(len(terms)))[term.indices]
            columns, counts = np.asarray(feature.indices), table["count"].to_numpy()
            block = sparse.csr_array((counts, (rows, columns)), (len(term_totals), len(feature.dictionary)))
            totals = block.sum(0)
            passed = (totals >= DEFAULTS.min_feature_count) & (np.bincount(columns) <= DEFAULTS.max_terms_per_feature)
            term_totals += block.sum(1)
            blocks.append(block[:-1][:, passed])  # the last row stands for all terms that get no entry
            feature_totals.append(totals[passed])
        return cls(sparse.hstack(blocks, "csr"), term_totals[:-1], np.concatenate(feature_totals), term_totals.sum())

    def scores(self, pool):
        """LMI, with c(t) and N summed over these sources."""
        scores = self.counts.copy()
        term_totals = np.repeat(sum(source.term_totals for source in pool), np.diff(scores.indptr))
        total = sum(source.total for source in pool)
        scores.data = significance("lmi", scores.data, term_totals, self.feature_totals[scores.indices], total).clip(0)
        scores.eliminate_zeros()
        return scores


def pruned(scores, limit):
    kept = scores.copy()
    for term in np.flatnonzero(np.diff(kept.indptr) > limit):
        row = kept.data[kept.indptr[term] : kept.indptr[term + 1]]
        row[np.argpartition(-row, limit)[limit:]] = 0
    kept.eliminate_zeros()
    return kept


class Variant(NamedTuple):
    combined: bool  # or else the first source alone
    own_totals: bool  # each source is scored by its own c(t) and N
    limit: int  # of a term's features
    shared_evenly: bool = False

    def labels(self):
        features = f"{self.limit:,}" + ", shared evenly" * self.shared_evenly
        return ["all" if self.combined else "first", "by source" if self.own_totals else "pooled", features]


def variants(sources):
    """The last four tell the effect of a term's number of features from that of their origin."""
    limit = DEFAULTS.features_per_term
    yield Variant(False, False, limit)
    for budget, evenly in ((limit, False), (limit, True), (limit * sources, True)):
        yield Variant(True, False, budget, evenly)
        yield Variant(True, True, budget, evenly)
    yield Variant(False, False, limit * sources)
    yield Variant(True, False, limit * sources)
    yield Variant(False, False, limit // 2)
    yield Variant(True, False, limit // 2)


def kept_features(sources, variant):
    scores = [source.scores([source] if variant.own_totals else sources) for source in sources]
    if variant.shared_evenly:
        return sparse.hstack([pruned(own, variant.limit // len(sources)) for own in scores], "csr")
    return pruned(sparse.hstack(scores, "csr"), variant.limit)


def shares(kept, sources):
    """Of the kept features, in percent."""
    ends = np.cumsum([source.counts.shape[1] for source in sources])
    counts = np.bincount(np.searchsorted(ends, kept.indices, "right"))
    return " : ".join(f"{100 * count / counts.sum():.0f}" for count in counts)


def neighbors(by_term, by_feature, row):
    """Of one term. Ties go to the earlier term."""
    features = by_term.indices[by_term.indptr[row] : by_term.indptr[row + 1]]
    shared = np.bincount(by_feature[features].indices, minlength=row + 1)
    shared[row] = 0
    found = np.flatnonzero(shared >= DEFAULTS.min_overlap)
    return found[np.argsort(-shared[found].astype(np.int16), kind="stable")[:NEIGHBORS]]


def entries(model):
    """The terms that get one, in the order that breaks ties among neighbors."""
    frequencies = model.frequencies()
    terms = [term for term, count in frequencies.items() if count >= DEFAULTS.min_frequency]
    terms = strings(sorted(terms, key=lambda term: (-frequencies[term], term)))
    return terms.filter(pa.array(~matches(terms, punctuation_pattern(tagged=False))))


def other_targets(model, wordnet, reported):
    """The next 1,000 nouns by frequency, and 1,000 other rare ones."""
    used = {noun for band in reported.values() for noun in band}
    drawn = draw_targets([model], wordnet, TargetSettings(count=2500, seed=7))
    return {name: [noun for noun in band if noun not in used][:1000] for name, band in drawn.items()}


def mark(ours, theirs, marks):
    """The first mark if ours are significantly higher, and the second if lower."""
    return marks[int(ours.mean() < theirs.mean())] if paired_t_test(ours, theirs) < SIGNIFICANT else ""


def cell(results, measure):
    """Of the latest variant, against the first source alone and against the default combination."""
    texts = []
    for band in zip(*results, strict=True):
        values = [getattr(scores, measure) for scores in band]
        ours, default = values[-1], values[min(1, len(values) - 1)]
        texts.append(figure(ours.mean()) + mark(ours, values[0], "†↓") + mark(ours, default, "+−"))
    return " / ".join(texts)


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("lang")
@click.argument("models", nargs=-1, required=True)
@click.option("--tuning", is_flag=True, help="Score other nouns than the reported ones.")
def main(data, lang, models, tuning):
    models = list(map(Thesaurus.open, models))
    wordnet = open_wordnet(None if lang == "en" else data / "wordnets/omw-deu")
    bands = read_targets([data / f"targets/{lang}-{band}.txt" for band in ("frequent", "rare")], wordnet)
    bands = list((other_targets(models[0], wordnet, bands) if tuning else bands).values())
    terms = entries(models[0])
    sources, words = [Source.of(model, terms) for model in models], terms.to_pylist()
    rows = {word: row for row, word in enumerate(words)}

    table, results = [], []
    for variant in variants(len(sources)):
        kept = kept_features(sources if variant.combined else sources[:1], variant)
        by_feature = kept.T.tocsr()
        lists = {}
        for noun in filter(rows.__contains__, chain(*bands)):
            lists[noun] = [words[other] for other in neighbors(kept, by_feature, rows[noun])]
        results.append([score_lists(lists, band, wordnet) for band in bands])
        frequent = kept[[rows[noun] for noun in bands[0] if noun in rows]]
        table.append([*variant.labels(), shares(frequent, sources), cell(results, "path"), cell(results, "close")])
    print(to_markdown(["sources", "totals", "features", "shares", "path", "close"], table, labels=3))
    print(f"† above and ↓ below the first row, + and − the second (paired t-test, p < {SIGNIFICANT}).")


if __name__ == "__main__":
    main()
