"""Ready-made pairs: `term<TAB>feature[<TAB>count]`, or all three with spaces between them."""

import numpy as np

from parsers_adapters.corpus.sentences import Pairs
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.fields import COUNT, MAX_COUNT, Fields, is_empty, numbers, trimmed
from parsers_adapters.readers.formats import Format, Layout, Sample, mostly


def read(chunk: Chunk) -> Pairs:
    chunk.drop_header(rb"(?:term|word|jo)s?\t(?:feature|context|bim)s?(?:\t(?:counts?|freq\w*|n))?")
    fields = Fields.without_trailing(chunk.text, b" ")
    lines = fields.lines
    good = np.isin(fields.widths[lines], (2, 3))
    chunk.reject(lines[~good], "expected a term, a feature and perhaps a count, separated by tabs")
    lines = lines[good]

    terms, features = trimmed(fields.column(0, lines)), fields.column(1, lines)
    counts = np.ones(len(lines), np.int64)
    counted = fields.widths[lines] == 3
    counts[counted] = np.nan_to_num(numbers(fields.column(2, lines[counted]), COUNT), nan=-1)
    empty = is_empty(terms) | is_empty(features)
    chunk.reject(lines[empty], "the term or the feature is empty")
    chunk.reject(lines[~empty & (counts < 0)], f"the count is not a whole number from 0 to {MAX_COUNT:.0e}")
    keep = ~empty & (counts > 0)
    return Pairs(composed(terms[keep].compact()), features[keep].compact(), counts[keep])


def _tabbed(chunk: Chunk) -> bytes:
    return b"\n".join(b"\t".join(line.split()) for line in chunk.text.split(b"\n"))


def _is_spaced(sample: Sample) -> bool:
    """DISSECT's `word context count`."""
    return len(sample.lines) > 2 and mostly(r"\S+ +\S+ +\d+(?:\.\d+)? *$", sample.lines)


def _recognise(sample: Sample) -> bool:
    """Rows are surely pairs, not labelled text, if the feature has an `@`, a count or no spaces."""
    lines = sample.lines
    if "\t" not in sample.text:
        return _is_spaced(sample) and not mostly(r"[-+.\d]+ ", lines)
    marked = mostly(r"[^\t]+\t(?:[^\t]*@[^\t]*|(?![\d.]+\s*$)[^\s\u0e00-\uffff]+)(?:\t *[\d.]+)?\s*$", lines)
    counted = mostly(r"[^\t]+\t[^\t ]+(?: [^\t ]+){0,2}\t *[\d.]+\s*$", lines)
    ids_or_quotes = r'\d+\t|"[^\t]+"\t|[^\t]+\t"[^\t]+"(?:\t|$)'
    return (marked or counted) and not mostly(ids_or_quotes, lines)


def _layout(sample: Sample) -> Layout:
    spaced = "\t" not in sample.text and _is_spaced(sample)
    return Layout(
        "pairs", "a term, a feature and perhaps a count", read, prepare=_tabbed if spaced else None, joins=False
    )


PAIRS = Format(_recognise, _layout)
