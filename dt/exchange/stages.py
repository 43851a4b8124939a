"""An import's two stages: send each row to its part, and write the parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from dt.construction.stages.fingerprint import fingerprint
from dt.construction.stages.overlap import write_neighbors
from dt.construction.stages.total import add_up, write_terms
from dt.engines import Report, Sent
from dt.engines.routing import Splitter, Tally, route
from dt.exchange.layout import SCHEMAS, Dialect
from dt.exchange.members import split_labels, split_members
from dt.exchange.reading import Rows, read_rows
from dt.lexicon.senses.table import SenseRows
from dt.store import tables
from dt.store.draft import Draft
from parsers_adapters.base.arrays import Ints, group, offsets_of, run_starts, sums
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.pieces import Piece, load, read
from parsers_adapters.corpus.sentences import Pairs
from parsers_adapters.corpus.settings import ReadSettings

Place = tuple[str, int]  # a file, and a position that grows along it
_TEXT, _WHOLE, _REAL = Coded.of([]), np.empty(0, np.int64), np.empty(0)

# Each table's columns, for a part that gets no rows.
EMPTY = {
    "terms": {"term": _TEXT, "source": _TEXT, "count": _WHOLE},
    "counts": {"source": _TEXT, "feature": _TEXT, "term": _TEXT, "count": _WHOLE},
    "features": {"term": _TEXT, "source": _TEXT, "feature": _TEXT, "score": _REAL, "count": _WHOLE},
    "neighbors": {"term": _TEXT, "neighbor": _TEXT, "score": _REAL},
    "senses": {"term": _TEXT, "sense": _WHOLE, "members": _TEXT, "labels": _TEXT},
    "self_scores": {"term": _TEXT, "score": _REAL},
    "feature_counts": {"feature": _TEXT, "count": _WHOLE},
}


@dataclass(frozen=True)
class Totals:
    """What a task has read or written."""

    rows: Counter[str] = field(default_factory=Counter)  # by table
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    fingerprints: Counter[str] = field(default_factory=Counter)  # of the counts, by file

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.rows + other.rows, self.dropped + other.dropped, self.fingerprints + other.fingerprints)


@dataclass(frozen=True)
class Send:
    reading: ReadSettings
    dialect: Dialect
    parts: int
    derive_terms: bool  # there are no term counts, so a term's frequency is the sum of its pairs' counts

    def __call__(self, _: int, pieces: Iterator[Piece]) -> Sent[tuple[Place, Rows], Totals]:
        totals = Totals()
        for piece in (loaded for whole in pieces for loaded in load(whole, self.reading)):
            input = piece.input
            for found in read(piece, self.reading, totals.dropped, partial(read_rows, input.source, self.dialect)):
                if found[0].table == "counts":
                    totals.fingerprints[input.name] += fingerprint(_pairs(found[0]))
                    if self.derive_terms:
                        found.append(Rows("terms", {name: found[0].columns[name] for name in EMPTY["terms"]}))
                for rows in found:
                    totals.rows[rows.table] += len(rows)
                    yield from self._send(rows, (input.name, piece.line or piece.start))
        yield Report(totals)

    def _send(self, rows: Rows, place: Place) -> Iterator[tuple[int, tuple[Place, Rows]]]:
        key = "feature" if rows.table in ("counts", "feature_counts") else "term"
        splitters = {name: Splitter(column) for name, column in rows.columns.items() if isinstance(column, Coded)}
        for part, chosen in route(rows.columns[key], self.parts):
            columns = {
                name: splitters[name].take(chosen)[0] if name in splitters else column[chosen]
                for name, column in rows.columns.items()
            }
            yield part, (place, Rows(rows.table, columns))


@dataclass(frozen=True)
class Write:
    draft: Draft
    dialect: Dialect
    names: list[str]  # the tables to write

    def __call__(self, part: int, blocks: Iterator[tuple[Place, Rows]]) -> Sent[NoReturn, Totals]:
        writers = {
            "terms": self._terms,
            "counts": self._counts,
            "features": self._features,
            "neighbors": self._neighbors,
            "senses": self._senses,
            "self_scores": self._self_scores,
            "feature_counts": self._feature_counts,
        }
        received = defaultdict(list)
        for _, rows in sorted(blocks, key=lambda block: block[0]):  # equal scores keep the order of their lines
            received[rows.table].append(rows)
        totals = Totals()
        for name in self.names:
            rows = Rows.concat(received.pop(name, [Rows(name, EMPTY[name])]))
            totals.rows[name] = writers[name](part, rows)
            if name in ("neighbors", "senses") or (name == "features" and not self.dialect.shared_features):
                totals.dropped[f"repeated rows of {name}"] = len(rows) - totals.rows[name]
        yield Report(totals)

    def _terms(self, part: int, rows: Rows) -> int:
        tallies = {
            source: Tally.of(chosen.columns["term"].compact(), chosen.columns["count"])
            for source, chosen in _by_source(rows)
        }
        return write_terms(self.draft, part, tallies)

    def _counts(self, part: int, rows: Rows) -> int:
        count = 0
        with tables.writing(self.draft.file("counts", part), tables.SCHEMAS["counts"]) as writer:
            for source, chosen in _by_source(rows):
                pairs = add_up([_pairs(chosen)])
                columns = [Coded.repeat(source, len(pairs)), pairs.terms.compact(), pairs.features.compact()]
                arrays = [*(column.to_arrow() for column in columns), pairs.counts]
                writer.write_table(pa.Table.from_arrays(arrays, schema=writer.schema), row_group_size=len(pairs))
                count += len(pairs)
        return count

    def _feature_counts(self, part: int, rows: Rows) -> int:
        features = rows.columns["feature"].sorted()
        counts = sums(features.codes, rows.columns["count"], len(features.values))
        with tables.writing(self.draft.file("feature_counts", part), SCHEMAS["feature_counts"]) as writer:
            writer.write_table(pa.table([Coded.each(features.values).to_arrow(), counts], schema=writer.schema))
        return len(counts)

    def _neighbors(self, part: int, rows: Rows) -> int:
        terms, offsets, ranked = _by_term(rows, rows.columns["neighbor"].codes)
        neighbors = ranked["neighbor"]
        write_neighbors(
            self.draft.file("neighbors", part), terms, offsets, neighbors.values, neighbors.codes, ranked["score"]
        )
        return len(neighbors)

    def _features(self, part: int, rows: Rows) -> int:
        sources, features = rows.columns["source"], rows.columns["feature"]
        terms, offsets, ranked = _by_term(rows, features.codes.astype(np.int64) * len(sources.values) + sources.codes)

        def columns(at: slice) -> dict[str, Any]:
            texts = {
                "source": ranked["source"][at].to_arrow(),
                "feature": features.values.take(ranked["feature"].codes[at]),
            }
            return texts | {"score": ranked["score"][at], "count": ranked["count"][at]}

        tables.write_by_term(self.draft.file("features", part), tables.SCHEMAS["features"], terms, offsets, columns)
        return int(offsets[-1])

    def _self_scores(self, part: int, rows: Rows) -> int:
        terms, offsets, ranked = _by_term(rows, np.zeros(len(rows), np.int32))
        file = self.draft.file("self_scores", part)
        tables.write_by_term(file, SCHEMAS["self_scores"], terms, offsets, lambda at: {"score": ranked["score"][at]})
        return len(terms)

    def _senses(self, part: int, rows: Rows) -> int:
        numbers = rows.columns["sense"]
        terms, offsets, ranked = _by_term(Rows("senses", rows.columns | {"score": -numbers}), numbers)
        members, labels = (ranked[name].values.take(ranked[name].codes) for name in ("members", "labels"))
        found = SenseRows(
            offsets, ranked["sense"], split_members(members, self.dialect), split_labels(labels, self.dialect)
        )
        found.write(self.draft.file("senses", part), terms)
        return int(offsets[-1])


def _pairs(rows: Rows) -> Pairs:
    return Pairs(*(rows.columns[name] for name in ("term", "feature", "count")))


def _by_source(rows: Rows) -> Iterator[tuple[str, Rows]]:
    sources = rows.columns["source"].sorted()
    return ((source, rows[sources.codes == code]) for code, source in enumerate(sources.values.to_pylist()))


def _by_term(rows: Rows, keys: Ints) -> tuple[Any, Ints, dict[str, Any]]:
    """The sorted terms, where their rows start, and the rows, best first. Of those with one key, the best stays."""
    terms = rows.columns["term"].sorted()
    scores, (order, _) = rows.columns["score"], group(terms.codes, len(terms.values))
    rises = (np.diff(scores[order]) > 0) & (np.diff(terms.codes[order]) == 0)
    if rises.any():  # most files list a term's rows best first, and need no sorting
        order = np.argsort(-scores, kind="stable")
        order = order[group(terms.codes[order], len(terms.values))[0]]
    pairs = terms.codes[order].astype(np.int64) * (int(keys.max(initial=0)) + 1) + keys[order]
    if not run_starts(np.sort(pairs)).all():
        order = order[np.sort(np.unique(pairs, return_index=True)[1])]
    return terms.values, offsets_of(np.bincount(terms.codes[order], minlength=len(terms.values))), rows[order].columns
