"""Which sentences make good examples: whole ones of moderate length, with common words, and unlike each other."""

from typing import NamedTuple

import numpy as np

from dt.lexicon.text.reading import Text
from dt.lexicon.text.rows import Passage
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import matches

SHORTEST, LONGEST = 8, 24  # tokens of a sentence that loses nothing for its length
FUNCTION_WORDS = 60  # the commonest terms; sharing those makes no two sentences alike
WHOLE = r"""^["'“„«‘¿¡]?[\p{Lu}\p{Lt}\p{Lo}].*[.!?…。؟।]["'”“»’]?$"""
WORDLIKE = r"^\pL[\pL\pM '’-]*(#.*)?$|^[,.!?](#.*)?$"

# What each fault takes from a sentence's quality.
FRAGMENT = 2.0
PER_DOUBLING_OF_LENGTH = 1.5
PER_SHARE_OF_RARE_TERMS = 4.0
PER_SHARE_OF_SYMBOLS = 4.0
REPEATED_WORD = 0.3
PER_SHARE_OF_SAME_WORDS = 4.0


class Example(NamedTuple):
    """`text[start:end]` is the word, and `input` names the file that the sentence came from."""

    text: str
    start: int
    end: int
    input: str


def best_examples(text: Text, passage: Passage, tokens: Ints, n: int, merits: Floats | None = None) -> list[Example]:
    """The best n of these tokens of the passage, from different sentences. `merits` adds to each one's quality."""
    sentences, firsts, repeats = np.unique(passage.sentence_of(tokens), return_index=True, return_counts=True)
    ranks = places(passage.terms.values, text.common)
    scores = _quality(passage, ranks, len(text.common))[sentences] - REPEATED_WORD * (repeats > 1)
    if merits is not None:
        scores += merits[firsts]

    telling = (ranks < 0) | (ranks >= FUNCTION_WORDS)
    telling[passage.terms.codes[tokens]] = False
    codes = (passage.terms.codes[passage.offsets[at] : passage.offsets[at + 1]] for at in sentences)
    words = [set(own[telling[own]].tolist()) for own in codes]

    likeness = np.zeros(len(sentences))  # to the most similar sentence that has been chosen
    chosen: dict[str, Example] = {}
    while len(chosen) < n and np.isfinite(scores).any():
        best = int(np.argmax(scores - PER_SHARE_OF_SAME_WORDS * likeness))
        scores[best], written = -np.inf, passage.text(sentences[best])
        if written not in chosen:
            chosen[written] = Example(written, *passage.span(tokens[firsts[best]]), passage.input(sentences[best]))
            likeness = np.maximum(likeness, [len(own & words[best]) / max(len(own), 1) for own in words])
    return list(chosen.values())


def _quality(passage: Passage, ranks: Ints, common: int) -> Floats:
    """0 for a flawless sentence. `ranks` has each term's place among the `common` ones, or -1."""
    lengths = np.diff(passage.offsets)
    rarity = np.where(ranks < 0, 1, ranks / common)
    symbols = ~matches(passage.terms.values, WORDLIKE)
    faults = (PER_SHARE_OF_RARE_TERMS * rarity + PER_SHARE_OF_SYMBOLS * symbols).take(passage.terms.codes)
    loss = np.add.reduceat(faults, passage.offsets[:-1]) / lengths
    loss += PER_DOUBLING_OF_LENGTH * np.abs(np.log2(lengths / lengths.clip(SHORTEST, LONGEST)))
    return np.asarray(-loss - FRAGMENT * ~matches(passage.rows["text"], WHOLE))
