"""What a reader is given: a run of whole records, with the means to reject some."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from parsers_adapters.base.arrays import Ints, offsets_of
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.settings import ReadSettings

TITLES = "title lines"


class BadRecord(Exception):
    """`line` is a line of the chunk, counted from 0, or None if it is not known."""

    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(line, cause)
        self.line, self.cause = line, cause


@dataclass
class Chunk:
    """Whole records as valid UTF-8, without byte-order marks, each line ending in LF."""

    text: bytes
    settings: ReadSettings
    first: bool = True  # at the start of its file, where a header may stand
    dropped: Counter[str] = field(default_factory=Counter)
    spacing: bool = False  # whether it is wanted where tokens had no space between them
    files: tuple[Coded, Ints] | None = None  # if it joins several files: their names, and where each starts in `text`

    def inputs_at(self, places: Ints) -> Coded | None:
        """The file that each of these bytes is from, if there are several."""
        if self.files is None:
            return None
        names, starts = self.files
        return names[np.searchsorted(starts, places, "right") - 1]

    def rewrite(self, change: Callable[[bytes], bytes]) -> None:
        """Change the text, and keep track of where each file starts in it."""
        starts = [0] if self.files is None else self.files[1].tolist()
        texts = [change(self.text[start:end]) for start, end in pairwise([*starts, len(self.text)])]
        self.text = b"".join(texts)
        self.files = self.files and (self.files[0], offsets_of(np.array(list(map(len, texts))))[:-1])

    def reject(self, lines: Ints | Iterable[int], cause: str, kind: str = "malformed lines") -> None:
        """Fail at the first of these lines or, with --skip-bad, count them. The caller then leaves them out."""
        numbers = list(lines)
        if numbers and not self.settings.skip_bad:
            raise BadRecord(int(min(numbers)), cause)
        if numbers:
            self.dropped[kind] += len(numbers)

    def drop_header(self, pattern: bytes) -> None:
        """Empty the file's first line if it only names the columns."""
        if self.first and (header := re.match(rb"\s*(?:%s)\s*?(?=\n)" % pattern, self.text, re.IGNORECASE)):
            self.text = b"\n" * header[0].count(b"\n") + self.text[header.end() :]


def tidy(text: bytes) -> bytes:
    """With LF after every line, and without byte-order marks, which joined files have in the middle too."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\xef" in text:
        text = text.replace(codecs.BOM_UTF8, b"")
    return text if text.endswith(b"\n") else text + b"\n"
