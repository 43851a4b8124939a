"""What all input must meet, whatever its format: valid text, one parser, and tokens of a sane length."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Bools, Ints, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.sentences import Pairs, Sentences
from parsers_adapters.readers.chunk import BadRecord, Chunk

MAX_TOKEN_BYTES = 10_000  # a token is copied into the features of all its neighbors
TOO_LONG = f"longer than the limit of {MAX_TOKEN_BYTES:,} bytes"


def check_text(chunk: Chunk, encoding: str) -> None:
    """Reject the lines with a NUL or an invalid byte, and empty them."""
    if b"\0" not in chunk.text and _is_utf8(chunk.text):
        return
    lines = chunk.text.split(b"\n")
    invalid = [number for number, line in enumerate(lines) if not _is_utf8(line)]
    remedy = "name the file's encoding with --encoding"
    if encoding == "utf-8":
        remedy = "if the file is in another encoding, name it, as in --encoding cp1252 for Western Windows text"
    chunk.reject(invalid, f"not valid {encoding.upper()} text; {remedy}", "lines that are not valid text")
    for number in invalid:
        lines[number] = b""
    stray = [number for number, line in enumerate(lines) if b"\0" in line]
    chunk.reject(stray, "it holds a stray NUL byte", "lines with a NUL byte")
    chunk.text = b"\n".join(b"" if b"\0" in line else line for line in lines)


def _is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    try:
        pa.LargeStringArray.from_buffers(1, pa.py_buffer(np.array([0, len(data)])), pa.py_buffer(data)).validate(
            full=True
        )
    except pa.ArrowInvalid:
        return False
    return True


def check_parser(text: bytes, source: str) -> None:
    others = set(re.findall(rb"\n# parser = *(\S.*?) *(?=\n)", text)) - {source.encode()}
    if others:
        raise DtError(
            f"it holds the output of two parsers, {source} and {min(others).decode()}. "
            "Keep them in separate files, or count them as one with --source."
        )


def too_long(column: Coded) -> Bools | None:
    """The rows that pass the limit, or None if none does."""
    long = np.asarray(pc.binary_length(column.values)) > MAX_TOKEN_BYTES
    return rows if long.any() and (rows := long[column.codes]).any() else None


def within_limit(batch: Sentences | Pairs, text: bytes, skip: bool, dropped: Counter[str]) -> Sentences | Pairs:
    """Reject the sentences or pairs that have too long a token. `text` is searched for the line to name."""
    faulty = []
    for column, tokens in _columns(batch):
        if column is None or (long := too_long(column)) is None:
            continue
        if not skip:
            token = column.values[column.codes[long.argmax()]].as_py()
            place = text.find(token.encode()[:MAX_TOKEN_BYTES])
            line = None if place < 0 else text.count(b"\n", 0, place)
            raise BadRecord(line, f"the token {token[:20]!r}... is {TOO_LONG}")
        faulty.append(np.flatnonzero(long) if tokens is None else tokens[long])
    if not faulty:
        return batch
    keep, rows = np.ones(len(batch), bool), np.concatenate(faulty)
    keep[rows if isinstance(batch, Pairs) else owners(batch.offsets)[rows]] = False
    dropped[f"records with a token {TOO_LONG}"] += int(np.count_nonzero(~keep))
    if isinstance(batch, Sentences):
        return batch.select(keep)
    return Pairs(batch.terms[keep].compact(), batch.features[keep].compact(), batch.counts[keep])


def _columns(batch: Sentences | Pairs) -> Iterator[tuple[Coded | None, Ints | None]]:
    """Each column of text, and the token of each of its rows unless it has a row for every token or pair."""
    if isinstance(batch, Pairs):
        yield from ((column, None) for column in (batch.terms, batch.features))
    else:
        yield from ((column, None) for column in (batch.forms, batch.lemmas, batch.tags))
        if batch.arcs is not None:
            yield batch.arcs.labels, batch.arcs.dependents
