"""A large uncompressed file on Hadoop, read by many tasks.

Hadoop cuts a file into splits of a fixed size, and moves each cut to the end of a line. A record, such as a CoNLL
sentence, may go on past that. So the driver reads on from each cut to the record's end. The task before the cut is
handed those bytes, and the task after it leaves them out.
"""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.pieces import Piece, load_range

FIRST_WINDOW_BYTES = 1 << 12
MAX_OVERHANG_BYTES = 1 << 20


class Cut(NamedTuple):
    at: int  # the start of a line
    overhang: bytes  # from there to the end of the record


@dataclass(frozen=True)
class SplitFile:
    input: Input
    split_bytes: int
    cuts: list[Cut]  # split i lies between cuts i and i + 1

    def pieces(self, start: int, lines: Iterable[bytes]) -> Iterator[Piece]:
        """The whole records of the split that Hadoop has read as `lines`, from the first line end after `start`."""
        number = start // self.split_bytes
        first, last = self.cuts[number : number + 2]
        content = io.BytesIO()
        content.writelines(line + b"\n" for line in lines)
        # Hadoop drops a byte-order mark, and we may have added the file's last line break.
        if start % self.split_bytes or abs(content.tell() - (last.at - first.at)) > len(codecs.BOM_UTF8):
            raise DtError(f"{self.input.name} has changed while it was read, or Spark has cut it at other places.")
        content.write(last.overhang)
        content.seek(len(first.overhang))
        return load_range(self.input, first.at + len(first.overhang), content.read)


def split_file(input: Input, file: io.RawIOBase, split_bytes: int) -> SplitFile | None:
    """None if a line or record at one of the cuts is so long that the file is better read by one task."""
    cuts = [Cut(0, b"")]
    for start in range(split_bytes, input.size, split_bytes):
        cut = _cut_after(input, file, start, min(split_bytes, MAX_OVERHANG_BYTES))
        if cut is None:
            return None
        cuts.append(cut)
    return SplitFile(input, split_bytes, [*cuts, Cut(input.size, b"")])


def _cut_after(input: Input, file: io.RawIOBase, start: int, reach: int) -> Cut | None:
    file.seek(start)
    window = b""
    while len(window) < reach:
        more = file.read(min(max(len(window), FIRST_WINDOW_BYTES), reach - len(window)))
        window += more or b""
        line_start = window.find(b"\n") + 1
        if line_start and (record_end := input.layout.boundary.search(window, line_start - 1)):
            return Cut(start + line_start, window[line_start : record_end.end()])
        if not more or start + len(window) >= input.size:
            return Cut(start + line_start, window[line_start:]) if line_start else Cut(input.size, b"")
    return None
