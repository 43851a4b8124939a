"""A number that identifies a text, so that `merge` can tell when it would count one twice."""

import numpy as np

from parsers_adapters.arrays import Bytes, Ints
from parsers_adapters.native import native
from parsers_adapters.sentences import Pairs, Sentences
from parsers_adapters.strings import Coded, buffers

MODULUS = 1 << 64


def fingerprint(batch: Sentences | Pairs) -> int:
    """A sum over sentences, so their order does not matter. Nor does how a parser split them into tokens."""
    if isinstance(batch, Sentences):
        return int(_hashes(batch.forms, batch.offsets).sum())
    rows = np.arange(len(batch) + 1)
    terms, features = _hashes(batch.terms, rows), _hashes(batch.features, rows)
    return int(((terms | 1) * (features >> 1) * batch.counts.astype(np.uint64)).sum())


def _hashes(words: Coded, offsets: Ints) -> Ints:
    hashes, scratch = np.empty(len(offsets) - 1, np.uint64), np.empty((len(words.values), 2), np.uint64)
    _hash_sentences(*buffers(words.values), words.codes, offsets, scratch, hashes)
    return hashes


@native
def _hash_sentences(data: Bytes, starts: Ints, codes: Ints, offsets: Ints, words: Ints, hashes: Ints) -> None:
    """A polynomial over each sentence's bytes, put together from those of its words."""
    base = np.uint64(0x9E3779B97F4A7C15)
    for word in range(len(words)):
        value, power = np.uint64(0), np.uint64(1)
        for at in range(starts[word], starts[word + 1]):
            value, power = value * base + data[at], power * base
        words[word, 0], words[word, 1] = value, power
    for sentence in range(len(hashes)):
        value = np.uint64(0)
        for token in range(offsets[sentence], offsets[sentence + 1]):
            value = value * words[codes[token], 1] + words[codes[token], 0]
        value = (value ^ (value >> np.uint64(31))) * base
        hashes[sentence] = value ^ (value >> np.uint64(29))
