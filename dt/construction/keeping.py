"""What the count leaves in the draft for the steps that need the text."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dt.construction.layout import counted_folder
from dt.lexicon.text.storing import RowFile
from dt.lexicon.text.tokens import TokenFile, Tokens
from dt.store.batches import save_batch
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Ints, owners, positions
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.parsers.splitting import split

LONG_LINE = 40  # tokens; a shorter line is stored whole, since it is most often one sentence
LONGEST_SENTENCE = 120


@dataclass(frozen=True)
class Keeper:
    draft: Draft
    tokens: bool  # for reranking
    rows: bool  # for storing the text

    def save(self, name: str, tokens: Tokens, rows: list[Any]) -> None:
        if self.tokens:
            TokenFile(self._folder / f"tokens/{name}").save(tokens)
        if self.rows:
            save_batch(self._folder / f"rows/{name}", pa.concat_batches(rows))

    def token_sources(self) -> list[TokenFile]:
        return list(map(TokenFile, _finished(self._folder / "tokens")))

    def row_sources(self) -> list[RowFile]:
        return list(map(RowFile, _finished(self._folder / "rows")))

    @property
    def _folder(self) -> Location:
        return counted_folder(self.draft) / "text"


def sentence_starts(lines: Sentences) -> Ints:
    """The lines' offsets, and those of the sentences within long lines."""
    long = np.diff(lines.offsets) > LONG_LINE
    if not long.any():
        return lines.offsets
    chosen = replace(lines, lemmas=None, tags=None, written=None).select(long)
    tokens = lines.offsets[:-1][long].take(owners(chosen.offsets)) + positions(chosen.offsets)
    return np.union1d(lines.offsets, tokens[split(chosen, LONGEST_SENTENCE, Counter()).offsets[:-1]])


def _finished(folder: Location) -> list[Location]:
    """A failed task may have left a hidden file."""
    return [folder / name for name in folder.files() if not name.startswith(".")]
