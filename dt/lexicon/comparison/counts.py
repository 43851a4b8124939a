"""Reading the table `counts`, which no filter has touched. It is in order of features, so each read is a whole pass."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.models.stored import noticing_replacement
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from parsers_adapters.base.arrays import Ints
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.indexing import from_dictionary
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded, strings

T = TypeVar("T")

MOST_THREADS = 4  # each holds a block


class Block(NamedTuple):
    """Rows of one source. A feature has all its rows in one block."""

    source: str
    terms: Coded
    features: Coded
    counts: Ints


def map_blocks(model: Thesaurus, sources: Collection[str], function: Callable[[Block], T]) -> list[T]:
    files = model.table("counts").files
    if not model.manifest["rows"].get("counts"):
        raise DtError(f"{model.folder} was imported without the counts of its term-feature pairs, which this needs.")

    def read(file: Location) -> list[T]:
        found = []
        with tables.naming_damage(file), tables.open_part(file, ["source", "term", "feature"]) as part:
            for group in range(part.num_row_groups):
                names = part.read_row_group(group, ["source"], False)["source"]
                if len(names) and (source := names[0].as_py()) in sources:
                    rows = part.read_row_group(group, ["term", "feature", "count"], False)
                    block = Block(source, _coded(rows["term"]), _coded(rows["feature"]), rows["count"].to_numpy())
                    found.append(function(block))
        return found

    with noticing_replacement(model.folder, files), ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as threads:
        return [result for results in threads.map(read, files) for result in results]


def _coded(column: Any) -> Coded:
    return from_dictionary(column.combine_chunks())


def counts_of(
    model: Thesaurus, terms: Sequence[str], sources: Collection[str], change: Callable[[Block], Block] | None = None
) -> list[Counter[tuple[str, str]]]:
    """How often each term has each source's features, after a change to the blocks if one is given."""

    def select(block: Block) -> list[tuple[str, str, str, int]]:
        block = change(block) if change else block
        rows = np.flatnonzero(np.asarray(pc.is_in(block.terms.values, strings(terms))).take(block.terms.codes))
        columns = block.terms[rows].to_list(), block.features[rows].to_list(), block.counts[rows].tolist()
        return [(block.source, *row) for row in zip(*columns, strict=True)]

    found = {term: Counter[tuple[str, str]]() for term in terms}
    for rows in map_blocks(model, sources, select):
        for source, term, feature, count in rows:
            found[term][source, feature] += count
    return [found[term] for term in terms]
