"""Senses from terms' uses, each with its share, nearest words, typical contexts and typical sentences."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dt.lexicon.senses.clustering import cluster_uses, limits_for, sharpen
from dt.lexicon.senses.settings import SenseSettings
from dt.lexicon.senses.table import CONTEXTS, MEMBERS, Induced
from dt.lexicon.senses.uses import LEAST_USES, Uses
from dt.lexicon.senses.vectors import LENGTH, NOTHING, REACH, ContextVectors
from parsers_adapters.base.arrays import Floats, Ints, owners, positions
from parsers_adapters.base.strings import Coded
from parsers_adapters.features import HOLE
from parsers_adapters.sources import Contexts
from parsers_adapters.terms import split_tag, word_class

BATCH_USES = 16_000
SENTENCES = 20  # of a sense, from which its examples are chosen
CANDIDATES = 25_000  # the commonest words, from which members are chosen
NEIGHBORS = 100  # of the term, which are preferred as members
BONUS, BONUS_PER_SHARE = 0.1, 0.25  # added to the first one's cosine. The neighbors come mostly from the large senses


@dataclass(frozen=True)
class Split:
    """A term's uses in several senses, the largest first."""

    term: int
    centers: Floats
    labels: Ints  # each use's sense
    scores: Floats  # by use and sense
    sentences: Ints
    windows: Ints

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.centers))

    @property
    def shares(self) -> Floats:
        return self.sizes / len(self.labels)


@dataclass(frozen=True)
class Inducer:
    vectors: ContextVectors
    settings: SenseSettings
    tokens: int  # of the corpus
    tagged: bool

    def induce(
        self, terms: list[str], frequencies: Ints, uses: Uses, neighbors: Callable[[int, int], list[str]]
    ) -> list[list[Induced]]:
        """Each term's senses. `neighbors(i, n)` gives the first n of term i."""
        found: dict[int, list[Induced]] = {}
        for splits in self.split(frequencies, uses):
            products = np.vstack([split.centers for split in splits]) @ self._profiles
            bounds = np.cumsum([len(split.centers) for split in splits])
            for split, closeness in zip(splits, np.split(products, bounds[:-1]), strict=True):
                members = self._members(terms[split.term], split.shares, closeness, neighbors(split.term, NEIGHBORS))
                found[split.term] = list(self._describe(split, members))
        return [found.get(term) or [Induced(neighbors(term, MEMBERS))] for term in range(len(terms))]

    def split(self, frequencies: Ints, uses: Uses) -> Iterator[list[Split]]:
        """The terms that have several senses, in batches."""
        limits = limits_for(frequencies, self.tokens, self.settings.split)
        vocabulary = self.vectors.vocabulary
        bland = frequencies / self.tokens > vocabulary.shares[vocabulary.first_telling :].max(initial=0)
        for terms in _batches(uses.sizes * ~bland):
            batch = uses.take(terms)
            padded = np.zeros((len(terms), batch.sizes.max(), self.vectors.dimensions), np.float32)
            padded[owners(batch.offsets), positions(batch.offsets)] = self.vectors.embed(batch.windows)
            rows, labels = cluster_uses(padded, batch.sizes, limits[terms], self.settings.max_senses)
            splits = []
            for row, own_labels in zip(rows, labels, strict=True):
                start, end = batch.offsets[row : row + 2]
                own = padded[row, : end - start]
                if len(centers := sharpen(own, own_labels[: end - start])) > 1:
                    scores, places = own @ centers.T, (batch.sentences[start:end], batch.windows[start:end])
                    splits.append(Split(int(terms[row]), centers, scores.argmax(axis=1), scores, *places))
            if splits:
                yield splits

    def _describe(self, split: Split, members: list[list[str]]) -> Iterator[Induced]:
        ranked = np.sort(split.scores, axis=1)
        by_margin = np.argsort(ranked[:, -2] - ranked[:, -1], kind="stable")
        for sense, contexts in enumerate(self._contexts(split)):
            typical = split.sentences[by_margin[split.labels[by_margin] == sense][:SENTENCES]]
            center = split.centers[sense].astype(np.int8).tobytes()
            yield Induced(members[sense], float(split.shares[sense]), center, contexts, typical.tolist())

    def _members(self, term: str, shares: Floats, closeness: Floats, neighbors: list[str]) -> list[list[str]]:
        """The words whose uses are most like each sense's. A word goes to one sense only."""
        listed = [self._numbers.get(neighbor, NOTHING) for neighbor in neighbors]
        bonuses = np.outer((BONUS + BONUS_PER_SHARE * shares) * LENGTH**2, 1 - np.arange(len(listed)) / NEIGHBORS)
        closeness[:, listed] += bonuses * (closeness[:, listed] >= closeness[:, listed].max(axis=0, initial=0))
        closeness[:, [NOTHING, self._numbers.get(term, NOTHING)]] = 0
        if self.tagged:
            closeness *= self._classes == _class_of(term)
        members = []
        for sense, own in enumerate(closeness):
            near = np.flatnonzero(own > max(own.max() / 2, 0))
            near = near[closeness[:, near].argmax(axis=0) == sense]
            members.append([self._words[word] for word in near[np.argsort(-own[near], kind="stable")[:MEMBERS]]])
        return members

    def _contexts(self, split: Split) -> Iterator[list[tuple[str, float, int]]]:
        """The words next to each sense that are far commoner there than in the corpus, and than in its other senses."""
        shares, sizes = self.vectors.vocabulary.shares, split.sizes
        beside = split.windows[:, [REACH - 1, REACH + 1]] + np.array([0, len(shares)])
        features, codes = np.unique(beside, return_inverse=True)
        cells = split.labels[:, None] * len(features) + codes.reshape(beside.shape)
        counts = np.bincount(cells.ravel(), minlength=len(sizes) * len(features)).reshape(len(sizes), -1)
        rates, expected = counts / sizes.clip(1)[:, None], shares[features % len(shares)]
        scores = np.log2(counts.clip(1)) * np.log2((rates / np.where(expected > 0, expected, np.inf)).clip(1))
        scores *= rates == rates.max(axis=0)
        for own, own_counts in zip(scores, counts, strict=True):
            best = np.argsort(-own, kind="stable")[: min(CONTEXTS, np.count_nonzero(own))]
            yield [(self._features[features[at]], round(float(own[at]), 3), int(own_counts[at])) for at in best]

    @cached_property
    def _words(self) -> list[str]:
        return list(self.vectors.vocabulary.words[:CANDIDATES].to_pylist())

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._words)}

    @cached_property
    def _classes(self) -> Ints:
        return np.array([_class_of(word) for word in self._words])

    @cached_property
    def _profiles(self) -> Floats:
        return self.vectors.profiles[:CANDIDATES].astype(np.float32).T

    @cached_property
    def _features(self) -> list[str]:
        """The bigram feature of each word before the term, and then of each word after it."""
        words = Coded.each(self.vectors.vocabulary.words)
        sides = (Contexts.count(words, *slots).pairs() for slots in ((words, HOLE), (HOLE, words)))
        return [feature for side in sides for feature in side.features.to_list()]


def _class_of(term: str) -> int:
    return ord(word_class(split_tag(term)[1] or "")[0])


def _batches(sizes: Ints) -> Iterator[Ints]:
    """The terms that have enough uses, with those of a like number together."""
    terms = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= LEAST_USES)]
    while len(terms):
        batch, terms = np.split(terms, [BATCH_USES // sizes[terms[0]]])
        yield batch
