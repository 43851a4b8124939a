"""Terms' neighbor lists on integer ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.models import Model
from dt.models.thesaurus import Thesaurus
from dt.store.batches import load_batch, save_batch
from parsers_adapters.base.arrays import Ints, group
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded, Strings, strings

COLUMNS = ("term", "neighbor")


@dataclass(frozen=True)
class Graph:
    """The neighbors of `terms[i]` stand in `targets` from `offsets[i]`, best first."""

    terms: Strings
    offsets: Ints
    targets: Ints

    @classmethod
    def whole(cls, model: Thesaurus, depth: int) -> Self:
        """Every term's first `depth` neighbors."""
        parts = model.table("neighbors").scan([*COLUMNS, "rank"])
        return cls._of(part.filter(pc.field("rank") <= depth) for part in parts)

    @classmethod
    def around(cls, model: Model, term: str, neighbors: int, links: int) -> Self:
        """The term's list and those of its neighbors. Raises UnknownTerm."""
        own = model.similar(term, neighbors)
        lists = model.similar_many([neighbor.term for neighbor in own], links) | {term: own}
        rows = [(source, neighbor.term) for source, listed in lists.items() for neighbor in listed]
        return cls._of([pa.table({"term": [row[0] for row in rows], "neighbor": [row[1] for row in rows]})])

    @classmethod
    def _of(cls, parts: Iterable[Any]) -> Self:
        sources, targets = [], []
        for part in parts:
            sources.append(Coded.of(part["term"].cast(pa.large_string()).combine_chunks()))
            targets.append(Coded.of(part["neighbor"].cast(pa.large_string()).combine_chunks()))
        both = Coded.concat([*sources, *targets])
        source_codes, target_codes = np.split(both.codes, 2)
        order, offsets = group(source_codes, len(both.values))
        return cls(both.values, offsets, target_codes[order])

    def ids(self, terms: Strings | list[str]) -> Ints:
        """Each term's number, or -1."""
        wanted = strings(terms) if isinstance(terms, list) else terms
        places = pc.index_in(self.terms, wanted)  # hashes the shorter side
        ids = np.full(len(wanted), -1, np.int32)
        ids[np.asarray(places.drop_null())] = np.flatnonzero(places.is_valid())
        return ids

    def save(self, file: Location) -> None:
        lists = pa.LargeListArray.from_arrays(self.offsets, self.targets)
        save_batch(file, pa.record_batch([self.terms, lists], list(COLUMNS)))

    @classmethod
    def load(cls, file: Location) -> Self:
        terms, lists = load_batch(file)
        return cls(terms, lists.offsets.to_numpy(), lists.values.to_numpy())
