"""The step that learns a model's context vectors from a sample of its text, which the constants here bound.

Words first get vectors from what they occur with. A discriminant analysis then finds the mix of those, over a use's
sentence and slots, in which the uses of one word lie close together and those of different words far apart.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import linalg, sparse

from dt.engines import Engine
from dt.engines.job import Job
from dt.engines.resources import cores
from dt.lexicon.frequencies import frequent_terms, token_count
from dt.lexicon.senses.vectors import (
    LENGTH,
    NOTHING,
    REACH,
    SLOT_COLUMNS,
    SLOTS,
    TABLE,
    ContextVectors,
    Vocabulary,
    directions,
    unit,
    windows_at,
)
from dt.lexicon.text import TextPart, open_text
from dt.models.thesaurus import Thesaurus
from dt.store.manifest import Manifest
from parsers_adapters.base.arrays import Floats, Ints, offsets_of, owners
from parsers_adapters.base.indexing import ranges
from parsers_adapters.base.strings import matches, strings
from parsers_adapters.terms import punctuation_pattern

SAMPLE_FILES = 48  # of the text: about 30M tokens
WORDS, LEAST_FREQUENCY = 40_000, 3
FUNCTION_WORDS = 100  # the commonest, which tell nothing about a sentence's topic
COUNTED_USES = 500  # of each word
TOPIC_WORDS, SLOT_WORDS = 8000, 4000  # the commonest, which are counted in a word's sentences and next to it
TOPIC_SHIFT, SLOT_WEIGHT = 1.0, 0.5
FITTED_WORDS = 12_000
WORD_DIMENSIONS, SLOT_DIMENSIONS, DIMENSIONS = 192, 96, 128
TRAINING_WORDS, TRAINING_USES = 3000, 40
TRAINING_BLOCK = 200 * TRAINING_USES
SHRINKAGE, SLOT_SCALE = 0.05, 0.3
GRAMMAR_WEIGHT = 0.4  # of a function word before a term: `to` or `will` shows a verb's form, and not its sense
BLOCK = 2000  # words. It is fixed, so that the order of additions does not depend on the number of threads


def store_context_vectors(job: Job, model: Thesaurus) -> Manifest:
    """The step: write the table `context_vectors` to the job's draft, and return the model's manifest with it."""

    def run() -> int:
        vectors = learn_vectors(model, job.engine)
        vectors.write(job.draft.file(TABLE))
        return len(vectors.profiles)

    return model.manifest | Manifest(rows=model.manifest["rows"] | {TABLE: job.draft.once("context vectors", run)})


def learn_vectors(model: Thesaurus, engine: Engine) -> ContextVectors:
    from threadpoolctl import threadpool_limits  # only the driver needs it

    common = frequent_terms(model.table("terms"), LEAST_FREQUENCY, WORDS)
    words = pa.concat_arrays([strings([""]), common.terms])
    vocabulary = Vocabulary(words, np.append(0, common.counts / token_count(model.manifest)))
    read = engine.map("sample text", partial(_numbered, vocabulary), open_text(model).parts()[:SAMPLE_FILES])
    numbers, lengths = map(np.concatenate, zip(*read, strict=True))
    sample = Sample(vocabulary, numbers, offsets_of(lengths))
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(cores()) as pool:  # BLAS rounds by its number of threads
        places, profiles = _discriminate(sample, _word_vectors(sample, pool.map), pool.map)
    profiles[matches(words, punctuation_pattern(model.settings["pos"]))] = 0
    scale = LENGTH / max(float(np.quantile(np.abs(places[:BLOCK]), 0.9999)), 1e-9)
    places = np.rint(places * scale).clip(-LENGTH, LENGTH)
    return ContextVectors(vocabulary, places.astype(np.int8), directions(profiles).astype(np.int8))


def _numbered(vocabulary: Vocabulary, part: TextPart) -> tuple[Ints, Ints]:
    passage = part.read()
    return vocabulary.of_tokens(passage.terms), np.diff(passage.offsets).astype(np.int32)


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


def _word_vectors(sample: Sample, run: Mapper) -> Floats:
    """Each word's topic words and slot words, weighted by PMI, on their main directions."""
    size, numbers, sentence = len(sample.counts), sample.numbers, owners(sample.offsets)
    topical = (numbers >= sample.function_words) & (numbers < TOPIC_WORDS)
    lengths = np.add.reduceat(topical, sample.offsets[:-1], dtype=np.int32)
    in_sentence = _counts(numbers[topical], offsets_of(lengths), TOPIC_WORDS)
    smoothed = np.zeros(max(size, TOPIC_WORDS))
    smoothed[:size] = sample.counts**0.75  # so that a chance meeting with a rare word counts for less
    topic_shares = np.where(np.arange(TOPIC_WORDS) >= sample.function_words, smoothed[:TOPIC_WORDS], 0)
    shift = TOPIC_SHIFT * min(1, size / TOPIC_WORDS)  # among few words, no PMI is high

    def weigh(start: int) -> Any:
        tokens, offsets = sample.uses(np.arange(start, min(start + BLOCK, size)), COUNTED_USES)
        topics = _counts(sentence[tokens], offsets, len(lengths)) @ in_sentence
        topics.data[topics.indices == start + owners(topics.indptr)] = 0
        views = [_by_pmi(topics, topic_shares, shift)]
        for side in (-1, 1):
            beside = numbers.take(tokens + side, mode="wrap")
            counts = _counts(beside * (beside < SLOT_WORDS), offsets, SLOT_WORDS)
            counts.sum_duplicates()
            views.append(_by_pmi(counts, smoothed[:SLOT_WORDS], 0) * np.float32(SLOT_WEIGHT))
        return sparse.hstack(views, format="csr")

    sample.uses(np.arange(1), 1)  # sorts the tokens before the threads ask for them
    blocks = list(run(weigh, range(0, size, BLOCK)))
    vectors = unit(_reduce(blocks, min(WORD_DIMENSIONS, max(size // 32, 8)), run))
    vectors = unit(vectors - vectors[sample.function_words - 1 : FITTED_WORDS].mean(axis=0))
    vectors[NOTHING] = 0
    return vectors


def _counts(columns: Ints, offsets: Ints, width: int) -> Any:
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


def _discriminate(sample: Sample, vectors: Floats, run: Mapper) -> tuple[Floats, Floats]:
    """Each word's vectors for its places in a window, and the direction in which its own uses are expected."""
    size, beside = len(vectors), SLOT_SCALE * vectors[:, :SLOT_DIMENSIONS]
    enough = np.flatnonzero(sample.counts >= TRAINING_USES)
    enough = enough[min(3 * sample.function_words, len(enough) // 5) :][: 4 * TRAINING_WORDS]
    if len(enough) < 3:  # too little text, so that all uses look alike
        return np.zeros((size, 1 + len(SLOTS), 1), np.float32), np.zeros((size, 1), np.float32)
    words = enough[:: math.ceil(len(enough) / TRAINING_WORDS)]
    windows = windows_at(sample.numbers, sample.offsets, sample.uses(words, TRAINING_USES)[0])

    def moments(start: int) -> tuple[Floats, Floats]:
        own = windows[start : start + TRAINING_BLOCK]
        weights = _counts(own.ravel(), np.arange(len(own) + 1) * own.shape[1], size)
        weights.data = sample.vocabulary.weights(own).ravel()
        weights.eliminate_zeros()
        uses = np.hstack([weights @ vectors, beside[own[:, SLOT_COLUMNS]].reshape(len(own), -1)])
        return uses.reshape(-1, TRAINING_USES, uses.shape[1]).mean(axis=1), uses.T @ uses

    found, squares = zip(*run(moments, range(0, len(windows), TRAINING_BLOCK)), strict=True)
    means = np.vstack(found).astype(np.float64)
    within = (sum(squares) / TRAINING_USES - means.T @ means) / len(words)
    axes = _axes(np.cov(means.T) - within / (TRAINING_USES - 1), within)[:, : min(DIMENSIONS, vectors.shape[1])]

    for_anywhere, for_slots = np.split(axes, [vectors.shape[1]])
    places = np.stack([vectors @ for_anywhere, *(beside @ own for own in np.split(for_slots, len(SLOTS)))], axis=1)
    for place, slot in enumerate(SLOTS, 1):
        own, shares = places[:, place], np.bincount(windows[:, REACH + slot], minlength=size) / len(windows)
        own -= shares.astype(np.float32) @ own
        own[: sample.function_words] *= GRAMMAR_WEIGHT if slot < 0 else 1
        own -= shares.astype(np.float32) @ own
    places[:, -1] -= means.mean(axis=0)[: len(for_anywhere)] @ for_anywhere  # every use has this slot

    known = vectors[words].astype(np.float64)
    ridge = known.T @ known + 0.1 * np.eye(known.shape[1])
    expected = np.linalg.solve(ridge, known.T @ ((means - means.mean(axis=0)) @ axes))
    return places, vectors @ expected.astype(np.float32)


def _axes(between: Floats, within: Floats) -> Floats:
    """The directions in which words differ most beside how much one word's uses do. The best count a little more."""
    ratios, axes = linalg.eigh(between, within + (SHRINKAGE * within.diagonal().mean() + 1e-9) * np.eye(len(within)))
    return np.asarray((axes * ratios.clip(0) ** 0.1)[:, ::-1], np.float32)
