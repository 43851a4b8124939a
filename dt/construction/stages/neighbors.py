"""The loops that add up one term's overlaps, and list its best neighbors."""

import numpy as np

from parsers_adapters.base.arrays import Ints
from parsers_adapters.base.kernels import kernel

BUFFER_ROWS = 1 << 16  # sorted while still in the processor's cache
BINS = 1024
STRETCH = 64  # counters that are looked over at once
TERMS_PER_ADDITION = 16  # with fewer in the index, looking over all counters is quicker than noting each neighbor
SAMPLE_LISTS = 16  # the commonest terms, so many lists long, show what score a neighbor needs at least


@kernel
def list_neighbors(
    first: int, offsets: Ints, features: Ints, spans: Ints, postings: Ints, selves: Ints, weights: Ints, least: int,
    limit: int, counter: Ints, zeros: Ints, sums: Ints, bins: Ints, ends: Ints, neighbors: Ints, scores: Ints,
    asked: Ints, answers: Ints,
) -> int:  # fmt: skip
    """List, unsorted, the best `limit` neighbors and a few more of each term from `first`. Returns the next term.

    The counter is never cleared between terms: each counts upward from a base above all earlier counts.
    """
    base = out = 0
    for term in range(first, len(selves)):
        own = features[offsets[term] : offsets[term + 1]]
        if base + len(own) + least > 0xFFFF or out > BUFFER_ROWS:
            return term
        found, values = neighbors[out:], scores[out:]
        additions = 0
        for feature in own:
            additions += spans[np.uint32(feature), 1] - spans[np.uint32(feature), 0]

        if TERMS_PER_ADDITION * additions > len(counter) and not len(weights):
            _add_up(own, spans, postings, zeros)
            zeros[selves[term]] = 0
            for i, other in enumerate(asked[term]):
                answers[term, i] += zeros[other]
            size = _look_over(zeros, _least_score(zeros[: SAMPLE_LISTS * limit], limit, least, bins), found, values)
        else:
            counter[selves[term]] = base + least  # past the count at which a term is listed
            wanted = len(own) >= least or asked.shape[1]
            size = _add_up_and_note(own if wanted else own[:0], spans, postings, counter, base, base + least, found)
            counter[selves[term]] = 0
            if len(weights):
                _weigh(own, spans, postings, weights, found[:size], asked[term], sums)
            for i in range(size):
                values[i] = sums[np.uint32(found[i])] if len(weights) else counter[np.uint32(found[i])] - base
            for i, other in enumerate(asked[term]):
                answers[term, i] += sums[other] if len(weights) else max(np.int64(counter[other]) - base, 0)
            base += len(own)
        out += _shortlist(found[:size], values[:size], limit, len(counter), bins) if size > limit else size
        ends[term + 1] = out
    return len(selves)


@kernel
def _add_up_and_note(own: Ints, spans: Ints, postings: Ints, counter: Ints, base: int, enough: int, found: Ints) -> int:
    """Note each term when its count reaches `enough`. Returns how many did."""
    size = np.uint64(0)
    for feature in own:
        for at in range(np.uint64(spans[feature, 0]), np.uint64(spans[feature, 1])):
            other = np.uint32(postings[at])
            count = max(np.int64(counter[other]), np.int64(base)) + 1
            counter[other] = count
            found[size] = other
            size += np.uint64(count == enough)
    return int(np.int64(size))


@kernel
def _weigh(own: Ints, spans: Ints, postings: Ints, weights: Ints, found: Ints, asked: Ints, sums: Ints) -> None:
    """Only the sums of the terms found and asked for are of use."""
    for other in found:
        sums[other] = 0
    for other in asked:
        sums[other] = 0
    for feature in own:
        for at in range(spans[feature, 0], spans[feature, 1]):
            sums[np.uint32(postings[at])] += weights[feature]


@kernel
def _add_up(own: Ints, spans: Ints, postings: Ints, counts: Ints) -> None:
    for feature in own:
        for at in range(np.uint64(spans[feature, 0]), np.uint64(spans[feature, 1])):
            counts[np.uint32(postings[at])] += np.uint16(1)


@kernel
def _least_score(sample: Ints, limit: int, least: int, bins: Ints) -> int:
    """A count that `limit` terms of the sample reach, or else `least`."""
    for i in range(BINS):
        bins[i] = 0
    for count in sample:
        bins[min(np.uint64(count), np.uint64(BINS - 1))] += 1
    score, room = BINS - 1, limit
    while score > least and bins[score] < room:
        room -= bins[score]
        score -= 1
    return max(score, least)


@kernel
def _look_over(counts: Ints, least: int, found: Ints, values: Ints) -> int:
    """List the terms whose count is at least so high, and clear the counts. Returns how many."""
    low_bits = 0
    while 2 * (low_bits + 1) <= least:
        low_bits = 2 * low_bits + 1
    high_bits = np.uint64(0xFFFF - low_bits) * np.uint64(0x0001000100010001)
    fours, width = counts.view(np.uint64), np.uint64(STRETCH // 4)
    size = 0
    for stretch in range(np.uint64(len(counts) // STRETCH)):
        bits = np.uint64(0)
        for i in range(width):
            bits |= fours[stretch * width + i]
        if bits & high_bits:
            for other in range(stretch * np.uint64(STRETCH), (stretch + np.uint64(1)) * np.uint64(STRETCH)):
                found[size], values[size] = other, counts[other]
                size += counts[other] >= least
    for i in range(len(fours)):
        fours[i] = 0
    return size


@kernel
def _shortlist(neighbors: Ints, scores: Ints, limit: int, terms: int, bins: Ints) -> int:
    """Move the best `limit` to the front, with what shares a histogram bin with the last of them. Returns how many."""
    highest = shift = 0
    for score in scores:
        highest = max(highest, score)
    while highest >> shift >= BINS:
        shift += 1
    cut = highest >> shift
    for i in range(cut + 1):
        bins[i] = 0
    for score in scores:
        bins[np.uint64(score >> shift)] += 1
    room = limit
    while bins[cut] < room:
        room -= bins[cut]
        cut -= 1

    # Where the last bin is one score, precedence decides within it, so a second histogram narrows it down.
    tied, last = bins[cut], terms
    size = 0
    for i in range(len(scores)):
        neighbors[size], scores[size] = neighbors[i], scores[i]
        size += scores[i] >> shift >= cut
    if shift == 0 and tied > room + 16:
        width = 0
        while terms >> width >= BINS:
            width += 1
        for i in range(BINS):
            bins[i] = 0
        for i in range(size):
            bins[np.uint64(neighbors[i] >> width)] += scores[i] == cut
        last = 0
        while bins[last] < room:
            room -= bins[last]
            last += 1
        last = (last + 1) << width
    count = 0
    for i in range(size):
        neighbors[count], scores[count] = neighbors[i], scores[i]
        count += (scores[i] > cut) | (neighbors[i] < last)
    return count
