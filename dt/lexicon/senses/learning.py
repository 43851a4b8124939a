"""The step that learns a model's context vectors from a sample of its text, which the constants here bound.

Words first get `word_vectors`. A discriminant analysis then finds the mix of those, over a use's
sentence and slots, in which the uses of one word lie close together and those of different words far apart.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import linalg

from dt.engines import Engine
from dt.engines.job import Job
from dt.engines.resources import cores
from dt.lexicon.frequencies import frequent_terms, token_count
from dt.lexicon.senses.vectors import (
    LENGTH,
    REACH,
    SLOT_COLUMNS,
    SLOTS,
    TABLE,
    ContextVectors,
    Vocabulary,
    directions,
    windows_at,
)
from dt.lexicon.senses.word_vectors import BLOCK, Mapper, Sample, count_matrix, word_vectors
from dt.lexicon.text import TextPart, open_text
from dt.models.thesaurus import Thesaurus
from dt.store.manifest import Manifest
from parsers_adapters.base.arrays import Floats, Ints, offsets_of
from parsers_adapters.base.strings import matches, strings
from parsers_adapters.terms import punctuation_pattern

SAMPLE_FILES = 48  # of the text: about 30M tokens
WORDS, LEAST_FREQUENCY = 40_000, 3
SLOT_DIMENSIONS, DIMENSIONS = 96, 128
TRAINING_WORDS, TRAINING_USES = 3000, 40
TRAINING_BLOCK = 200 * TRAINING_USES
SHRINKAGE, SLOT_SCALE = 0.05, 0.3
GRAMMAR_WEIGHT = 0.4  # of a function word before a term: `to` or `will` shows a verb's form, and not its sense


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
        places, profiles = _discriminate(sample, word_vectors(sample, pool.map), pool.map)
    profiles[matches(words, punctuation_pattern(model.settings["pos"]))] = 0
    scale = LENGTH / max(float(np.quantile(np.abs(places[:BLOCK]), 0.9999)), 1e-9)
    places = np.rint(places * scale).clip(-LENGTH, LENGTH)
    return ContextVectors(vocabulary, places.astype(np.int8), directions(profiles).astype(np.int8))


def _numbered(vocabulary: Vocabulary, part: TextPart) -> tuple[Ints, Ints]:
    passage = part.read()
    return vocabulary.of_tokens(passage.terms), np.diff(passage.offsets).astype(np.int32)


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
        weights = count_matrix(own.ravel(), np.arange(len(own) + 1) * own.shape[1], size)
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
