"""A sample of each term's uses: the same one, whether it comes from the index or from a pass over the text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dt.lexicon.senses.vectors import Vocabulary, windows_at
from dt.lexicon.text import Passage, open_text
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Ints, offsets_of, positions
from parsers_adapters.base.indexing import pair_keys, ranges

MOST_USES = 600  # of a term
LEAST_USES = 30  # a rarer term has one sense


@dataclass(frozen=True)
class Uses:
    """Term i has the uses from `offsets[i]`, in the order of the text, which is random."""

    offsets: Ints
    sentences: Ints
    windows: Ints

    @classmethod
    def of_term(cls, model: Thesaurus, vocabulary: Vocabulary, term: str) -> Self:
        text = open_text(model)
        ids = text.containing([term], MOST_USES)
        passage = text.read(ids[ids < sampled_sentences(np.array(model.frequency(term)), len(text))])
        sentences, windows = uses_at(passage, vocabulary, passage.find(term))
        return cls.sampled(np.zeros(len(sentences), np.int32), 1, sentences, windows)

    @classmethod
    def sampled(cls, terms: Ints, count: int, sentences: Ints, windows: Ints) -> Self:
        """The first uses of each of `count` terms. Copies of a sentence count once, or they would form a sense."""
        order = np.argsort(pair_keys(terms, sentences), kind="stable")
        order = order[positions(offsets_of(np.bincount(terms, minlength=count))) < MOST_USES]
        terms, windows = terms[order], windows.take(order, axis=0)
        fresh = np.ones(len(order), bool)
        fresh[1:] = (terms[1:] != terms[:-1]) | (windows[1:] != windows[:-1]).any(axis=1)
        return cls(offsets_of(np.bincount(terms[fresh], minlength=count)), sentences[order[fresh]], windows[fresh])

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    def take(self, terms: Ints) -> "Uses":
        sizes = self.sizes[terms]
        rows = ranges(self.offsets[terms], sizes)
        return Uses(offsets_of(sizes), self.sentences[rows], self.windows.take(rows, axis=0))


def uses_at(passage: Passage, vocabulary: Vocabulary, tokens: Ints) -> tuple[Ints, Ints]:
    """These tokens' sentences and windows."""
    windows = windows_at(vocabulary.of_tokens(passage.terms), passage.offsets, tokens)
    return passage.ids[passage.sentence_of(tokens)].astype(np.int32), windows


def sampled_sentences(frequencies: Ints, sentences: int) -> Ints:
    """How many of the text's first sentences hold about MOST_USES of a term. A task can tell that on its own."""
    return np.asarray(1 + sentences * MOST_USES // frequencies.astype(np.int64).clip(1))
