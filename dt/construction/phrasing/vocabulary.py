"""Step 1: read the corpus once, and number the words that are frequent enough to be part of a phrase."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.engines import Engine, Parts, Report, Sent
from dt.engines.routing import Tally
from dt.lexicon.text.tokens import Tokens
from parsers_adapters.base.arrays import Bools, Ints, offsets_of
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Coded, Strings, matches, strings
from parsers_adapters.corpus.pieces import Piece

# The first numbers stand for whole classes of tokens. A break is the edge of a sentence, or a rare mark.
BREAK, NUMBER, RARE, RARE_NAME = range(4)
CLASS_NAMES = ["<break>", "<number>", "<rare>", "<name>"]

# Letters, with single joiners between them: well-known, d'état, l', U.S. and C++, but not `oil,` or `oil.`
_LETTERS = r"\pL[\pL\pM\x{200c}\x{200d}]*"
WORD = rf"^(?:{_LETTERS}(?:[-‐‑'’.·׳״&]{_LETTERS})*(?:['’׳#]|\+\+)?|(?:{_LETTERS}\.){{2,}})$"
CAPITAL_LETTER = r"^\p{Lu}$"

Spell = Callable[[Piece, Counter[str]], Iterator[Tokens]]  # reads a piece, and counts what it skips


@dataclass(frozen=True)
class Vocabulary:
    """The frequent words and marks, in code point order after the classes. Its size grows with the root of `size`."""

    spellings: Strings
    counts: Ints
    is_word: Bools
    size: int  # the corpus's tokens

    @property
    def min_count(self) -> int:
        return min_count(self.size)

    def encode(self, tokens: Tokens) -> Ints:
        """The tokens' numbers, with a break at both ends of each sentence."""
        values = tokens.terms.values
        known = places(values, self.spellings[len(CLASS_NAMES) :])
        classes = _classes(values)
        numbers = np.where(known < 0, classes, known + len(CLASS_NAMES)).astype(np.int32).take(tokens.terms.codes)
        lasts = tokens.offsets[1:] - 1
        numbers[lasts[classes[tokens.terms.codes[lasts]] == BREAK]] = BREAK  # unlike the full stop of "George W. Bush"
        return np.insert(numbers, tokens.offsets, BREAK)


def min_count(tokens: int) -> int:
    """The least frequency of a phrase: 4 up to half a million sentences, 5 for a million, 51 for 100 million."""
    return max(4, int(math.sqrt(tokens) / 1000))


def read_words(
    engine: Engine, pieces: Parts[Piece], spell: Spell, batch_tokens: int
) -> tuple[Parts[Tokens], Vocabulary, Counter[str]]:
    """The corpus's tokens, which stay with the engine; their vocabulary; and what was skipped."""
    parts = pieces.count
    blocks, reports = engine.run("read", partial(_read, spell, batch_tokens, parts), pieces, parts)
    size = sum(tokens for tokens, _ in reports)
    tokens, tallies = engine.run("words", partial(_add_up, min_count(size)), blocks, parts)

    words, counts = Tally.concat(tallies)
    order = np.asarray(pc.sort_indices(words.values))
    spellings = pa.concat_arrays([strings(CLASS_NAMES), words.values.take(order)])
    is_word = matches(spellings, WORD)
    is_word[[RARE, RARE_NAME]] = True
    vocabulary = Vocabulary(spellings, np.append([0] * len(CLASS_NAMES), counts[order]), is_word, size)
    return tokens, vocabulary, sum((dropped for _, dropped in reports), Counter())


def _read(
    spell: Spell, batch_tokens: int, parts: int, part: int, pieces: Iterator[Piece]
) -> Sent[Tokens | Tally, tuple[int, Counter[str]]]:
    size, dropped = 0, Counter[str]()
    for tokens in _batches((tokens for piece in pieces for tokens in spell(piece, dropped)), batch_tokens):
        terms = tokens.terms
        size += len(terms)
        yield from Tally(terms.values, np.bincount(terms.codes, minlength=len(terms.values))).by_term(parts)
        yield part, tokens
    yield Report((size, dropped))


def _batches(found: Iterator[Tokens], batch_tokens: int) -> Iterator[Tokens]:
    waiting: list[Tokens] = []
    size = 0
    for tokens in found:
        waiting.append(tokens)
        size += len(tokens.terms)
        if size >= batch_tokens:
            yield _concat(waiting)
            waiting, size = [], 0
    if waiting:
        yield _concat(waiting)


def _concat(batches: list[Tokens]) -> Tokens:
    lengths = np.concatenate([np.diff(batch.offsets) for batch in batches])
    return Tokens(Coded.concat([batch.terms for batch in batches]), offsets_of(lengths))


def _add_up(least: int, part: int, blocks: Iterator[Tokens | Tally]) -> Sent[Tokens, Tally]:
    """Reports the part's share of the vocabulary, and hands the tokens on."""
    tallies = []
    for block in blocks:
        if isinstance(block, Tally):
            tallies.append(block)
        else:
            yield part, block
    total = Tally.sum(tallies)
    kept = (total.counts >= least) & (_classes(total.terms) != NUMBER)
    yield Report(Tally(total.terms.filter(kept), total.counts[kept]))


def _classes(values: Strings) -> Ints:
    """What each token counts as, if it is not in the vocabulary."""
    classes = np.where(capitalised(values), RARE_NAME, RARE).astype(np.int32)
    others = np.flatnonzero(~np.asarray(pc.ascii_is_alpha(values), bool))  # most tokens need no pattern
    rest = values.take(others)
    classes[others] = np.select([matches(rest, r"\pN"), matches(rest, r"\pL")], [NUMBER, classes[others]], BREAK)
    return classes


def capitalised(values: Strings) -> Bools:
    return np.asarray(pc.utf8_is_upper(pc.utf8_slice_codeunits(values, 0, 1)), bool)


def is_rare(numbers: Ints) -> Bools:
    return np.asarray((numbers == RARE) | (numbers == RARE_NAME))
