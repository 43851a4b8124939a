"""A thesaurus from JoBimText's or JoSimText's tables. It holds what they hold: nothing is computed."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dt import tables
from dt.corpus import Corpus
from dt.engines import start_engine
from dt.exchange.finding import Found, find_tables
from dt.exchange.layout import SOURCE_COUNTS, TABLES
from dt.exchange.stages import EMPTY, Send, Write
from dt.pipeline import choose_parts
from dt.settings import RunSettings, settings_from
from dt.stages.fingerprint import MODULUS
from dt.store import Manifest, drafting
from dt.thesaurus import Thesaurus
from parsers_adapters.errors import DtError
from parsers_adapters.pieces import cut
from parsers_adapters.settings import ReadSettings, option
from parsers_adapters.storage import PathLike

log = logging.getLogger("dt")

BYTES_PER_LINE = 10  # half the usual, since a row of text takes more room in a task than one of a build
MEMORY_PER_BYTE = 3  # in process, of the tables' text

Paths = PathLike | Iterable[PathLike]


@dataclass(frozen=True, kw_only=True)
class ImportSettings(RunSettings):
    source: str = option("jobimtext", "The source that the features get.")
    pos: bool | None = option(None, "Whether terms end in a tag, as in cat#NN. [default: by the first rows]")
    encoding: str = option("utf-8", "The tables' text encoding.")
    skip_bad: bool = option(False, "Skip and count malformed lines instead of failing.")


def import_jobimtext(paths: Paths, output: PathLike, *, spark: Any = None, **options: Any) -> Thesaurus:
    """Make a thesaurus in the folder `output`, and open it.

    `paths` are files, folders or globs, whose content tells their table. The options are the fields of
    `ImportSettings`, and the names of `layout.TABLES` for paths whose table you state: `similarities="dt.gz"`.
    """
    named = {table: _listed(options.pop(table, ())) for table in TABLES}
    settings = settings_from(
        ImportSettings, options if spark is None else options | {"master": spark.sparkContext.master}
    )
    reading = ReadSettings(format="pairs", encoding=settings.encoding, skip_bad=settings.skip_bad)
    found = find_tables(_listed(paths), named, settings.source, reading)
    given = {input.source for input in found.inputs}
    size = sum(input.size for input in found.inputs)

    with drafting(output, settings.overwrite) as draft, start_engine(settings, size * MEMORY_PER_BYTE) as engine:
        parts = settings.partitions or choose_parts(size / BYTES_PER_LINE, engine)
        corpus = Corpus(engine, reading, found.inputs, [piece for each in found.inputs for piece in cut(each, reading)])
        send = Send(reading, found.dialect, parts, not given & {"term_counts", SOURCE_COUNTS})
        sent, reports = engine.run("read", send, corpus.tasks(), parts)
        filled, dropped, fingerprints = zip(*reports, strict=True)
        names = [name for name in EMPTY if any(name in each for each in filled)]
        if found.exported:
            names = [name for name in names if name in found.exported["rows"]]
        if not names:
            raise DtError("The input is empty: there are no usable rows in it.")

        written, repeats = zip(*engine.run("write", Write(draft, found.dialect, names), sent)[1], strict=True)
        draft.check_shared(draft.file(names[0], part) for part in range(parts))
        rows, skipped = dict(sum(written, Counter[str]())), dict(sum(dropped + repeats, Counter[str]()))
        described = _describe(found, settings, sum(fingerprints, Counter()))
        described |= {"rows": rows, "dropped": described.get("dropped", {}) | skipped, "engine": engine.name}
        draft.publish(tables.KIND, tables.FORMAT_VERSION, **described)

    log.info("Wrote %s, with these rows: %s.", draft.output, ", ".join(f"{name} {n:,}" for name, n in rows.items()))
    for reason, count in skipped.items():
        log.info("Left out %s %s.", f"{count:,}", reason)
    if "neighbors" not in rows and "counts" in rows:
        log.info("It has no neighbors. To compute them from its counts: dt merge %s -o NEW", draft.output)
    return Thesaurus.open(output)


def _listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _describe(found: Found, settings: ImportSettings, fingerprints: Counter[str]) -> Manifest:
    if found.exported:
        return found.exported
    inputs = [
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
