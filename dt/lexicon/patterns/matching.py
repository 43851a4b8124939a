"""Finding patterns in a passage.

A pattern's words are compared with the text as it was written, so lemmas, tags and `--term lower` make no difference.
All matches of a pattern grow together, outwards from its anchor. Each element takes as much as it can, and gives
nothing back. No kernel is called, so that a look-up can match too.
"""

import re
from itertools import takewhile
from typing import NamedTuple, cast

import numpy as np
import pyarrow.compute as pc

from dt.lexicon.patterns.files import EDGE, Pattern, Patterns, Slot, Word
from dt.lexicon.text import Passage, TextPart
from parsers_adapters.base.arrays import Bools, Ints, count_rows, offsets_of, owners
from parsers_adapters.base.indexing import encoded, ranges
from parsers_adapters.base.strings import Coded, matches, strings
from parsers_adapters.terms import lower_case

COMMAS = frozenset(",،、，")
LONGEST_LIST = 12


class Matches(NamedTuple):
    """A row for each X and Y that a group of patterns joins, so a list gives several. No row is repeated."""

    group: Ints  # an index into `Patterns.groups`
    x: Ints  # the head's token in the passage
    y: Ints


def written_forms(passage: Passage) -> Coded:
    """Each token as it was written."""
    return encoded(passage.forms())


def read_candidates(patterns: Patterns, part: TextPart) -> Passage:
    """Only the sentences of the part that may have a match. If they are few, that is much quicker than reading all."""
    rows = part.rows()
    found = np.flatnonzero(matches(rows["text"], "(?i)" + "|".join(map(_fixed_words, patterns.patterns))))
    return Passage.decode(part.first + found, rows.take(found), part.lower)


def _fixed_words(pattern: Pattern) -> str:
    """A regular expression for the anchor and the words that must stand next to it."""

    def is_fixed(element: Word | Slot) -> bool:
        return isinstance(element, Word) and not element.optional and EDGE not in element.spellings

    middle = pattern.anchor[0]
    before = list(takewhile(is_fixed, reversed(pattern.elements[:middle])))
    words = [*reversed(before), *takewhile(is_fixed, pattern.elements[middle:])]
    choices = ("|".join(map(_whole, sorted(cast(Word, word).spellings))) for word in words)
    return r"[\s\pZ]*".join(f"(?:{choice})" for choice in choices)


def _whole(word: str) -> str:
    """RE2 knows the bounds of ASCII words only."""
    return rf"{word}\b" if word.isascii() and word.isalpha() else re.escape(word)


def find_matches(patterns: Patterns, passage: Passage) -> Matches:
    words, groups = _Words(patterns, passage), patterns.groups
    found = []
    for pattern in patterns.patterns:
        x, y = (words.tokens[places] for places in _match(pattern, words))
        apart = x != y  # unlike two words of one phrase
        found.append((np.full(apart.sum(), groups.index(pattern.group)), x[apart], y[apart]))
    return Matches(*count_rows(*map(np.concatenate, zip(*found, strict=True)))[0])


class _Words:
    """The passage's words in a row, with an edge around each sentence. A place is an index into this row."""

    def __init__(self, patterns: Patterns, passage: Passage) -> None:
        self.patterns = patterns
        forms, tokens = _open_phrases(written_forms(passage), patterns.words)
        edges = np.searchsorted(tokens, passage.offsets)
        self.tokens = np.insert(tokens, edges, -1)  # of the passage, by place
        self._codes = np.insert(forms.codes, edges, len(forms.values))

        known = sorted(patterns.function_words | patterns.words | COMMAS | {EDGE})
        self._numbers = {word: number for number, word in enumerate(known)}
        numbers = pc.index_in(pc.utf8_lower(forms.values), strings(known)).fill_null(len(known)).to_numpy()
        self._known = np.append(numbers, self._numbers[EDGE])  # by code, like the three below
        self._is_mark = np.append(~matches(forms.values, r"[\pL\pN]"), True)
        self._is_content = np.append(matches(forms.values, r"\pL"), False) & ~self._among(patterns.function_words)
        self._is_noun = np.append(matches(forms.values, f"^(?:{patterns.noun})$"), False) & self._is_content

    def places_of(self, spellings: frozenset[str]) -> Ints:
        return np.flatnonzero(self._among(spellings).take(self._codes))

    def are(self, spellings: frozenset[str], places: Ints) -> Bools:
        return self._at(self._among(spellings), places)

    def are_marks(self, places: Ints) -> Bools:
        return self._at(self._is_mark, places)

    def skip(self, spellings: frozenset[str], places: Ints, step: int) -> Ints:
        return places + step * self.are(spellings, places)

    def phrases(self, places: Ints, step: int) -> tuple[Ints, Ints]:
        """The head of the content words that start at each place, or -1, and the place after them."""
        heads, going = np.full(len(places), -1), np.ones(len(places), bool)
        takes_farthest = (self.patterns.head == "last") == (step > 0)
        for _ in range(self.patterns.width):
            going &= self._at(self._is_content, places)
            heads = np.where(going & self._at(self._is_noun, places) & (takes_farthest | (heads < 0)), places, heads)
            places = places + step * going
        if takes_farthest and self.patterns.width > 1:  # the head of a longer phrase is out of reach
            heads[going & self._at(self._is_content, places)] = -1
        return heads, places

    def _among(self, spellings: frozenset[str]) -> Bools:
        wanted = np.zeros(len(self._numbers) + 1, bool)
        wanted[[self._numbers[word] for word in spellings]] = True
        return wanted.take(self._known)

    def _at(self, by_code: Bools, places: Ints) -> Bools:
        return by_code.take(self._codes.take(places, mode="clip"))


def _open_phrases(forms: Coded, spelled: frozenset[str]) -> tuple[Coded, Ints]:
    """Part each phrase that starts or ends with a pattern's word, as `such as` does. Returns the words, and the token
    of each."""
    spaced, pieces = np.flatnonzero(matches(forms.values, " ")), {}
    for code, phrase in zip(spaced, forms.values.take(spaced).to_pylist(), strict=True):
        words = phrase.split()
        if words and not spelled.isdisjoint(map(lower_case, (words[0], words[-1]))):
            pieces[code] = words
    if not pieces:
        return forms, np.arange(len(forms))
    values = forms.values.to_pylist()
    firsts, sizes = np.arange(len(values)), np.ones(len(values), int)
    for code, words in pieces.items():
        firsts[code], sizes[code] = len(values), len(words)
        values += words
    firsts, sizes = firsts[forms.codes], sizes[forms.codes]
    return Coded(ranges(firsts, sizes), strings(values)), owners(offsets_of(sizes))


def _match(pattern: Pattern, words: _Words) -> tuple[Ints, Ints]:
    """The places of X and of Y."""
    middle, anchor = pattern.anchor
    anchors = words.places_of(anchor.spellings)
    alive = np.ones(len(anchors), bool)
    filled: dict[str, Ints] = {}  # a row for each item of the slot, and a column for each anchor
    for step, elements in ((-1, pattern.elements[:middle][::-1]), (1, pattern.elements[middle + 1 :])):
        places = anchors + step
        for element in elements:
            if isinstance(element, Word):
                present = words.are(element.spellings, places)
                alive &= present | element.optional
                places = places + step * (present & ~words.are(frozenset([EDGE]), places))
            else:
                filled[element.name], places = _fill(element, words, places, step)
                alive &= filled[element.name][0] >= 0
            anchors, places = anchors[alive], places[alive]
            filled = {name: heads[:, alive] for name, heads in filled.items()}
            alive = alive[alive]
    x, y = np.broadcast_arrays(filled["X"], filled["Y"])
    both = (x >= 0) & (y >= 0)
    return x[both], y[both]


def _fill(slot: Slot, words: _Words, places: Ints, step: int) -> tuple[Ints, Ints]:
    """The heads of the slot's items, with -1 where it has no more, and the place after it."""
    if not slot.is_list:
        heads, places = words.phrases(places, step)
        return heads[None], places
    heads, places = _item(words, places, step)
    items, going = [heads], heads >= 0
    while going.any() and len(items) < LONGEST_LIST:
        starts = words.skip(COMMAS, places, step)
        joined = words.are(words.patterns.conjunctions, starts)
        starts = starts + step * joined
        if step < 0:
            starts = np.where(joined, words.skip(COMMAS, starts, step), starts)
        heads, ends = _item(words, starts, step)
        going &= (starts != places) & (heads >= 0)
        if step > 0:  # after a comma, the sentence may go on instead of the list
            going &= joined | words.are_marks(ends) | words.are(words.patterns.conjunctions, ends)
        elif len(items) > 1:  # only the last item follows a conjunction
            going &= ~joined
        items.append(np.where(going, heads, -1))
        places = np.where(going, ends, places)
        if step > 0:
            going &= ~joined
    return np.array(items), places


def _item(words: _Words, places: Ints, step: int) -> tuple[Ints, Ints]:
    if step > 0:
        return words.phrases(words.skip(words.patterns.articles, places, step), step)
    heads, places = words.phrases(places, step)
    return heads, words.skip(words.patterns.articles, places, step)
