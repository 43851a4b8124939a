"""Step 4: drop the fragments, and score the rest from 0 to 1.

The score is a logistic function of a few signs that need no knowledge of the language. Their weights were fitted to
what WordNet lists, on Wikipedia, news, film reviews and Python's documentation.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.construction.phrasing.ngrams import NGRAM, Classes, Ngrams
from dt.construction.phrasing.vocabulary import BREAK, Vocabulary
from parsers_adapters.base.arrays import Bools, Floats, Ints, offsets_of
from parsers_adapters.base.strings import Strings, matches

CUT_OFF = 1 / 3  # the least score of a phrase that a build joins
# Scores rise with the evidence, and single words must keep theirs. So past this many phrases, the list ends where it
# holds this share of the tokens.
SURE_PHRASES, MAX_JOINED = 1000, 0.04
MIN_NPMI = 0.25
FRAGMENT = 0.7  # a run is part of a longer one, if the same word goes with this share of its occurrences
FIXED_SEQUEL = 0.8  # or if any one token follows this share


class Phrase(NamedTuple):
    phrase: str
    score: float
    frequency: int


def best_phrases(ngrams: Ngrams, vocabulary: Vocabulary, classes: Classes, n: int | None) -> list[Phrase]:
    """The best `n`, or all that reach the cut-off. Equal scores go by spelling."""
    is_single = ngrams["words"][:, 1] == BREAK
    singles, runs = ngrams[is_single], ngrams[~is_single]
    if not len(runs):
        return []
    candidates = _Candidates(runs, singles, vocabulary, classes)
    scores = np.round(1 / (1 + np.exp(-candidates.log_odds())), 4)
    rows = np.flatnonzero(candidates.whole() & (scores >= (CUT_OFF if n is None else 0)))
    rows = rows[np.lexsort([*runs["words"][rows].T[::-1], -scores[rows]])]
    if n is None:
        joined = np.cumsum(runs["frequency"][rows] * candidates.lengths[rows])
        n = max(int(np.searchsorted(joined, MAX_JOINED * vocabulary.size)), SURE_PHRASES)
    rows = rows[:n]
    spellings = _spell(runs["words"][rows], vocabulary.spellings)
    return list(map(Phrase, spellings, scores[rows].tolist(), runs["frequency"][rows].tolist()))


class _Candidates:
    """Runs of two words or more, beside what is known of their first and last words."""

    def __init__(self, runs: Ngrams, singles: Ngrams, vocabulary: Vocabulary, classes: Classes) -> None:
        by_word = np.zeros(len(vocabulary.counts), NGRAM)
        by_word[singles["words"][:, 0]] = singles
        self.lengths = (runs["words"] != BREAK).sum(axis=1)
        firsts, lasts = runs["words"][:, 0], runs["words"][np.arange(len(runs)), self.lengths - 1]
        self.runs, self.first, self.last = runs, by_word[firsts], by_word[lasts]
        unknown = self.last["frequency"] == 0  # a function word elsewhere, so the run speaks for it
        self.last[unknown] = runs[unknown]
        self.first_capital, self.last_capital = classes.is_capital[firsts], classes.is_capital[lasts]
        self.is_possessive = matches(vocabulary.spellings, "['’]s$")[lasts]

        # Languages and genres differ in these, so a run is judged against the corpus's own words.
        weights = by_word["frequency"] * classes.is_content + 1e-9
        self.usual_marks = float(np.average(by_word["right"]["marks"], weights=weights))
        self.usual_openers = float(np.average(by_word["left"]["openers"], weights=weights))
        letters = np.log(np.asarray(pc.utf8_length(vocabulary.spellings)))
        letters -= np.average(letters, weights=weights)
        self.word_lengths = letters[firsts] + letters[lasts]

        alone = np.log(np.maximum(vocabulary.counts, 1) / vocabulary.size)
        together = np.log(runs["frequency"] / vocabulary.size)
        self.npmi = (together - alone[firsts] - alone[lasts]) / -together

    def whole(self) -> Bools:
        """Which runs hold together, and are no fragment of something longer."""
        left, right, last = self.runs["left"], self.runs["right"], self.last
        fragment = (left["top_content"] >= FRAGMENT) | (right["top"] >= FIXED_SEQUEL)  # York City, wide range
        fragment |= self.first_capital & (left["capitals"] > FRAGMENT)  # International Airport
        fragment |= self.last_capital & (right["capitals"] > FRAGMENT)  # Holy Roman
        # Nor does a phrase end with a word that hardly ever ends a clause: van der, second largest.
        ending = (last["right"]["marks"] * last["frequency"] + 5 * self.usual_marks) / (last["frequency"] + 5)
        fragment |= (ending < 0.12 * self.usual_marks) & (right["marks"] < 0.5 * self.usual_marks)
        return np.asarray(~fragment & ~self.is_possessive & (self.npmi > MIN_NPMI))

    def log_odds(self) -> Floats:
        runs, first, last = self.runs, self.first, self.last
        is_name = self.first_capital & self.last_capital
        signs = [
            # The words belong together. That says less of a name, whose words nearly always do.
            8.95 * self.npmi - 4.35 * self.npmi**2,
            is_name * (-2.19 * self.npmi - 0.23),
            0.08 * np.log(runs["frequency"]),
            -0.93 * (self.lengths > 2),
            -0.43 * self.word_lengths,
            -0.62 * (self.first_capital != self.last_capital),
            # They stand where a single word would: between many different tokens, and at the end of a clause.
            0.20 * runs["left"]["entropy"],
            0.55 * runs["right"]["entropy"],
            0.38 * (_log_share(runs["right"]["marks"], runs) - np.log(self.usual_marks + 0.03)),
            # The first word can start a noun phrase, and does not go with any word at all, as `large` does.
            0.35 * (_log_share(first["left"]["openers"], first) - np.log(self.usual_openers + 0.03)),
            0.44 * _log_share(first["left"]["variety"], first),
            0.59 * _log_share(1.01 - first["right"]["variety"], first),
            # What goes with numbers is a date, a measure or a single event.
            -0.39 * _log_share(first["right"]["numbers"], first),
            -0.20 * _log_share(last["right"]["numbers"], last),
            -0.54 * is_name * _log_share(runs["left"]["numbers"], runs),
        ]
        return np.asarray(np.sum(signs, axis=0) - 7.47)


def _log_share(shares: Floats, ngrams: Ngrams) -> Floats:
    """Smoothed, since a share of 0 says little about something rare."""
    return np.asarray(np.log(shares + 0.01 + 0.5 / ngrams["frequency"]))


def _spell(words: Ints, spellings: Strings) -> list[str]:
    used = words != BREAK
    lists = pa.LargeListArray.from_arrays(offsets_of(used.sum(axis=1)), spellings.take(words[used]))
    return list(pc.binary_join(lists, pa.scalar(" ", pa.large_string())).to_pylist())
