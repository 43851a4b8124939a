"""The measure for synonyms, the words that it is taken on, and MiniLM's word vectors."""

import zlib
from pathlib import Path

import numpy as np

from dt.lexicon.synonyms.candidates import NEIGHBORS
from dt.lexicon.synonyms.measuring import Measured
from dt.lexicon.wordnets.relations import NEITHER, SYNONYMS, open_relations
from dt.models.vectors import Vectors
from eval.wordnets import find_wordnet

MAIN_SENSES = 3  # the most that the places of a shared sense in both words' entries may add up to


class Gold:
    def __init__(self) -> None:
        self.wordnet = open_relations(find_wordnet())

    def relation(self, a: str, b: str) -> str | None:
        """None unless both are lower-case single words that WordNet knows, and they share no base form."""
        if not all(word.isalpha() and word.islower() for word in (a, b)):
            return None
        first, second = ({lemma for _, lemma in self.wordnet.lemmas(word)} for word in (a, b))
        return None if first & second else self.wordnet.relation(a, b)

    def main_relation(self, a: str, b: str) -> str | None:
        """Stricter, for fitting: words such as `go` and `come` share some rare sense with almost any other."""
        if (relation := self.relation(a, b)) != SYNONYMS:
            return relation
        first, second = self.wordnet.senses(a), self.wordnet.senses(b)
        place = min((first[sense] + second[sense] for sense in first.keys() & second.keys()), default=0)
        return SYNONYMS if place <= MAIN_SENSES else NEITHER


def is_for_fitting(word: str) -> bool:
    """Half of all words, each with its forms. Weights are fitted on pairs of those, and measured on the others."""
    return zlib.crc32(word.lower()[:3].encode()) % 2 == 0


def read_labels(file: Path) -> dict[tuple[str, str, str], str]:
    """Model-labelled pairs, by corpus and words: `same` if a search for one should find the other."""
    rows = (line.split("\t") for line in file.read_text("utf-8").splitlines()[1:])
    return {(corpus, term, other): label for corpus, term, other, label in rows}


def minilm_vectors(measured: Measured, work: Path) -> Vectors:
    """WORK/minilm.bin, which grows by the words of these pairs. MiniLM knows no letter case."""
    pairs = zip(measured.words(), measured.pairs.routes, strict=True)
    return minilm_for([word for pair, route in pairs if route == NEIGHBORS for word in pair], work)


def minilm_for(words: list[str], work: Path) -> Vectors:
    from minilm import DIMENSIONS, encode

    file = work / "minilm.bin"
    known = Vectors.open(file) if file.exists() else Vectors([], np.empty((0, DIMENSIONS)))
    if new := sorted({word.lower().replace(" ", "_") for word in words} - set(known.terms())):
        matrix = np.concatenate([known.matrix, encode([word.replace("_", " ") for word in new])])
        known = Vectors([*known.terms(), *new], matrix)
        known.write(file, binary=True, overwrite=True)
    return known
