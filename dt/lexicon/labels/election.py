"""Scoring labels: a sense's word and members vote for their hypernyms.

A whole model takes tens of thousands of elections, so many are held side by side. Each comes out the same in any batch.
"""

from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from dt.lexicon.labels.table import Rows
from parsers_adapters.base.arrays import Floats, Ints, offsets_of, owners, positions
from parsers_adapters.base.indexing import encoded, pair_keys, places, ranges
from parsers_adapters.base.strings import Coded, strings
from parsers_adapters.terms import caseless

OWN_VOTE = 2.5  # the first member has nearly 1
HALF_VOTE_RANK = 30
AGREEMENT = 0.3  # the power of the number of voters that multiplies a label's score
AS_MEMBER = 6.0  # multiplies the score of a label that is itself a member, as vehicle is for car
GENERAL = 10  # per million, above the rate that suits a label
SUITING_RATE = 8  # times the word's own
HIGHEST_RATE = 10  # a commoner word counts as this, or all such would get the same few labels
LEAST_SCORE = 0.15
LEAST_SHARE = 0.06  # of the best label's score


class Label(NamedTuple):
    label: str
    score: float
    sentence: int  # the number of one that says so, of the word itself if there is one, or else of a member
    own_matches: int  # that say it of the word itself
    other_sentences: int  # that say it of members. One list with several of them counts once


class _Voters(NamedTuple):
    """A row for each base form in each election, so that a plural does not vote again."""

    elections: Ints
    ranks: Ints  # 0 for the sense's own word
    bases: Coded


class _Standings(NamedTuple):
    """A row for each election and label that is good enough, by election, and then the best first."""

    elections: Ints
    labels: Coded
    scores: Floats
    sentences: Ints
    own_matches: Ints
    other_sentences: Ints


def elect(elections: list[list[str]], rows: Rows, n: int) -> list[list[Label]]:
    """The best n labels of each list of words, whose first is the sense's own. `rows` has the words and their bases."""
    voters = _voters(elections, rows)
    standings = _count_votes(voters, rows)
    labels = standings.labels.to_list()
    facts = np.column_stack([standings.sentences, standings.own_matches, standings.other_sentences])
    bounds = np.searchsorted(standings.elections, np.arange(len(elections) + 1)).tolist()
    own_words = voters.bases[voters.ranks == 0].to_list()

    found = []
    for word, (start, end) in zip(map(caseless, own_words), pairwise(bounds), strict=True):
        others = (at for at in range(start, end) if caseless(labels[at]) != word)
        best = [Label(labels[at], float(standings.scores[at]), *facts[at].tolist()) for at in islice(others, n)]
        found.append([label for label in best if label.score >= LEAST_SHARE * best[0].score])
    return found


def _voters(elections: list[list[str]], rows: Rows) -> _Voters:
    words = encoded(strings(list(chain.from_iterable(elections))))
    known_bases = rows["base"].take(pc.index_in(words.values, rows["term"])).combine_chunks()
    bases = encoded(pc.coalesce(known_bases, words.values))[words.codes]
    offsets = offsets_of(np.array(list(map(len, elections)), int))
    firsts = np.sort(np.unique(pair_keys(owners(offsets), bases.codes), return_index=True)[1])
    return _Voters(owners(offsets)[firsts], positions(offsets)[firsts], bases[firsts])


def _count_votes(voters: _Voters, rows: Rows) -> _Standings:
    entries = rows.take(pc.index_in(voters.bases.values, rows["term"]))  # of nulls, where a base is unknown
    labels = encoded(pc.list_flatten(entries["hypernyms"]).combine_chunks()).sorted()
    counts, weights, rates, sentences = (
        pc.list_flatten(entries[name]).to_numpy() for name in ("counts", "weights", "rates", "sentences")
    )

    # A ballot is one hypernym of one voter, and a candidate is one label in one election.
    sizes = pc.list_value_length(entries["hypernyms"]).fill_null(0).to_numpy()
    ballots = ranges(offsets_of(sizes)[voters.bases.codes], sizes[voters.bases.codes])
    cast_by = owners(offsets_of(sizes[voters.bases.codes]))
    keys = pair_keys(voters.elections[cast_by], labels.codes[ballots])
    candidates, firsts, chosen, backers = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    first_ballots, first_voters = ballots[firsts], cast_by[firsts]  # these give a label its rate and sentence
    held_in = voters.elections[first_voters]

    votes = np.where(voters.ranks == 0, OWN_VOTE, 1 / (1 + voters.ranks / HALF_VOTE_RANK))
    scores = np.bincount(chosen, votes[cast_by] * weights[ballots]) * backers**AGREEMENT
    as_label = places(voters.bases.values, labels.values)[voters.bases.codes]
    members = pair_keys(voters.elections, as_label)[as_label >= 0]
    scores[np.isin(candidates, members, assume_unique=True)] *= AS_MEMBER
    own_rates = entries["per_million"].fill_null(0).to_numpy()[voters.bases.codes[voters.ranks == 0]]
    scores *= _fitness(rates[first_ballots], np.minimum(own_rates, HIGHEST_RATE)[held_in])

    # A label needs a second match, unless it was said of the word itself.
    is_own = voters.ranks[first_voters] == 0
    confirmed = (backers > 1) | (counts[first_ballots] > 1) | is_own
    good = np.flatnonzero(confirmed & (scores >= LEAST_SCORE))
    good = good[np.lexsort([-scores[good], held_in[good]])]  # equal scores stay in order of their spelling
    shown = first_ballots[good]
    distinct = np.unique(pair_keys(chosen, sentences[ballots]), return_index=True)[1]
    own_matches, others = counts[shown] * is_own[good], np.bincount(chosen[distinct])[good] - is_own[good]
    return _Standings(held_in[good], labels[shown], scores[good], sentences[shown], own_matches, others)


def _fitness(rates: Floats, own_rates: Floats) -> Floats:
    """A hypernym is seldom rarer than its word. One that is far commoner is said of all sorts of things."""
    common_enough = np.divide(rates, rates + own_rates, out=np.ones(len(rates)), where=own_rates > 0)
    return np.asarray(common_enough * (1 + rates / (GENERAL + SUITING_RATE * own_rates)) ** -0.75)
