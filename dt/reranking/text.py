"""The corpus as term codes in the draft folder, so that the second pass neither reads nor tags it again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from dt.stages.count import Batch, Count
from dt.stages.matrix import Matrix
from dt.store import Draft
from parsers_adapters.errors import DtError
from parsers_adapters.pieces import Piece
from parsers_adapters.sentences import Pairs
from parsers_adapters.sources import Contexts
from parsers_adapters.storage import Location

TEXT = "text"  # under the draft's `work`


def keeping_text(draft: Draft) -> Callable[..., Count]:
    """The stage that counts in a reranked build."""
    (draft.work / TEXT).remove()  # an interrupted run may have split the corpus in another way
    return partial(CountAndKeep, folder=draft.work / TEXT)


@dataclass(frozen=True)
class CountAndKeep(Count):
    """Also saves each batch as a `Matrix` whose runs are sentences, and whose entries are their terms in order."""

    folder: Location = field(kw_only=True)
    files: Iterator[Location] | None = field(default=None, kw_only=True)  # of one task

    def __call__(self, part: int, pieces: Iterator[Piece]) -> Iterator[tuple[int, Any]]:
        files = (self.folder / f"{part}-{batch}" for batch in count())
        return Count.__call__(replace(self, files=files), part, pieces)

    def contexts(self, batch: Batch) -> Iterator[tuple[str, list[Contexts]]]:
        assert self.files is not None
        unused = np.empty(0, np.int64)
        Matrix(batch.terms.values, unused, unused, batch.offsets, batch.terms.codes).save(next(self.files))
        return super().contexts(batch)

    def _send_pairs(self, source: str, pairs: Pairs) -> Iterator[tuple[int, Any]]:
        raise DtError("--rerank needs sentences, but the input holds ready pairs.")
