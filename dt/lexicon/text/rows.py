"""A stored sentence: its text as written, and what it takes to get its terms back without a tokenizer.

Most tokens are a run of bytes between spaces, and most terms are their token, or its lower case. So a row lists only
the exceptions. A mark is `8 * position + flags`, for each byte whose flags are not what the spaces suggest.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.lexicon.text.tokens import Tokens
from dt.store.tables import CODED, TEXT
from parsers_adapters.base.arrays import Bytes, Ints, group, owners
from parsers_adapters.base.indexing import places
from parsers_adapters.base.strings import Coded, Strings, buffers, strings
from parsers_adapters.corpus.sentences import MISSING, Arcs, Written

FIRST, LAST, LISTED = 1, 2, 4  # the flags of a byte: it starts a token, ends one, or starts one whose term is listed

SCHEMA = pa.schema(
    {
        "input": CODED,
        "text": TEXT,
        "continues": pa.bool_(),  # the line of the row before
        "marks": pa.large_list(pa.int32()),
        "terms": pa.large_list(TEXT),  # of the tokens that are marked LISTED
        "arcs": pa.large_list(TEXT),  # "head dependent label", counting the sentence's tokens from 0
    }
)


@dataclass(frozen=True)
class Passage:
    """Stored sentences, decoded. Sentence i is the tokens from `offsets[i]` to `offsets[i + 1]`."""

    ids: Ints  # each sentence's number in the whole text
    terms: Coded
    offsets: Ints
    written: Written
    rows: Any  # as they are stored

    @classmethod
    def decode(cls, ids: Ints, rows: Any, lower: bool) -> Self:
        """`rows` is a record batch, and `lower` says whether the model's terms are in lower case."""
        data, bounds = _bytes(rows["text"].cast(TEXT))
        flags, marks = _suggested(data, bounds), rows["marks"].flatten().to_numpy()
        flags[(marks >> 3) + np.repeat(bounds[:-1], pc.list_value_length(rows["marks"]))] = marks & 7
        starts, lasts = (np.flatnonzero((flags & flag) != 0) for flag in (FIRST, LAST))
        written = Written(data, starts, lasts + 1)

        tokens = pc.dictionary_encode(_slices(written))
        plain = pc.utf8_lower(tokens.dictionary) if lower else tokens.dictionary
        terms = pc.dictionary_encode(pa.concat_arrays([plain, rows["terms"].flatten().cast(TEXT)]))
        numbers = terms.indices.to_numpy()
        codes = numbers.take(tokens.indices.to_numpy())
        codes[flags.take(starts) >= LISTED] = numbers[len(plain) :]
        return cls(ids, Coded(codes, terms.dictionary).compact(), np.searchsorted(starts, bounds), written, rows)

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, term: str) -> Ints:
        """The tokens that are this term."""
        return np.flatnonzero(self.terms.codes == pc.index(self.terms.values, term).as_py())

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.offsets, tokens, "right") - 1

    def text(self, sentence: int) -> str:
        return str(self.rows["text"][sentence].as_py())

    def input(self, sentence: int) -> str:
        """The name of the file that it came from."""
        return str(self.rows["input"][sentence].as_py())

    def span(self, token: int) -> tuple[int, int]:
        """Where the token starts and ends in its sentence's text, in characters."""
        data, starts, ends = self.written.data, self.written.starts, self.written.ends
        origin = starts[self.offsets[self.sentence_of(np.array([token]))[0]]]
        start, end = (len(data[origin:at].tobytes().decode()) for at in (starts[token], ends[token]))
        return start, end

    def forms(self) -> Strings:
        """Each token as it was written."""
        return _slices(self.written)

    def arcs(self, sentence: int) -> list[tuple[int, int, str]]:
        """Each arc's head, dependent and label. Tokens are numbered within the passage."""
        first, arcs = int(self.offsets[sentence]), self.rows["arcs"][sentence].as_py()
        fields = (arc.split(" ", 2) for arc in arcs)
        return [(first + int(head), first + int(dependent), label) for head, dependent, label in fields]

    def lines(self) -> Tokens:
        """The tokens as they were counted, where a line may be several sentences."""
        return Tokens(self.terms, self.offsets[line_starts(self.rows)])


def line_starts(rows: Any) -> Ints:
    """The rows at which a line starts, and then the number of rows."""
    return np.append(np.flatnonzero(~np.asarray(rows["continues"])), len(rows))


def encode(lines: Tokens, sentences: Ints, written: Written, arcs: list[Arcs], inputs: Coded, lower: bool) -> Any:
    """A record batch of rows. `sentences` are offsets among the tokens, like those of `lines` but perhaps more.

    `inputs` names each line's file, and `lower` says whether the terms are in lower case.
    """
    origins, sentence = written.starts[sentences[:-1]], owners(sentences)
    texts = _slices(Written(written.data, origins, written.ends[sentences[1:] - 1]))
    data, bounds = _bytes(texts)
    shifts = (bounds[:-1] - origins).take(sentence)

    tokens = Coded.of_spans(written.data, written.starts, written.ends)
    plain = places(pc.utf8_lower(tokens.values) if lower else tokens.values, lines.terms.values)
    listed = np.flatnonzero(plain.take(tokens.codes) != lines.terms.codes)

    flags, starts = np.zeros(len(data), np.uint8), written.starts + shifts
    flags[starts] = FIRST
    flags[written.ends + shifts - 1] |= LAST
    flags[starts[listed]] |= LISTED
    marked = np.flatnonzero(flags != _suggested(data, bounds))
    mark_offsets = np.searchsorted(marked, bounds)
    marks = 8 * (marked - bounds.take(owners(mark_offsets))) + flags[marked]

    line = np.searchsorted(lines.offsets, sentences[:-1], "right") - 1
    columns = [
        inputs[line].to_arrow(),
        texts,
        lines.offsets[line] != sentences[:-1],
        pa.LargeListArray.from_arrays(mark_offsets, marks.astype(np.int32)),
        pa.LargeListArray.from_arrays(np.searchsorted(listed, sentences), _spelled(lines.terms[listed])),
        _arc_lists(arcs, sentences, sentence),
    ]
    return pa.record_batch(columns, schema=SCHEMA)


def _suggested(data: Bytes, bounds: Ints) -> Bytes:
    """The flags if spaces alone part the tokens. `bounds` are the sentences' offsets in the bytes."""
    solid = np.concatenate([[False], data > 32, [False]])
    flags = (solid[1:-1] > solid[:-2]).view(np.uint8) + (solid[1:-1] > solid[2:]).view(np.uint8) * np.uint8(LAST)
    flags[bounds[:-1]] |= FIRST
    flags[bounds[1:] - 1] |= LAST
    return np.asarray(flags, np.uint8)


def _bytes(texts: Strings) -> tuple[Bytes, Ints]:
    data, bounds = buffers(texts)
    return data[bounds[0] : bounds[-1]], bounds - bounds[0]


def _slices(spans: Written) -> Strings:
    """An array of the spans and the gaps between them needs no copy, and every second string of it is a span."""
    bounds = np.append(0, np.stack([spans.starts, spans.ends], axis=1))
    both = pa.LargeStringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(spans.data))
    return both.take(np.arange(1, len(both), 2))


def _spelled(column: Coded) -> Strings:
    return column.values.take(column.codes)


def _arc_lists(sources: list[Arcs], sentences: Ints, sentence: Ints) -> Any:
    """An arc between two stored sentences is left out."""
    texts, homes = [strings([])], [np.empty(0, np.int32)]
    for arcs in sources:
        inside = sentence[arcs.heads] == sentence[arcs.dependents]
        home = sentence[arcs.heads[inside]]
        ends = (pa.array(tokens[inside] - sentences[home]).cast(TEXT) for tokens in (arcs.heads, arcs.dependents))
        labels = Coded.repeat(MISSING, len(home)) if arcs.labels is None else arcs.labels[inside]
        texts.append(pc.binary_join_element_wise(*ends, _spelled(labels), pa.scalar(" ", TEXT)))
        homes.append(home)
    order, offsets = group(np.concatenate(homes), len(sentences) - 1)
    return pa.LargeListArray.from_arrays(offsets, pa.concat_arrays(texts).take(order))
