"""Which terms are forms of one word, as the model itself shows it. No word list is needed, and no language assumed.

Two words are forms of one if they share a stem, if other stems of the corpus take the same two endings, and if they
are used alike. The rarer the endings, the closer the two must be. So `cars` is a form of `car`, but `care` and `card`
are not: few words in -re or -rd are another word with a letter added. An ending like the -er of `researcher`, whose
words have plurals of their own, makes a new word.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from dt.models.answers import FoldedNeighbor, Neighbor
from dt.models.base import Model
from parsers_adapters.terms import caseless, unaccented

VOCABULARY = 50_000  # the commonest terms, which show the language's endings
SHORTEST_STEM, LONG_STEM, LONGEST_ENDING = 3, 5, 4
REGULAR, OCCASIONAL = 0.3, 0.08  # shares of the words with one ending that also occur with the other
FEW_STEMS = 5
PRODUCTIVE = 0.005  # the share of all words that a regular ending makes from others
DERIVING = 0.2  # the share of an ending's stems that have a plural both with and without it, if it makes new words
CLOSE, NEAR = 30, 100  # ranks among a word's neighbors
COMPARED, LEAST_SHARED = 40, 5  # how many of two words' neighbors are compared, and how many must begin alike


class Forms:
    """
    >>> forms = dt.open_model("model").forms
    >>> forms.same_word("file", "files"), forms.same_word("file", "filter")
    (True, False)
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._regularity = lru_cache(1 << 16)(self._measure_regularity)
        self._makes_words = lru_cache(4096)(self._measure_making)
        self._neighbors = lru_cache(4096)(self._read_neighbors)

    def same_word(self, a: str, b: str) -> bool:
        """Whether two terms differ only in letter case, tag or inflection."""
        words = self._model.split(a)[0], self._model.split(b)[0]
        if caseless(words[0]) == caseless(words[1]):
            return True
        first, second = sorted(map(unaccented, words), key=len)
        stem = next((at for at, letter in enumerate(first) if letter != second[at]), len(first))
        short, long = first[stem:], second[stem:]
        if stem < SHORTEST_STEM or len(long) > LONGEST_ENDING or not first[stem - 1].isalpha():
            return False
        if self._is_derived(first, stem) or self._is_derived(second, stem):
            return False
        # The stem's last letter counts too: -d is regular after an e, but not after an r.
        regularity = self._regularity(first[stem - 1], short, long) if long else OCCASIONAL
        if stem == SHORTEST_STEM and (len(short) > 2 or ((short or len(long) == 1) and regularity < REGULAR)):
            return False  # placed and played, lines and links, or car and cart
        extended = not short and stem >= LONG_STEM and long.isalpha() and len(long) < LONGEST_ENDING  # children
        if regularity >= REGULAR and (len(short) < 2 or stem >= LONG_STEM):
            return self._within(NEAR, a, b) or self._keep_like_company(a, b)
        return (regularity >= OCCASIONAL or extended) and self._within(CLOSE, a, b)

    def needed(self, n: int) -> int:
        """How many neighbors `fold` should get, to make n entries."""
        return 4 * n + 20

    def fold(self, term: str, neighbors: Sequence[Neighbor], n: int) -> list[Neighbor]:
        """The first n words among a term's neighbors, each with its forms. The term's own forms are left out."""
        own, groups = [Neighbor(term, 0)], list[list[Neighbor]]()
        by_stem = defaultdict(list, {self._start(term)[:SHORTEST_STEM]: [own]})  # only these need be compared
        for neighbor in neighbors:
            alike = by_stem[self._start(neighbor.term)[:SHORTEST_STEM]]
            if home := next((group for group in alike if self._belongs(neighbor, group)), None):
                home.append(neighbor)
            elif len(groups) < n:
                groups.append([neighbor])
                alike.append(groups[-1])
        return [FoldedNeighbor.of(group[0], [form.term for form in group]) for group in groups]

    def _belongs(self, neighbor: Neighbor, group: list[Neighbor]) -> bool:
        return any(self.same_word(member.term, neighbor.term) for member in group)

    def _measure_regularity(self, last: str, short: str, long: str) -> float:
        """The share of the other words in `last + long` that also have a form in `last + short`."""
        words, by_end = self._words
        having = [word for word in by_end.get(long[-1], ()) if word.endswith(long)]
        stems = [word[: -len(long)] for word in having if len(word) - len(long) >= SHORTEST_STEM]
        # Most words in -ism are another word with that ending, but few words take it. Unlike -ped, it is no inflection.
        derives = not short and long[0] != last and sum(stem in words for stem in stems) < PRODUCTIVE * len(words)
        alike = [stem for stem in stems if stem.endswith(last)]
        stems = alike if len(alike) >= FEW_STEMS else stems
        examples = sum(stem + short in words for stem in stems) - 1  # the pair in question is no example
        share = examples / max(len(stems), FEW_STEMS)
        return min(share, OCCASIONAL) if derives else share

    def _is_derived(self, word: str, stem: int) -> bool:
        """Whether what follows the stem makes a word with a plural of its own: researcher, but not smaller."""
        words, plural = self._words[0], self._plural
        singular = word.removesuffix(plural) if word.removesuffix(plural) in words else word
        if len(singular) <= stem or singular + plural not in words:
            return False
        if singular[-1] in "aeiou":  # that marks gender or case, in the languages that stack their endings
            return False
        cuts = range(max(SHORTEST_STEM, len(singular) - LONGEST_ENDING), min(stem + 1, len(singular) - 1))
        return any(self._makes_words(singular[cut:]) for cut in cuts)

    def _measure_making(self, ending: str) -> bool:
        """Whether the words with and without this ending often both have a plural, as work and worker do."""
        (words, by_end), plural = self._words, self._plural
        longer = [word for word in by_end.get(ending[-1], ()) if word.endswith(ending)]
        stems = [stem for word in longer if len(stem := word.removesuffix(ending)) >= SHORTEST_STEM and stem in words]
        both = sum(stem + plural in words and stem + ending + plural in words for stem in stems)
        return both >= max(FEW_STEMS, DERIVING * len(stems))

    @cached_property
    def _plural(self) -> str:
        """The letter that most often makes one word of another. It need not mark the plural in every language."""
        words, by_end = self._words
        return max(sorted(by_end), key=lambda letter: sum(word[:-1] in words for word in by_end[letter]))

    def _within(self, rank: int, a: str, b: str) -> bool:
        return b in self._neighbors(a)[:rank] or a in self._neighbors(b)[:rank]

    def _keep_like_company(self, a: str, b: str) -> bool:
        """Keeps `news` from `new`. Where one of the two has hardly any neighbors, the spelling decides."""
        if min(len(self._neighbors(a)), len(self._neighbors(b))) < LEAST_SHARED:
            return True
        first, second = ({self._start(other) for other in self._neighbors(term)[:COMPARED]} for term in (a, b))
        return len(first & second - {self._start(a), self._start(b)}) >= LEAST_SHARED

    def _read_neighbors(self, term: str) -> list[str]:
        return [other for other, _ in self._model.similar_many([term], NEAR).get(term, ())]

    def _start(self, term: str) -> str:
        """It is the same for `truck` beside `car` and `trucks` beside `cars`."""
        return unaccented(self._model.split(term)[0])[:4]

    @cached_property
    def _words(self) -> tuple[set[str], dict[str, list[str]]]:
        """The common words, and the same by their last letter."""
        terms = self._model.vocabulary()[:VOCABULARY].to_pylist()
        if self._model.tagging:
            terms = [self._model.split(term)[0] for term in terms]
        words, by_end = set(unaccented("\n".join(terms)).split("\n")), defaultdict(list)
        for word in words:
            by_end[word[-1:]].append(word)
        return words, by_end
