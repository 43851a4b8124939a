"""What patterns say of a pair: opposites and siblings are listed together, as in `X and Y`, and synonyms seldom."""

import numpy as np
from scipy import sparse

from dt.lexicon.synonyms.corpus import Corpus
from dt.lexicon.synonyms.nearness import Lists, places_in
from dt.lexicon.synonyms.usage import Usage, rate, row_products
from dt.lexicon.synonyms.vocabulary import UNKNOWN
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.indexing import pair_keys

LISTING = ("and", "or", "list", "contrast")  # the groups of patterns that set two things side by side
GROUPS = (*LISTING, "alias")


class Joins:
    """How often patterns join two words, in either order."""

    def __init__(self, corpus: Corpus, groups: list[str], size: int) -> None:
        group, x, y = corpus.matches
        a, b = corpus.words[x], corpus.words[y]
        known = (a != UNKNOWN) & (b != UNKNOWN) & (a != b)
        self.tables: dict[str, sparse.csr_array] = {}
        for number, name in enumerate(groups):
            own = known & (group == number)
            table = sparse.csr_array((np.ones(own.sum(), np.float32), (a[own], b[own])), (size, size))
            self.tables[name] = (table + table.T).tocsr()
        self._keys, firsts = np.unique(pair_keys(*np.sort([a[known], b[known]], axis=0)), return_index=True)
        self._tokens = x[known][firsts]

    def counts(self, first: Ints, second: Ints) -> dict[str, Floats]:
        return {name: _cells(table, first, second) for name, table in self.tables.items()}

    def example(self, first: Ints, second: Ints) -> Ints:
        """A token of a match, or -1."""
        return np.append(self._tokens, -1)[places_in(self._keys, pair_keys(*np.sort([first, second], axis=0)))]

    def measures(self, usage: Usage, lists: Lists, first: Ints, second: Ints) -> dict[str, Floats]:
        rare_uses, counts = usage.counts[second], self.counts(first, second)
        measures = {f"in {name}": rate(counts[name], rare_uses) for name in GROUPS}
        listed = sum((self.tables[name] for name in LISTING[1:]), self.tables[LISTING[0]])
        # A word that is often listed with its neighbors is one of a class, even if never with this one.
        with_neighbors = np.bincount(lists.word, _cells(listed, lists.word, lists.neighbor), usage.size)
        for name, times in (("listed", listed.sum(axis=1)), ("listed with neighbors", with_neighbors)):
            rates = rate(times, usage.counts)
            measures[f"{name}, least"], measures[f"{name}, most"] = np.sort([rates[first], rates[second]], axis=0)
        together = _cells(listed, first, second)
        measures["listed together"] = np.log1p(together)
        measures["share of listings"] = together / (np.minimum(with_neighbors[first], with_neighbors[second]) + 2)
        stems, cells = lists.stems_for(usage.size), listed.tocoo()
        by_stem = sparse.csr_array((cells.data, (stems[cells.row], stems[cells.col])), listed.shape)
        stem_uses = np.bincount(stems, usage.counts, usage.size)[stems]
        rarer = np.minimum(stem_uses[first], stem_uses[second])
        measures["forms listed together"] = rate(_cells(by_stem, stems[first], stems[second]), rarer)
        partners = listed.sign()
        fewest = np.minimum(*(np.diff(partners.indptr)[words] for words in (first, second)))
        measures["shared partners"] = row_products(partners, first, partners, second) / (fewest + 5)
        return measures


def _cells(table: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(table[rows, columns]) if len(rows) else np.empty(0)
