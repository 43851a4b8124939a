"""The words whose use differs most between two corpora.

Take two occurrences of a word in the same context. If its use is the same in both corpora, one's corpus says nothing
about the other's. So the change is the correlation between their corpora: 0 for like use, whatever the frequency and
the sizes, and 1 if no context occurs in both. It is lowered by what chance could add, which is more for a rare word,
and if one corpus has the word in only a few contexts, as it has a much repeated name.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.lexicon.comparison.counts import Block, map_blocks
from dt.lexicon.comparison.splitting import InWords, phrases_differ, term_frequencies
from dt.lexicon.frequencies import token_count
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Coded, Strings, strings

LEAST_FREQUENCY = 10  # in each corpus
MOST_TERMS = 100_000
TOKENS_PER_CONTEXT = 5_000_000  # a context that is rarer than once in so many is left out, to save memory
STANDARD_ERRORS = 3
FEW_CONTEXTS = 50  # so many distinct ones halve the change


class Change(NamedTuple):
    term: str
    change: float  # from 0 to 1


class _Cells(NamedTuple):
    """Counts by a term's place among those compared, and by an index into `features`."""

    terms: Ints
    columns: Ints
    counts: Ints
    features: Strings  # each after its source


def most_changed(first: Thesaurus, second: Thesaurus, sources: Sequence[str], n: int) -> list[Change]:
    models, split = (first, second), phrases_differ(first, second)
    splitters = [InWords(model) if split else None for model in models]
    own, others = (
        splitter.frequencies() if splitter else term_frequencies(model, LEAST_FREQUENCY)
        for model, splitter in zip(models, splitters, strict=True)
    )
    shared = {term: min(own[term], others[term]) for term in own.keys() & others.keys()}
    terms = [term for term in shared if shared[term] >= LEAST_FREQUENCY and any(map(str.isalpha, first.split(term)[0]))]
    terms = sorted(terms, key=lambda term: (-shared[term], term))[:MOST_TERMS]
    if not terms:
        raise DtError(f"No word occurs {LEAST_FREQUENCY} times in both {first.folder} and {second.folder}.")

    sources = [source for source in sources if source != "trigram"] or sources  # they seldom repeat, and are many
    sides = [_read(model, sources, strings(terms), splitter) for model, splitter in zip(models, splitters, strict=True)]
    changes = _changes(*_aligned(sides, len(terms)), len(terms)).round(4)
    return [Change(terms[at], float(changes[at])) for at in np.argsort(-changes, kind="stable")[:n]]


def _read(model: Thesaurus, sources: Sequence[str], terms: Strings, splitter: InWords | None) -> list[_Cells]:
    least = token_count(model.manifest) / TOKENS_PER_CONTEXT

    def cells(block: Block, least: float = least) -> _Cells:
        totals = np.bincount(block.features.codes, block.counts, len(block.features.values))
        frequent = (totals >= least).take(block.features.codes)
        block = Block(
            block.source, block.terms[frequent].compact(), block.features[frequent].compact(), block.counts[frequent]
        )
        block = splitter.block(block) if splitter else block
        rows = places(block.terms.values, terms).take(block.terms.codes)
        named = pc.binary_join_element_wise(*strings([block.source]), block.features.values, *strings([" "]))
        return _Cells(rows[rows >= 0], block.features.codes[rows >= 0], block.counts[rows >= 0], named)

    found = map_blocks(model, sources, cells)
    if splitter and "bigram" in sources and (inner := list(splitter.inner_bigrams())):
        words, features, counts = zip(*inner, strict=True)
        swallowed = Block("bigram", Coded.each(strings(words)), Coded.each(strings(features)), np.array(counts))
        found.append(cells(swallowed, least=0))
    return found


def _aligned(sides: list[list[_Cells]], terms: int) -> tuple[Ints, Floats, Floats]:
    """Each cell's term, and its count on either side. Only contexts that both corpora have are compared."""
    from scipy.sparse import coo_array

    own, others = (pa.concat_arrays([strings([]), *(cells.features for cells in side)]) for side in sides)
    shared = pc.unique(own.filter(pc.is_in(own, others)))
    matrices = []
    for side, features in zip(sides, (own, others), strict=True):
        numbers = pc.index_in(features, shared).fill_null(len(shared)).to_numpy()
        starts = np.cumsum([0, *(len(cells.features) for cells in side)])
        columns = np.concatenate(
            [numbers[start:].take(cells.columns) for start, cells in zip(starts, side, strict=False)]
        )
        rows, counts = np.concatenate([cells.terms for cells in side]), np.concatenate([cells.counts for cells in side])
        matrices.append(coo_array((counts, (rows, columns)), shape=(terms, len(shared) + 1)).tocsr()[:, :-1])
    both: Any = (matrices[0] + 1j * matrices[1]).tocoo()  # one number holds both counts
    return both.row, both.data.real, both.data.imag


def _changes(rows: Ints, a: Floats, b: Floats, terms: int) -> Floats:
    variety = np.minimum(np.bincount(rows, a > 0, terms), np.bincount(rows, b > 0, terms))
    repeated = a + b > 1
    rows, a, b = rows[repeated], a[repeated], b[repeated]

    def by_term(values: Floats) -> Floats:
        return np.asarray(np.bincount(rows, values, terms), float)

    size_a, size_b = by_term(a), by_term(b)
    known = (size_a > 0) & (size_b > 0)
    p = np.where(known, size_a / np.maximum(size_a + size_b, 1), 0.5).take(rows)
    q, m = 1 - p, a + b
    # An occurrence scores q in the first corpus and -p in the second. These are the products over a context's pairs.
    products = ((a * q - b * p) ** 2 - a * q**2 - b * p**2) / (p * q * (m - 1))
    error = np.sqrt(by_term(2 * m / (m - 1)))
    correlation = known * (by_term(products) - STANDARD_ERRORS * error) / np.maximum(size_a + size_b, 1)
    return np.asarray(correlation.clip(0, 1) * variety / (variety + FEW_CONTEXTS))
