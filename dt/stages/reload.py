"""Step 1 from stored tables: a model's counts and frequencies, sent on as if they had just been counted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from dt import tables
from dt.stages.blocks import Tally, send_counts, send_frequencies
from parsers_adapters.sentences import Pairs
from parsers_adapters.storage import Location
from parsers_adapters.strings import Coded


def reload_counts(parts: int, _: int, files: Iterator[tuple[str, Location]]) -> Iterator[tuple[int, Any]]:
    """Each file comes with its table's name, `counts` or `terms`."""
    for name, file in files:
        counts = name == "counts"
        with tables.naming_damage(file), tables.open_part(file, ["source", "term", "feature"][: 2 + counts]) as stored:
            for groups in (
                [[group] for group in range(stored.num_row_groups)] if counts else [range(stored.num_row_groups)]
            ):
                table = stored.read_row_groups(groups, use_threads=False)
                sources, terms = _coded(table["source"]), _coded(table["term"])
                numbers = np.array(table["count" if counts else "frequency"])
                for code, source in enumerate(sources.values.to_pylist()):
                    rows = sources.codes == code
                    if counts:
                        pairs = Pairs(terms[rows], _coded(table["feature"])[rows], numbers[rows])
                        yield from send_counts(source, pairs, parts)
                    else:
                        yield from send_frequencies(source, Tally.of(terms[rows].compact(), numbers[rows]), parts)


def _coded(column: Any) -> Coded:
    chunks = [Coded(np.array(chunk.indices), chunk.dictionary.cast(pa.large_string())) for chunk in column.chunks]
    return Coded.concat(chunks)
