"""A part of a corpus as its terms in order, for steps that pass over the text again."""

from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa

from dt.store.batches import load_batch, save_batch
from parsers_adapters.base.arrays import Ints
from parsers_adapters.base.indexing import from_dictionary
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded


@dataclass(frozen=True)
class Tokens:
    """Line i, as it was counted, is the terms from `offsets[i]` to `offsets[i + 1]`."""

    terms: Coded
    offsets: Ints


class TokenSource(Protocol):
    """Small enough to send to a task, which then reads it."""

    def tokens(self) -> Tokens: ...


@dataclass(frozen=True)
class TokenFile:
    """Tokens in a draft, so that a later pass neither reads nor tags the corpus again."""

    file: Location

    def save(self, tokens: Tokens) -> None:
        lines = pa.record_batch({"terms": pa.LargeListArray.from_arrays(tokens.offsets, tokens.terms.to_arrow())})
        save_batch(self.file, lines)

    def tokens(self) -> Tokens:
        lines = load_batch(self.file)["terms"]
        return Tokens(from_dictionary(lines.values), lines.offsets.to_numpy())
