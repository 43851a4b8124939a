"""The one interface to every wordnet: its nouns, and the distances between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from parsers_adapters.base.storage import Location

Files = Mapping[str, Callable[[], bytes]]  # a folder or archive: each file's name, and a function that reads it

Endings = Sequence[tuple[str, str]]  # of an inflected form, and of its base form

NOUN_ENDINGS: Endings = (
    ("s", ""),
    ("ses", "s"),
    ("ves", "f"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
)


class Ancestry(NamedTuple):
    steps: dict[str, int]  # for each synset above a word, the fewest steps up from any of its senses
    depth: int  # the fewest steps to a synset that has no hypernym


@dataclass(frozen=True, eq=False)
class Wordnet:
    """English words are looked up as NLTK does: in lower case, with all their base forms. Others as written."""

    name: str
    senses: Mapping[str, Sequence[str]]  # each lemma's synsets; `spell` gives the form of the keys
    hypernyms: Callable[[str], Sequence[str]]  # of a synset, instance hypernyms included
    mostly_noun: Callable[[str], bool]  # whether a lemma is a noun more often than anything else
    inflections: Mapping[str, Sequence[str]] = field(default_factory=dict)  # listed forms, and their lemmas
    english: bool = False
    files: Sequence[Location] = ()  # all that it was read from
    _ancestries: dict[str, Ancestry | None] = field(default_factory=dict, init=False, repr=False)

    def __contains__(self, word: str) -> bool:
        return bool(self.lemmas(word))

    def lemmas(self, word: str) -> list[str]:
        """The nouns that the word may be a form of: `glasses` gives `glasses` and `glass`."""
        word = spell(word, self.english)
        bases = self.inflections.get(word, ())
        if self.english and not bases and word.endswith(("s", "men")):
            bases = regular_bases(word, NOUN_ENDINGS)
        return [form for form in (word, *bases) if form in self.senses]

    def distance(self, a: str, b: str) -> int | None:
        """The fewest edges between two words, up to a common ancestor and down. None if there is no such way."""
        first, second = self._ancestry(a), self._ancestry(b)
        if first is None or second is None:
            return None
        up, down = first.steps, second.steps
        return min([up[synset] + down[synset] for synset in up.keys() & down.keys()], default=None)

    def path(self, a: str, b: str) -> float | None:
        """1 / (edges + 1), or None if a word is unknown. A virtual root joins separate hierarchies."""
        return self.compare(a, b)[0]

    def compare(self, a: str, b: str) -> tuple[float | None, int | None]:
        """`path` and `distance` for the price of one."""
        first, second = self._ancestry(a), self._ancestry(b)
        if first is None or second is None:
            return None, None
        edges, over_root = self.distance(a, b), first.depth + second.depth + 2
        return 1 / (1 + (over_root if edges is None else min(edges, over_root))), edges

    def most_polysemous(self, words: Iterable[str], n: int) -> list[str]:
        """The n words with the most senses. Ties keep their order."""
        return sorted(filter(self.polysemy, dict.fromkeys(words)), key=self.polysemy, reverse=True)[:n]

    def polysemy(self, lemma: str) -> int:
        return len(self.senses.get(spell(lemma, self.english), ()))

    def recase(self, word: str) -> str:
        """The wordnet's spelling of a word whose own letter case says nothing."""
        return word if word in self else self._spellings.get(spell(word, lower=True), word)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {} if self.english else {form.lower(): form for form in sorted([*self.senses, *self.inflections])}

    def _ancestry(self, word: str) -> Ancestry | None:
        if word not in self._ancestries:
            senses = {synset for lemma in self.lemmas(word) for synset in self.senses[lemma]}
            self._ancestries[word] = self._climb(senses) if senses else None
        return self._ancestries[word]

    def _climb(self, level: set[str]) -> Ancestry:
        """Breadth first, so that a cycle is walked once. Without a top, the walk's end stands in for one."""
        steps: dict[str, int] = {}
        height, depth = 0, None
        while level:
            steps.update(dict.fromkeys(level, height))
            parents = list(map(self.hypernyms, level))
            if depth is None and not all(parents):
                depth = height
            level = {synset for synsets in parents for synset in synsets if synset not in steps}
            height += 1
        return Ancestry(steps, height - 1 if depth is None else depth)


def regular_bases(word: str, endings: Endings) -> list[str]:
    """What the word may be a regular form of, whether or not there is such a word."""
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]


def spell(word: str, lower: bool = False) -> str:
    """As a wordnet's keys are written."""
    return (word.lower() if lower else word).replace(" ", "_")


class Lexicon:
    """Collects the words of a format that lists every part of speech together."""

    def __init__(self, english: bool = False) -> None:
        self.english = english
        self.nouns: dict[str, list[str]] = defaultdict(list)
        self.others: dict[str, list[str]] = defaultdict(list)
        self.inflections: dict[str, list[str]] = defaultdict(list)

    def add(self, lemma: str, synset: str, is_noun: bool) -> None:
        senses = (self.nouns if is_noun else self.others)[spell(lemma.strip(), self.english)]
        if synset not in senses:
            senses.append(synset)

    def wordnet(self, name: str, hypernyms: Callable[[str], Sequence[str]]) -> Wordnet:
        def mostly_noun(lemma: str) -> bool:
            return len(self.nouns.get(lemma, ())) > len(self.others.get(lemma, ()))

        return Wordnet(name, dict(self.nouns), hypernyms, mostly_noun, dict(self.inflections), self.english)
