"""From the paths that a user names to inputs of known format."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.corpus import packing
from parsers_adapters.corpus.finding import File, Skip, corpus_files, find_files
from parsers_adapters.corpus.heads import HEAD_BYTES, naming, sample_of, table_format, unpack_head
from parsers_adapters.corpus.packing import Allowance, Resumed, reading
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers import choose_format, tables, text
from parsers_adapters.readers.formats import Layout

log = logging.getLogger("dt")

COMPRESSION_RATIO = 3  # typical of prose; CoNLL packs about twice as well
PARSER_COMMENT = re.compile(r"(?m)^# *parser *= *(\S.*?)\s*$")
TABLE_FORMATS = ("parquet", "arrow", "table")
OPTIONS = {
    "column": "tables, JSON Lines and markup",
    "columns": "files with a token a line, and tagged text",
    "predicted": "CoNLL-2009",
}


@dataclass(frozen=True)
class Input:
    """A file, a file in an archive, or a table in memory."""

    name: str
    format: str  # a key of FORMATS, or one of TABLE_FORMATS
    kind: str  # text, parsed or pairs
    source: str  # the name under which its own arcs or pairs are counted
    size: int  # of the content in bytes; an estimate if it is compressed
    layout: Layout
    location: Location | None = None  # of the file, or of its archive
    stamp: str = ""  # changes when the file does
    columns: tuple[str, ...] = ()  # of a table
    encoding: str = "utf-8"
    compression: str | None = None
    archive: str | None = None  # zip or tar
    member: int = 0  # its number among the archive's files
    mentions: tuple[str, ...] = ()  # the first words of a few of its lines

    @property
    def is_table(self) -> bool:
        return self.format in TABLE_FORMATS

    @property
    def is_cut_by_bytes(self) -> bool:
        """Whether reading can start in the middle of the file, at the next of its layout's boundaries."""
        is_packed = self.archive or self.compression
        return not (is_packed or self.is_table or self.layout.extract) and self.encoding == "utf-8"


def find_inputs(
    paths: Iterable[PathLike | Location],
    settings: ReadSettings,
    skip: Skip = lambda *_: False,
    faults: dict[str, DtError] | None = None,
) -> list[Input]:
    """The files that the paths name, each once. A path may be a file, an archive, a folder or a glob.

    If `faults` is given, a file that is refused goes there by its name, and does not stop the search.
    """
    inputs, named = [], list(paths)
    for file in find_files(named, skip, settings.skip_bad):
        try:
            with reading(file.location.name), file.location.open() as opened:
                inputs += describe(file, opened, settings, faults)
        except DtError as error:
            if faults is None:
                raise
            faults[file.location.name] = error
    inputs = without_indexes(inputs, set(map(str, named)))
    check_options(inputs, settings)
    return inputs


def without_indexes(inputs: list[Input], named: Collection[str]) -> list[Input]:
    """Without a list of the other files, such as NLTK's cats.txt, which gives each a category."""
    names, kept = {input.name for input in inputs}, []
    for input in inputs:
        folder = input.name[: input.name.rfind("/") + 1]
        listing = len(input.mentions) > 1 and all(folder + word in names for word in input.mentions)
        if listing and input.name not in named:
            log.info("Leaving out %s, which lists the other files.", input.name)
        else:
            kept.append(input)
    return kept


def describe(file: File, opened: Any, settings: ReadSettings, faults: dict[str, DtError] | None = None) -> list[Input]:
    """What a file is, going by its first bytes, or what each file of an archive is."""
    location, stamp = file.location, f"{file.location.path} {file.size} {file.modified}"
    head, compression, stream = unpack_head(opened)
    archive = packing.archive_of(head)
    if archive is None:
        table = stream if compression is None else None
        input = _describe(location.name, head, file.size, compression, table, stream, settings)
        return [replace(input, location=location, stamp=stamp)]

    opened.seek(0)
    found: dict[str, Input | DtError] = {}
    for number, member in enumerate(packing.members(opened, archive, location.name, file.size)):
        try:
            head, compression, stream = unpack_head(Resumed(b"", member.open()))
            input = _describe(f"{location}/{member.name}", head, member.size, compression, None, stream, settings)
            found[member.name] = replace(
                input, location=location, stamp=f"{stamp} {number}", archive=archive, member=number
            )
        except DtError as error:  # only the whole list shows whether it belongs to the corpus
            found[member.name] = error
    inputs = []
    for name in corpus_files(found, location.name):
        if not isinstance(outcome := found[name], DtError):
            inputs.append(outcome)
        elif faults is None:
            raise outcome
        else:
            faults[f"{location}/{name}"] = outcome
    return sorted(inputs, key=lambda input: input.member)


def describe_table(schema: Any, name: str, size: int, settings: ReadSettings, format: str = "table") -> Input:
    with naming(name):
        if settings.format not in (None, *TABLE_FORMATS):
            raise DtError(f"it is a table with typed columns, so --format {settings.format} does not apply.")
        layout, columns = tables.choose_columns(schema, settings)
    return Input(name, format, layout.kind, settings.source or layout.kind, size, layout, columns=columns)


def check_options(inputs: Sequence[Input], settings: ReadSettings) -> None:
    """Refuse an option of reading that no input would obey."""
    filled = [input for input in inputs if input.size]
    for option, scope in OPTIONS.items():
        if getattr(settings, option) and filled and not any(option in input.layout.options for input in filled):
            raise DtError(f"--{option} is for {scope}, but {filled[0].name} is read as {how_read(filled[0])}.")
    if settings.encoding != "utf-8" and filled and all(input.is_table for input in filled):
        raise DtError(f"--encoding does not apply to {filled[0].name}, since such tables are always in UTF-8.")


def how_read(input: Input) -> str:
    return f"{input.format} ({input.layout.description})"


def by_reading(inputs: Iterable[Input]) -> dict[str, list[Input]]:
    groups = defaultdict(list)
    for input in inputs:
        groups[how_read(input)].append(input)
    return groups


def open_arrow(file: Any) -> tuple[Any, Iterator[Any]]:
    """The schema and the batches of an Arrow file or stream."""
    is_file = file.read(6) == b"ARROW1"
    file.seek(0)
    if not is_file:
        reader = pa.ipc.open_stream(file)
        return reader.schema, iter(reader)
    reader = pa.ipc.open_file(file)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def _describe(
    name: str, head: bytes, size: int, compression: str | None, file: Any, rest: Any, settings: ReadSettings
) -> Input:
    """`file` is given if it can seek. `rest` is what follows the head."""
    if table := table_format(head, settings):
        file = file or Allowance(name, size).whole(Resumed(head, rest))
        file.seek(0)
        schema = pq.ParquetFile(file).schema_arrow if table == "parquet" else open_arrow(file)[0]
        input = describe_table(schema, name, size * (2 if table == "parquet" else 1), settings, table)
        return replace(input, compression=compression)

    sample = sample_of(name, head, settings)
    with naming(name):
        format, layout = choose_format(sample) if sample.lines else ("text", text.PLAIN)
    source = settings.source or layout.kind
    if layout.kind == "parsed" and not settings.source:
        source = found[1] if (found := PARSER_COMMENT.search(sample.text)) else "deps"
    if len(head) < HEAD_BYTES:
        size = len(head) if sample.lines else 0
    elif compression:
        size *= COMPRESSION_RATIO * (2 if layout.kind == "parsed" else 1)
    encoding = (settings.encoding == "utf-8" and layout.encoding) or settings.encoding
    words = (re.split(r"[\s,;]", line, maxsplit=1)[0][:200] for line in sample.lines[-3:])
    mentions = tuple({word for word in words if not word.isdigit()})
    return Input(
        name, format, layout.kind, source, size, layout, encoding=encoding, compression=compression, mentions=mentions
    )
