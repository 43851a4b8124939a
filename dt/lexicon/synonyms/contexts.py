"""The contexts that each of many pairs shares. `Thesaurus.explain` gives them for one pair, but is too slow for all."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dt.models import Model
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Ints, offsets_of, owners, positions
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import strings

KEPT = 100  # of a term's features, the most significant
SHOWN = 3


def shared_contexts(model: Model, terms: list[str], first: Ints, second: Ints) -> list[list[str]]:
    """`first` and `second` are places in `terms`. A place beyond those is a phrase that the model lacks."""
    shared: list[list[str]] = [[] for _ in first]
    if not (isinstance(model, Thesaurus) and model.table("features").files and len(first)):
        return shared
    wanted = np.unique([first, second])
    names = strings([terms[at] for at in wanted[wanted < len(terms)]])
    parts = []
    for part in model.table("features").scan(["term", "source", "feature", "score"]):
        owner = places(part["term"], names)
        scores = part["score"].to_numpy()
        rows = np.flatnonzero(owner >= 0)
        rows = rows[np.argsort(owner[rows] + 1 / (2 + np.log1p(scores[rows].clip(0))))]  # by term, the best first
        ranks = positions(offsets_of(np.bincount(owner[rows])))
        rows, ranks = rows[ranks < KEPT], ranks[ranks < KEPT]
        columns = {"word": wanted[owner[rows]], "merit": KEPT - ranks}
        parts.append(pa.table(columns | {name: part[name].take(rows) for name in ("source", "feature")}))
    table = pa.concat_tables(parts)
    features = pc.dictionary_encode(table["feature"].combine_chunks()).indices.to_numpy()
    shape = wanted[-1] + 1, len(table) + 1
    merits = sparse.csr_array((table["merit"].to_numpy(), (table["word"].to_numpy(), features)), shape)

    both = merits[first].multiply(merits[second]).tocsr()
    pairs = owners(both.indptr)
    best = np.lexsort((-both.data, pairs))[positions(both.indptr) < SHOWN]
    shown, numbers = np.unique(both.indices[best], return_inverse=True)
    rows = table.take(np.unique(features, return_index=True)[1][shown])
    readings = list(map(model.reader.read, rows["source"].to_pylist(), rows["feature"].to_pylist()))
    for pair, number in zip(pairs[best].tolist(), numbers.tolist(), strict=True):
        shared[pair].append(readings[number].text)
    return shared
