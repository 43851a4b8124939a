"""From rows of one token each to sentences, for CoNLL and vertical files."""

import re
from dataclasses import replace

import numpy as np

from parsers_adapters.base.arrays import Bools, Ints, offsets_of, owners, positions
from parsers_adapters.base.strings import Coded, having, matches
from parsers_adapters.corpus.sentences import MISSING, Arcs, Sentences, Written
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.columns import Columns
from parsers_adapters.readers.fields import Fields, is_empty

NO_HEAD, NOT_A_WORD, INVALID = -1, -2, -3
NO_LEMMA = "^(<unknown>|@card@|@ord@|)$"  # as TreeTagger writes it


class Rows:
    """Token i is on line `lines[i]`, and a sentence starts at each token that is marked in `starts`."""

    def __init__(self, chunk: Chunk, fields: Fields, lines: Ints, starts: Bools, columns: Columns) -> None:
        self.chunk, self.fields, self.lines, self.columns = chunk, fields, lines, columns
        self.inputs = chunk.inputs_at(fields.starts[lines])
        starts[:1] = True
        if self.inputs is not None:
            starts[1:] |= np.diff(self.inputs.codes) != 0
        self.offsets = np.append(np.flatnonzero(starts), len(lines))
        self.sentence = owners(self.offsets)
        self.good = np.ones(len(self.offsets) - 1, bool)
        self.last = fields.widths.take(lines) - 1
        self.check(self.last + 1 < columns.width, f"expected at least {columns.width} tab-separated columns")

    def check(self, faulty: Ints | Bools, cause: str) -> None:
        """Reject the sentences of these tokens."""
        tokens = np.flatnonzero(faulty) if faulty.dtype == bool else faulty
        if len(tokens):
            spoiled, firsts = np.unique(self.sentence[tokens], return_index=True)
            self.chunk.reject(self.lines[tokens[firsts[self.good[spoiled]]]], cause, "malformed sentences")
            self.good[spoiled] = False

    def column(self, places: tuple[int, ...], gap: str = "^_?$") -> Coded:
        chosen = np.minimum(places[0], self.last)  # short lines have been rejected
        found = self.fields.column(chosen, self.lines)
        if len(places) > 1 and (gaps := matches(found.values, gap)).any():
            found = self.fields.column(
                np.where(gaps[found.codes], np.minimum(places[1], self.last), chosen), self.lines
            )
        return found.map(lambda cell: cell.strip() or " ", matches(found.values, r"^[\s\pZ]|[\s\pZ]$"))

    def sentences(self, glued: Bools | None = None, first_id: int = 1) -> Sentences:
        """`glued` marks the tokens that had no space after them."""
        columns, forms = self.columns, composed(self.column(self.columns.form))
        tags = unless_missing(self.column(columns.tag)) if columns.tag else None
        blank = having(forms, "^ ?$")  # spaCy makes a token of a doubled space
        if blank.any():
            empty = is_empty(forms)
            self.check(empty if tags is None else empty & ~having(tags, "^(SPACE|_SP)$"), "the word is empty")
        arcs = self._arcs(first_id) if columns.head else None
        lemmas = unless_missing(self._lemmas()) if columns.lemma else None
        sentences = Sentences(self.offsets, forms, lemmas, tags, arcs, inputs=self.inputs)

        keep = self.good[self.sentence]
        if (blank & keep).any():
            self.chunk.dropped["tokens that are only white space"] += int(np.count_nonzero(blank & keep))
            sentences, keep = replace(sentences, arcs=arcs and _bridged(arcs, blank)), keep & ~blank
            glued = None if glued is None else glued & ~np.roll(blank, -1)
        if not keep.all():
            sentences = sentences.select_tokens(keep)
        if glued is None or not len(sentences):
            return sentences
        return replace(sentences, written=Written.of_tokens(sentences.forms, glued[keep]))

    def _lemmas(self) -> Coded:
        lemmas = self.column(self.columns.lemma)
        if self.columns.lempos:
            lemmas = lemmas.map(lambda lemma: lemma[:-2], matches(lemmas.values, ".-[a-z]$"))
        return lemmas.map(lambda _: MISSING, matches(lemmas.values, NO_LEMMA))

    def _arcs(self, first_id: int) -> Arcs:
        sentence, columns = self.sentence, self.columns
        heads = self.column(columns.head, "^(_|-1|)$").lookup(number, np.int64)
        if first_id == 0:  # then a root is its own head
            heads = np.where(heads == positions(self.offsets), 0, heads + (heads >= 0))
        first, length = self.offsets[sentence], np.diff(self.offsets)[sentence]
        self.check(heads == INVALID, "the head is not a number")
        self.check(heads > length, "the head lies outside the sentence")
        dependents = np.flatnonzero((heads > 0) & self.good[sentence])
        labels = self.column(columns.label) if columns.label else Coded.repeat(MISSING, len(heads))
        arcs = Arcs((first + heads - 1)[dependents], dependents, labels[dependents])
        self.check(_in_cycle(arcs, len(heads), int(length.max(initial=1))), "the heads form a cycle")

        # Links that are no tree stand in the DEPS column, with the head left out.
        if not columns.deps or not len(linked := np.flatnonzero((heads == NO_HEAD) & (self.last >= columns.deps[0]))):
            return arcs
        rows, bases, names = _links(self.fields.column(columns.deps[0], self.lines[linked]))
        tokens = linked[rows]
        outside = (bases == INVALID) | (bases > length[tokens])
        self.check(tokens[outside], "a head in DEPS is not a token of the sentence")
        real = (bases > 0) & self.good[sentence[tokens]]
        return Arcs(
            np.append(arcs.heads, (first[tokens] + bases - 1)[real]),
            np.append(arcs.dependents, tokens[real]),
            Coded.concat([labels[dependents], names[real]]),
        )


def token_id(text: str) -> int:
    if re.fullmatch(r"\d+[-.]\d+", text.strip()):  # a multi-word token or an empty node
        return NOT_A_WORD
    return number(text)


def number(text: str) -> int:
    text = text.strip()
    if text in (MISSING, "-1"):
        return NO_HEAD
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else INVALID


def unless_missing(column: Coded) -> Coded | None:
    if matches(column.values, "^[_ ]?$").all():
        return None
    return composed(column.map(lambda _: MISSING, matches(column.values, "^ ?$")))


def _bridged(arcs: Arcs, gone: Bools) -> Arcs:
    """What hangs on a token that goes hangs on that token's head instead."""
    above, leaving = np.arange(len(gone)), gone[arcs.dependents]
    above[arcs.dependents[leaving]] = arcs.heads[leaving]
    for _ in range(int(leaving.sum()).bit_length()):
        above = above[above]
    return Arcs(above[arcs.heads], arcs.dependents, arcs.labels)


def _in_cycle(arcs: Arcs, tokens: int, longest: int) -> Bools:
    """The tokens from which no chain of heads leads to a root."""
    above = np.full(tokens + 1, tokens, np.int32)
    above[arcs.dependents] = arcs.heads
    for _ in range(longest.bit_length()):
        above = above.take(above)
    return np.asarray(above[:-1] != tokens)


def _links(deps: Coded) -> tuple[Ints, Ints, Coded]:
    """Each `head:label` of a DEPS column: its row, head and label."""
    split: list[list[str]] = [[] if value in (MISSING, "") else value.split("|") for value in deps.values.to_pylist()]
    flat = [link.partition(":") for links in split for link in links]
    sizes = np.array([len(links) for links in split], int)
    offsets = offsets_of(sizes[deps.codes])
    rows = owners(offsets)
    at = offsets_of(sizes)[deps.codes[rows]] + positions(offsets)
    heads = np.array([token_id(head) for head, _, _ in flat], int)
    return rows, heads[at], Coded.of([label or MISSING for _, _, label in flat])[at]
