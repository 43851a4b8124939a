"""Estimates of how often a word has no dependent on a side, from the runs of words that sentences can do without.

A run is reducible if its sentence without it is another sentence of the corpus. Only word forms are compared, so the
corpus needs no tags: just the few sentences that hold such a run are tagged.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsers_adapters.base.arrays import Bools, Floats, Ints, owners, positions, run_starts
from parsers_adapters.base.hashing import mixed, sentence_hashes
from parsers_adapters.base.strings import Coded, having
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.parsers.base import Corpus
from parsers_adapters.parsers.sampling import sample
from parsers_adapters.parsers.splitting import WORD
from parsers_adapters.parsers.tagged import kept_offsets, known_tags, numbered, tags_of

MEAN_STOP = 2 / 3  # a tree of n words stops 2n times and continues about n times
LONGEST_RUN = 3
FEWEST_RUNS = 50  # with fewer, a tag's estimate is mostly chance
# Past these limits a random share stands for all, which bounds memory and tagging, and favours no tag.
MOST_KNOWN = 10_000_000  # sentences that a shortened one is looked up among
MOST_REDUCIBLE = 20_000  # sentences whose runs are counted
BASE = 0x9E3779B97F4A7C15  # of the hashes; odd, so it has an inverse modulo 2**64


@dataclass(frozen=True)
class WholeCorpus:
    """All the text, of which a parser trains on a sample."""

    sentences: Corpus
    tag: Callable[[Sentences], Sentences] = lambda tagged: tagged


class Evidence(NamedTuple):
    sentences: int  # that were searched
    words: int
    edges: Ints  # a row for each reducible run: the tags of its first and last word


def search(corpus: WholeCorpus, names: list[str], shortest: int) -> Evidence:
    """The reducible runs in sentences of at least `shortest` words, in two passes. A repeated sentence counts once."""
    known = Known(corpus.sentences(), max(shortest - LONGEST_RUN, 1))

    def reducible() -> Iterator[Sentences]:
        for batch in corpus.sentences():
            holders = owners(batch.offsets)[known.runs_in(batch, shortest)[:, 0]]
            if len(holders):
                yield batch.select(np.isin(np.arange(len(batch)), holders))

    edges = np.empty((0, 2), np.int64)
    for batch in sample(reducible(), MOST_REDUCIBLE, seed=0):
        tags = known_tags(corpus.tag(batch), names)
        edges = np.concatenate([edges, tags[known.runs_in(batch, shortest)]])
    return Evidence(known.sentences, known.words, edges[(edges >= 0).all(1)])


def tag_shares(corpus: Corpus, names: list[str]) -> Floats:
    """Each tag's share of the words. A sample tells that well enough."""
    counts = np.zeros(len(names))
    for batch in corpus():
        tags = numbered(tags_of(batch), names)
        counts += np.bincount(tags[tags >= 0], minlength=len(names))
    return np.asarray(counts / counts.sum())


def stop_estimates(found: Evidence, shares: Floats) -> Floats:
    """[side, tag]. A run's first word has no dependent to its left, and its last none to its right."""
    from scipy.optimize import brentq  # slow to import, and parsing does without

    counts = np.array([np.bincount(tags, minlength=len(shares)) for tags in found.edges.T])
    scores = (counts + len(found.edges) / found.words) / shares

    def estimates(log_scale: float) -> Floats:
        return np.asarray(scores / (scores + np.exp(log_scale)))

    return estimates(brentq(lambda x: np.average(estimates(x).mean(0), weights=shares) - MEAN_STOP, -100, 100))


class Known:
    """The hashes of a corpus's sentences of at least `shortest` words."""

    def __init__(self, batches: Iterator[Sentences], shortest: int) -> None:
        self.sentences = self.words = 0
        kept: list[Ints] = [np.empty(0, np.uint64)]
        for batch in batches:
            hashed = Hashed(batch)
            self.sentences += len(batch)
            self.words += len(hashed.tokens)
            kept.append(hashed.whole()[np.diff(hashed.offsets) >= shortest])
            if sum(map(len, kept)) > 2 * MOST_KNOWN:
                kept = [_lowest(kept)]
        self._hashes = _lowest(kept)
        # Nearly every look-up fails, and one glance at this table tells so far sooner than a binary search.
        self._marks = np.zeros(8 << len(self._hashes).bit_length(), bool)
        self._marks[self._slots(self._hashes)] = True

    def runs_in(self, batch: Sentences, shortest: int) -> Ints:
        """A row for each reducible run: its first and last token."""
        hashed, runs = Hashed(batch), []
        lengths = np.diff(hashed.offsets)
        words_left = np.repeat(np.where(lengths >= shortest, lengths, 0), lengths) - positions(hashed.offsets)
        for size in range(1, LONGEST_RUN + 1):
            firsts = self._find(hashed.without(size))
            firsts = firsts[words_left[firsts] >= size]
            runs.append(hashed.tokens[np.column_stack([firsts, firsts + size - 1])])
        return np.concatenate(runs)

    def _find(self, hashes: Ints) -> Ints:
        """The indices of those that are known."""
        likely = np.flatnonzero(self._marks.take(self._slots(hashes)))
        places = np.searchsorted(self._hashes, hashes[likely])
        equal: Bools = self._hashes.take(places, mode="clip") == hashes[likely]
        return likely[equal]

    def _slots(self, hashes: Ints) -> Ints:
        return hashes.view(np.int64) & len(self._marks) - 1


def _lowest(hashes: list[Ints]) -> Ints:
    """The distinct ones, sorted. `np.unique` takes far more time and memory."""
    joined = np.concatenate(hashes)
    joined.sort()
    return joined[run_starts(joined)][:MOST_KNOWN].copy()


class Hashed:
    """A batch's words, without punctuation. A sentence's hash is the sum of each word's hash × BASE ** its place."""

    def __init__(self, batch: Sentences) -> None:
        is_word, forms = having(batch.forms, WORD), batch.forms.values
        self.tokens, self.offsets = np.flatnonzero(is_word), kept_offsets(batch.offsets, is_word)
        by_form = mixed(sentence_hashes(Coded.each(forms), np.arange(len(forms) + 1)), 0)
        places = positions(self.offsets)
        powers = np.cumprod(np.full(places.max(initial=0) + 1, BASE, np.uint64))
        self._sums = np.zeros(len(places) + 1, np.uint64)  # of all words before each one
        np.cumsum(by_form[batch.forms.codes[is_word]] * powers[places], out=self._sums[1:])

    def whole(self) -> Ints:
        return np.diff(self._sums[self.offsets])

    def without(self, size: int) -> Ints:
        """For each word, its sentence's hash without so many words from there on, if it has them."""
        lengths, bounds = np.diff(self.offsets), self._sums[self.offsets]
        before = self._sums[:-1] - np.repeat(bounds[:-1], lengths)
        after = np.repeat(bounds[1:], lengths) - np.roll(self._sums, -size)[:-1]
        return before + after * np.uint64(pow(BASE, -size, 2**64))  # the later words move forward
