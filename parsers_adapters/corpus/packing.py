"""Compressed files and archives, which are told by their first bytes. Nothing is ever unpacked to disk."""

import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from parsers_adapters.base.errors import DtError

MAX_EXPANSION = 200  # prose packs about 3 to 1, and CoNLL or JSON up to 20
FREE_BYTES = 64 << 20  # so much may come of any file

SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "xz": rb"\xfd7zXZ\0",
    "lz4": rb"\x04\x22\x4d\x18",
}
_SIGNATURE = re.compile(b"|".join(b"(?P<%s>%s)" % (name.encode(), start) for name, start in SIGNATURES.items()))
DOCUMENTS = {
    "word/document.xml": "a Word document. Save it as plain text first, for example with pandoc.",
    "xl/workbook.xml": "an Excel workbook. Save it as CSV first.",
    "ppt/presentation.xml": "a PowerPoint presentation. Save its text as plain text first.",
    "mimetype": "an EPUB or OpenDocument file. Save it as plain text first, for example with pandoc.",
}
DAMAGE = (OSError, EOFError, pa.ArrowInvalid, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file in an error from a library or the system, such as a truncated archive."""
    try:
        yield
    except DAMAGE as error:
        raise DtError(f"{name} is damaged or unreadable: {error}") from None


def compression_of(head: bytes) -> str | None:
    found = _SIGNATURE.match(head)
    return found.lastgroup if found else None


def archive_of(head: bytes) -> str | None:
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    return "tar" if head[257:263] in (b"ustar\0", b"ustar ") else None


def decompressed(file: Any, compression: str | None) -> Any:
    if compression is None:
        return file
    return lzma.LZMAFile(file) if compression == "xz" else pa.input_stream(file, compression)


class Allowance:
    """How much a file of some size may unpack to."""

    def __init__(self, name: str, size: int) -> None:
        self._name, self._left = name, max(FREE_BYTES, MAX_EXPANSION * size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise DtError(
                f"{self._name} expands to more than {MAX_EXPANSION} times its size, which is the limit for an archive. "
                "If you trust it, unpack it first."
            )

    def read(self, stream: Any, size: int) -> bytes:
        data: bytes = stream.read(size)
        self.spend(len(data))
        return data

    def whole(self, stream: Any) -> Any:
        """The stream's content as a file that can seek."""
        return pa.BufferReader(b"".join(iter(partial(self.read, stream, 1 << 20), b"")))


class Resumed(io.RawIOBase):
    """A stream whose head has been read, as it was before."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data = self._head.read(size)
        return data + bytes(self._rest.read() if size < 0 else self._rest.read(size - len(data)))


@dataclass(frozen=True)
class Member:
    """A file in an archive. It can be opened only until the next one is reached."""

    name: str
    size: int
    open: Callable[[], Any]


def members(file: Any, archive: str, name: str, size: int) -> Iterator[Member]:
    """The regular files of a zip, or of a tar that may be compressed, in the order in which they are stored."""
    return _zip_members(file, name, size) if archive == "zip" else _tar_members(file, name, size)


def _zip_members(file: Any, name: str, size: int) -> Iterator[Member]:
    with zipfile.ZipFile(file) as zipped:
        for entry in zipped.infolist():
            if entry.filename in DOCUMENTS:
                raise DtError(f"{name}: it is {DOCUMENTS[entry.filename]}")
        Allowance(name, size).spend(sum(entry.file_size for entry in zipped.infolist()))
        for entry in zipped.infolist():
            if not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16):
                yield Member(entry.filename, entry.file_size, partial(_open_zipped, zipped, entry, name))


def _tar_members(file: Any, name: str, size: int) -> Iterator[Member]:
    allowance = Allowance(name, size)
    compression = compression_of(file.read(16))
    file.seek(0)
    stream = decompressed(file, compression)
    # Unlike a stream, a file that can seek skips members without copying them.
    with tarfile.open(fileobj=_Forward(stream, Allowance(name, size)), mode="r:", errors="backslashreplace") as tar:  # type: ignore[call-overload]
        for info in tar:
            allowance.spend(info.size + tarfile.BLOCKSIZE)
            if info.isfile():
                yield Member(info.name.removeprefix("./"), info.size, partial(tar.extractfile, info))
        if tar.fileobj.last != bytes(tarfile.BLOCKSIZE):  # tarfile takes a cut or broken header for the end
            raise tarfile.ReadError("it ends before its last block")
    while allowance.read(stream, 1 << 20):  # the checksum comes last
        pass


def _open_zipped(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> Any:
    try:
        return zipped.open(entry)
    except (RuntimeError, NotImplementedError):
        raise DtError(f"{name} is encrypted, or packed by a method that is not supported. Unpack it first.") from None


class _Forward:
    """A stream that seeks by reading on."""

    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self._stream, self._allowance, self._at, self.last = stream, allowance, 0, b""

    def read(self, size: int) -> bytes:
        self._allowance.spend(size)
        self.last = bytes(self._stream.read(size))
        self._at += len(self.last)
        return self.last

    def tell(self) -> int:
        return self._at

    def seekable(self) -> bool:
        return True

    def seek(self, place: int) -> None:
        if place < self._at:
            raise tarfile.ReadError("its members overlap")
        while place > self._at and self.read(min(place - self._at, 1 << 20)):
            pass
