"""The DMV with stop probabilities from reducibility, trained by Gibbs sampling; after Mareček and Straka (2013)."""

import logging
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from tqdm import trange

from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.kernels import kernel
from parsers_adapters.parsers.base import Corpus
from parsers_adapters.parsers.dmv import EMPTY, HEAD, SUM, DmvParser, Grammar, descend, inside
from parsers_adapters.parsers.reducibility import (
    FEWEST_RUNS,
    MEAN_STOP,
    WholeCorpus,
    search,
    stop_estimates,
    tag_shares,
)
from parsers_adapters.parsers.tagged import ROOT, Tagged, require

log = logging.getLogger("dt")

PLAIN = "a plain DMV, without reducibility"

# Dependents come from the inside out. After each, the head stops or continues, given the outermost word so far.
# In the chart's terms, a half of valence 0 is one that stopped, and one of valence 1 continued.
STOP, CONTINUE = 0, 1


class Prior(NamedTuple):
    stops: Floats  # [side, tag], from reducibility
    beta: float  # their share in a stop probability
    child_alpha: float
    stop_alpha: float


@dataclass(frozen=True)
class Udp(DmvParser):
    facts: dict[str, Any] = field(default_factory=dict)  # of the training, for the manifest

    @classmethod
    def train(
        cls,
        corpus: Corpus,
        whole: WholeCorpus | None = None,
        *,
        seed: int = 0,
        max_length: int = 25,
        max_sentences: int = 100_000,
        iterations: int = 200,
        shortest_reducible: int = 10,
        beta: float = 1 / 3,
        child_alpha: float = 50.0,
        stop_alpha: float = 1.0,
    ) -> Self:
        """The model is the mean of the counts over the second half of the iterations.

        Trees are sampled for at most `max_sentences` of `corpus`. Reducibility needs far more text, and takes `whole`.
        """
        require(min(iterations, max_sentences) >= 1, "iterations or max_sentences", "at least 1")
        seed %= 2**64
        require(0 <= beta <= 1, "beta", "from 0 to 1")
        require(0 < child_alpha < np.inf and 0 < stop_alpha < np.inf, "child_alpha or stop_alpha", "above 0")
        words = Tagged.for_training(corpus, max_length).sample(max_sentences, seed)
        found = search(whole or WholeCorpus(corpus), words.names, shortest_reducible)
        facts: dict[str, Any] = {"reducibility": {"sentences": found.sentences, "phrases": len(found.edges)}}
        summary = f"udp found {len(found.edges):,} reducible phrases in {found.sentences:,} sentences."
        if beta and len(found.edges) >= FEWEST_RUNS:
            log.info(summary)
            stops = stop_estimates(found, tag_shares(corpus, words.names))
        else:
            needs = f"{FEWEST_RUNS}, which takes about a million sentences" if beta else "a beta above 0"
            log.warning("%s It needs %s, so it runs as %s.", summary, needs, PLAIN)
            stops, facts["ran_as"] = np.full((2, len(words.names)), MEAN_STOP), PLAIN
        sampler = Sampler(words, Prior(stops, float(beta), float(child_alpha), float(stop_alpha)), seed)
        mean = Grammar.filled(0, len(words.names), 2)
        for iteration in trange(iterations, desc="udp", disable=None, leave=False):
            sampler.sweep()
            if iteration >= iterations // 2:
                for total, counts in zip(mean, sampler.counts, strict=True):
                    total += counts / (iterations - iterations // 2)
        for tag in range(len(words.names)):
            estimate(mean, sampler.prior, tag, sampler.grammar)
        return cls(words.names, sampler.grammar, facts)


class Sampler:
    """A tree for each sentence, at first a random one, and the counts of their events."""

    def __init__(self, words: Tagged, prior: Prior, seed: int) -> None:
        self.words, self.prior, self.random = words, prior, np.random.default_rng(seed)
        self.counts = Grammar.filled(0, len(words.names), 2)  # of `arc`, valence 0 alone is used
        self.grammar = Grammar.filled(1, len(words.names), 2)
        self.tree = np.empty((len(words.tags), 3), np.int64)
        self.sweep(first=True)

    def sweep(self, first: bool = False) -> None:
        """Draws each sentence's tree anew, given all the others."""
        words, longest = self.words, self.words.longest
        order, draws = self.random.permutation(len(words.offsets) - 1), self.random.random(2 * len(words.tags))
        space = np.ones((longest, longest)), self.grammar.chart(longest), np.full(len(words.names), -1)
        _sweep(words.tags, words.offsets, order, draws, first, self.prior, self.tree, self.counts, self.grammar, *space)


@kernel
def estimate(counts: Grammar, prior: Prior, head: int, grammar: Grammar) -> None:
    """Sets the factors of one head tag to their predictive probabilities."""
    size = len(counts.root)
    share, roots = prior.child_alpha / size, prior.child_alpha
    for tag in range(size):
        roots += counts.root[tag]
    grammar.root[head] = (counts.root[head] + share) / roots
    for side in range(2):
        children = prior.child_alpha
        for tag in range(size):
            children += counts.arc[side, 0, head, tag]
        for tag in range(size):
            child = (counts.arc[side, 0, head, tag] + share) / children
            grammar.arc[side, STOP, head, tag] = grammar.arc[side, CONTINUE, head, tag] = child
        for tag in range(size + 1):
            stops, continues = counts.half[side, STOP, head, tag], counts.half[side, CONTINUE, head, tag]
            learned = (stops + MEAN_STOP * prior.stop_alpha) / (stops + continues + prior.stop_alpha)
            stop = (1 - prior.beta) * learned + prior.beta * prior.stops[side, tag if tag < size else head]
            grammar.half[side, STOP, head, tag], grammar.half[side, CONTINUE, head, tag] = stop, 1 - stop


@kernel
def _count(tags: Ints, tree: Ints, amount: float, counts: Grammar) -> None:
    for c in range(len(tags)):
        for side in range(2):
            edge = tree[c, side]
            counts.half[side, STOP, tags[c], EMPTY if edge == c else tags[edge]] += amount
        h = tree[c, HEAD]
        if h == ROOT:
            counts.root[tags[c]] += amount
        else:
            side = 1 if c > h else 0
            edge = tree[c, 1 - side] + 1 - 2 * side  # of the head's half before this dependent
            counts.half[side, CONTINUE, tags[h], EMPTY if edge == h else tags[edge]] += amount
            counts.arc[side, 0, tags[h], tags[c]] += amount


@kernel
def _sweep(
    tags: Ints,
    offsets: Ints,
    order: Ints,
    draws: Floats,
    first: bool,
    prior: Prior,
    trees: Ints,
    counts: Grammar,
    grammar: Grammar,
    ones: Floats,
    chart: Floats,
    estimated_for: Ints,
) -> None:
    for i in order:
        start, end = offsets[i], offsets[i + 1]
        sentence, tree = tags[start:end], trees[start:end]
        if not first:
            _count(sentence, tree, -1.0, counts)
            for tag in sentence:
                if estimated_for[tag] != i:
                    estimated_for[tag] = i
                    estimate(counts, prior, tag, grammar)
        inside(sentence, grammar, ones, chart, SUM)
        descend(sentence, grammar, ones, chart, draws[2 * start : 2 * end], tree)
        _count(sentence, tree, 1.0, counts)
