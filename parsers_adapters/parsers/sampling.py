"""A random sample of a corpus of any size, drawn in one pass."""

from collections.abc import Iterator, Sequence

import numpy as np

from parsers_adapters.base.arrays import Ints, offsets_of, owners, positions, run_starts
from parsers_adapters.base.hashing import mixed, sentence_hashes
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.sentences import MISSING, Sentences

BATCH_SENTENCES = 20_000


def sample(batches: Iterator[Sentences], size: int, seed: int) -> list[Sentences]:
    """The distinct sentences with the lowest hashes, in that order. Files and partitions have no say in it."""
    kept: list[Sentences] = []
    bound = np.iinfo(np.uint64).max

    def keys(batch: Sentences) -> Ints:
        return mixed(sentence_hashes(batch.forms, batch.offsets), seed)

    def lowest() -> Sentences:
        joined = _concat(kept)
        hashes = keys(joined)
        # Copies of a sentence may differ in their tokens or tags; the same one must always be kept.
        variants = [
            sentence_hashes(column.map("{} ".format), joined.offsets)
            for column in (joined.forms, joined.tags)
            if column
        ]
        order = np.lexsort([*variants, hashes])
        return _take(joined, order[run_starts(hashes[order])][:size])

    for batch in batches:
        kept.append(batch.select(keys(batch) <= bound))
        if sum(map(len, kept)) > 2 * size:
            kept = [lowest()]
            bound = keys(kept[0])[-1] if len(kept[0]) == size else bound
    if not any(map(len, kept)):
        return []
    chosen = lowest()
    return [_take(chosen, rows) for rows in np.array_split(np.arange(len(chosen)), len(chosen) // BATCH_SENTENCES + 1)]


def _concat(batches: Sequence[Sentences]) -> Sentences:
    offsets = offsets_of(np.concatenate([np.diff(batch.offsets) for batch in batches]))
    tags = None
    if any(batch.tags is not None for batch in batches):
        tags = Coded.concat([batch.tags or Coded.repeat(MISSING, len(batch.forms)) for batch in batches])
    return Sentences(offsets, Coded.concat([batch.forms for batch in batches]), tags=tags)


def _take(sentences: Sentences, rows: Ints) -> Sentences:
    offsets = offsets_of(np.diff(sentences.offsets)[rows])
    tokens = sentences.offsets[rows][owners(offsets)] + positions(offsets)
    tags = None if sentences.tags is None else sentences.tags[tokens].compact()
    return Sentences(offsets, sentences.forms[tokens].compact(), tags=tags)
