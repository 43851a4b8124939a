"""CSV and TSV with a column of text. A cell may span lines, so a file is read from its start."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mean
from typing import Any

from parsers_adapters.base.errors import DtError
from parsers_adapters.readers.cells import lines_of_cells
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.columns import Row
from parsers_adapters.readers.fields import QUOTED_CELL
from parsers_adapters.readers.formats import SAMPLE_LINES, Format, Layout, Sample, mostly, share
from parsers_adapters.readers.tables import TEXT_COLUMNS
from parsers_adapters.readers.tagged import refuse_within_table
from parsers_adapters.readers.text import read_text

NO_SEPARATOR = "\x1f"  # the csv module needs one
TOP_ROWS = 5  # that may be title and header
BATCH_CHARACTERS = 1 << 20
MAX_CELL = 64 << 20
NAME = r"(?![\d.,-]+$)(?:[^\s.!?]+(?:\.\w+)* ?){0,4}"
USUAL_HEADER = re.compile(rf'(?i)(?:^|[\t,;|]) ?"?(?:{"|".join(TEXT_COLUMNS)})"? *(?:[\t,;|]|$)')
WHOLLY_QUOTED = re.compile(r'(?m)(?:^|\t)"[^"]*(?:""[^"]*)*"(?:\t| *$)')  # a cell between tabs
ROW = r'\S[^\t]*\t|(?:"[^"]*"|[^,;|]*[^\s,;|])[,;|]\S'  # prose has a space after its commas


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True  # or else a quotation mark is just a character, as in many TSV files

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        spaces = self.separator != "\t"
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, strict=True, skipinitialspace=spaces)

    def rows(self, sample: Sample) -> list[Row]:
        """The first ones that are not blank, up to a fault."""
        rows: list[Row] = []
        with suppress(csv.Error):
            for row in islice(filter(_is_filled, self.reader(_lines(sample.text))), SAMPLE_LINES):
                rows.append([cell.strip() for cell in row])
        return rows


@dataclass(frozen=True)
class Column:
    """Extracts the text of one column."""

    dialect: Dialect
    place: int
    width: int
    above: int  # the rows of title and header
    header: tuple[str, ...]

    def __call__(self, chunks: Iterator[Chunk]) -> Iterator[bytes]:
        first = next(chunks)  # its line numbers are the file's, so it rejects for all
        lines = chain.from_iterable(_lines(chunk.text.decode()) for chunk in chain([first], chunks))
        cells, size = [], 0
        for line, row in islice(self._rows(lines, first), self.above, None):
            if self._is_header(row):  # files were joined
                continue
            if len(row) <= self.place or (len(row) > self.width and _is_filled(row[self.width :])):
                first.reject([line], f"expected {self.width} columns, but found {len(row)}", "malformed rows")
                continue
            text = row[self.place]
            if not self.dialect.quoted and text.startswith('"') and re.fullmatch(QUOTED_CELL, text):
                text = text[1:-1].replace('""', '"')
            cells.append(text.encode())
            size += len(text)
            if size > BATCH_CHARACTERS:
                yield lines_of_cells(cells, first.settings)
                cells, size = [], 0
        yield lines_of_cells(cells, first.settings)

    def _is_header(self, row: Row) -> bool:
        return bool(self.header) and row[0].strip() == self.header[0] and tuple(map(str.strip, row)) == self.header

    def _rows(self, lines: Iterable[str], first: Chunk) -> Iterator[tuple[int, Row]]:
        """Those that are not blank, each after the number of its first line."""
        reader = self.dialect.reader(lines)
        while True:
            line = reader.line_num
            try:
                row = next(reader, None)
            except csv.Error as error:
                cause = f"not valid CSV, since a quotation mark is open or stray: {error}"
                first.reject([line], cause, "malformed rows")
                continue
            if row is None:
                return
            if _is_filled(row):
                yield line, row


def _lines(text: str) -> Iterable[str]:
    return io.StringIO(re.sub(r'" +\n', '"\n', text) if '" \n' in text else text, "\n")


def _is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


def _dialects(sample: Sample) -> Iterator[Dialect]:
    """Those that the sample may be in."""
    if "\t" in sample.text:
        if WHOLLY_QUOTED.search(sample.text):
            yield Dialect("\t")
        yield Dialect("\t", quoted=False)
    yield from (Dialect(separator) for separator in ",;|" if separator in sample.text)


def _table(sample: Sample) -> tuple[Dialect, list[Row], int]:
    """The dialect that gives the most rows of one width above 1, its rows, and that width."""
    best, best_width, best_score = Dialect("\t" if sample.suffix == "tsv" else ","), 1, 0.0
    for dialect in _dialects(sample):
        rows = dialect.rows(sample)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        covered = sum(len("".join(row)) + width for row in rows if len(row) == width)
        regularity = count / len(rows) * min(1, 2 * covered / sum(map(len, sample.lines)))
        score = regularity + (1 if _names_text(rows, width, sample) else 0)
        if regularity >= 0.5 and score > best_score + 0.02:
            best, best_width, best_score = dialect, width, score
    rows = best.rows(sample)
    if _names_text(rows[:1], 1, sample) and best_score <= 1:  # one column, with commas in it
        return Dialect("\t" if best.separator == "\t" else NO_SEPARATOR), rows[:1], 1
    return best, rows, best_width


def _names_text(rows: list[Row], width: int, sample: Sample) -> bool:
    """Whether one of the first rows is a header with the wanted column."""
    return any(len(row) == width and _wanted(row, sample) is not None for row in rows[:TOP_ROWS])


def _wanted(header: Row, sample: Sample) -> int | None:
    """The place of the column that is asked for or, if none is, of the usual one."""
    column, lower = sample.settings.column, [name.lower() for name in header]
    if column in header:
        return header.index(column)
    return next((lower.index(name) for name in ([column.lower()] if column else TEXT_COLUMNS) if name in lower), None)


def has_header(sample: Sample) -> bool:
    """Whether the first line names a text column among others. Then the rows may look like pairs or CoNLL."""
    if not re.fullmatch(r"[^\W\d][\w -]*+(?:[\t,;]\w[\w -]*+)+", header := sample.lines[0].strip()):
        return False
    names = re.split(r"[\t,;]", header.lower())
    if _wanted(names, sample) is None or share(r"\d+", names) or {"word", "token", "form"} & set(names):
        return False
    return bool(sample.settings.column or len(names) > 3 or {"id", "label"} & set(names))


def _recognise(sample: Sample) -> bool:
    if sample.suffix in ("csv", "tsv"):
        return True
    named = any(len(line) < 2000 and USUAL_HEADER.search(line) for line in sample.lines[:3])
    if not (named or sample.settings.column or (len(sample.lines) > 2 and mostly(ROW, sample.lines))):
        return False
    _, rows, width = _table(sample)
    if width == 1 or sum(len(row) == width for row in rows) < max(2, 0.9 * len(rows) - 2):
        return False
    return _names_text(rows, width, sample) or mostly(ROW, sample.lines)


def _layout(sample: Sample) -> Layout:
    dialect, rows, width = _table(sample)
    for above, row in enumerate(rows[:TOP_ROWS], 1):
        if (place := _wanted(row, sample)) is not None and all(len(cell.split()) < 6 for cell in row):
            return _reading(Column(dialect, place, max(len(row), 1), above, tuple(row)), rows, sample)

    return _reading(_column_of_prose(dialect, rows, width, sample), rows, sample)


def _column_of_prose(dialect: Dialect, rows: list[Row], width: int, sample: Sample) -> Column:
    """Where no header names the text: the column whose number is given, or the only one with sentences."""
    # A title has fewer cells than the rows, or empty ones.
    is_full = [len(row) == width and sum(map(bool, row)) >= min(2, width) for row in rows[:TOP_ROWS]]
    above = is_full.index(True) if any(is_full) else 0
    body = [row for row in rows[above:] if len(row) == width]
    if not body:
        raise DtError("it is not valid CSV, since a quotation mark in its first row is open or stray.")
    words = [mean(len(cell.split()) for cell in cells) for cells in zip(*(body[1:] or body), strict=True)]
    prose = [place for place, count in enumerate(words) if count >= 2.5]
    column = sample.settings.column
    if column and column.isdecimal() and 1 <= int(column) <= width:
        prose = [int(column) - 1]
    elif column:
        prose = []
    named = share(NAME, body[0]) == 1 and any(len(body[0][i].split()) < 0.6 * words[i] for i in range(width))
    if len(prose) == 1:
        return Column(dialect, prose[0], width, above + named, tuple(body[0]) if named else ())
    if max(words) < 1.5 and not column:
        raise DtError(
            f"it is a table without a column of text, with rows such as {sample.lines[-1][:60]!r}. "
            "If it holds terms, features and counts, part them with tabs and pass --format pairs. "
            "If it has a token a line, part the columns with tabs, unquoted, and pass --format vertical."
        )
    choices = f"one of {', '.join(body[0])}" if named else f"its number, from 1 to {width},"
    raise DtError(
        f"it is a table with no column {column or 'text'!r}. Choose the text by giving {choices} as --column."
    )


def _reading(column: Column, rows: list[Row], sample: Sample) -> Layout:
    refuse_within_table([row[column.place] for row in rows[column.above :] if len(row) > column.place], sample)
    name = repr(column.header[column.place]) if column.header else column.place + 1
    return Layout("text", f"a table, with text in the column {name}", read_text, extract=column, options=("column",))


CSV = Format(_recognise, _layout)
