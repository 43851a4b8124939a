"""The table `vectors`: all that the formula needs to know of a term, besides its overlaps."""

from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from dt.construction.reranking.batches import Batch
from dt.construction.reranking.kin import with_kin
from dt.construction.reranking.proposals import NEAREST, nearest, rhyme_columns, rhymes, sketches
from dt.construction.stages.matrix import precedence
from dt.models import formula
from dt.store import tables
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Strings, strings
from parsers_adapters.terms import caseless, word_of

POOL = 20_000  # frequent terms, which can be kin and can be proposed
CROWD = 10  # a term's nearest in the pool, which show how easily it resembles others
CROWDING_DOUBLINGS = -5
WELL_KNOWN = 2000  # occurrences; if more counted, the commonest words would get into rare words' lists
SEEKING = 5  # occurrences. Rarer terms would list mere look-alikes, and in a large corpus take half the search
USUAL_CROWDING = 0.75  # of a term that was left out of the search
GROUP_ROWS = 64  # a row is long, and a look-up reads a whole group
SCHEMA = pa.schema(
    [
        tables.SCHEMAS["neighbors"].field("term"),
        *((view, pa.large_binary()) for view in formula.VIEWS),
        ("distinctness", pa.float64()),
        ("frequency", pa.int64()),
        ("ending", pa.large_string()),
    ]
)


def write_pool(draft: Draft, parts: int, tagged: bool) -> None:
    """Save the batch `pool`: the first POOL terms with vectors, by precedence. One part is held at a time."""

    def best(*pieces: Any) -> Any:
        joined = pa.concat_tables(pieces)
        return joined.take(precedence(joined["term"], joined["frequency"].to_numpy())[0][:POOL])

    def read(part: int) -> Any:
        return pa.table(Batch.load(draft, f"raw/{part}").columns)

    # Vectors are long, so the terms are chosen first.
    terms = best(reduce(best, (read(part).select(["term", "frequency"]) for part in range(parts))))["term"]
    chosen = (rows.filter(places(rows["term"], terms) >= 0) for rows in map(read, range(parts)))
    (rows,) = best(*chosen).combine_chunks().to_batches()
    words = _words(rows["term"], tagged)
    pool = Batch(rows).joined({"word": strings(words)} | rhyme_columns(words))
    pool.joined({"sketch": sketches(with_kin(pool, strings(words), pool))}).save(draft, "pool")


def write_profiles(draft: Draft, tagged: bool, constants: formula.Constants, part: int) -> int:
    """Write a part of the table, and the batch `profiles/PART`, which also has proposals. Returns its rows."""
    own, pool = Batch.load(draft, f"raw/{part}"), Batch.load(draft, "pool")
    words = _words(own.terms, tagged)
    vectors = with_kin(own, strings(words), pool)
    proposed, crowding = _surroundings(own, words, vectors, pool)
    stored = {"distinctness": _distinctness(own["features"], own["frequency"], crowding), "frequency": own["frequency"]}

    Batch.of(
        {"term": own.terms, "letters": formula.backwards(words), "level": constants.levels(own["frequency"])}
        | {"proposed": proposed}
        | {f"{view} length": formula.squared_lengths(vectors[view]) for view in formula.VIEWS}
        | vectors
        | stored
    ).save(draft, f"profiles/{part}")

    columns: dict[str, Any] = {view: _binary(vectors[view]) for view in formula.VIEWS} | stored
    columns["ending"] = strings([word[-formula.ENDING_LETTERS :] for word in words])
    tables.write_by_term(
        draft.file("vectors", part),
        SCHEMA,
        own.terms,
        np.arange(len(words) + 1),
        lambda rows: {name: column[rows] for name, column in columns.items()},
        GROUP_ROWS,
        compression="none",  # the bytes are as good as random
    )
    return len(words)


def _surroundings(own: Batch, words: list[str], vectors: dict[str, Ints], pool: Batch) -> tuple[Ints, Floats]:
    """Each term's proposals from the pool, and its crowding."""
    seeking = own["frequency"] >= min(SEEKING, pool["frequency"][-1] // 10)
    near, crowding = np.full((len(seeking), NEAREST), -1, np.int32), np.full(len(seeking), USUAL_CROWDING)
    selves = places(own.terms, pool.terms)
    near[seeking], cosines = nearest(sketches(vectors)[seeking], pool["sketch"], selves[seeking])
    crowding[seeking] = cosines[:, :CROWD].cumsum(axis=1)[:, -1] / CROWD  # unlike a sum, it has one order everywhere
    return np.hstack([near, np.where(own["frequency"][:, None] >= SEEKING, rhymes(words, pool), -1)]), crowding


def _distinctness(features: Ints, frequencies: Ints, crowding: Floats) -> Floats:
    """Roots round alike everywhere, and other powers do not."""
    evidence = np.sqrt(np.sqrt(features * np.sqrt(features * np.minimum(frequencies, WELL_KNOWN))))
    return np.asarray(evidence * formula.doubled(CROWDING_DOUBLINGS, crowding.clip(0, 1)))


def _words(terms: Strings, tagged: bool) -> list[str]:
    return [caseless(word_of(term, tagged)) for term in terms.to_pylist()]


def _binary(vectors: Ints) -> Any:
    offsets = np.arange(len(vectors) + 1) * vectors.shape[1]
    return pa.Array.from_buffers(pa.large_binary(), len(vectors), [None, pa.py_buffer(offsets), pa.py_buffer(vectors)])
