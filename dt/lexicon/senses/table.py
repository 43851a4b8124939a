"""The table `senses`, as each of the two methods writes it."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dt.store import tables
from parsers_adapters.base.arrays import Ints, offsets_of, positions
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Strings

_WORDS, _NUMBERS = pa.large_list(pa.large_string()), pa.large_list(pa.int32())
SCHEMA = pa.schema(
    [tables.SCHEMAS["neighbors"].field("term"), ("sense", pa.int32()), ("members", _WORDS), ("labels", _WORDS)]
)
_CONTEXTS = pa.large_list(pa.struct({"feature": tables.TEXT, "score": pa.float64(), "count": pa.int32()}))
_DETAILS = {"share": pa.float64(), "center": pa.binary(), "contexts": _CONTEXTS, "sentences": _NUMBERS}
TEXT_SCHEMA = pa.schema([*SCHEMA, *_DETAILS.items(), ("evidence", _NUMBERS)])
GROUP_ROWS = 256  # a row holds a whole list
MEMBERS, CONTEXTS = 40, 10  # of a sense from the text


class Induced(NamedTuple):
    """A sense from the text, as it is stored. A term's only sense needs no center, contexts or sentences of its own."""

    members: list[str]
    share: float = 1.0
    center: bytes = b""
    contexts: Sequence[tuple[str, float, int]] = ()
    sentences: Sequence[int] = ()  # the numbers of typical ones
    labels: Sequence[str] = ()
    evidence: Sequence[int] = ()  # the number of a sentence for each label


def write_induced(file: Location, terms: Strings, senses: Sequence[Sequence[Induced]]) -> int:
    """Write a part with each term's senses, and return their number."""
    offsets, rows = offsets_of(np.array(list(map(len, senses)), int)), list(chain.from_iterable(senses))
    numbers = positions(offsets)

    def columns(own: slice) -> dict[str, Any]:
        return dict(zip(Induced._fields, zip(*rows[own], strict=True), strict=True)) | {"sense": numbers[own]}

    tables.write_by_term(file, TEXT_SCHEMA, terms, offsets, columns, GROUP_ROWS)
    return len(rows)


def read_induced(rows: Any) -> list[Induced]:
    """From a term's rows, if they have the TEXT_SCHEMA."""
    found = [Induced(**row) for row in rows.select(Induced._fields).to_pylist()]
    listed = ([tuple(context.values()) for context in own] for own in rows["contexts"].to_pylist())
    return [sense._replace(contexts=contexts) for sense, contexts in zip(found, listed, strict=True)]


class SenseRows(NamedTuple):
    """The senses of term i are the rows from `offsets[i]`."""

    offsets: Ints
    numbers: Any
    members: Any  # Arrow lists, as are the labels
    labels: Any = None

    def columns(self, rows: slice) -> dict[str, Any]:
        members = self.members[rows]
        labels = pa.array([[]] * len(members), _WORDS) if self.labels is None else self.labels[rows]
        return {"sense": pa.array(self.numbers[rows], pa.int32()), "members": members, "labels": labels}

    def write(self, file: Location, terms: Strings) -> None:
        tables.write_by_term(file, SCHEMA, terms, self.offsets, self.columns, GROUP_ROWS)
