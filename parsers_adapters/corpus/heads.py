"""The first bytes of a file: unpacked, and decoded into the sample from which its format is told."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus import packing
from parsers_adapters.corpus.packing import Resumed
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers import refusals
from parsers_adapters.readers.formats import Sample
from parsers_adapters.readers.text import TERMINAL_CODE

HEAD_BYTES = 1 << 16
SUFFIX = re.compile(r"\.(\w+?)(?:\.(?:gz|bz2|zst|xz|lz4))?$")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts the file's name before the message of an error."""
    try:
        yield
    except DtError as error:
        raise DtError(f"{name}: {error}") from None


def unpack_head(file: Any) -> tuple[bytes, str | None, Any]:
    """The first bytes of the content, the file's compression, and a stream of the rest."""
    head = file.read(HEAD_BYTES)
    if (compression := packing.compression_of(head)) is None:
        return head, None, file
    stream = packing.decompressed(Resumed(head, file), compression)
    return stream.read(HEAD_BYTES), compression, stream


def table_format(head: bytes, settings: ReadSettings) -> str | None:
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if head.startswith((b"ARROW1\0\0", b"\xff\xff\xff\xff")):
        return "arrow"
    return settings.format if settings.format in ("parquet", "arrow") else None


def sample_of(name: str, head: bytes, settings: ReadSettings) -> Sample:
    with naming(name):
        refusals.refuse_binary(head)
        if packing.archive_of(head) or packing.compression_of(head):
            raise DtError("it is an archive or Office document within an archive. Unpack the outer one first.")
    # Only the layout matters here; reading proper reports bad bytes, with their line.
    try:
        start = io.TextIOWrapper(io.BytesIO(head), settings.encoding, "replace").read().replace("\ufeff", "")
    except UnicodeError as error:
        raise DtError(f"{name} is not {settings.encoding}: {error}.") from None
    if "\0" in start:
        _refuse_nuls(name, head, start, settings.encoding)
    if len(head) == HEAD_BYTES:
        start = start.rpartition("\n")[0].rstrip() or start
    if settings.tokenizer == "words" and "\x1b" in start:  # or the semicolon of a color would part columns
        start = TERMINAL_CODE.sub(b"", start.encode(errors="replace")).decode()
    suffix = SUFFIX.search(name.lower())
    return Sample(suffix[1] if suffix else "", start, settings)


def _refuse_nuls(name: str, head: bytes, start: str, encoding: str) -> None:
    """Many are a sign of another encoding, or of no text at all. Reading reports a stray one, with its line."""
    odd, even = head[1::2].count(0), head[::2].count(0)
    wide = None
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        wide = "utf-32"
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        wide = "utf-16"
    elif max(odd, even) > max(len(head) / 5, 3) and min(odd, even) < len(head) / 50:
        wide = "utf-16-le" if odd > even else "utf-16-be"
    if wide:
        raise DtError(f"{name}, line 1: not {encoding} text. It looks like {wide.upper()}; pass --encoding {wide}.")
    if len(re.findall("[\1-\10\16-\32]", start)) > max(len(start) / 50, 3) or not start.strip("\0"):
        raise DtError(f"{name}: it holds binary data, not text.")
