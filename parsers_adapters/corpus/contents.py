"""A piece, and what is read from it once its content is in hand."""

from collections import Counter
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from parsers_adapters.base.arrays import offsets_of
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.blocks import lines_before
from parsers_adapters.corpus.checks import check_parser, check_text, within_limit
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.sentences import Pairs, Sentences
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers import tables
from parsers_adapters.readers.chunk import BadRecord, Chunk, tidy

Reader = Callable[[Chunk], Sized]


@dataclass(frozen=True)
class Piece:
    """What a task reads at once.

    It is a range of a plain file's bytes or of a Parquet file's row groups, a whole stream, content in hand, or a
    bundle of `members`: small files, or the files of an archive. A bundle has its first member's input and place.
    """

    input: Input
    size: int
    start: int = 0
    end: int | None = None
    content: Any = None  # UTF-8 bytes of whole records, or an Arrow table
    line: int | None = None  # how many lines or rows come before the content, where that is known
    members: tuple["Piece", ...] = ()
    dropped: Counter[str] | None = None  # while the content was extracted from its file

    @property
    def is_stream(self) -> bool:
        return self.end is None and self.content is None


@dataclass(frozen=True)
class Parsing:
    """Makes sentences or pairs of loaded pieces. `dropped` counts the records that are skipped."""

    settings: ReadSettings
    dropped: Counter[str]
    reader: Reader | None = None  # in place of the format's
    spacing: bool = False

    def __call__(self, piece: Piece) -> Sized:
        if piece.members:
            return self._bundle(piece)
        text = b""
        try:
            batch: Sized
            if piece.input.is_table and piece.input.kind == "pairs":
                batch = tables.pairs_of(piece.content)
            elif piece.input.is_table and tables.is_list(piece.content.schema[0].type):
                batch = tables.sentences_of_lists(piece.content.column(0))
            else:
                chunk = self.chunk(piece)
                text = chunk.text
                batch = self.reader(chunk) if self.reader else piece.input.layout.read(self._prepared(piece, chunk))
            return self._limited(batch, text)
        except (BadRecord, DtError) as error:
            raise self._located(piece, error) from None

    def chunk(self, piece: Piece) -> Chunk:
        input = piece.input
        text = tidy(tables.text_of(piece.content, self.settings) if input.is_table else piece.content)
        chunk = Chunk(text, self.settings, not (piece.start or piece.line), self.dropped, self.spacing)
        check_text(chunk, input.encoding)
        if input.kind == "parsed" and not self.settings.source:
            check_parser(chunk.text, input.source)
        if piece.dropped:
            self.dropped.update(piece.dropped)
        return chunk

    def extracted(self, input: Input, blocks: Iterator[tuple[bytes, int]]) -> Iterator[Piece]:
        """The prose of a file that has to be parsed from its start. Each piece takes along what was dropped."""
        assert input.layout.extract is not None
        faults: list[DtError] = []  # these name the file already

        def chunks() -> Iterator[Chunk]:
            try:
                for block, line in blocks:
                    chunk = Chunk(tidy(block), self.settings, not line, self.dropped)
                    try:
                        check_text(chunk, input.encoding)
                    except BadRecord as bad:
                        raise _at_line(input, line + (bad.line or 0), bad.cause) from None
                    yield chunk
            except DtError as error:
                faults.append(error)
                raise

        try:
            for number, text in enumerate(input.layout.extract(chunks())):
                if text or self.dropped:
                    yield Piece(input, len(text), content=text, line=number, dropped=self.dropped.copy())
                    self.dropped.clear()
        except BadRecord as bad:
            raise _at_line(input, bad.line, bad.cause) from None
        except DtError as error:
            raise error if faults else DtError(f"{input.name}: {error}") from None

    def _prepared(self, piece: Piece, chunk: Chunk) -> Chunk:
        if piece.input.layout.prepare is not None:
            chunk.text = piece.input.layout.prepare(chunk)
        return chunk

    def _limited(self, batch: Sized, text: bytes) -> Sized:
        if isinstance(batch, Sentences | Pairs):
            return within_limit(batch, text, self.settings.skip_bad, self.dropped)
        return batch

    def _bundle(self, bundle: Piece) -> Sized:
        try:
            texts = [self._prepared(piece, self.chunk(piece)).text for piece in bundle.members]
            starts = offsets_of(np.array([len(text) + 1 for text in texts]))[:-1]
            files = Coded.of([piece.input.name for piece in bundle.members]), starts
            chunk = Chunk(b"\n".join([*texts, b""]), self.settings, False, self.dropped, self.spacing, files)
            return self._limited((self.reader or bundle.input.layout.read)(chunk), b"")
        except (BadRecord, DtError) as error:
            for piece in bundle.members:  # alone, the faulty one is named with its line
                self(piece)
            raise DtError(f"{bundle.input.name} or a file after it: {error.args[-1]}") from None

    def _located(self, piece: Piece, error: BadRecord | DtError) -> DtError:
        if isinstance(error, DtError):
            return DtError(f"{piece.input.name}: {error}")
        line, cause = error.line, error.cause
        if line is None or piece.input.is_table or piece.input.layout.extract:
            return _at_line(piece.input, None, cause)
        if piece.line is not None:
            return _at_line(piece.input, piece.line + line, cause)
        if piece.input.location and piece.input.location.system is None:  # only Spark can open it, to count lines
            return _at_line(piece.input, line, cause, after_bytes=piece.start)
        return _at_line(piece.input, lines_before(piece.input, piece.start) + line, cause)


def _at_line(input: Input, line: int | None, cause: str, after_bytes: int = 0) -> DtError:
    where = "" if line is None else f", line {line + 1}"
    if after_bytes:
        where += f" after its first {after_bytes} bytes"
    return DtError(f"{input.name}{where}: {cause}. To skip such records, pass --skip-bad.")
