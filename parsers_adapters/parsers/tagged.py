"""What the tag-based parsers see of a sentence: the tags of its words, without punctuation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from parsers_adapters.base.arrays import Bools, Ints, offsets_of, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.sentences import Arcs, Sentences
from parsers_adapters.parsers.base import Corpus

ROOT, NO_PARSE = -1, -2  # in place of a head
LONGEST_TRAINED = 100  # words; the sums over longer sentences' trees can leave the range of a float
PUNCTUATION = re.compile(r"PUNCT?|SPACE|_SP|HYPH|NFP|-[LR][RCS]B-|-[LR]|\$\W.*|[^\w$#]+", re.IGNORECASE)


def tags_of(sentences: Sentences) -> Coded:
    if sentences.tags is None:
        raise DtError("This parser needs part-of-speech tags. Give it tagged input, or name a language with --lang.")
    return sentences.tags


def is_word(tags: Coded) -> Bools:
    return np.asarray(tags.lookup(lambda tag: not PUNCTUATION.fullmatch(tag), bool))


def kept_offsets(offsets: Ints, kept: Bools) -> Ints:
    """Where each sentence starts among the marked tokens."""
    return offsets_of(kept.view(np.int8))[offsets]


def require(condition: bool, setting: str, allowed: str) -> None:
    if not condition:
        raise DtError(f"The parser setting {setting} must be {allowed}.")


@dataclass(frozen=True)
class Tagged:
    """Sentence i is `tags[offsets[i] : offsets[i + 1]]`, as indices into `names`."""

    names: list[str]
    tags: Ints  # int64
    offsets: Ints

    @classmethod
    def for_training(cls, corpus: Corpus, max_length: int) -> Self:
        """The sentences of 1 to `max_length` words."""
        require(2 <= max_length <= LONGEST_TRAINED, "max_length", f"from 2 to {LONGEST_TRAINED}")
        columns, lengths = [], []
        for batch in corpus():
            tags = tags_of(batch)
            words = is_word(tags)
            length = np.diff(kept_offsets(batch.offsets, words))
            short = (length > 0) & (length <= max_length)
            columns.append(tags[words & short[owners(batch.offsets)]])
            lengths.append(length[short])
        if not any((length > 1).any() for length in lengths):
            raise DtError(f"No sentence has 2 to {max_length} words to train on. Add text, or raise max_length.")
        tags = Coded.concat(columns).compact().sorted()
        return cls(tags.values.to_pylist(), tags.codes.astype(np.int64), offsets_of(np.concatenate(lengths)))

    def sample(self, size: int, seed: int) -> "Tagged":
        """At most so many sentences, drawn at random."""
        lengths = np.diff(self.offsets)
        kept = np.random.default_rng(seed).permutation(len(lengths)) < size
        return Tagged(self.names, self.tags[np.repeat(kept, lengths)], offsets_of(lengths[kept]))

    @property
    def longest(self) -> int:
        return int(np.diff(self.offsets).max(initial=1))


def numbered(tags: Coded, names: Sequence[str]) -> Ints:
    """Each token's index in `names`, or -1."""
    index = {name: i for i, name in enumerate(names)}
    return np.asarray(tags.lookup(lambda tag: index.get(tag, -1), np.int64))


def known_tags(sentences: Sentences, names: list[str]) -> Ints:
    """Each token's index among the tags that a parser was trained on, or -1. Another tag set is refused."""
    tags = tags_of(sentences)
    numbers = numbered(tags, names)
    known, words = numbers >= 0, is_word(tags)
    if words.sum() >= 100 and known.sum() < words.sum() / 3:
        met = ", ".join(tags[words & ~known].compact().values.to_pylist()[:5])
        raise DtError(
            f"The text has tags such as {met}, but the parser was trained on {', '.join(names[:5])} and the like. "
            "Train it on text with the same tag set."
        )
    return numbers


class Parsing:
    """A batch as a trained parser sees it. Tokens with a tag that it has never met are set aside like punctuation."""

    def __init__(self, sentences: Sentences, names: list[str]) -> None:
        numbers = known_tags(sentences, names)
        known = numbers >= 0
        self.offsets = sentences.offsets
        self.tokens = np.flatnonzero(known)
        self.words = Tagged(names, numbers[known], kept_offsets(sentences.offsets, known))

    def arcs(self, heads: Ints) -> Arcs:
        """From each word's head within its sentence. Any other token depends on the word before it, else after it."""
        starts, sentence = self.words.offsets, owners(self.offsets)
        parsed = np.diff(starts) > 0
        parsed[parsed] = heads[starts[:-1][parsed]] != NO_PARSE
        first = starts[sentence]
        word = np.maximum(np.searchsorted(self.tokens, np.arange(len(sentence)), "right") - 1, first)
        word[self.tokens] = np.where(heads < 0, -1, first[self.tokens] + heads)
        dependents = np.flatnonzero(parsed[sentence] & (word >= 0))
        return Arcs(self.tokens[word[dependents]], dependents)
