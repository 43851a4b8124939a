"""A thesaurus from JoBimText's or JoSimText's tables. It holds what they hold: nothing is computed."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any, Unpack

from dt.construction.layout import choose_parts
from dt.construction.stages.fingerprint import MODULUS
from dt.engines import Session
from dt.engines.corpus import Corpus
from dt.engines.job import start_job
from dt.engines.settings import RunOptions, RunSettings
from dt.exchange.finding import Found, find_tables
from dt.exchange.layout import SOURCE_COUNTS, TABLES
from dt.exchange.stages import EMPTY, Send, Totals, Write
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from dt.store.manifest import InputRecord, Manifest
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import option, settings_from
from parsers_adapters.base.storage import PathLike, Paths, listed_paths
from parsers_adapters.corpus.pieces import cut
from parsers_adapters.corpus.settings import ReadSettings

log = logging.getLogger("dt")

BYTES_PER_LINE = 10  # half the usual, since a row of text takes more room in a task than one of a build
MEMORY_PER_BYTE = 3  # in process, of the tables' text


@dataclass(frozen=True, kw_only=True)
class ImportSettings(RunSettings):
    source: str = option("jobimtext", "The source that the features get.")
    pos: bool | None = option(None, "Whether terms end in a tag, as in cat#NN. [default: by the first rows]")
    encoding: str = option("utf-8", "The tables' text encoding.")
    skip_bad: bool = option(False, "Skip and count malformed lines instead of failing.")


class ImportOptions(RunOptions, total=False):
    source: str
    pos: bool | None
    encoding: str
    skip_bad: bool
    similarities: Paths
    features: Paths
    counts: Paths
    term_counts: Paths
    feature_counts: Paths
    holing: Paths
    senses: Paths


def import_jobimtext(
    paths: Paths, output: PathLike, *, spark: Session = None, **options: Unpack[ImportOptions]
) -> Thesaurus:
    """Make a thesaurus in the folder `output`, and open it.

    `paths` are files, folders or globs, whose content tells their table. The options are the fields of
    `ImportSettings`, and the names of `layout.TABLES` for paths whose table you state: `similarities="dt.gz"`.

    >>> _ = dt.export_jobimtext("model", "tables")
    >>> import_jobimtext("tables", "imported").similar("file") == dt.open_model("model").similar("file")
    True
    """
    keywords: dict[str, Any] = dict(options)
    paths, named = listed_paths(paths), {table: listed_paths(keywords.pop(table, ())) for table in TABLES}
    settings = settings_from(ImportSettings, keywords)
    reading = ReadSettings(format="pairs", encoding=settings.encoding, skip_bad=settings.skip_bad)
    found = find_tables(paths, named, settings.source, reading)
    given = {input.source for input in found.inputs}
    size = sum(input.size for input in found.inputs)

    inputs = [*paths, *(input.location for input in found.inputs)]
    with start_job(output, settings, spark, inputs=inputs, memory=size * MEMORY_PER_BYTE) as job:
        engine, draft = job.engine, job.draft
        parts = choose_parts(size / BYTES_PER_LINE, engine, settings.partitions)
        pieces = [piece for input in found.inputs for piece in cut(input)]
        corpus = Corpus(engine, reading, found.inputs, pieces)
        send = Send(reading, found.dialect, parts, derive_terms=not given & {"term_counts", SOURCE_COUNTS})
        sent, reports = engine.run("read", send, corpus.tasks(), parts)
        read = sum(reports, Totals())
        names = [name for name in EMPTY if read.rows[name]]
        if found.exported:
            names = [name for name in names if name in found.exported["rows"]]
        if not names:
            raise DtError("The input is empty: there are no usable rows in it.")

        written = sum(engine.run("write", Write(draft, found.dialect, names), sent)[1], Totals())
        draft.check_shared(draft.file(names[0], part) for part in range(parts))
        rows, skipped = dict(written.rows), dict(read.dropped + written.dropped)
        described = _describe(found, settings, read.fingerprints)
        described |= {"rows": rows, "dropped": described.get("dropped", {}) | skipped, "engine": engine.name}
        draft.publish(Manifest(kind=tables.KIND, format_version=tables.FORMAT_VERSION) | described)

    log.info("Wrote %s, with these rows: %s.", draft.output, ", ".join(f"{name} {n:,}" for name, n in rows.items()))
    for reason, count in skipped.items():
        log.info("Left out %s %s.", f"{count:,}", reason)
    if "neighbors" not in rows and "counts" in rows:
        log.info("It has no neighbors. To compute them from its counts: dt merge %s -o NEW", draft.output)
    return Thesaurus.open(output)


def _describe(found: Found, settings: ImportSettings, fingerprints: Counter[str]) -> Manifest:
    if found.exported:
        return found.exported
    inputs: list[InputRecord] = [
        {
            "name": input.name,
            "format": input.source.replace("_", " "),
            "kind": "pairs",
            "sources": [settings.source],
            "fingerprint": f"{fingerprints[input.name] % MODULUS:016x}",
        }
        for input in found.inputs
    ]
    tagged = found.tagged if settings.pos is None else settings.pos
    return {
        "settings": {"term": "form", "pos": tagged, "features": ["pairs"]},
        "sources": [settings.source],
        "inputs": inputs,
    }
