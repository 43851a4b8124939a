"""Files that only Spark can read, on Hadoop's file systems.

A task's Python cannot open them, so Spark hands it their bytes: small files whole, and large ones line by line. A large
file is split over tasks if it can be cut by bytes. Otherwise one task reads it from its start.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark import RDD
from pyspark.errors import PySparkException
from pyspark.sql import DataFrameReader

from dt.engines.base import Engine, Parts
from dt.engines.hadoop_files import HadoopFile, matching_names
from dt.engines.hadoop_splits import SplitFile, split_file
from dt.engines.remote import marking_causes
from dt.engines.spark import SparkEngine
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.finding import File, corpus_files
from parsers_adapters.corpus.inputs import Input, check_options, describe, without_indexes
from parsers_adapters.corpus.packing import compression_of, reading
from parsers_adapters.corpus.pieces import Piece, bundled, load_file
from parsers_adapters.corpus.settings import ReadSettings

SMALL_BYTES = 16 << 20  # of a file that is fetched whole, of all small files of a task, and of the smallest split
LARGEST_SPLIT = 4  # times that; a task holds its split in memory
UNSPLIT_BYTES = 1 << 42  # as the size of tasks and the cost of files, it gives each task one whole file
UNSTREAMED = (".zst", ".zstd", ".lz4")  # Hadoop would try to unpack these, and may fail
IS_FIRST_ROW = f"monotonically_increasing_id() % {1 << 33} = 0"  # of its task

Inputs = dict[str, list[Input]]  # by the name of their file
LineReader = Callable[[str, int, Iterable[bytes]], Iterator[Piece]]  # of a file's name, a split's start and its lines


def read_files(paths: Sequence[str], settings: ReadSettings, engine: Engine) -> tuple[list[Input], Parts[Piece]]:
    """The inputs that Hadoop finds under the paths, and their pieces."""
    assert isinstance(engine, SparkEngine)
    try:
        files, small = _find(paths, engine)
        found: Inputs = dict(engine.wait("describe", small.flatMap(partial(_describe, files, settings)).collect))
        large = {name: file for name, file in files.items() if file.size > SMALL_BYTES}
        for name, file in large.items():
            with reading(name), HadoopFile(name, file.size, engine) as opened:
                found[name] = describe(file, opened, settings)
        inputs = without_indexes([input for name in files for input in found[name]], set(paths))
        check_options(inputs, settings)

        wanted: Inputs = {}
        for input in inputs:
            if input.size and input.location:
                wanted.setdefault(input.location.name, []).append(input)
        sizes = {name: file.size for name, file in large.items() if name in wanted}
        pieces = small.mapPartitions(partial(_whole_pieces, wanted, settings))
        for more in _large_pieces(sizes, {name: wanted[name] for name in sizes}, settings, engine):
            pieces = pieces.union(more)
    except (Py4JJavaError, PySparkException) as error:
        cause = error.java_exception.getMessage() if isinstance(error, Py4JJavaError) else error
        raise DtError(f"Spark cannot read the input: {str(cause).splitlines()[0]}") from None
    return inputs, Parts(pieces, pieces.getNumPartitions())


def _large_pieces(
    sizes: dict[str, int], wanted: Inputs, settings: ReadSettings, engine: SparkEngine
) -> Iterator["RDD[Piece]"]:
    """One RDD for each way of reading, however many files there are."""
    split_bytes = min(max(sum(sizes.values()) // engine.cores + 1, SMALL_BYTES), LARGEST_SPLIT * SMALL_BYTES)
    whole = [name for name in sizes if name.endswith(UNSTREAMED)]
    split: dict[str, SplitFile] = {}
    for name, [input, *_] in wanted.items():
        if input.is_cut_by_bytes and name not in whole:
            with reading(name), HadoopFile(name, sizes[name], engine) as opened:
                if file := split_file(input, opened, split_bytes):
                    split[name] = file
    streamed = [name for name in sizes if name not in split and name not in whole]

    if whole:
        rows = _reader(engine).format("binaryFile").load(list(map(_literal, whole))).select("path", "content")
        yield rows.rdd.mapPartitions(partial(_whole_pieces, wanted, settings))
    if split:
        yield _read_lines(split, split_bytes, partial(_split_pieces, split), engine)
    if streamed:
        yield _read_lines(streamed, UNSPLIT_BYTES, partial(_streamed_pieces, sizes, wanted, settings), engine)


def _read_lines(names: Iterable[str], split_bytes: int, read: LineReader, engine: SparkEngine) -> "RDD[Piece]":
    """Each task gets one split. Only its first row says which, since a name on every row would outweigh the text."""
    lines = _reader(engine, split_bytes, split_bytes).text(list(map(_literal, names)), lineSep="\n")
    place = f"if({IS_FIRST_ROW}, struct(input_file_name(), input_file_block_start()), null)"
    return lines.selectExpr(place, "cast(value as binary)").rdd.mapPartitions(partial(_read_split, read))


def _read_split(read: LineReader, rows: Iterable[Any]) -> Iterator[Piece]:
    rows = iter(rows)
    if first := next(rows, None):
        uri, start = first[0]
        name = unquote(uri).replace(":///", ":/", 1)
        with marking_causes(), reading(name):
            yield from read(name, start, (line for _, line in chain([first], rows)))


def _find(paths: Sequence[str], engine: SparkEngine) -> tuple[dict[str, File], "RDD[Any]"]:
    """The corpus's files by name, and an RDD with the name and content of each small file under the paths."""
    roots = {path: matching_names(path, engine) for path in paths}
    reader = _reader(engine, 1 << 16, SMALL_BYTES).format("binaryFile").option("recursiveFileLookup", True)
    listing = reader.load([_literal(root) for matched in roots.values() for root in matched])
    listed = engine.wait("list", listing.selectExpr("path", "length", "unix_millis(modificationTime)").collect)
    files = _corpus(roots, {name: File(Location(name, name, None), size, time, name) for name, size, time in listed})

    # Sorting puts the files in order, and Spark keeps its shuffle, so that later passes need not fetch them again.
    sizes = [file.size for file in files.values() if file.size <= SMALL_BYTES]
    tasks = max(sum(sizes) // SMALL_BYTES, min(len(sizes), engine.cores), 1)
    small = listing.where(f"length <= {SMALL_BYTES}").select("path", "content").repartitionByRange(tasks, "path")
    return files, engine.wait("fetch", lambda: small.sortWithinPartitions("path").rdd)


def _reader(engine: SparkEngine, file_bytes: int = UNSPLIT_BYTES, task_bytes: int = UNSPLIT_BYTES) -> DataFrameReader:
    """Gives a task up to `task_bytes`, and counts `file_bytes` for opening a file. The caller's settings stay."""
    session = engine.session.newSession()
    session.conf.set("spark.sql.files.openCostInBytes", file_bytes)
    session.conf.set("spark.sql.files.maxPartitionBytes", task_bytes)
    session.conf.set("spark.sql.files.maxPartitionNum", 2**31 - 1)  # a cluster's limit would put splits together
    session.conf.set("spark.sql.files.ignoreCorruptFiles", False)
    session.conf.set("spark.sql.files.ignoreMissingFiles", False)
    session.conf.set("spark.sql.sources.parallelPartitionDiscovery.parallelism", 4 * engine.cores)
    session.conf.set("spark.sql.sources.ignoreDataLocality", True)  # asking where each file lies is most of a listing
    return session.read


def _literal(name: str) -> str:
    """Hadoop takes any name for a glob."""
    return re.sub(r"[\[\]{}*?\\]", r"\\\g<0>", name)


def _corpus(roots: dict[str, list[str]], listed: dict[str, File]) -> dict[str, File]:
    """The files that are read, in order. `roots` has the files and folders that each of the user's paths stands for."""
    below: dict[str, dict[str, str]] = defaultdict(dict)  # for each place, its files with their names from there on
    for name in listed:
        steps = name.split("/")
        for depth in range(1, len(steps) + 1):
            below["/".join(steps[:depth])][name] = "/".join(steps[depth:]) or steps[-1]
    files: dict[str, File] = {}
    for path, matched in roots.items():
        names = {name: relative for root in matched for name, relative in below[root.rstrip("/")].items()}
        base = path.rpartition("/")[2]
        if not names and base.startswith(("_", ".")):
            raise DtError(f"{path}: Spark does not read files whose names start with _ or a dot. Rename it.")
        is_one_file = list(names) == matched and list(names.values()) == [base]
        kept = {base} if is_one_file else set(corpus_files(names.values(), path))
        files |= {name: listed[name] for name in sorted(names) if names[name] in kept}
    return files


def _describe(files: dict[str, File], settings: ReadSettings, row: Any) -> Iterator[tuple[str, list[Input]]]:
    if row.path in files:
        with marking_causes(), reading(row.path):
            yield row.path, describe(files[row.path], pa.BufferReader(row.content), settings)


def _whole_pieces(wanted: Inputs, settings: ReadSettings, files: Iterable[tuple[str, bytes]]) -> Iterator[Piece]:
    def loaded() -> Iterator[Piece]:
        for name, content in files:
            if name in wanted:
                with marking_causes(), reading(name):
                    yield from load_file(wanted[name], pa.BufferReader(content), settings)

    return bundled(loaded())


def _split_pieces(files: dict[str, SplitFile], name: str, start: int, lines: Iterable[bytes]) -> Iterator[Piece]:
    return files[name].pieces(start, lines)


def _streamed_pieces(
    sizes: dict[str, int], wanted: Inputs, settings: ReadSettings, name: str, _: int, lines: Iterable[bytes]
) -> Iterator[Piece]:
    """The file is put together again on the executor's disk, since archives and tables must seek."""
    inputs = wanted[name]
    with tempfile.NamedTemporaryFile() as copy:
        copy.writelines(line + b"\n" for line in lines)
        if copy.tell() == sizes[name] + 1:  # it did not end with a line break
            copy.truncate(sizes[name])
        copy.seek(0)
        if not inputs[0].archive:  # Spark has unpacked it, if it knows the suffix
            inputs = [replace(inputs[0], compression=compression_of(copy.read(16)))]
        with pa.OSFile(copy.name) as file:
            yield from load_file(inputs, file, settings)
