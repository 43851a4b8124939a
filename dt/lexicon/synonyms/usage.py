"""What the text says of a pair: whether one word fits the other's contexts, and how the two meet."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dt.engines.resources import cores
from dt.lexicon.synonyms.corpus import MOST_THREADS, Corpus
from dt.lexicon.synonyms.language import CUES, Language
from dt.lexicon.synonyms.vocabulary import UNKNOWN, Vocabulary
from parsers_adapters.base.arrays import Floats, Ints, offsets_of, owners
from parsers_adapters.base.indexing import pair_keys, ranges

SAMPLE = 300  # uses of a word that show its contexts
MOST_MEETINGS = 800  # uses of the rarer word around which the other is sought
NEAR = 4  # tokens
CHUNK_PAIRS = 8192
TOKEN_BITS = 0xFFFFFFFF  # in the key of a word and a token


class Spans(NamedTuple):
    """Uses of words. A phrase that the model lacks is several tokens long."""

    word: Ints
    first: Ints
    last: Ints


class Meetings(NamedTuple):
    """For each pair, out of the `searched` uses of its rarer word."""

    searched: Ints
    sentence: Ints  # with the other word in the same sentence
    near: Ints
    parallel: Ints  # with both before or after the same word, as in `hot water and cold water`
    example: Ints  # a token of the rarer word, if possible in a sentence with both; -1 if there is none


class Usage:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, phrases: Spans) -> None:
        self.corpus, self.vocabulary, self.size = corpus, vocabulary, len(vocabulary)
        words = corpus.words
        self._places = np.sort(pair_keys(words, np.arange(len(words), dtype=np.int32)))  # by word, then by token
        self._starts = np.searchsorted(self._places, pair_keys(np.arange(self.size + 1), np.zeros(1, int)))
        self.counts = np.diff(self._starts)
        self._sentence = owners(corpus.offsets)
        word, tokens = self._first_uses(np.arange(self.size), SAMPLE)
        self._phrases = phrases
        sample = Spans(np.append(word, phrases.word), np.append(tokens, phrases.first), np.append(tokens, phrases.last))
        self.sampled = np.bincount(sample.word, minlength=self.size)
        self.left = self._beside(sample.word, sample.first, -1)
        self.right = self._beside(sample.word, sample.last, 1)

    def _first_uses(self, words: Ints, most: int) -> tuple[Ints, Ints]:
        """For each use, its place in `words` and its token. The text is in random order, so these are a sample."""
        sizes = self.counts[words].clip(0, most)
        return owners(offsets_of(sizes)), self._places[ranges(self._starts[words], sizes)] & TOKEN_BITS

    def _word_at(self, tokens: Ints, step: int) -> Ints:
        """The word so many tokens on, within the sentence."""
        within = self._sentence.take(tokens + step, mode="clip") == self._sentence[tokens]
        return np.where(within, self.corpus.words.take(tokens + step, mode="clip"), UNKNOWN)

    def _beside(self, word: Ints, tokens: Ints, step: int) -> sparse.csr_array:
        """How often each word has each other one at this distance."""
        others = self._word_at(tokens, step)
        known = others != UNKNOWN
        ones = np.ones(known.sum(), np.float32)
        return sparse.csr_array((ones, (word[known], others[known])), (self.size, self.size))

    def fit(self, side: sparse.csr_array, common: Ints, rare: Ints) -> Floats:
        """How much likelier the rarer word's neighboring words are beside the commoner one than anywhere, in logs."""
        lifts = side.copy()
        chance = self.counts.clip(1)[side.indices] / len(self.corpus.words)
        lifts.data = np.log1p(side.data / (self.sampled[owners(side.indptr)] * chance)).astype(np.float32)
        return np.asarray(row_products(lifts, common, side, rare) / self.sampled[rare].clip(1))

    def cue_shares(self, language: Language) -> dict[str, Floats]:
        """How often each word follows the words that announce a noun, a verb and so on."""
        shares = {}
        for name in CUES if language.cues else ():
            cues = np.zeros(self.size, np.float32)
            cues[self.vocabulary.numbers_of(language.cues[name])] = 1
            shares[name] = np.sqrt(self.left @ cues / self.sampled.clip(1))
        return shares

    def meetings(self, common: Ints, rare: Ints) -> Meetings:
        chunks = len(rare) // CHUNK_PAIRS + 1
        with ThreadPoolExecutor(min(cores(), MOST_THREADS)) as pool:
            found = list(pool.map(self._meet, np.array_split(common, chunks), np.array_split(rare, chunks)))
        return Meetings(*map(np.concatenate, zip(*found, strict=True)))

    def _meet(self, common: Ints, rare: Ints) -> Meetings:
        pair, tokens = self._first_uses(rare, MOST_MEETINGS)
        example = np.full(len(rare), -1)
        example[pair[::-1]] = tokens[::-1]
        wanted = pair_keys(common[pair], tokens)
        after = np.searchsorted(self._places, wanted)
        back, ahead = (self._places.take(at, mode="clip") - wanted for at in (after - 1, after))
        gaps = np.where(np.abs(back) < np.abs(ahead), back, ahead)  # to the nearest use of the other word
        close = np.flatnonzero(np.abs(gaps) < 200)
        close = close[self._sentence[tokens[close]] == self._sentence[tokens[close] + gaps[close]]]
        pair, tokens, gaps = pair[close], tokens[close], gaps[close]
        example[pair[::-1]] = tokens[::-1]
        parallel = np.zeros(len(pair), bool)
        for step in (-1, 1):
            beside = self._word_at(tokens, step)
            parallel |= (beside == self._word_at(tokens + gaps, step)) & (self.counts[beside] < len(self._places) / 500)
        count = partial(np.bincount, minlength=len(rare))
        searched = self.counts[rare].clip(0, MOST_MEETINGS)
        return Meetings(searched, count(pair), count(pair[np.abs(gaps) <= NEAR]), count(pair[parallel]), example)

    def first_tokens(self) -> Ints:
        """Of each word and phrase, or -1."""
        tokens = np.where(self.counts > 0, self._places.take(self._starts[:-1], mode="clip") & TOKEN_BITS, -1)
        tokens[self._phrases.word[::-1]] = self._phrases.first[::-1]
        return tokens


def text_measures(usage: Usage, meetings: Meetings, first: Ints, second: Ints) -> dict[str, Floats]:
    """`first` is the commoner word of each pair."""
    left, right = (usage.fit(side, first, second) for side in (usage.left, usage.right))
    expected = meetings.searched * usage.counts[first] / (len(usage.corpus.offsets) - 1)
    return {
        "fit": np.log1p(left + right),
        "fit back": np.log1p(usage.fit(usage.left, second, first) + usage.fit(usage.right, second, first)),
        "worse fit": np.log1p(np.minimum(left, right)),
        "together": rate(meetings.sentence, meetings.searched),
        "together over chance": np.log((meetings.sentence + 0.5) / (expected + 0.5)),
        "near": rate(meetings.near, meetings.searched),
        "parallel": rate(meetings.parallel, meetings.searched),
    }


def rate(times: Ints | Floats, uses: Ints | Floats) -> Floats:
    """0 for never, and logarithmic from about once in 500 uses."""
    return np.asarray(np.log1p(500 * times / (uses + 20)))


def row_products(left: sparse.csr_array, first: Ints, right: sparse.csr_array, second: Ints) -> Floats:
    products = np.zeros(len(first))
    for start in range(0, len(first), CHUNK_PAIRS):
        rows = slice(start, start + CHUNK_PAIRS)
        products[rows] = left[first[rows]].multiply(right[second[rows]]).sum(axis=1)
    return products
