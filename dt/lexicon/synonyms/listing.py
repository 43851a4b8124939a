"""The judged pairs with their evidence, the most confident first."""

import logging
from functools import cached_property

import numpy as np

from dt.lexicon.synonyms import abbreviations, candidates
from dt.lexicon.synonyms.contexts import shared_contexts
from dt.lexicon.synonyms.judging import judge
from dt.lexicon.synonyms.measuring import Measures, measure
from dt.lexicon.synonyms.outside import vector_measures, wordnet_measures
from dt.lexicon.synonyms.pairs import (
    ABBREVIATION,
    FIRST_LETTERS,
    LETTER_APART,
    RELATED,
    SAME_MEANING,
    SOME_LETTERS,
    SYNONYM,
    USED_ALIKE,
    Evidence,
    Pair,
    Relations,
)
from dt.models import Model
from parsers_adapters.base.arrays import Floats, Ints

log = logging.getLogger("dt")

LONGEST_EXAMPLE = 300  # characters
NAME = 0.9  # the share of a name's uses that have a capital
REASONS = {
    candidates.JOINED: "equal but for a hyphen, space or dot",
    candidates.SPACED: "also written as two words",
    candidates.RESPELLED: "another usual spelling",
    candidates.SLIP: LETTER_APART,
    candidates.DEFINED: "defined in brackets",
    abbreviations.INITIALS: "its initials",
    abbreviations.TRUNCATION: FIRST_LETTERS,
    abbreviations.CONTRACTION: SOME_LETTERS,
    abbreviations.PART: "part of the phrase",
    candidates.FORM: "the same stem",
    candidates.CONTRARY: "a negation, or a known opposite",
    candidates.NEIGHBORS: USED_ALIKE,
}
PATTERN_NAMES = {"and": "X and Y", "or": "X or Y", "list": "X, Y", "alias": "X (Y)"}


class Listing:
    def __init__(self, model: Model, vectors: Model | None, wordnet: Relations | None) -> None:
        self.model, self.measured = model, measure(model)
        if not self.measured.sightings:
            log.warning(
                "The model holds no text, so only variants and abbreviations are safe. Build with --full for more."
            )
        self.outside: Measures = {}
        if vectors is not None:
            self.outside |= vector_measures(vectors, self.measured)
        if wordnet is not None:
            self.outside |= wordnet_measures(wordnet, self.measured)
        self.kinds, self.confidences = judge(self.measured, self.outside)

    def rows(self, kinds: tuple[str, ...], min_confidence: float) -> Ints:
        """A pair that only its spelling proposed is listed only if that proved right."""
        close = self.measured.pairs.mutual | (self.kinds != RELATED)
        rows = np.flatnonzero(close & np.isin(self.kinds, kinds) & (self.confidences.round(3) >= min_confidence))
        uses = self.measured.vocabulary.counts[self.measured.pairs.second[rows]]
        return rows[np.lexsort((-uses, -self.confidences[rows].round(3)))]

    def pairs(self, rows: Ints) -> list[Pair]:
        vocabulary, pairs = self.measured.vocabulary, self.measured.pairs
        first, second = pairs.first[rows], pairs.second[rows]
        contexts = shared_contexts(self.model, vocabulary.terms, first, second)
        counts = (vocabulary.counts * vocabulary.counted).astype(int).tolist()
        patterns, examples = self._patterns(rows), self._examples(rows)
        reasons, cautions = self._reasons(rows), list(map(self._caution, rows.tolist()))
        kinds, confidences = self.kinds[rows].tolist(), self.confidences[rows].round(3).tolist()
        found = []
        for at, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
            evidence = Evidence(
                reasons[at], (counts[a], counts[b]), contexts[at], patterns[at], examples[at], cautions[at]
            )
            found.append(Pair(vocabulary.written[a], vocabulary.written[b], kinds[at], confidences[at], evidence))
        return found

    def _reasons(self, rows: Ints) -> list[str]:
        reasons = [REASONS[route] for route in self.measured.pairs.routes[rows].tolist()]
        for relation in ("synonyms", "antonyms"):
            for at in np.flatnonzero(self._outside(f"wordnet {relation}")[rows]):
                reasons[at] += f"; {relation} in the wordnet"
        for at in np.flatnonzero(self._outside("vectors cosine")[rows] > 1):
            reasons[at] += "; close in the vectors"
        return reasons

    def _caution(self, row: int) -> str | None:
        vocabulary, language, pairs = self.measured.vocabulary, self.measured.language, self.measured.pairs
        a, b, route = vocabulary.keys[pairs.first[row]], vocabulary.keys[pairs.second[row]], pairs.routes[row]
        if (caution := language.caution(a) or language.caution(b)) or self.kinds[row] not in SAME_MEANING:
            return caution
        if language.stem(a) == language.stem(b):
            return "the analyzer joins them"
        if route in (candidates.SLIP, candidates.SPACED) and vocabulary.counts[pairs.second[row]] < 2:
            return "seen once"
        if route == candidates.SLIP and not language.patterns:  # the letter may inflect the word
            return "unknown language"
        if route == candidates.SLIP and self.measured.measures["capitals, least"][row] > NAME:
            return "names"  # Paterson need not be Patterson
        if self.kinds[row] == ABBREVIATION:
            return self._abbreviation_caution(row)
        if self.kinds[row] == SYNONYM and self.measured.measures["other ending"][row]:
            return "different endings"
        if self.kinds[row] == SYNONYM and not (self.measured.sightings or self._outside("wordnet synonyms")[row]):
            return "no text"  # it may as well be an opposite
        return None

    def _abbreviation_caution(self, row: int) -> str | None:
        vocabulary, pairs = self.measured.vocabulary, self.measured.pairs
        short, long = sorted((vocabulary.written[pairs.first[row]], vocabulary.written[pairs.second[row]]), key=len)
        if pairs.routes[row] == abbreviations.PART:  # Cole has more to him than the Cole inquiry
            return "broader than the phrase"
        if pairs.routes[row] != candidates.DEFINED:
            return None
        if abbreviations.lacks_words(short, long):
            return "words may be missing"
        is_word = self._is_cased and self.measured.measures["short is a word"][row] > 0.5  # era, and ERA
        return "also an ordinary word" if is_word else None

    @cached_property
    def _is_cased(self) -> bool:
        vocabulary = self.measured.vocabulary
        return any(word.istitle() for word in vocabulary.written[: len(vocabulary.terms)])

    def _patterns(self, rows: Ints) -> list[dict[str, int]]:
        patterns: list[dict[str, int]] = [{} for _ in rows]
        if not self.measured.sightings:
            return patterns
        for name, counts in self.measured.sightings.counts.items():
            for at in np.flatnonzero(times := counts[rows]):
                patterns[at][PATTERN_NAMES.get(name, name)] = int(times[at])
        return patterns

    def _examples(self, rows: Ints) -> list[str | None]:
        if not (sightings := self.measured.sightings):
            return [None] * len(rows)
        sentences, keys = sightings.examples[rows], self.measured.vocabulary.keys
        texts = sightings.corpus.texts.take(sentences.clip(0)).to_pylist()
        words = (keys[word] for word in self.measured.pairs.second[rows])
        return [
            _around(word, text) if known else None
            for word, text, known in zip(words, texts, sentences >= 0, strict=True)
        ]

    def _outside(self, name: str) -> Floats:
        return self.outside.get(name, np.zeros(len(self.kinds)))


def _around(word: str, text: str) -> str:
    """A long sentence is cut to the part with the word."""
    if len(text) <= LONGEST_EXAMPLE:
        return text
    start = max(0, text.lower().find(word) - LONGEST_EXAMPLE // 2)
    end = start + LONGEST_EXAMPLE
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
