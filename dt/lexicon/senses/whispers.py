"""Chinese Whispers (Biemann 2006) on each term's neighborhood.

A neighborhood's nodes are numbered by their rank, and its random order comes from the seed alone. So a term's senses do
not depend on which other terms are clustered with it, or where.
"""

import numpy as np
import pyarrow as pa

from dt.lexicon.senses.graph import Graph
from dt.lexicon.senses.settings import SenseSettings
from dt.lexicon.senses.table import SenseRows
from parsers_adapters.base.arrays import Bools, Floats, Ints, group, offsets_of, owners, positions
from parsers_adapters.base.indexing import ranges
from parsers_adapters.base.kernels import kernel

ROUNDS = 20  # most neighborhoods settle within five
HALF_WEIGHT_RANK = 20
LEAST_PART = 20  # by default, a sense has at least a twentieth of the neighbors


def cluster(graph: Graph, terms: Ints, settings: SenseSettings) -> SenseRows:
    """The senses of these terms of the graph. Senses and their members are in order of their best rank."""
    sizes = np.minimum(np.diff(graph.offsets)[terms], settings.neighbors)
    offsets, most = offsets_of(sizes), int(sizes.max(initial=0))
    orders = visiting_orders(settings.seed, settings.neighbors)
    firsts = np.empty(offsets[-1], np.int32)
    _whisper(
        terms, offsets, graph.offsets, graph.targets, link_weights(graph, settings.links), settings.links, orders,
        np.full(len(graph.terms), most, np.int32), np.empty((most + 1, 2 * most + 1), np.int32),
        np.empty((most + 1, 2 * most + 1), np.float32), np.empty(most + 1, np.int32), np.zeros(most), firsts,
    )  # fmt: skip

    order, bounds = group(firsts + np.repeat(offsets[:-1], sizes), len(firsts))
    counts = np.diff(bounds)
    large = _kept(counts, offsets, settings)
    members = graph.targets[ranges(graph.offsets[terms], sizes)[order[np.repeat(large, counts)]]]
    lists = pa.LargeListArray.from_arrays(offsets_of(counts[large]), graph.terms.take(members))
    starts = offsets_of(np.bincount(owners(offsets)[large], minlength=len(terms)))
    return SenseRows(starts, positions(starts), lists)


def _kept(counts: Ints, offsets: Ints, settings: SenseSettings) -> Bools:
    """Marks each term's largest clusters. `counts` has each one's size, in the place of its best member."""
    terms = owners(offsets)
    least = settings.min_size or np.maximum(2, np.diff(offsets) // LEAST_PART).take(terms)
    large = np.flatnonzero(counts >= least)
    large = large[np.lexsort([-counts[large], terms[large]])]
    kept = np.zeros(len(counts), bool)
    kept[large] = positions(offsets_of(np.bincount(terms[large]))) < settings.max_senses
    return kept


def link_weights(graph: Graph, links: int) -> Floats:
    """By rank. Scores would not do: a reranked model's fall so steeply that each few forms of a word stay apart."""
    longest = min(links, int(np.diff(graph.offsets).max(initial=0)))
    return (1 / (HALF_WEIGHT_RANK + np.arange(longest))).astype(np.float32)


def visiting_orders(seed: int, nodes: int) -> Ints:
    """Each round's order of ranks. Raw random bits, unlike `permutation`, are the same in every NumPy version."""
    return np.argsort(np.random.PCG64(seed).random_raw((ROUNDS, nodes)), axis=1, kind="stable")


@kernel
def _whisper(
    terms: Ints, offsets: Ints, starts: Ints, targets: Ints, weights: Floats, links: int, orders: Ints, ranks: Ints,
    linked: Ints, strengths: Floats, degrees: Ints, votes: Floats, firsts: Ints,
) -> None:  # fmt: skip
    """For each neighbor of each term, the best rank in its cluster. `ranks` is `outside` for all other terms."""
    outside = len(votes)
    for i in range(len(terms)):
        labels = firsts[offsets[i] : offsets[i + 1]]
        nodes = targets[starts[terms[i]] : starts[terms[i]] + len(labels)]
        for node in range(len(nodes)):
            ranks[nodes[node]] = labels[node] = node
        # Each link is listed at both its ends, so two terms that list each other are linked twice.
        for node in range(len(nodes)):
            start, end = starts[nodes[node]], starts[nodes[node] + 1]
            degree = 0
            for at in range(np.uint64(start), np.uint64(min(end, start + links))):
                other = ranks[np.uint32(targets[at])]
                linked[node, degree], strengths[node, degree] = other, weights[at - np.uint64(start)]
                degree += other != outside  # no branch on this: it is a coin toss
            degrees[node] = votes[node] = degree
        for node in range(len(nodes)):
            for link in range(int(votes[node])):
                other = np.uint32(linked[node, link])
                linked[other, degrees[other]], strengths[other, degrees[other]] = node, strengths[node, link]
                degrees[other] += 1
            votes[node] = 0

        for order in orders:
            changed = False
            for node in order:
                if node >= len(nodes):
                    continue
                others = linked[node, : degrees[node]]
                for link in range(len(others)):
                    votes[np.uint32(labels[np.uint32(others[link])])] += strengths[node, link]
                best, most = labels[node], votes[labels[node]]
                for other in others:
                    label = np.uint32(labels[np.uint32(other)])
                    if votes[label] > most:
                        best, most = label, votes[label]
                    votes[label] = 0
                changed |= best != labels[node]
                labels[node] = best
            if not changed:
                break

        for node in range(len(nodes) - 1, -1, -1):
            ranks[nodes[node]], degrees[labels[node]] = outside, node
        for node in range(len(nodes)):
            labels[node] = degrees[labels[node]]
