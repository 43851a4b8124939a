"""Hadoop's file systems as the driver sees them, through Spark's JVM."""

import io
from typing import Any

from dt.engines.spark import SparkEngine
from parsers_adapters.base.errors import DtError


def matching_names(path: str, engine: SparkEngine) -> list[str]:
    """The full name of the file or folder, or else of all that the glob matches."""
    system, pattern = _locate(path, engine)
    if system.exists(pattern):
        return [system.makeQualified(pattern).toString()]
    if not (statuses := system.globStatus(pattern)):
        raise DtError(f"{path}: no such file or folder.")
    return [status.getPath().toString() for status in statuses]


def _locate(name: str, engine: SparkEngine) -> tuple[Any, Any]:
    """Hadoop's file system and path."""
    jvm: Any = engine.context._jvm
    path = jvm.org.apache.hadoop.fs.Path(name)
    return path.getFileSystem(engine.context._jsc.hadoopConfiguration()), path


class HadoopFile(io.RawIOBase):
    """Fit for a few looks into a file: every read is a call to the JVM."""

    _stream: Any = None

    def __init__(self, name: str, size: int, engine: SparkEngine) -> None:
        system, path = _locate(name, engine)
        self._stream, self._size, self._at = system.open(path), size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._at, io.SEEK_END: self._size}[whence]
        self._at = max(0, origin + offset)
        if self._at < self._size:
            self._stream.seek(self._at)
        return self._at

    def tell(self) -> int:
        return self._at

    def read(self, size: int = -1) -> bytes:
        wanted = self._size - self._at if size < 0 else min(size, self._size - self._at)
        data = bytes(self._stream.readNBytes(wanted)) if wanted > 0 else b""
        self._at += len(data)
        return data

    def close(self) -> None:
        if self._stream is not None and not self.closed:
            self._stream.close()
        super().close()
