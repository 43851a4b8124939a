"""A job's input: which files it is, which engine suits it, and which task reads what."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import pyarrow as pa

from dt.engines import (
    Engine,
    Parts,
    Report,
    Sent,
    Session,
    count_parts,
    is_submitted,
    start_engine,
    wants_connect,
    wants_spark,
)
from dt.engines.settings import RunSettings
from dt.store.manifest import MANIFEST, is_model
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import digest
from parsers_adapters.base.storage import URI, Location, PathLike, Paths
from parsers_adapters.corpus.finding import NoSuchFile
from parsers_adapters.corpus.inputs import Input, by_reading, check_options, describe_table, find_inputs
from parsers_adapters.corpus.memory import HOW_TO_PASS_SENTENCES, paths_or_table
from parsers_adapters.corpus.pieces import Piece, cut_all, cut_table, load, read
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.settings import ReadSettings

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


class ArrowSource(Protocol):
    """A table, frame or series of Arrow, pandas, Polars or DuckDB."""

    def __arrow_c_stream__(self) -> Any: ...


CorpusSource: TypeAlias = "Paths | Iterable[Sequence[str]] | ArrowSource | DataFrame"

log = logging.getLogger("dt")

BYTES_PER_TOKEN = {"text": 5.2, "parsed": 50, "pairs": 12}
TASK_TOKENS = 7_000_000  # a task counts this many at once; fewer leave more repeats for the next stage
MIN_TASK_TOKENS = 20_000
READINGS_IN_LOG = 8


@dataclass(frozen=True)
class Corpus:
    engine: Engine
    settings: ReadSettings
    inputs: list[Input]
    pieces: list[Piece]
    held: Parts[Piece] | None = None  # the pieces, where only Spark can read them
    places: Sequence[Location] = ()  # the paths that the user named and the files found, which no output may replace

    @property
    def tokens(self) -> float:
        """An estimate."""
        return sum(_tokens(input, input.size) for input in self.inputs)

    @property
    def stamp(self) -> list[str] | None:
        """Differs if the input has changed. None for a table in memory, of which that cannot be told."""
        stamps = [input.stamp for input in self.inputs]
        return stamps if all(stamps) else None

    def sentences(self) -> Iterator[Sentences]:
        """Read on the driver, in order, for training."""
        for piece in self.pieces if self.held is None else self.engine.fetch(self.held):
            yield from (batch for batch in read(piece, self.settings, Counter()) if isinstance(batch, Sentences))

    def tasks(self, task_tokens: int = TASK_TOKENS, parts: int | None = None) -> Parts[Piece]:
        """The pieces, in so many parts or in parts of about so many tokens."""
        return self.dealt(parts or count_parts(self.tokens, task_tokens, MIN_TASK_TOKENS, self.engine))[0]

    def dealt(self, parts: int) -> tuple[Parts[Piece], str]:
        """The pieces in at most so many parts, and a digest of which part has which."""
        engine, sizes = self.engine, [_tokens(piece.input, piece.size) for piece in self.pieces]
        streams = [size for piece, size in zip(self.pieces, sizes, strict=True) if piece.is_stream]
        groups = _balanced(self.pieces, sizes, parts)
        if self.held is None and max(streams, default=0) <= 1.2 * self.tokens / parts:
            return engine.distribute(groups), digest([list(map(_name, group)) for group in groups])
        # An archive has one reader, and Spark's partitions may have any size. So their content is dealt out.
        readers = self.held or engine.distribute(groups)
        dealt, digests = engine.run("unpack", partial(_deal, self.settings, parts), readers, parts)
        return dealt, digest(parts, digests)


@contextmanager
def open_corpus(
    source: CorpusSource,
    reading: ReadSettings,
    running: RunSettings,
    bytes_per_token: Callable[[list[Input]], float],
    output: PathLike | None = None,
    spark: Session = None,
    *,
    quiet: bool = False,
) -> Iterator[Corpus]:
    """`source` is paths, a table or frame, or sentences or lists of tokens. Memory is estimated per token."""
    given: Any = source
    if hasattr(type(given), "sparkSession"):
        from dt.engines.frames import read_frame

        with start_engine(running, 0, spark or given.sparkSession) as engine:
            input, held = read_frame(given, reading, engine)
            check_options([input], reading)
            yield Corpus(engine, reading, _announced([input], quiet), [], held)
        return

    with ExitStack() as stack:
        # YARN gives the context 100 s to start, and opening many files can take longer.
        early = stack.enter_context(start_engine(running, 0, spark)) if is_submitted() else None
        places: list[Location] = []
        given = paths_or_table(given)
        has_hadoop = (spark is not None or wants_spark(running)) and not wants_connect(running, spark)
        if isinstance(given, pa.Table):
            inputs = [describe_table(given.schema, "table", given.nbytes, reading)]
            check_options(inputs, reading)
            pieces = cut_table(inputs[0], given)
        elif has_hadoop and not all(map(_arrow_reads, given)):
            from dt.engines.hadoop import read_files

            engine = early or stack.enter_context(start_engine(running, 0, spark))
            inputs, held = read_files(given, reading, engine)
            yield Corpus(engine, reading, _announced(inputs, quiet), [], held)
            return
        else:
            target = None if output is None else Location.of(output)
            inputs = _find(given, reading, target, from_list=isinstance(source, list))
            places = _places(given, inputs, target)
            pieces = cut_all(inputs)
        inputs = _announced(inputs, quiet)
        tokens = sum(_tokens(input, input.size) for input in inputs)
        engine = early or stack.enter_context(start_engine(running, tokens * bytes_per_token(inputs), spark))
        yield Corpus(engine, reading, inputs, pieces, places=places)


def _find(paths: list[str], reading: ReadSettings, output: Location | None, from_list: bool) -> list[Input]:
    try:
        return find_inputs(paths, reading, skip=partial(_is_output, output))
    except NoSuchFile as error:
        sentences = len(paths) > 1 and all(" " in path for path in paths)  # commands pass tuples
        if (from_list or sentences) and not any(map(os.path.exists, paths)):
            raise DtError(f"{error} {HOW_TO_PASS_SENTENCES}") from None
        raise


def _places(paths: list[str], inputs: list[Input], output: Location | None) -> list[Location]:
    """The guard follows the links of every place, which is slow. So one plain file stands for all in its folder."""
    own_name = output and output.real().base
    files = {}
    for file in (input.location for input in inputs if input.location):
        alone = output is None or file.base == own_name or os.path.islink(file.path)
        files[file.path if alone else file.path.rpartition("/")[0]] = file
    found = {input.name for input in inputs}
    return [*(Location.of(path) for path in paths if path not in found), *files.values()]


def _arrow_reads(path: str) -> bool:
    """Other schemes, such as hdfs and s3a, are left to Spark, which has the cluster's settings for them."""
    return not URI.match(path) or path.lower().startswith(("file:", "s3:"))


def _is_output(output: Location | None, folder: Location, files: Collection[str]) -> bool:
    """A model that is kept in the corpus's folder is no part of the corpus, and nor is this job's output folder."""
    return folder == output or (MANIFEST in files and is_model(folder))


def _announced(inputs: list[Input], quiet: bool) -> list[Input]:
    """Those that are not empty. The log says how they are read, unless the caller does."""
    if not (filled := [input for input in inputs if input.size]):
        raise DtError("The input is empty: there is no text in it.")
    readings = {} if quiet else by_reading(filled)
    for how, own in list(readings.items())[:READINGS_IN_LOG]:
        others = f" and {len(own) - 1:,} more" if len(own) > 1 else ""
        log.info("Reading %s%s as %s.", own[0].name, others, how)
    if len(readings) > READINGS_IN_LOG:
        log.info("Reading the rest in %d other ways, which `dt preview` shows.", len(readings) - READINGS_IN_LOG)
    return filled


def _tokens(input: Input, size: int) -> float:
    return size / BYTES_PER_TOKEN[input.kind] / input.layout.bulk


def _balanced(pieces: Sequence[Piece], sizes: Sequence[float], parts: int) -> list[list[Piece]]:
    """Consecutive pieces, in at most `parts` groups of about equal size."""
    groups: list[list[Piece]] = [[] for _ in range(parts)]
    before, total = 0.0, sum(sizes) + 1
    for piece, size in zip(pieces, sizes, strict=True):
        groups[int((before + size / 2) / total * parts)].append(piece)
        before += size
    return [group for group in groups if group]


def _deal(settings: ReadSettings, parts: int, part: int, pieces: Iterator[Piece]) -> Sent[Piece, str]:
    unpacked = (loaded for piece in pieces for loaded in (load(piece, settings) if piece.is_stream else [piece]))
    names = []
    for number, piece in enumerate(unpacked, part):
        names.append(_name(piece))
        yield number % parts, piece
    yield Report(digest(names))


def _name(piece: Piece) -> str:
    """Tells the piece from any other of an unchanged corpus."""
    return f"{piece.input.name} {piece.start} {piece.line} {piece.size} {list(map(_name, piece.members))}"
