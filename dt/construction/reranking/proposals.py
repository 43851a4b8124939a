"""Candidates that the overlap may miss, since a rare term has few features: frequent terms near in use or spelling."""

import math
from collections.abc import Sequence

import numpy as np

from dt.construction.reranking.batches import Batch, unit
from dt.models import formula
from parsers_adapters.base.arrays import Floats, Ints

LEADING = {"window": 40, "position": 24}  # dimensions in a sketch
LENGTH = 127  # of a sketch
NEAREST = 20
BUCKETS = 512  # of a bucket's terms, only the nearest can be proposed; that costs a few, and saves most of the sorting
CHUNK_ROWS = 128  # their products stay in the processor's cache
RHYMES = 3  # on each side of a word, when words are sorted from their ends
RHYME_LETTERS, LEAST_LETTERS = 12, 3


def sketches(vectors: dict[str, Ints]) -> Ints:
    """The broadest dimensions of both views, in whole numbers, and of one length."""
    joined = np.hstack([np.rint(unit(vectors[view][:, :size]) * size * 3) for view, size in LEADING.items()])
    return np.asarray(np.rint(unit(joined.astype(np.int8)) * LENGTH), np.int8)


def nearest(own: Ints, pool: Ints, selves: Ints) -> tuple[Ints, Floats]:
    """Each sketch's NEAREST in the pool, best first, and their cosines. A place without a positive one has -1 and 0.

    `selves` has each term's own row in the pool, or -1. All sums are whole and below 2**24, so they are exact.
    """
    groups = math.ceil(len(pool) / BUCKETS)
    padded = np.zeros((groups * BUCKETS, pool.shape[1] + 1), np.float32)
    padded[: len(pool), :-1] = pool.astype(np.float32) * groups
    padded[:, -1] = np.arange(len(padded))[::-1] // BUCKETS  # so a product also tells its group, and earlier ones win
    tiles = np.ascontiguousarray(padded.reshape(groups, BUCKETS, -1).transpose(0, 2, 1))

    keys = np.empty((len(own), NEAREST + 1), np.int32)
    for start in range(0, len(own), CHUNK_ROWS):
        rows = np.pad(own[start : start + CHUNK_ROWS], ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
        best, products = np.zeros((2, len(rows), BUCKETS), np.float32)
        for tile in tiles:
            np.maximum(best, np.matmul(rows, tile, out=products), out=best)
        ranked = best.astype(np.int32) * BUCKETS + np.arange(BUCKETS, dtype=np.int32)[::-1]
        ranked.sort()
        keys[start : start + CHUNK_ROWS] = ranked[:, : -NEAREST - 2 : -1]

    keys[len(padded) - 1 - keys % len(padded) == selves[:, None]] = 0
    products, from_end = np.divmod(np.sort(keys)[:, : -NEAREST - 1 : -1], len(padded))
    return np.where(products > 0, len(padded) - 1 - from_end, -1).astype(np.int32), products / LENGTH**2


def rhymes(words: Sequence[str], pool: Batch) -> Ints:
    """For each word, the pool's that end most like it, as a compound's head does, or -1 if they share too little."""
    letters, order = formula.backwards(words, RHYME_LETTERS), pool["by ending"]
    theirs = pool["letters"][order]
    around = np.searchsorted(_keys(theirs), _keys(letters))[:, None] + np.arange(-RHYMES, RHYMES)
    around = around.clip(0, len(order) - 1)
    alike = (theirs[:, :LEAST_LETTERS][around] == letters[:, None, :LEAST_LETTERS]).all(axis=2)
    return np.where(alike, order[around], -1)


def rhyme_columns(words: Sequence[str]) -> dict[str, Ints]:
    """What `rhymes` needs of the pool."""
    letters = formula.backwards(words, RHYME_LETTERS)
    return {"letters": letters, "by ending": np.argsort(_keys(letters), kind="stable").astype(np.int32)}


def _keys(letters: Ints) -> formula.Numbers:
    return letters.view(f"U{RHYME_LETTERS}")[:, 0]
