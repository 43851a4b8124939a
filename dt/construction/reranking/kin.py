"""Let a term borrow evidence from its kin: frequent terms that are spelled almost alike, such as `Car` and `cars`."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dt.construction.reranking.batches import Batch, dots, to_bytes, unit
from dt.construction.svd import product
from dt.models import formula
from parsers_adapters.base.arrays import Ints, count_rows, run_starts
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Strings

SHORTEST_STEM = 3


def with_kin(own: Batch, words: Strings, pool: Batch) -> dict[str, Ints]:
    """Each view's vectors, with those of the kin in the pool added. `words` are the terms without case and tags."""
    first, second = _alike(words, pool.columns["word"])
    others = places(own.terms, pool.terms).take(first) != second
    first, second = first[others], second[others]

    # Spelling proposes, and the windows keep `car` from `care`.
    lengths = formula.squared_lengths(own["window"][first]), formula.squared_lengths(pool["window"][second])
    likeness = formula.cosines(dots(own["window"], first, pool["window"], second), *lengths).clip(0)
    weights = 2 * likeness * np.sqrt(np.sqrt(pool["frequency"][second] / own["frequency"][first]))

    starts = np.flatnonzero(run_starts(first))
    cells = weights.astype(np.float32), np.arange(len(first)), np.append(starts, len(first))
    by_term, terms = sparse.csr_array(cells, (len(starts), len(first))), first[starts]
    pooled = {view: own[view].copy() for view in formula.VIEWS}
    for view, vectors in pooled.items():
        vectors[terms] = to_bytes(unit(vectors[terms]) + product(by_term, unit(pool[view][second])))
    return pooled


def _alike(words: Strings, others: Strings) -> tuple[Ints, Ints]:
    """The sorted pairs of a word's number and another's that have a stem in common."""
    pairs = _stems(words, "first").join(_stems(others, "second"), "stem", join_type="inner", use_threads=False)
    first, second = count_rows(pairs["first"].to_numpy(), pairs["second"].to_numpy())[0]
    return first, second


def _stems(words: Strings, name: str) -> Any:
    """Each word is its own stem, and so is a long one without its last letter."""
    long = np.flatnonzero(np.asarray(pc.utf8_length(words)) > SHORTEST_STEM)
    stems = pa.concat_arrays([words, pc.utf8_slice_codeunits(words.take(long), 0, -1)])
    return pa.table({"stem": stems, name: np.append(np.arange(len(words)), long)})
