"""What a wordnet says of two words: whether they are synonyms or antonyms. `dt synonyms --wordnet` asks this."""

import posixpath
import re
from functools import cache

from dt.lexicon.wordnets import files_of, open_wordnet, princeton
from dt.lexicon.wordnets.base import NOUN_ENDINGS, Endings, Files, Wordnet, regular_bases, spell
from parsers_adapters.base.storage import Location, PathLike

SYNONYMS, ANTONYMS, NEITHER = "synonyms", "antonyms", "neither"
ENDINGS: dict[str, Endings] = {
    "noun": NOUN_ENDINGS,
    "verb": princeton.OTHER_ENDINGS["verb"],
    "adj": (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
    "adv": (),
}
POINTER = re.compile(r" ([!&]) (\d{8}) ")  # to an antonym, or to a similar adjective

Synsets = set[tuple[str, str]]  # part of speech and offset


def open_relations(path: PathLike) -> "PrincetonRelations | NounRelations":
    """Of Princeton's WordNet, every part of speech is read. Of other wordnets, the nouns."""
    wordnet, files = open_wordnet(path), files_of(Location.of(path))
    by_name = {posixpath.basename(name): read for name, read in files.items()}
    return PrincetonRelations(by_name) if "data.noun" in by_name else NounRelations(wordnet)


class NounRelations:
    def __init__(self, wordnet: Wordnet) -> None:
        self._wordnet = wordnet

    def relation(self, a: str, b: str) -> str | None:
        """None if a word is unknown."""
        first, second = (self._synsets(self._wordnet.recase(word)) for word in (a, b))
        return None if not (first and second) else SYNONYMS if first & second else NEITHER

    def _synsets(self, word: str) -> set[str]:
        return {synset for lemma in self._wordnet.lemmas(word) for synset in self._wordnet.senses[lemma]}


class PrincetonRelations:
    def __init__(self, files: Files) -> None:
        self._indexes = {part: princeton.Index(files, part) for part in ENDINGS}
        self._irregular = {part: princeton.irregular_forms(files, part) for part in ENDINGS}
        self._lines = {part: {line[:8]: line for line in princeton.lines_of(files, f"data.{part}")} for part in ENDINGS}
        self._entry = cache(self._read_entry)

    def relation(self, a: str, b: str) -> str | None:
        """None if a word is unknown. Similar adjectives count as synonyms."""
        (own, similar, opposed), (others, _, _) = self._entry(a), self._entry(b)
        if not (own and others):
            return None
        return ANTONYMS if opposed & others else SYNONYMS if (own | similar) & others else NEITHER

    def lemmas(self, word: str) -> list[tuple[str, str]]:
        """Each entry that the word may be a form of, after its part of speech."""
        word, found = spell(word, lower=True), []
        for part, endings in ENDINGS.items():
            bases = self._irregular[part].get(word, regular_bases(word, endings))
            found += [(part, base) for base in (word, *bases) if base in self._indexes[part]]
        return found

    def senses(self, word: str) -> dict[tuple[str, str], int]:
        """The word's synsets, each with its place in an entry, where the commonest sense has 0."""
        places: dict[tuple[str, str], int] = {}
        for part, lemma in self.lemmas(word):
            for place, synset in enumerate(self._indexes[part][lemma]):
                places[part, synset] = min(place, places.get((part, synset), place))
        return places

    def _read_entry(self, word: str) -> tuple[Synsets, Synsets, Synsets]:
        """The word's synsets, and those that are similar and opposed to them."""
        own = set(self.senses(word))
        linked: dict[str, Synsets] = {"&": set(), "!": set()}
        for part, synset in own:
            for sign, target in POINTER.findall(self._lines[part].get(synset, "").partition("|")[0]):
                linked[sign].add((part, target))
        return own, linked["&"], linked["!"]
