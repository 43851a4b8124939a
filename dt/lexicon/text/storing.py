"""The step that stores a model's text: the tables `sentences`, `index` and `common`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NoReturn, Protocol

import numpy as np
import pyarrow as pa

from dt.engines import Report, Sent, count_parts
from dt.engines.job import Job
from dt.engines.routing import Splitter, Tally, route
from dt.lexicon.frequencies import token_count
from dt.lexicon.text.reading import GROUP_ROWS
from dt.lexicon.text.rows import SCHEMA, Passage, line_starts
from dt.store import tables
from dt.store.batches import load_batch
from dt.store.draft import Draft
from dt.store.manifest import Manifest
from parsers_adapters.base.arrays import Ints, count_rows, group, offsets_of, owners
from parsers_adapters.base.hashing import sentence_hashes
from parsers_adapters.base.indexing import from_dictionary
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded

FILE_TOKENS = 650_000  # a look-up parses the footer of each file that it needs, so files are small
BYTES_PER_TOKEN = 60  # of a task's memory
TASK_TOKENS = 7_000_000
INDEX_GROUP_ROWS = 1 << 15
COMMON_TERMS = 20_000

STORED = pa.schema([("sentence", pa.int32()), *SCHEMA])
INDEX = pa.schema({"term": tables.CODED, "sentence": pa.int32()})
PACKING = {"compression": "zstd", "compression_level": 3, "column_encoding": {"sentence": "DELTA_BINARY_PACKED"}}


class RowSource(Protocol):
    def rows(self) -> Any:
        """A record batch of whole lines, in the form of `rows.SCHEMA`."""


@dataclass(frozen=True)
class RowFile:
    """Rows that the count has left in the draft."""

    file: Location

    def rows(self) -> Any:
        return load_batch(self.file)


@dataclass(frozen=True)
class Dealt:
    """Rows for one part's files of `sentences`, and the hash of each one's line."""

    rows: Any
    hashes: Ints


@dataclass(frozen=True)
class Postings:
    terms: Coded
    sentences: Ints


def store_text(job: Job, sources: Sequence[RowSource], manifest: Manifest) -> Manifest:
    """Write the tables, and return the manifest with them."""
    tokens = token_count(manifest)
    engine, draft, files = job.engine, job.draft, math.ceil(tokens / FILE_TOKENS)
    task_tokens = min(TASK_TOKENS, engine.task_memory / BYTES_PER_TOKEN)
    parts = draft.fixed("text parts", min(files, count_parts(tokens, task_tokens, FILE_TOKENS, engine)))

    def run() -> tuple[list[int], int, int]:
        groups = engine.distribute([sources[task::parts] for task in range(parts)])
        dealt, reports = engine.run("deal text", partial(_deal, files, parts), groups, parts)
        sizes = np.sum(reports, axis=0)
        write = WriteSentences(draft, offsets_of(sizes), parts, manifest["settings"]["term"] == "lower")
        postings, _ = engine.run("store text", write, dealt, parts)
        rows, commonest = zip(*engine.run("index text", partial(_write_index, draft), postings)[1], strict=True)
        return sizes.tolist(), sum(rows), _write_common(draft, Tally.sum(commonest).largest(COMMON_TERMS))

    sizes, postings, common = draft.once("text", run)
    rows = {"sentences": sum(sizes), "index": postings, "common": common}
    return manifest | Manifest(rows=manifest["rows"] | rows, text_parts=sizes)


def _parts_of(numbers: Ints, files: int, parts: int) -> Ints:
    """A part gets a run of files, so that postings arrive in ascending order."""
    return numbers * parts // files


def _deal(files: int, parts: int, _: int, sources: Iterator[RowSource]) -> Sent[Dealt, Ints]:
    """Send each line to the file for its range of hashes, and report how many sentences each file gets."""
    sizes = np.zeros(files, np.int64)
    for rows in (source.rows() for source in sources):
        lines = line_starts(rows)
        hashes = sentence_hashes(Coded.each(rows["text"]), lines).take(owners(lines))
        numbers = ((hashes >> 32) * files >> 32).astype(np.int64)
        sizes += np.bincount(numbers, minlength=files)
        order, offsets = group(_parts_of(numbers, files, parts), parts)
        for part, (start, end) in enumerate(pairwise(offsets)):
            if len(chosen := order[start:end]):
                yield part, Dealt(_with_own_inputs(rows.take(chosen)), hashes[chosen])
    yield Report(sizes)


def _with_own_inputs(rows: Any) -> Any:
    """A few rows would otherwise carry the names of all the inputs that they were read with."""
    return rows.set_column(0, SCHEMA.field("input"), from_dictionary(rows["input"]).compact().to_arrow())


@dataclass(frozen=True)
class WriteSentences:
    draft: Draft
    starts: Ints  # the number of each file's first sentence
    parts: int
    lower: bool

    def __call__(self, part: int, blocks: Iterator[Dealt]) -> Sent[Postings, NoReturn]:
        rows, files = _in_order(list(blocks)), len(self.starts) - 1
        for file in np.flatnonzero(_parts_of(np.arange(files), files, self.parts) == part).tolist():
            ids = np.arange(self.starts[file], self.starts[file + 1], dtype=np.int32)
            own, rows = _with_own_inputs(rows[: len(ids)]), rows[len(ids) :]
            self._write(file, ids, own)
            yield from self._postings(Passage.decode(ids, own, self.lower))

    def _write(self, file: int, ids: Ints, rows: Any) -> None:
        with tables.writing(self.draft.file("sentences", file), STORED, **PACKING) as writer:
            for start in range(0, len(rows), GROUP_ROWS):
                own = slice(start, start + GROUP_ROWS)
                columns = [ids[own], *_with_own_inputs(rows[own]).columns]
                writer.write_batch(pa.record_batch(columns, schema=writer.schema))

    def _postings(self, passage: Passage) -> Iterator[tuple[int, Postings]]:
        (codes, sentences), _ = count_rows(passage.terms.codes, owners(passage.offsets))
        terms = Coded(codes, passage.terms.values)
        splitter = Splitter(terms)
        for part, rows in route(terms, self.parts):
            yield part, Postings(splitter.take(rows)[0], passage.ids.take(sentences.take(rows)))


def _in_order(blocks: list[Dealt]) -> Any:
    """By hash, and copies of a line by their input's name. The sort is stable, so a line's sentences stay together."""
    if not blocks:
        return pa.RecordBatch.from_pylist([], SCHEMA)
    rows = pa.concat_batches([block.rows for block in blocks])
    inputs = from_dictionary(rows["input"]).sorted()
    return rows.take(np.lexsort([inputs.codes, np.concatenate([block.hashes for block in blocks])]))


def _write_index(draft: Draft, part: int, blocks: Iterator[Postings]) -> Sent[NoReturn, tuple[int, Tally]]:
    """Report the number of rows, and the terms that stand in most sentences."""
    received = list(blocks)
    terms = Coded.concat([block.terms for block in received]).sorted()
    order, offsets = group(terms.codes, len(terms.values))
    sentences = np.concatenate([np.empty(0, np.int32), *(block.sentences for block in received)]).take(order)
    tables.write_by_term(
        draft.file("index", part),
        INDEX,
        terms.values,
        offsets,
        lambda rows: {"sentence": sentences[rows]},
        INDEX_GROUP_ROWS,
        split_terms=True,
        **PACKING,
    )
    yield Report((len(sentences), Tally(terms.values, np.diff(offsets)).largest(COMMON_TERMS)))


def _write_common(draft: Draft, common: Tally) -> int:
    table = pa.table({"term": common.terms, "sentences": common.counts})
    with tables.writing(draft.file("common"), table.schema, compression="zstd") as writer:
        writer.write_table(table.cast(writer.schema))
    return len(table)
