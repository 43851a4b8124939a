"""A batch of trees that the rules rewrite in place."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from parsers_adapters.arrays import Bools, Ints, owners
from parsers_adapters.sentences import MISSING, Sentences
from parsers_adapters.strings import Coded, matches

NONE = -1
Found = tuple[Ints, Ints, Coded]  # heads, dependents and labels


class Trees:
    """Arrays by token. Each has one more row, for NONE, so that a missing token can be looked up like any other."""

    def __init__(self, sentences: Sentences, heads: Ints, dependents: Ints, labels: Coded) -> None:
        size = len(sentences.forms) + 1
        self.tokens = np.arange(size)
        self.sentence = np.append(owners(sentences.offsets), NONE)
        self.heads = np.full(size, NONE)
        self.heads[dependents] = heads
        self._labels = Coded.repeat(MISSING, size)
        self.relabel(dependents, labels)
        self._words = Coded.concat([sentences.forms.map(str.lower), Coded.repeat("", 1)])
        self._tags = sentences.tags and Coded.concat([sentences.tags, Coded.repeat("", 1)])
        self._spellings = np.array(self._words.values.to_pylist(), object)

    def labelled(self, pattern: str) -> Bools:
        """The tokens that have a head, and a label that is this pattern in either letter case."""
        return _whole(self._labels, f"(?i:{pattern})") & (self.heads >= 0)

    def spelled(self, pattern: str) -> Bools:
        return _whole(self._words, pattern)

    def tagged(self, pattern: str) -> Bools:
        return np.zeros(len(self.heads), bool) if self._tags is None else _whole(self._tags, pattern)

    def words(self, tokens: Ints) -> Any:
        """In lower case, as an array of Python strings."""
        return self._spellings[self._words.codes[tokens]]

    def child(self, among: Bools) -> Ints:
        """For each token, the last of its dependents among those marked, or NONE."""
        found = np.full(len(self.heads), NONE)
        np.maximum.at(found, self.heads[among], self.tokens[among])
        found[NONE] = NONE
        return found

    def phrases(self, phrases: Iterable[str]) -> Iterator[tuple[str, Ints]]:
        """Each phrase that occurs, with a row of tokens for each place."""
        wanted = {word for phrase in phrases for word in phrase.split()}
        codes = {word: code for code, word in enumerate(self._spellings) if word in wanted}
        openers = np.zeros(len(self._spellings), bool)
        openers[list(codes.values())] = True
        known = openers[self._words.codes]
        starts = np.flatnonzero(known[:-1] & known[1:])
        firsts = self._words.codes[starts]
        for phrase in phrases:
            words = [codes.get(word, NONE) for word in phrase.split()]
            rows = np.minimum(starts[firsts == words[0], None] + np.arange(len(words)), len(known) - 1)
            whole = (self._words.codes[rows] == words).all(axis=1)
            rows = rows[whole & (self.sentence[rows[:, 0]] == self.sentence[rows[:, -1]])]
            if len(rows):
                yield phrase, rows

    def relabel(self, tokens: Ints, labels: Coded) -> None:
        both = Coded.concat([self._labels, labels])
        both.codes[tokens] = both.codes[len(self.heads) :]
        self._labels = both[: len(self.heads)]

    def detach(self, tokens: Ints | Bools) -> None:
        self.heads[tokens] = NONE

    def hand_over(self, tokens: Ints, heirs: Ints) -> None:
        """Remove these tokens. Their dependents go to their heirs."""
        after = np.append(self.tokens[:-1], NONE)
        after[tokens] = heirs
        self.detach(tokens)
        self.heads = follow(after)[self.heads]
        self.detach(self.heads == self.tokens)

    def arcs(self, tokens: Ints) -> Found:
        return self.heads[tokens], tokens, self._labels[tokens]


def follow(steps: Ints) -> Ints:
    """Where each token ends up by taking steps until it stays put."""
    for _ in range(len(steps).bit_length()):  # bounded, since links read from a file may form a ring
        steps, before = steps[steps], steps
        if (steps == before).all():
            break
    return steps


def _whole(column: Coded, pattern: str) -> Bools:
    return matches(column.values, f"^(?:{pattern})$").take(column.codes)
