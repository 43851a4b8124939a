"""What the model itself says of a pair: the two words' places in each other's lists."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.lexicon.synonyms.language import Language
from dt.lexicon.synonyms.vocabulary import Vocabulary
from dt.models import Model
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Floats, Ints, run_starts
from parsers_adapters.base.indexing import pair_keys, places
from parsers_adapters.base.strings import strings

MOST_WORDS, LEAST_FREQUENCY = 30_000, 4  # of the words whose lists are read
DEPTH = 24  # of a list
UNLISTED = 2 * DEPTH  # the rank of a word that is not in it
RIVALS = 6  # the neighbors that count as a word's first


class Lists:
    """The common words' neighbors, as a row for each `word` and `neighbor`, the best first.

    A word's own forms take no place in its list, and several forms of another word share one.
    """

    def __init__(self, model: Model, vocabulary: Vocabulary, language: Language) -> None:
        frequent = (vocabulary.counts[: len(vocabulary.terms)] >= LEAST_FREQUENCY) | (not vocabulary.counted)
        self.words = np.flatnonzero(frequent)[:MOST_WORDS]
        self.terms = strings([vocabulary.terms[word] for word in self.words])
        rows = _rows(model, self.terms)
        word = self.words[places(rows["term"], self.terms)]
        neighbor = vocabulary.of_terms(rows["neighbor"])

        _, firsts = np.unique(pair_keys(word, neighbor), return_index=True)
        kept = np.sort(firsts[(neighbor[firsts] >= 0) & (neighbor[firsts] != word[firsts])])
        kept = kept[np.argsort(word[kept], kind="stable")]
        self.word, self.neighbor, self.score = word[kept], neighbor[kept], rows["score"].to_numpy()[kept]

        self.stems = np.arange(len(vocabulary))  # a number that the forms of a word share
        known: dict[str, int] = {}
        self.stems[self.words] = [known.setdefault(language.stem(vocabulary.keys[at]), at) for at in self.words]
        self.rank = self._ranks()
        keys = pair_keys(self.word, self.neighbor)
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def _ranks(self) -> Ints:
        """From 1, and 0 for the word's own forms."""
        stem = self.stems[self.neighbor]
        _, firsts, forms = np.unique(pair_keys(self.word, stem), return_index=True, return_inverse=True)
        foreign = stem != self.stems[self.word]
        new = foreign & (firsts[forms] == np.arange(len(stem)))
        before = np.cumsum(new) - new
        ranks = before + 1 - np.maximum.accumulate(before * run_starts(self.word))
        return np.asarray(ranks[firsts[forms]] * foreign)

    def stems_for(self, size: int) -> Ints:
        """`stems` for a vocabulary that has grown."""
        return np.append(self.stems, np.arange(len(self.stems), size))

    def rank_of(self, words: Ints, neighbors: Ints) -> Ints:
        return np.append(self.rank, UNLISTED)[self._rows_of(words, neighbors)]

    def lead_of(self, words: Ints, neighbors: Ints, size: int) -> Floats:
        """How far the neighbor's score stands above those of the word's other neighbors, in standard deviations."""
        foreign = self.rank > 0
        word, score = self.word[foreign], self.score[foreign]
        number = np.bincount(word, minlength=size).clip(1)
        mean = np.bincount(word, score, size) / number
        spread = np.sqrt(np.bincount(word, (score - mean[word]) ** 2, size) / number)
        leads = (self.score - mean[self.word]) / np.where(spread > 0, spread, np.inf)[self.word]
        return np.append(leads.clip(-1, 6), -1)[self._rows_of(words, neighbors)]

    def standing_of(self, first: Ints, second: Ints) -> Floats:
        """The pair's score among those of all words' first neighbors: 0 for the lowest, 1 for the median, and so on."""
        scores = np.append(self.score, -np.inf)
        own = np.maximum(scores[self._rows_of(first, second)], scores[self._rows_of(second, first)])
        best = np.sort(self.score[(self.rank > 0) & (self.rank <= RIVALS)])
        return np.asarray(-np.log2(1 - np.searchsorted(best, own) / (1.01 * len(best) + 1)))

    def _rows_of(self, words: Ints, neighbors: Ints) -> Ints:
        return np.append(self._order, -1)[places_in(self._keys, pair_keys(words, neighbors))]


def places_in(keys: Ints, wanted: Ints) -> Ints:
    """Where each wanted key stands among the sorted `keys`, or -1."""
    found = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[found] == wanted, found, -1)


def _rows(model: Model, terms: Any) -> Any:
    """A table of these terms' best neighbors. A scan is several times faster than asking a thesaurus for each."""
    schema = pa.schema({"term": pa.large_string(), "neighbor": pa.large_string(), "score": pa.float64()})
    if not isinstance(model, Thesaurus):
        lists = model.similar_many(terms.to_pylist(), DEPTH)
        rows = [(term, *neighbor) for term, found in lists.items() for neighbor in found]
        return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
    parts = [schema.empty_table()]
    for part in model.table("neighbors").scan([*schema.names, "rank"]):
        best = part.filter(pc.less_equal(part["rank"], DEPTH)).select(schema.names).cast(schema)
        parts.append(best.filter(pc.is_in(best["term"], terms)))
    return pa.concat_tables(parts)


def list_measures(lists: Lists, first: Ints, second: Ints, size: int) -> dict[str, Floats]:
    ranks = np.log1p([lists.rank_of(first, second), lists.rank_of(second, first)])
    leads = np.array([lists.lead_of(first, second, size), lists.lead_of(second, first, size)])
    # Other forms of the two words are further witnesses: if buy is near purchase, bought should be near purchased.
    stems = lists.stems_for(size)
    close = lists.rank <= RIVALS
    ends = np.sort([stems[lists.word[close]], stems[lists.neighbor[close]]], axis=0)
    keys, witnesses = np.unique(pair_keys(*ends), return_counts=True)
    asked = places_in(keys, pair_keys(*np.sort([stems[first], stems[second]], axis=0)))
    # In a class of siblings, such as countries, the neighbors return a word's interest.
    returned = close & (lists.rank > 0) & (lists.rank_of(lists.neighbor, lists.word) <= 2 * RIVALS)
    clique = np.bincount(lists.word[returned], minlength=size).clip(0, RIVALS) / RIVALS
    return {
        "score": lists.standing_of(first, second),
        "better rank": ranks.min(axis=0),
        "closest": (ranks.max(axis=0) < np.log(3.5)).astype(float),
        "rank": ranks[0],
        "rank back": ranks[1],
        "lead": leads[0],
        "lead back": leads[1],
        "witnesses": np.log1p(np.append(witnesses, 0)[asked]),
        "clique": clique[first] + clique[second],
    }
