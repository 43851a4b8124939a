"""The step that writes the table `hypernyms`."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NoReturn

from dt.engines import Report, Sent
from dt.engines.job import Job
from dt.lexicon.labels.evidence import Sighting, entries, own_patterns, sightings
from dt.lexicon.labels.nouns import beginning
from dt.lexicon.labels.table import TABLE, Entry, write_entries
from dt.lexicon.patterns import Patterns, read_candidates, read_patterns
from dt.lexicon.text import TextPart, open_text
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from dt.store.draft import Draft
from dt.store.manifest import Manifest
from parsers_adapters.base.storage import Location, PathLike

log = logging.getLogger("dt")

PART_SENTENCES = 2_000_000  # whose matches one task adds up
TASK_FILES = 8  # of the text, which one task searches


def store_hypernyms(job: Job, model: Thesaurus, patterns: PathLike | None = None) -> Manifest:
    """Write the table to the job's draft, and return the model's manifest with it.

    `patterns` is a user's file. Without one, a text in neither English nor German gets an empty table.
    """
    text, engine, draft = open_text(model), job.engine, job.draft
    chosen = own_patterns(text) if patterns is None else read_patterns(patterns)
    if chosen is None:
        log.info("The text is neither English nor German, so its senses get labels only from a file of patterns.")
        return model.manifest | Manifest(rows=model.manifest["rows"] | {TABLE: 0})
    parts = math.ceil(len(text) / PART_SENTENCES)

    def run() -> int:
        groups = engine.distribute(text.dealt(engine.cores, TASK_FILES))
        seen, _ = engine.run("find patterns", partial(_search, chosen, model.settings["pos"], parts), groups, parts)
        found, _ = engine.run("add up patterns", partial(_add_up, model.folder, chosen, parts), seen, parts)
        return sum(engine.run("store hypernyms", partial(_write, draft), found)[1])

    rows = draft.once(TABLE, run)
    draft.check_shared(draft.file(TABLE, part) for part in range(parts))
    return model.manifest | Manifest(rows=model.manifest["rows"] | {TABLE: rows})


def _search(
    patterns: Patterns, tagged: bool, parts: int, _: int, pieces: Iterator[TextPart]
) -> Sent[list[Sighting], NoReturn]:
    """All forms of a noun go to one part."""
    for piece in pieces:
        by_part = defaultdict(list)
        for sighting in sightings(patterns, read_candidates(patterns, piece), tagged):
            by_part[tables.part_of(beginning(sighting.word), parts)].append(sighting)
        yield from by_part.items()


def _add_up(
    folder: Location, patterns: Patterns, parts: int, _: int, blocks: Iterator[list[Sighting]]
) -> Sent[dict[str, Entry], NoReturn]:
    seen = [sighting for block in blocks for sighting in block]
    by_part: dict[int, dict[str, Entry]] = defaultdict(dict)
    for form, entry in entries(Thesaurus.open(folder), patterns, seen).items():
        by_part[tables.part_of(form, parts)][form] = entry
    yield from by_part.items()


def _write(draft: Draft, part: int, blocks: Iterator[dict[str, Entry]]) -> Sent[NoReturn, int]:
    """Several tasks may have seen a noun as a hypernym, but only one has seen its own hypernyms."""
    found: dict[str, Entry] = {}
    for block in blocks:
        found |= {form: entry for form, entry in block.items() if entry.hypernyms or form not in found}
    write_entries(draft.file(TABLE, part), found)
    yield Report(len(found))
