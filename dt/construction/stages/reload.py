"""Step 1 from stored tables: a model's counts and frequencies, sent on as if they had just been counted."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from dt.construction.stages.blocks import CountBlock, Margins
from dt.construction.stages.sending import Routes
from dt.engines import Sent
from dt.engines.routing import Tally
from dt.store import tables
from parsers_adapters.base.arrays import Bools
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.sentences import Pairs


def reload_counts(routes: Routes, _: int, files: Iterator[tuple[str, Location]]) -> Sent[CountBlock, NoReturn]:
    """Each file comes with its table's name, `counts` or `terms`."""
    for name, file in files:
        if name == "counts":
            for source, pairs in stored_pairs(file):
                yield from routes.send_pairs(source, pairs)
        else:
            for source, tally in stored_frequencies(file):
                yield from routes.send_margins(Margins.of(source, tally.terms, tally.counts))


def stored_pairs(file: Location) -> Iterator[tuple[str, Pairs]]:
    """A part of `counts`, in blocks of one source each."""
    with tables.naming_damage(file), tables.open_part(file, ["source", "term", "feature"]) as stored:
        for group in range(stored.num_row_groups):
            table = stored.read_row_group(group, use_threads=False)
            terms, features, counts = _coded(table["term"]), _coded(table["feature"]), np.array(table["count"])
            for source, rows in _by_source(table):
                yield source, Pairs(terms[rows], features[rows], counts[rows])


def stored_frequencies(file: Location) -> Iterator[tuple[str, Tally]]:
    """A part of `terms`, source by source."""
    with tables.naming_damage(file), tables.open_part(file, ["source", "term"]) as stored:
        table = stored.read(use_threads=False)
    terms, frequencies = _coded(table["term"]), np.array(table["frequency"])
    for source, rows in _by_source(table):
        yield source, Tally.of(terms[rows].compact(), frequencies[rows])


def _by_source(table: Any) -> Iterator[tuple[str, Bools]]:
    sources = _coded(table["source"])
    for code, source in enumerate(sources.values.to_pylist()):
        yield source, sources.codes == code


def _coded(column: Any) -> Coded:
    chunks = [Coded(np.array(chunk.indices), chunk.dictionary.cast(pa.large_string())) for chunk in column.chunks]
    return Coded.concat(chunks)
