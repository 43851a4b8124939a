"""The pairs that are worth judging, each with the route by which it came, and all that was measured of them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dt.lexicon.synonyms import variants
from dt.lexicon.synonyms.abbreviations import CONTRACTION, INITIALS, TRUNCATION, initials_of, shortening
from dt.lexicon.synonyms.corpus import Corpus
from dt.lexicon.synonyms.language import Language
from dt.lexicon.synonyms.nearness import Lists, places_in
from dt.lexicon.synonyms.usage import Spans
from dt.lexicon.synonyms.vocabulary import Vocabulary, key_of
from dt.models import Model
from dt.models.forms import Forms
from parsers_adapters.base.arrays import Bools, Ints
from parsers_adapters.base.indexing import pair_keys

JOINED, SPACED, RESPELLED, SLIP, DEFINED = "joined", "spaced", "respelled", "slip", "defined"
FORM, CONTRARY, NEIGHBORS = "form", "contrary", "neighbors"
CLOSE = 10  # two words are a pair if each has the other among so many first neighbors


@dataclass(frozen=True)
class Candidates:
    first: Ints  # the commoner word
    second: Ints
    routes: NDArray[np.str_]
    mutual: Bools  # each is among the other's first neighbors
    phrases: Spans  # the uses of words that were added to the vocabulary
    definitions: dict[tuple[int, int], list[int]]  # the sentences that define a short form as a long one


class Proposals:
    """Collects pairs. Of two routes to a pair, the earlier counts."""

    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        self.vocabulary, self.language = vocabulary, language
        self.routes: dict[tuple[int, int], str] = {}
        self.phrases = Spans(*np.empty((3, 0), int))
        self.definitions: dict[tuple[int, int], list[int]] = {}

    def add(self, a: int, b: int, route: str) -> None:
        if a != b:
            self.routes.setdefault((min(a, b), max(a, b)), route)

    def from_spelling(self) -> None:
        for a, b, by_rule in variants.respellings(self.vocabulary, self.language):
            self.add(a, b, RESPELLED if by_rule else JOINED)

    def from_slips(self) -> None:
        keys, language = self.vocabulary.keys, self.language
        for a, b in variants.slips(self.vocabulary):
            if not (language.are_forms(keys[a], keys[b]) or language.are_contrary(keys[a], keys[b])):
                self.add(a, b, SLIP)

    def from_compounds(self, corpus: Corpus) -> None:
        """Words that the text also has with a space in them."""
        whole, heads, tails = np.array(list(variants.compounds(self.vocabulary, self.language)), int).reshape(-1, 3).T
        order = np.argsort(pair_keys(heads, tails))
        is_head, is_tail = np.zeros((2, len(self.vocabulary) + 1), bool)
        is_head[heads] = is_tail[tails] = True
        tokens = np.flatnonzero(is_head[corpus.words[:-1]] & is_tail[corpus.words[1:]])
        places = places_in(pair_keys(heads, tails)[order], pair_keys(corpus.words[tokens], corpus.words[tokens + 1]))
        tokens = tokens[places >= 0]
        found, uses, counts = np.unique(order[places[places >= 0]], return_inverse=True, return_counts=True)
        written = []
        for word, head, tail in zip(whole[found], heads[found], tails[found], strict=True):
            written.append(f"{self.vocabulary.keys[head]} {self.vocabulary.keys[tail]}")
            if self.vocabulary.written[word].istitle():
                written[-1] = written[-1].title()
        numbers = self.vocabulary.add(written, counts)
        self.phrases = Spans(numbers[uses], tokens, tokens + 1)
        for a, b in zip(whole[found].tolist(), numbers.tolist(), strict=True):
            self.add(a, b, SPACED)

    def from_definitions(self, corpus: Corpus) -> None:
        known = [found for found in corpus.definitions if key_of(found.short) in self.vocabulary.numbers]
        counts = Counter(key_of(found.long) for found in known)
        longs = self.vocabulary.add([found.long for found in known], [counts[key_of(found.long)] for found in known])
        for found, long in zip(known, longs.tolist(), strict=True):
            short = self.vocabulary.numbers[key_of(found.short)]
            self.definitions.setdefault((short, long), []).append(found.sentence)
            self.add(short, long, DEFINED)

    def from_initials(self) -> None:
        """The model's phrases whose initials are a word in capitals."""
        vocabulary = self.vocabulary
        for long, phrase in enumerate(vocabulary.keys[: len(vocabulary.terms)]):
            if " " in phrase and len(initials := initials_of(phrase, self.language)) > 2:
                short = vocabulary.numbers.get(initials)
                if short is not None and vocabulary.written[short].isupper():
                    self.add(short, long, INITIALS)

    def from_neighbors(self, lists: Lists, forms: Forms) -> None:
        keys = self.vocabulary.keys
        mutual = (lists.rank <= CLOSE) & (lists.rank_of(lists.neighbor, lists.word) <= CLOSE)
        # A short form needs a place in only one list. It starts as its long form does.
        letters = np.array([ord(key[0]) for key in keys])
        wanted = np.where(mutual, lists.word < lists.neighbor, letters[lists.word] == letters[lists.neighbor])
        words, neighbors = lists.word[wanted].tolist(), lists.neighbor[wanted].tolist()
        for a, b, is_mutual in zip(words, neighbors, mutual[wanted].tolist(), strict=True):
            short, long = sorted((keys[a], keys[b]), key=len)
            if not (is_mutual or shortening(short, long, self.language)):
                continue
            route = self._route(short, long)
            if not self.language.patterns and forms.same_word(self.vocabulary.terms[a], self.vocabulary.terms[b]):
                route = FORM  # without a stemmer, the model must tell, which takes longer
            if is_mutual or route in (INITIALS, TRUNCATION, CONTRACTION):
                self.add(a, b, route)

    def _route(self, short: str, long: str) -> str:
        if self.language.are_contrary(short, long):
            return CONTRARY
        if self.language.are_forms(short, long):
            return FORM
        return shortening(short, long, self.language) or NEIGHBORS

    def candidates(self, lists: Lists) -> Candidates:
        pairs = np.array(list(self.routes), int).reshape(-1, 2)
        swapped = self.vocabulary.counts[pairs[:, 1]] > self.vocabulary.counts[pairs[:, 0]]
        pairs[swapped] = pairs[swapped, ::-1]
        a, b = pairs[:, 0], pairs[:, 1]
        routes = np.array(list(self.routes.values()), str)
        mutual = np.maximum(lists.rank_of(a, b), lists.rank_of(b, a)) <= CLOSE
        return Candidates(a, b, routes, mutual, self.phrases, self.definitions)


def propose(
    model: Model, vocabulary: Vocabulary, language: Language, lists: Lists, corpus: Corpus | None
) -> Candidates:
    """Adds the phrases that only the text has to the vocabulary."""
    proposals = Proposals(vocabulary, language)
    proposals.from_spelling()
    if corpus:
        proposals.from_slips()
        proposals.from_compounds(corpus)
        proposals.from_definitions(corpus)
        proposals.from_initials()
    proposals.from_neighbors(lists, model.forms)
    return proposals.candidates(lists)
