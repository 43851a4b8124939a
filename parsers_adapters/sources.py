"""Sources: from sentences to the contexts that each token occurs in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from parsers_adapters.base.arrays import NO_ROWS, Ints, count_rows, number_rows, run_starts, sums
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded, Strings, buffers, framed, having
from parsers_adapters.corpus.sentences import MISSING, Arcs, Pairs, Sentences
from parsers_adapters.features import HOLE
from parsers_adapters.terms import TAG_MARK, lower_case

READY = ("", "")  # the frame of features that came spelled out


@dataclass(frozen=True)
class Contexts:
    """How often terms stand in features of one shape.

    Row i's feature is its fillers within the frame: `(`, nsubj, `,@,`, gave, `)`. Until `pairs` spells the features
    out, they are codes of words, which are far cheaper to sort and to send.
    """

    terms: Coded
    fillers: tuple[Coded, ...]
    frame: tuple[str, ...]
    counts: Ints

    @classmethod
    def count(cls, terms: Coded, *slots: Coded | str, skipped: Ints = NO_ROWS) -> "Contexts":
        """From one row for each occurrence. A slot that is a string is the same in every row."""
        fillers = [slot for slot in slots if isinstance(slot, Coded)]
        (*distinct, own), counts = _count([*fillers, terms], skipped)
        return cls(own, tuple(distinct), _frame(slots), counts)

    @classmethod
    def ready(cls, pairs: Pairs) -> "Contexts":
        return cls(pairs.terms, (pairs.features,), READY, pairs.counts)

    def added_up(self) -> "Contexts":
        """Without repeated rows, and with each feature's rows together."""
        numbers, rows = number_rows(*(filler.codes for filler in self.fillers), self.terms.codes)
        fillers = tuple(filler[rows] for filler in self.fillers)
        return Contexts(self.terms[rows], fillers, self.frame, sums(numbers, self.counts, len(rows)))

    def pairs(self) -> Pairs:
        """With the features spelled out. Each one's rows must stand together."""
        starts = run_starts(*(filler.codes for filler in self.fillers))
        firsts = np.flatnonzero(starts)
        words = Coded.concat([filler[firsts] for filler in self.fillers])
        values = words.values if self.frame == READY else _escape(words.values)
        features = framed(self.frame, values, words.codes.reshape(len(self.fillers), -1))
        return Pairs(self.terms.compact(), Coded(np.cumsum(starts, dtype=np.int32) - 1, features), self.counts)


def words_of(sentences: Sentences, term: str) -> Coded:
    """Each token as `--term` spells it."""
    if term != "lemma":
        return sentences.forms.map(lower_case) if term == "lower" else sentences.forms
    if sentences.lemmas is None:
        raise DtError("--term lemma needs lemmas: use parsed input that has them, or a tagger with --lang.")
    both = Coded.concat([sentences.lemmas, sentences.forms])
    unknown = having(sentences.lemmas, f"^{MISSING}$")
    return both[np.arange(len(unknown)) + len(unknown) * unknown].compact()


def tagged(words: Coded, tags: Coded | None) -> Coded:
    """car and NOUN give car#NOUN."""
    if tags is None:
        raise DtError("--pos needs tags: use parsed input that has them, or a tagger with --lang.")
    keys, codes = np.unique(words.codes.astype(np.int64) << 32 | tags.codes, return_inverse=True)
    both = np.stack([keys >> 32, (keys & 0xFFFFFFFF) + len(words.values)]).astype(np.int32)
    return Coded.of(framed(["", TAG_MARK, ""], pa.concat_arrays([words.values, tags.values]), both))[codes]


def bigrams(terms: Coded, offsets: Ints) -> list[Contexts]:
    return _both_ways(terms[:-1], terms[1:], skipped=_crossing(offsets, 2))


def trigrams(terms: Coded, offsets: Ints) -> list[Contexts]:
    return [Contexts.count(terms[1:-1], terms[:-2], HOLE, terms[2:], skipped=_crossing(offsets, 3))]


NGRAMS: dict[str, Callable[[Coded, Ints], list[Contexts]]] = {"bigram": bigrams, "trigram": trigrams}


def _crossing(offsets: Ints, length: int) -> Ints:
    """Where the runs of so many tokens start that cross from one sentence into the next."""
    starts = (offsets[:, None] - np.arange(1, length)).ravel()
    return np.asarray(starts[(starts >= 0) & (starts <= offsets[-1] - length)])


def arc_contexts(terms: Coded, arcs: Arcs) -> list[Contexts]:
    """nsubj(gave, I) gives `gave` the feature `(nsubj,I,@)`, and `I` the feature `(nsubj,@,gave)`."""
    labels = arcs.labels if arcs.labels is not None else Coded.repeat(MISSING, len(arcs.heads))
    bare = having(labels, f"^{MISSING}?$")
    contexts = []
    for rows, label in ((bare, ()), (~bare, (labels[~bare],))):
        if rows.any():
            contexts += _both_ways(terms[arcs.dependents[rows]], terms[arcs.heads[rows]], *label)
    return contexts


def _both_ways(first: Coded, second: Coded, *label: Coded, skipped: Ints = NO_ROWS) -> list[Contexts]:
    """Each of two words is a context of the other, so one count serves both."""
    (*labels, first, second), counts = _count([*label, first, second], skipped)
    return [
        Contexts(first, (*labels, second), _frame([*labels, HOLE, second]), counts),
        Contexts(second, (*labels, first), _frame([*labels, first, HOLE]), counts),
    ]


def _count(columns: Sequence[Coded], skipped: Ints) -> tuple[list[Coded], Ints]:
    distinct, counts = count_rows(*(column.codes for column in columns), skipped=skipped)
    return [Coded(codes, column.values) for codes, column in zip(distinct, columns, strict=True)], counts


def _frame(slots: Sequence[Coded | str]) -> tuple[str, ...]:
    """What stands around the slots that vary."""
    return tuple(f"({','.join(slot if isinstance(slot, str) else '?' for slot in slots)})".split("?"))


def _escape(values: Strings) -> Strings:
    """A backslash before `\\`, `,` and `@` keeps different contexts apart."""
    data, offsets = buffers(values)
    marked = np.flatnonzero((data == ord("\\")) | (data == ord(",")) | (data == ord("@")))
    escaped = offsets + np.searchsorted(marked, offsets), np.insert(data, marked, ord("\\"))
    return pa.LargeStringArray.from_buffers(len(values), *map(pa.py_buffer, escaped))
