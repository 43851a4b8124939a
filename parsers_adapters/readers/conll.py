"""CoNLL-U, CoNLL-U Plus, CoNLL-X, CoNLL-2009 and DepCC. A sentence starts wherever the ids start again."""

import re
from dataclasses import dataclass, replace

import numpy as np

from parsers_adapters.base.arrays import Bools, Ints, positions
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import having
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.columns import Columns, listed_columns
from parsers_adapters.readers.fields import Fields
from parsers_adapters.readers.formats import Format, Layout, Sample, mostly
from parsers_adapters.readers.rows import NOT_A_WORD, Rows, token_id
from parsers_adapters.readers.vertical import Vertical

GLOBAL_COLUMNS = re.compile(r"# *global\.columns *=(.*)")
_IS_ROW = np.array([byte not in b"#<" for byte in range(256)])  # not a comment, or markup such as <s>

# Many tools leave out the last two of the ten columns.
TEN_COLUMNS = Columns(8, form=(1,), lemma=(2,), tag=(3, 4), head=(6,), label=(7,), deps=(8,), misc=(9,))
GOLD_2009 = Columns(12, form=(1,), lemma=(2, 3), tag=(4, 5), head=(8, 9), label=(10, 11))
PREDICTED_2009 = Columns(12, form=(1,), lemma=(3, 2), tag=(5, 4), head=(9, 8), label=(11, 10))


@dataclass(frozen=True)
class Conll:
    """Reads rows whose first column is the token's id."""

    columns: Columns
    first_id: int = 1

    def __call__(self, chunk: Chunk) -> Sentences:
        fields = Fields(chunk.text)
        lines = fields.lines
        lines = lines[_IS_ROW[fields.data[fields.starts[lines]]]]
        ids = fields.column(0, lines).lookup(token_id, np.int64)
        words, first = ids != NOT_A_WORD, self.first_id
        rows = Rows(chunk, fields, lines[words], ids[words] == first, self.columns)
        cause = f"token ids must count {first}, {first + 1}, {first + 2}, ... in each sentence"
        rows.check(ids[words] != positions(rows.offsets) + first, cause)
        return rows.sentences(_glued(rows, lines[~words]) if chunk.spacing and self.columns.misc else None, first)

    def prepare(self, chunk: Chunk) -> bytes:
        chunk.drop_header(rb"id[\t ]+form[\t ].*")
        start = b"%d\t" % self.first_id
        if b"\n" + start in chunk.text or chunk.text.startswith(start):
            return chunk.text
        return re.sub(rb"[ \t]+", b"\t", re.sub(rb"(?m)^ +", b"", chunk.text))  # aligned with spaces

    def layout(self, description: str, *options: str) -> Layout:
        boundary = re.compile(rb"[\r\n](?=%d[\t ])" % self.first_id)
        if self.columns.head:
            return Layout("parsed", description, self, boundary, self.prepare, options=options)
        return Layout("text", description, self, boundary, self.prepare, options=options, bulk=4)


def _glued(rows: Rows, ranges: Ints) -> Bools:
    """The tokens without a space after them. `ranges` are the lines such as `1-2 don't`, which stand for several."""
    glued = having(rows.column(rows.columns.misc), "SpaceAfter=No")
    forms = rows.column(rows.columns.form).to_list() if len(ranges) else []
    starts, form = rows.fields.starts, rows.columns.form[0]
    for line, first in zip(ranges, np.searchsorted(rows.lines, ranges), strict=True):
        row = rows.chunk.text[starts[line] : starts[line + 1]].decode()
        if span := re.match(r"(\d{1,9})-(\d{1,9})", row):
            last = first + int(span[2]) - int(span[1])
            if first < last < len(forms):
                glued[first:last] = ["".join(forms[first : last + 1])] == row.split("\t")[form : form + 1]
                glued[last] = "SpaceAfter=No" in row
    return glued


def _has_rows(sample: Sample, pattern: str) -> bool:
    if sample.settings.columns or not re.search(r"\n *[12][\t ]", "\n" + sample.text):
        return False
    tokens = [line for line in sample.lines if not re.match(r"[#<]|\d+[-.]\d+\s", line)]
    spaced = pattern.replace(r"[^\t]*\t", r"\S+ +").replace(r"\t", " +")
    return mostly(pattern, tokens, 0.6) or mostly(" *" + spaced, tokens, 0.6)


_2009 = r"\d+\t(?:[^\t]*\t){7}(?:-?\d+\t(?:-?\d+|_)|_\t\d+)\t(?!\d)[^\t]*\t\S"
_TEN = r"\d+\t(?:[^\t]*\t){5}(?:\d+|_)\t\S"


def _is_depcc(sample: Sample) -> bool:
    if not (sample.text.startswith(("0\t", "0 ")) or "\n0" in sample.text):
        return False
    first = next((line for line in sample.lines if line.lstrip()[0].isdigit()), "")
    return first.split()[:1] == ["0"] and _has_rows(sample, _TEN)


def _is_plus(sample: Sample) -> bool:
    named = (sample.settings.columns or "").strip().lower()
    return bool(re.match(r"id\b", named)) or ("global.columns" in sample.text and bool(_declared(sample)))


def _declared(sample: Sample) -> list[str]:
    found = next(filter(None, map(GLOBAL_COLUMNS.match, sample.lines[:10])), None)
    return found[1].lower().split() if found else []


def _plus_layout(sample: Sample) -> Layout:
    names = _declared(sample)
    if sample.settings.columns:
        names = listed_columns(sample.settings.columns, max((len(line.split()) for line in sample.lines), default=99))
    if not names:
        raise DtError("it has no line `# global.columns = ...`. Name its columns with --columns.")
    columns, description = Columns.named(names), f"CoNLL with the columns {','.join(names)}"
    if columns.id == (0,):
        return Conll(columns).layout(description, "columns")
    return Vertical(columns, len(names), ("blank",)).layout(description)


def _ten_layout(sample: Sample) -> Layout:
    return _plus_layout(sample) if _declared(sample) else _TEN_LAYOUT


def _2009_layout(sample: Sample) -> Layout:
    name, columns = ("predicted", PREDICTED_2009) if sample.settings.predicted else ("gold", GOLD_2009)
    return Conll(columns).layout(f"CoNLL-2009, with its {name} columns", "predicted")


_TEN_LAYOUT = Conll(TEN_COLUMNS).layout("a token a line, with lemmas, tags and arcs")
CONLLU = Format(lambda sample: _has_rows(sample, _TEN), _ten_layout)
CONLLU_PLUS = Format(_is_plus, _plus_layout)
CONLL_2009 = Format(lambda sample: _has_rows(sample, _2009), _2009_layout)
DEPCC = Format(_is_depcc, Conll(replace(TEN_COLUMNS, deps=(), misc=()), 0).layout("CoNLL with ids from 0"))
