"""What makes a format: a test on the start of a file, and the layout by which that file is then read."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from parsers_adapters.corpus.sentences import Pairs, Sentences
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers.chunk import Chunk

LINE_END = re.compile(rb"\n|\r(?=[^\n])")
BLANK_LINE = re.compile(rb"(?:\r?\n|\r(?!\n))[ \t]*(?:\r?\n|\r(?=[^\n]))")
SAMPLE_LINES = 200

Kind = Literal["text", "parsed", "pairs"]


@dataclass
class Sample:
    """The start of a file, from which its format and layout are told."""

    suffix: str  # of its name, in lower case, and before that of any compression
    text: str  # whole lines, with LF between them
    settings: ReadSettings

    @cached_property
    def lines(self) -> list[str]:
        """The first ones that are not blank."""
        return list(islice(filter(str.strip, self.text.split("\n")), SAMPLE_LINES))


@dataclass(frozen=True)
class Layout:
    """How one file is read: `extract` or `prepare`, where there is one, and then `read`."""

    kind: Kind
    description: str  # for people
    read: Callable[[Chunk], Sentences | Pairs]
    boundary: re.Pattern[bytes] = LINE_END  # the raw file may be cut at the end of any match
    prepare: Callable[[Chunk], bytes] | None = None  # what must be done for each file on its own
    extract: Callable[[Iterator[Chunk]], Iterator[bytes]] | None = None  # the prose of a file that cannot be cut
    joins: bool = True  # whether `read` takes several small files in one chunk, and notes each token's file
    options: tuple[str, ...] = ()  # which of column, columns and predicted it obeys
    encoding: str | None = None  # that the file declares
    bulk: float = 1  # its bytes for a token, against what is usual for its kind


@dataclass(frozen=True)
class Format:
    recognise: Callable[[Sample], bool]
    layout: Layout | Callable[[Sample], Layout]


def mostly(pattern: str, lines: list[str], share: float = 0.9) -> bool:
    """Whether that share of the lines match. A first line that does not is taken for a header or title."""
    match = re.compile(pattern).match
    if len(lines) > 2 and not match(lines[0]):
        lines = lines[1:]
    hits = len(lines)
    for line in lines:
        if not match(line):
            hits -= 1
            if hits < share * len(lines):  # most files are not of the format, and thousands may be waiting
                return False
    return hits > 0


def share(pattern: str, cells: Sequence[str]) -> float:
    """How many of the cells match as a whole."""
    return sum(map(bool, map(re.compile(pattern).fullmatch, cells))) / max(len(cells), 1)
