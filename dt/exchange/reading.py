"""From lines of JoBimText's tables to coded columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from dt.exchange.layout import SOURCE_COUNTS, TABLES, Dialect, source_of
from parsers_adapters.base.arrays import Bools, Floats, Ints, count_rows
from parsers_adapters.base.strings import Coded, matches
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.fields import COUNT, NUMBER, QUOTED_CELL, Fields, is_empty, numbers, trimmed

_NAME = (
    rb"(?:word|term|jo|target|feature|context|bim|neighbou?r|sim|similarit(?:y|ie)|score|sig|significance|lmi|count"
    rb"|freq|frequency|cid|sense|cluster|clusterterm|member|isa|label|sentence|position|shared)s?"
    rb"(?:[ _]?(?:\d|id)|[ _]\w+)?"
)
HEADER = rb"#? *%s\t(?:%s\t)+%s|#? *(?:word|term|feature)s?\t(?:count|freq|frequency|feature)s?" % ((_NAME,) * 3)


@dataclass(frozen=True)
class Rows:
    """Rows for one of the model's tables. Each column is a `Coded` or a NumPy array."""

    table: str
    columns: dict[str, Any]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, rows: Ints | Bools) -> "Rows":
        return replace(self, columns={name: column[rows] for name, column in self.columns.items()})

    @classmethod
    def concat(cls, blocks: Sequence["Rows"]) -> "Rows":
        columns: dict[str, Any] = {}
        for name, first in blocks[0].columns.items():
            join: Any = Coded.concat if isinstance(first, Coded) else np.concatenate
            columns[name] = join([block.columns[name] for block in blocks])
        return cls(blocks[0].table, columns)


class Cells:
    """A chunk's columns, checked as they are taken. `good` marks the lines that have passed."""

    def __init__(self, chunk: Chunk, table: str, dialect: Dialect) -> None:
        chunk.drop_header(HEADER)
        self.chunk, self.dialect, self.fields = chunk, dialect, Fields.without_trailing(chunk.text, b" \t")
        lines, expected = self.fields.lines, TABLES.get(table, "term, source, count")
        fits = np.isin(self.fields.widths[lines], READERS[table].widths)
        chunk.reject(lines[~fits], f"expected {expected}, separated by tabs")
        self.lines = lines[fits]
        self.good = np.ones(len(self.lines), bool)

    def text(self, index: int, missing: str = "") -> Coded:
        present = self.fields.widths[self.lines] > index
        column = self.fields.column(index, self.lines[present])
        if present.all():
            return column
        return Coded.concat([Coded.repeat(missing, 1), column])[np.cumsum(present) * present]

    def terms(self, index: int) -> Coded:
        return self._filled(composed(trimmed(self.text(index))), "term")

    def features(self, index: int) -> dict[str, Coded]:
        column = self._filled(self.text(index) if self.dialect.escaped else trimmed(self.text(index)), "feature")
        if len(self.dialect.sources) == 1:
            return {"source": self.source(), "feature": column}
        halves = pc.split_pattern(column.values, ":", max_splits=1)
        bounds = np.asarray(halves.offsets)
        prefixes = pc.if_else(np.diff(bounds) == 2, halves.values.take(bounds[:-1]), "")
        features = halves.values.take(bounds[1:] - 1)
        return {"source": column.renamed(prefixes).map(source_of), "feature": column.renamed(features)}

    def source(self) -> Coded:
        return Coded.repeat(self.dialect.sources[0], len(self.lines))

    def scores(self, index: int) -> Floats:
        return self._numbers(self.text(index), NUMBER, "is not a number such as 12.5")

    def counts(self, index: int, missing: str = "") -> Ints:
        return self._numbers(self.text(index, missing), COUNT, "is not a whole number such as 1200").astype(np.int64)

    def check(self, bad: Bools, cause: Callable[[int], str]) -> None:
        if (rows := np.flatnonzero(bad & self.good)).size:
            self.chunk.reject(self.lines[rows], cause(rows[0]))
            self.good[rows] = False

    def rows(self, table: str, **columns: Any) -> Rows:
        return Rows(table, columns) if self.good.all() else Rows(table, columns)[self.good]

    def _filled(self, column: Coded, name: str) -> Coded:
        self.check(is_empty(column), lambda _: f"a {name} is empty")
        # JoBimText quotes nothing, so this is the work of a spreadsheet or of a CSV library.
        if not self.dialect.escaped and pc.any(pc.starts_with(column.values, '"')).as_py():
            quoted = matches(column.values, f"^{QUOTED_CELL}$") | matches(column.values, '^".+"$').all()
            self.check(quoted[column.codes], lambda _: f"a {name} is in CSV quotes; save the table without quoting")
        return column

    def _numbers(self, column: Coded, pattern: str, fault: str) -> Floats:
        found = numbers(column, pattern)
        valid = np.isfinite(found)
        self.check(~valid, lambda row: f"{column.values[column.codes[row]].as_py().strip()[:40]!r} {fault}")
        return np.where(valid, found, 0)


def read_rows(table: str, dialect: Dialect, chunk: Chunk) -> list[Rows]:
    return [rows for rows in READERS[table].read(Cells(chunk, table, dialect)) if len(rows)]


def _similarities(cells: Cells) -> list[Rows]:
    terms, neighbors, scores = cells.terms(0), cells.terms(1), cells.scores(2)
    rows = cells.rows("neighbors", term=terms, neighbor=neighbors, score=scores)
    as_terms = np.asarray(pc.index_in(neighbors.values, terms.values).fill_null(-1))
    is_self = (as_terms[neighbors.codes] == terms.codes)[cells.good]
    found = [rows[~is_self], Rows("self_scores", {name: rows.columns[name][is_self] for name in ("term", "score")})]
    if cells.dialect.shared_features and (cells.fields.widths[cells.lines] > 3).any():
        found.append(_shared_features(cells, rows))
    return found


def _shared_features(cells: Cells, rows: Rows) -> Rows:
    """Both terms of a row have the features that it lists. Their significance and count are unknown."""
    column = cells.text(3)[cells.good]
    texts = column.values
    if (bags := matches(texts, r"^\{(\(.*\))?\}$")).any():  # as Pig writes lists: {(a),(b)}
        opened = pc.replace_substring(pc.utf8_slice_codeunits(texts, 2, -2), "),(", "  ")
        texts = pc.if_else(bags, opened, texts)
    lists = pc.split_pattern(texts.take(column.codes), "  ")
    features, listed_by = Coded.of(lists.flatten()), np.asarray(pc.list_parent_indices(lists))
    real = ~is_empty(features)
    terms = Coded.concat([rows.columns[name][listed_by[real]] for name in ("term", "neighbor")])
    (term_codes, codes), _ = count_rows(terms.codes, np.tile(features.codes[real], 2))
    return Rows(
        "features",
        {
            "term": Coded(term_codes, terms.values),
            "source": Coded.repeat(cells.dialect.sources[0], len(codes)),
            "feature": Coded(codes, features.values),
            "score": np.zeros(len(codes)),
            "count": np.zeros(len(codes), np.int64),
        },
    )


def _features(cells: Cells) -> list[Rows]:
    terms, features = cells.terms(0), cells.features(1)
    return [cells.rows("features", term=terms, **features, score=cells.scores(2), count=cells.counts(3, "0"))]


def _counts(cells: Cells) -> list[Rows]:
    rows = cells.rows("counts", **cells.features(1), term=cells.terms(0), count=cells.counts(2))
    return [rows[rows.columns["count"] > 0]]


def _holing(cells: Cells) -> list[Rows]:
    return [cells.rows("counts", **cells.features(1), term=cells.terms(0), count=np.ones(len(cells.lines), np.int64))]


def _term_counts(cells: Cells) -> list[Rows]:
    return [cells.rows("terms", term=cells.terms(0), source=cells.source(), count=cells.counts(1))]


def _source_counts(cells: Cells) -> list[Rows]:
    return [cells.rows("terms", term=cells.terms(0), source=cells.text(1).map(source_of), count=cells.counts(2))]


def _feature_counts(cells: Cells) -> list[Rows]:
    return [cells.rows("feature_counts", feature=cells.features(0)["feature"], count=cells.counts(1))]


def _senses(cells: Cells) -> list[Rows]:
    senses = cells.counts(1)
    cells.check(senses >= 1 << 31, lambda row: f"the sense number {senses[row]} is too large")
    return [cells.rows("senses", term=cells.terms(0), sense=senses, members=cells.text(2), labels=cells.text(3))]


class Reader(NamedTuple):
    widths: tuple[int, ...]  # the numbers of columns that a line may have
    read: Callable[[Cells], list[Rows]]


READERS = {
    "similarities": Reader((3, 4), _similarities),
    "features": Reader((3, 4), _features),
    "counts": Reader((3,), _counts),
    "holing": Reader((2, 5), _holing),
    "term_counts": Reader((2,), _term_counts),
    "feature_counts": Reader((2,), _feature_counts),
    "senses": Reader((3, 4), _senses),
    SOURCE_COUNTS: Reader((3,), _source_counts),
}
