"""One pass over a model's text, which leaves it in memory as word numbers, with what patterns found in it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dt.engines.resources import cores
from dt.lexicon.patterns import Matches, find_matches
from dt.lexicon.synonyms.abbreviations import Definition, find_definitions
from dt.lexicon.synonyms.language import Language
from dt.lexicon.synonyms.vocabulary import Vocabulary
from dt.lexicon.text import Text, TextPart
from parsers_adapters.base.arrays import Ints, offsets_of
from parsers_adapters.base.strings import Coded

MOST_SENTENCES = 1_200_000  # the first ones are a random sample
MOST_THREADS = 4


@dataclass(frozen=True)
class Corpus:
    """Sentence i is the tokens from `offsets[i]` to `offsets[i + 1]`."""

    words: Ints  # each token's number in the vocabulary, or UNKNOWN
    offsets: Ints
    texts: Any  # an Arrow column with the sentences as they were written
    matches: Matches
    definitions: list[Definition]

    @classmethod
    def read(cls, text: Text, vocabulary: Vocabulary, language: Language) -> "Corpus":
        wanted = [part for part in text.parts() if part.first < MOST_SENTENCES]
        with ThreadPoolExecutor(min(cores(), MOST_THREADS)) as pool:
            parts = list(pool.map(partial(_scan, language), wanted))

        numbers = vocabulary.of_terms(pa.concat_arrays([part.terms.values for part in parts]))
        words, matches, definitions = [], [], []
        first_term = first_token = first_sentence = 0
        for part in parts:
            words.append(numbers[first_term:].take(part.terms.codes))
            matches.append((part.matches.group, part.matches.x + first_token, part.matches.y + first_token))
            definitions += [found._replace(sentence=found.sentence + first_sentence) for found in part.definitions]
            first_term += len(part.terms.values)
            first_token += len(part.terms)
            first_sentence += len(part.lengths)
        return cls(
            np.concatenate(words),
            offsets_of(np.concatenate([part.lengths for part in parts])),
            pa.chunked_array([part.texts for part in parts]),
            Matches(*map(np.concatenate, zip(*matches, strict=True))),
            definitions,
        )

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.offsets, tokens, "right") - 1


class _Part(NamedTuple):
    terms: Coded
    lengths: Ints
    texts: Any
    matches: Matches
    definitions: list[Definition]


def _scan(language: Language, part: TextPart) -> _Part:
    passage, nothing = part.read(), np.empty(0, int)
    matches = find_matches(language.patterns, passage) if language.patterns else Matches(nothing, nothing, nothing)
    texts = passage.rows["text"]
    return _Part(passage.terms, np.diff(passage.offsets), texts, matches, find_definitions(texts, language))
