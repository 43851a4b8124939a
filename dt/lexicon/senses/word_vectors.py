"""A vector for each word of a sample of the text, from the words that it occurs with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy import sparse

from dt.lexicon.senses.vectors import (
    NOTHING,
    Vocabulary,
    unit,
)
from parsers_adapters.base.arrays import Floats, Ints, offsets_of, owners
from parsers_adapters.base.indexing import ranges

FUNCTION_WORDS = 100  # the commonest, which tell nothing about a sentence's topic
COUNTED_USES = 500  # of each word
TOPIC_WORDS, SLOT_WORDS = 8000, 4000  # the commonest, which are counted in a word's sentences and next to it
TOPIC_SHIFT, SLOT_WEIGHT = 1.0, 0.5
FITTED_WORDS = 12_000
DIMENSIONS = 192
BLOCK = 2000  # words. It is fixed, so that the order of additions does not depend on the number of threads


@dataclass(frozen=True)
class Sample:
    vocabulary: Vocabulary
    numbers: Ints  # each token's word
    offsets: Ints  # of the sentences

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.numbers, minlength=len(self.vocabulary.words)) * (self.vocabulary.shares > 0)

    @cached_property
    def _by_word(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.numbers, kind="stable").astype(np.int32)
        return order, offsets_of(self.counts) + np.count_nonzero(self.numbers == NOTHING)

    @property
    def function_words(self) -> int:
        return 1 + min(FUNCTION_WORDS, len(self.counts) // 20)

    def uses(self, words: Ints, most: int) -> tuple[Ints, Ints]:
        """The first tokens of each word, and their offsets."""
        order, starts = self._by_word
        sizes = self.counts[words].clip(0, most)
        return order[ranges(starts[words], sizes)], offsets_of(sizes)


Mapper = Callable[..., Any]  # a thread pool's `map`


def word_vectors(sample: Sample, run: Mapper) -> Floats:
    """Each word's topic words and slot words, weighted by PMI, on their main directions."""
    size, numbers, sentence = len(sample.counts), sample.numbers, owners(sample.offsets)
    topical = (numbers >= sample.function_words) & (numbers < TOPIC_WORDS)
    lengths = np.add.reduceat(topical, sample.offsets[:-1], dtype=np.int32)
    in_sentence = count_matrix(numbers[topical], offsets_of(lengths), TOPIC_WORDS)
    smoothed = np.zeros(max(size, TOPIC_WORDS))
    smoothed[:size] = sample.counts**0.75  # so that a chance meeting with a rare word counts for less
    topic_shares = np.where(np.arange(TOPIC_WORDS) >= sample.function_words, smoothed[:TOPIC_WORDS], 0)
    shift = TOPIC_SHIFT * min(1, size / TOPIC_WORDS)  # among few words, no PMI is high

    def weigh(start: int) -> Any:
        tokens, offsets = sample.uses(np.arange(start, min(start + BLOCK, size)), COUNTED_USES)
        topics = count_matrix(sentence[tokens], offsets, len(lengths)) @ in_sentence
        topics.data[topics.indices == start + owners(topics.indptr)] = 0
        views = [_by_pmi(topics, topic_shares, shift)]
        for side in (-1, 1):
            beside = numbers.take(tokens + side, mode="wrap")
            counts = count_matrix(beside * (beside < SLOT_WORDS), offsets, SLOT_WORDS)
            counts.sum_duplicates()
            views.append(_by_pmi(counts, smoothed[:SLOT_WORDS], 0) * np.float32(SLOT_WEIGHT))
        return sparse.hstack(views, format="csr")

    sample.uses(np.arange(1), 1)  # sorts the tokens before the threads ask for them
    blocks = list(run(weigh, range(0, size, BLOCK)))
    vectors = unit(_reduce(blocks, min(DIMENSIONS, max(size // 32, 8)), run))
    vectors = unit(vectors - vectors[sample.function_words - 1 : FITTED_WORDS].mean(axis=0))
    vectors[NOTHING] = 0
    return vectors


def count_matrix(columns: Ints, offsets: Ints, width: int) -> Any:
    """A CSR array with a 1 in each of these columns. Row i has those from `offsets[i]`."""
    cells = np.ones(len(columns), np.float32), columns.astype(np.int32), offsets.astype(np.int32)
    return sparse.csr_array(cells, (len(offsets) - 1, width))


def _by_pmi(counts: Any, background: Floats, shift: float) -> Any:
    """Rows of length 1. `background` is in proportion to how often each column is expected."""
    shares = np.where(background > 0, background / max(background.sum(), 1), np.inf).astype(np.float32)
    expected = np.repeat(counts.sum(axis=1).clip(1), np.diff(counts.indptr)) * shares.take(counts.indices)
    counts.data = np.log((counts.data / expected / np.float32(np.exp(shift))).clip(1))
    counts.eliminate_zeros()
    counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
    return counts


def _reduce(blocks: list[Any], dimensions: int, run: Mapper) -> Floats:
    """The rows of U·√S, by two rounds of a randomized SVD. Any basis of the main directions will do here."""
    fitted = blocks[: FITTED_WORDS // BLOCK]
    basis = np.random.default_rng(0).standard_normal((blocks[0].shape[1], dimensions + 16), np.float32)

    def times_gram(block: Any) -> Any:
        return block.T @ (block @ basis)

    for _ in range(2):
        basis = np.linalg.qr(reduce(np.add, run(times_gram, fitted)))[0]
    rows = np.vstack(list(run(lambda block: block @ basis, blocks)))
    squares, rotation = np.linalg.eigh(rows[:FITTED_WORDS].T @ rows[:FITTED_WORDS])
    return np.asarray(rows @ (rotation * squares.clip(1e-3) ** -0.25)[:, ::-1][:, :dimensions])
