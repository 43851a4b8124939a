"""A SYNTHETIC corpus, several times the size of a real one, whose vocabulary and pairs keep growing as real text's do.

usage: python bench/synthetic.py TOKENS.txt OUT_FOLDER COPIES

The first copy is the real text. In each later one, some words give way to words of similar frequency, which makes
new pairs, and some rare words to new ones, as many as Heaps' law predicts. It is good for timing, and nothing else.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import offsets_of
from parsers_adapters.base.strings import Coded, buffers, strings
from parsers_adapters.corpus.pieces import read_sentences
from parsers_adapters.corpus.settings import ReadSettings

FUNCTION_WORDS = 100  # these stay
FILES_PER_COPY = 8
SWAPPED = 0.4  # then ten copies of 100K sentences have about as many distinct pairs as 1M real ones

source, folder, copies = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
batches = list(read_sentences([source], ReadSettings(tokenizer="whitespace")))
tokens = Coded.concat([batch.forms for batch in batches])
offsets = offsets_of(np.concatenate([np.diff(batch.offsets) for batch in batches]))
counts = np.bincount(tokens.codes)
order = np.argsort(-counts, kind="stable")
words, ranks = tokens.values.take(order), np.argsort(order)[tokens.codes]
heaps = np.log10(len(words) / len(np.unique(ranks[: len(ranks) // 10])))
singletons = np.flatnonzero(counts[tokens.codes] == 1)

folder.mkdir(parents=True, exist_ok=True)
for copy in range(copies):
    rng, codes, vocabulary = np.random.default_rng(copy), ranks.copy(), words
    if copy:
        swapped = np.flatnonzero((ranks >= FUNCTION_WORDS) & (rng.random(len(ranks)) < SWAPPED))
        codes[swapped] = np.minimum(ranks[swapped] * rng.lognormal(0, 0.3, len(swapped)), len(words) - 1)
        new = rng.choice(singletons, int(len(words) * ((copy + 1) ** heaps - copy**heaps)), replace=False)
        codes[new] = len(words) + np.arange(len(new))
        vocabulary = pa.concat_arrays(
            [words, strings([f"{word}q{copy}" for word in words.take(ranks[new]).to_pylist()])]
        )
    space, newline, nothing = strings([" ", "\n", ""])
    lines = pc.binary_join(pa.LargeListArray.from_arrays(offsets, vocabulary.take(codes)), space)
    data, ends = buffers(pc.binary_join_element_wise(lines, nothing, newline))
    cuts = ends[np.linspace(0, len(lines), FILES_PER_COPY + 1).astype(int)]
    for number, (start, end) in enumerate(pairwise(cuts)):
        with pa.output_stream(folder / f"synthetic-{copy:03}-{number}.txt.zst", "zstd") as file:
            file.write(data[start:end])
print(f"{copies * (len(offsets) - 1):,} synthetic sentences; the vocabulary grows with the power {heaps:.2f}")
