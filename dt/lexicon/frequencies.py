"""How often a thesaurus's terms occur, and among how many tokens."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.engines.routing import Tally
from dt.store import tables
from dt.store.manifest import Manifest
from parsers_adapters.base.strings import strings


def token_count(manifest: Manifest) -> int:
    """As with a term's frequency, the largest source counts: a merged model may list one text under each source."""
    by_source = Counter[str]()
    for record in manifest["inputs"]:
        for source in record.get("sources", ()):
            by_source[source] += record.get("tokens", 0)
    return max(by_source.values(), default=0)


def frequent_terms(table: tables.TermTable, least: int, most: int | None = None) -> Tally:
    """Those in a table of `terms` that have at least this frequency, or the `most` commonest, which come in order."""
    found = Tally(strings([]), np.empty(0, np.int64))
    for part in table.scan(["term", "frequency"]):
        by_term = part.filter(pc.field("frequency") >= least).group_by("term").aggregate([("frequency", "max")])
        terms, counts = by_term["term"].cast(tables.TEXT).combine_chunks(), by_term["frequency_max"].to_numpy()
        found = Tally(pa.concat_arrays([found.terms, terms]), np.append(found.counts, counts))  # no term has two parts
        if most and len(found.counts):
            found = found.largest(most)
    return found
