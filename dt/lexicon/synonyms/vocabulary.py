"""A model's words as a search engine sees them: without tags, and in any letter case."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from dt.models import Model
from parsers_adapters.base.arrays import Ints
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Strings, strings
from parsers_adapters.terms import caseless, word_of

MOST_TERMS = 250_000
UNKNOWN = -1  # the number of any other word


def key_of(word: str) -> str:
    return caseless(word).replace("’", "'")


class Vocabulary:
    """Words are numbered. Each list and array has an item for each word."""

    def __init__(self, model: Model) -> None:
        frequencies = model.frequencies()
        self.counted = bool(frequencies)
        terms = _commonest(frequencies) if frequencies else list(model.terms())[:MOST_TERMS]
        tagged = model.tagging
        self.keys: list[str] = []  # in lower case
        self.written: list[str] = []  # the commonest spelling
        self.terms: list[str] = []  # the model's commonest term, for the words that have one
        self.numbers: dict[str, int] = {}  # by key
        self._term_numbers: dict[str, int] = {}
        capitals = []
        for term in terms:
            word = word_of(term, tagged)
            key = key_of(word)
            number = self._term_numbers[term] = self.numbers.setdefault(key, len(self.keys))
            capitals.append(not word.islower())
            if number == len(self.keys):
                self.keys.append(key)
                self.written.append(word)
                self.terms.append(term)
        owners = np.fromiter(self._term_numbers.values(), int)
        counts = np.array([frequencies.get(term, 1) for term in terms], float)
        self.counts = np.bincount(owners, counts)
        self.capitals = np.bincount(owners, counts * capitals) / self.counts.clip(1)  # the share of its uses

    def __len__(self) -> int:
        return len(self.keys)

    def add(self, words: Sequence[str], counts: Iterable[int]) -> Ints:
        """The numbers of phrases that were found in the text. Those that the model lacks become new words."""
        new_counts, first_new = [], len(self)
        for word, count in zip(words, counts, strict=True):
            if self.numbers.setdefault(key_of(word), len(self)) == len(self):
                self.keys.append(key_of(word))
                self.written.append(word)
                new_counts.append(count)
        self.counts = np.append(self.counts, new_counts)
        self.capitals = np.append(self.capitals, [not word.islower() for word in self.written[first_new:]])
        return np.array([self.numbers[key_of(word)] for word in words], int)

    def of_terms(self, terms: Strings) -> Ints:
        """The number of each term's word, or UNKNOWN."""
        numbers = np.array([*self._term_numbers.values(), UNKNOWN], np.int32)
        return numbers[places(terms, strings(list(self._term_numbers)))]

    def numbers_of(self, keys: Iterable[str]) -> list[int]:
        return [self.numbers[key] for key in sorted(keys) if key in self.numbers]


def _commonest(frequencies: Mapping[str, int]) -> list[str]:
    """The commonest first. Terms of one frequency are all kept or all left out."""
    counts = np.fromiter(frequencies.values(), int)
    too_rare = np.sort(counts)[-MOST_TERMS - 1] if len(counts) > MOST_TERMS else 0
    terms = sorted(term for term, count in frequencies.items() if count > too_rare)
    return sorted(terms, key=frequencies.__getitem__, reverse=True)
