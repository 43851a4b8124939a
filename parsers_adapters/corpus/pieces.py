"""Cutting inputs into pieces that tasks read independently, and reading them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import PathLike
from parsers_adapters.corpus.blocks import boundary_after, stream_blocks
from parsers_adapters.corpus.contents import Parsing, Reader
from parsers_adapters.corpus.contents import Piece as Piece
from parsers_adapters.corpus.heads import HEAD_BYTES
from parsers_adapters.corpus.inputs import Input, find_inputs, open_arrow
from parsers_adapters.corpus.packing import Allowance, Resumed, decompressed, members, reading
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.settings import ReadSettings

PIECE_BYTES = 2 << 20  # small enough for a piece's vocabulary to stay in the processor's cache
TABLE_ROWS = 8192


def cut(input: Input) -> list[Piece]:
    """What can only be read from its start, such as compressed text or XML, stays one piece until `load`."""
    assert input.location is not None
    if input.is_cut_by_bytes:
        step = _piece_bytes(input)
        starts = range(0, input.size, step)
        return [Piece(input, min(step, input.size - start), start, start + step) for start in starts]
    if input.format == "parquet" and not (input.archive or input.compression):
        with reading(input.name), pq.ParquetFile(input.location.open()) as file:
            groups = file.num_row_groups
        return [Piece(input, input.size // groups, group, group + 1) for group in range(groups)]
    return [Piece(input, input.size)]


def cut_all(inputs: Iterable[Input]) -> list[Piece]:
    """The pieces of all inputs, in order. Small files are bundled, and an archive is one piece."""
    pieces: list[Piece] = []
    filled = (input for input in inputs if input.size)
    for archive, together in groupby(filled, lambda input: input.archive and input.location):
        found = [piece for input in together for piece in cut(input)]
        pieces += [Piece(found[0].input, _size(found), members=tuple(found))] if archive else bundled(found)
    return pieces


def bundled(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """With each run of small pieces as one, if one reader reads them: starting a reader costs more than they do."""
    run: list[Piece] = []
    size = 0
    for piece in pieces:
        small = piece.input.layout.joins and piece.size < PIECE_BYTES // 8
        if run and not (small and size < PIECE_BYTES // 4 and _read_alike(run[0].input, piece.input)):
            yield _bundle(run)
            run, size = [], 0
        if small:
            run += piece.members or [piece]
            size += piece.size
        else:
            yield piece
    if run:
        yield _bundle(run)


def _read_alike(first: Input, second: Input) -> bool:
    return first.source == second.source and first.layout.read == second.layout.read


def _bundle(run: list[Piece]) -> Piece:
    first = run[0]
    if len(run) == 1:
        return first
    return Piece(first.input, _size(run), first.start, end=0, line=first.line, members=tuple(run))


def _size(pieces: Iterable[Piece]) -> int:
    return sum(piece.size for piece in pieces)


def _piece_bytes(input: Input) -> int:
    """CoNLL spends many bytes on a token. A small file is still cut, so that all cores get some."""
    return min(PIECE_BYTES * (4 if input.kind == "parsed" else 1), max(input.size // 4 + 1, PIECE_BYTES // 4))


def cut_table(input: Input, table: Any) -> list[Piece]:
    return list(_table_pieces(input, table.select(list(input.columns)).to_batches(TABLE_ROWS)))


def _table_pieces(input: Input, batches: Iterable[Any]) -> Iterator[Piece]:
    line = 0
    for batch in batches:
        batch = batch.select(list(input.columns))
        batch = batch.cast(pa.schema([field.with_type(_without_views(field.type)) for field in batch.schema]))
        for start in range(0, len(batch), TABLE_ROWS):
            # A slice would drag the whole table along when it is sent to a task.
            copy = pa.Table.from_batches([batch.take(np.arange(start, min(start + TABLE_ROWS, len(batch))))])
            yield Piece(input, copy.nbytes, content=copy, line=line)
            line += len(copy)


def _without_views(kind: Any) -> Any:
    """Polars writes string views, of which Arrow cannot take rows."""
    if "string_view" not in str(kind):
        return kind
    return pa.large_list(pa.large_string()) if "list" in str(kind) else pa.large_string()


def load(piece: Piece, settings: ReadSettings) -> Iterator[Piece]:
    """The piece's content, in pieces of a few megabytes."""
    input, location = piece.input, piece.input.location
    if piece.content is not None:
        yield piece
        return
    if piece.members and not piece.is_stream:
        yield from bundled(loaded for member in piece.members for loaded in load(member, settings))
        return
    assert location is not None
    with reading(location.name), location.open() as file:
        if piece.end is None:
            yield from load_file([member.input for member in piece.members] or [input], file, settings)
        elif input.format == "parquet":
            yield from _load_parquet(input, file, range(piece.start, piece.end))
        else:
            # A piece in the middle of a very long line has no content, and need not find the line's end.
            start = boundary_after(input, file, piece.start, 2 * (piece.end - piece.start))
            if start is not None and (end := boundary_after(input, file, piece.end)):
                yield replace(piece, start=start, content=file.read_at(end - start, start))


def load_range(input: Input, start: int, read: Callable[[int], bytes]) -> Iterator[Piece]:
    """Whole records from byte `start` of a file that is cut by bytes, where the task cannot open the file itself."""
    knows_lines = start == 0
    for block, line in stream_blocks(input, read, _piece_bytes(input)):
        yield Piece(input, len(block), start, content=block, line=line if knows_lines else None)
        start += len(block)


def load_file(inputs: Sequence[Input], file: Any, settings: ReadSettings) -> Iterator[Piece]:
    """The content of a whole open file, which is one input or an archive of several."""
    first = inputs[0]
    assert first.location is not None
    allowance = Allowance(first.location.name, file.size())
    if first.archive is None:
        return _load_stream(first, file, allowance, settings)

    def pieces(archive: str, name: str) -> Iterator[Piece]:
        wanted = {input.member: input for input in inputs}
        for number, member in enumerate(members(file, archive, name, file.size())):
            if input := wanted.pop(number, None):
                yield from _load_stream(input, Resumed(b"", member.open()), allowance, settings)
            if not wanted:
                return

    return bundled(pieces(first.archive, first.location.name))


def _load_stream(input: Input, file: Any, allowance: Allowance, settings: ReadSettings) -> Iterator[Piece]:
    stream = decompressed(file, input.compression)
    if input.is_table:
        stream = allowance.whole(stream) if input.archive or input.compression else stream
        if input.format == "parquet":
            return _load_parquet(input, stream)
        return _table_pieces(input, open_arrow(stream)[1])
    blocks = stream_blocks(input, partial(allowance.read, stream), _piece_bytes(input))
    if input.layout.extract:
        return Parsing(settings, Counter()).extracted(input, blocks)
    return (Piece(input, len(block), content=block, line=line) for block, line in blocks)


def _load_parquet(input: Input, file: Any, row_groups: range | None = None) -> Iterator[Piece]:
    batches = pq.ParquetFile(file).iter_batches(TABLE_ROWS, row_groups, list(input.columns), use_threads=False)
    return _table_pieces(input, batches)


def head_of(input: Input, settings: ReadSettings) -> str:
    """The first lines of an input that is no table, however it is packed."""
    head = b""
    for piece in (loaded for part in cut(input) for loaded in load(part, settings)):
        if len(head := head + piece.content) >= HEAD_BYTES:
            head = head[:HEAD_BYTES].rpartition(b"\n")[0] or head[:HEAD_BYTES]
            break
    return head.decode(errors="replace").replace("\ufeff", "")


def read(
    piece: Piece, settings: ReadSettings, dropped: Counter[str], reader: Reader | None = None, *, spacing: bool = False
) -> Iterator[Any]:
    """The piece's sentences or pairs, or what another `reader` makes of it. `dropped` counts skipped records.

    With `spacing`, formats that list tokens also say how they were written, where they know.
    """
    parse = Parsing(settings, dropped, reader, spacing)
    for loaded in load(piece, settings):
        if len(batch := parse(loaded)):
            yield batch


def read_sentences(paths: Iterable[PathLike], settings: ReadSettings | None = None) -> Iterator[Sentences]:
    """Every sentence of the files, in order, batch by batch."""
    settings = settings or ReadSettings()
    for piece in cut_all(find_inputs(paths, settings)):
        for batch in read(piece, settings, Counter()):
            if not isinstance(batch, Sentences):
                raise DtError(f"{piece.input.name} holds pairs, but this needs sentences.")
            yield batch
