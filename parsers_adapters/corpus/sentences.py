"""What readers produce: a batch of sentences, or of ready-made pairs. Both are columns, never objects per token."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Bools, Bytes, Ints, offsets_of
from parsers_adapters.base.strings import Coded, buffers, strings

MISSING = "_"  # CoNLL's mark for no lemma, tag or label


@dataclass(frozen=True)
class Arcs:
    """Links between tokens, by their index in the batch. They need not form trees; root arcs are left out."""

    heads: Ints
    dependents: Ints
    labels: Coded | None = None  # an arc labelled MISSING is unlabelled too


@dataclass(frozen=True)
class Written:
    """Where the tokens stand in the UTF-8 text that they were read from."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of_tokens(cls, forms: Coded, glued: Bools | None = None) -> Self:
        """For input that has only the tokens: those, with a space after each that is not `glued` to the next."""
        glued = np.zeros(len(forms), bool) if glued is None else glued
        spaced = pc.binary_join_element_wise(forms.values, *strings(["", " "]))
        data, offsets = buffers(pa.concat_arrays([spaced, forms.values]).take(forms.codes + glued * len(spaced)))
        return cls(data, offsets[:-1], offsets[1:] - ~glued)


@dataclass(frozen=True)
class Sentences:
    """Sentence i is the tokens from `offsets[i]` to `offsets[i + 1]`. No sentence is empty."""

    offsets: Ints
    forms: Coded
    lemmas: Coded | None = None
    tags: Coded | None = None
    arcs: Arcs | None = None
    written: Written | None = None  # None if the input has only the tokens
    inputs: Coded | None = None  # the name of each token's file, if the batch joins several

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Self:
        rows = [sentence for sentence in sentences if sentence]
        lengths = np.array([len(row) for row in rows], int)
        return cls(offsets_of(lengths), Coded.of([form for row in rows for form in row]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def to_lists(self) -> list[list[str]]:
        forms = self.forms.to_list()
        return [forms[start:end] for start, end in pairwise(self.offsets)]

    def select(self, keep: Bools) -> "Sentences":
        """Only the marked sentences."""
        return self.select_tokens(np.repeat(keep, np.diff(self.offsets)))

    def select_tokens(self, tokens: Bools) -> "Sentences":
        """Only the marked tokens, and the arcs between them."""
        places, arcs = offsets_of(tokens.view(np.uint8)), self.arcs
        if arcs is not None:
            kept = tokens[arcs.dependents] & tokens[arcs.heads]
            labels = None if arcs.labels is None else arcs.labels[kept]
            arcs = Arcs(places[arcs.heads[kept]], places[arcs.dependents[kept]], labels)
        lemmas, tags, inputs = (
            None if column is None else column[tokens] for column in (self.lemmas, self.tags, self.inputs)
        )
        written = self.written and Written(self.written.data, self.written.starts[tokens], self.written.ends[tokens])
        offsets = np.unique(places[self.offsets])
        return Sentences(offsets, self.forms[tokens].compact(), lemmas, tags, arcs, written, inputs)


@dataclass(frozen=True)
class Pairs:
    """Term-feature pairs with their counts."""

    terms: Coded
    features: Coded
    counts: Ints  # int64

    def __len__(self) -> int:
        return len(self.counts)

    @classmethod
    def concat(cls, batches: Sequence["Pairs"]) -> "Pairs":
        terms = Coded.concat([batch.terms for batch in batches])
        features = Coded.concat([batch.features for batch in batches])
        return cls(terms, features, np.concatenate([batch.counts for batch in batches]))
