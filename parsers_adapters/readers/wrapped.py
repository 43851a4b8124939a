"""Hard-wrapped prose, as in Project Gutenberg, e-mail and newswire. A paragraph's lines are joined."""

import re
from functools import lru_cache, partial
from itertools import pairwise

from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.formats import BLANK_LINE, Format, Layout, Sample
from parsers_adapters.readers.text import read_text

NARROWEST, WIDEST = 28, 135  # characters in a full line
STOPS = tuple(".!?…。؟।։")
CLOSERS = " \t\"'’”“»«)]_*"
INNER_STOP = re.compile(r"\w{3} ?[.!?…؟।։][\"'’”»)]? +[^\W\da-z]")
# Where `join_lines` is sure to end a paragraph: at a blank line, or between a full stop and an indented capital.
PARAGRAPH_END = re.compile(BLANK_LINE.pattern + rb"|\n[!-~][^\r\n]*\.\r?\n(?=[ \t]+[A-Z])")


def is_wrapped(text: str) -> bool:
    """Whether the lines end where a margin stops them, and not where their sentences do.

    Lines of equal length prove nothing alone. So paragraphs or capitals must show that sentences run across them.
    """
    lines = [line.rstrip() for line in text.split("\n")]
    width = margin(lines)
    if not NARROWEST <= width <= WIDEST:
        return False
    ends = LineEnds(lines, width)
    if ends.full < max(1, 0.5 * ends.running) or 8 * ends.running < ends.starts + ends.unfinished:
        return False
    tight = ends.full >= 0.8 * ends.running and ends.running >= 0.4 * ends.unfinished
    capitals = ends.lower_starts <= 0.15 * ends.starts and ends.lower >= 0.25 * ends.unfinished
    paragraphs = ends.closed >= max(1, 0.6 * ends.paragraphs)
    if ends.parted and paragraphs:
        return capitals or (tight and ends.closed >= 2 and ends.stops - ends.closed < 0.25 * ends.unfinished)
    # All is one block, or the sample has ended within one. Then only capitals can tell.
    if not capitals or text.islower():
        return False
    if min(ends.starts, ends.lower) >= 20 and ends.lower >= 0.6 * ends.unfinished:
        return True
    inner = len(INNER_STOP.findall(text))
    if not tight or ends.full < 2:
        return False
    if paragraphs:
        return ends.lower >= 0.8 * ends.unfinished or (inner > 0 and ends.full >= 4)
    return ends.full >= 20 and inner > 0.1 * ends.unfinished


class LineEnds:
    """Counts of how a text's lines end, and of what follows them."""

    def __init__(self, lines: list[str], width: int) -> None:
        self.unfinished = 0  # lines that have no stop, and text after them
        self.running = 0  # of those, the ones before something else than a capital
        self.full = self.lower = 0  # of those, the ones that reach the margin, and the ones before a small letter
        self.stops = 0  # lines that end in a stop
        self.starts = self.lower_starts = 0  # lines that must start a sentence, and those with a small letter
        self.paragraphs = self.closed = 0  # blocks with a running line in them, and those that end in a stop
        self.parted = False  # there are blank lines or indentations between blocks
        runs = False
        for line, following in pairwise(["", *lines, ""]):
            words = following.lstrip()
            stop = line.rstrip(CLOSERS).endswith(STOPS)
            self.stops += stop
            deeper = len(following) - len(words) > len(line) - len(line.lstrip()) and not words[0].islower()
            if words and (deeper or not line):
                self.parted = self.starts > 0
            if runs and (deeper or not words):
                self.paragraphs, self.closed, runs = self.paragraphs + 1, self.closed + stop, False
            if words and (stop or deeper or not line):
                self.starts += 1
                self.lower_starts += words[0].islower()
            elif words:
                self.unfinished += 1
                if not words[0].isupper():
                    self.running, runs = self.running + 1, True
                    self.full += _reach(line, words) >= 0.8 * width
                    self.lower += words[0].islower()


def margin(lines: list[str]) -> int:
    """The length of a full line. A few lines, such as addresses, may stick out."""
    lengths = sorted(filter(None, map(len, lines)))
    return lengths[len(lengths) * 9 // 10] if lengths else 0


def _reach(line: str, following: str) -> int:
    """How long the line would be with the next word on it."""
    return len(line) + 1 + len(following.partition(" ")[0])


def join_lines(text: str, width: int) -> str:
    """A paragraph a line. A blank line ends one, and so does a short line or an indentation before a capital."""
    parts: list[str] = []
    before, depth = "", 0
    for line in text.split("\n"):
        line = line.rstrip()
        words = line.lstrip()
        indent = len(line) - len(words)
        if not (before and words):
            gap = "\n"
        elif words[0].islower():
            gap = " "
        elif before[-1].islower() or before[-1] == ",":
            gap = "\n" if _reach(before, words) < 0.45 * width else " "  # a heading is shorter still
        else:
            gap = "\n" if indent > depth or _reach(before, words) < 0.65 * width else " "
        if gap == " " and before[-1] == "-" and before[-2:-1].isalnum():
            gap = ""
        parts += (gap, words)
        before, depth = line, indent
    return "".join(parts[1:])


def _prepare(width: int, chunk: Chunk) -> bytes:
    return join_lines(chunk.text.decode(), width).encode()


@lru_cache(WIDEST)
def _layout(width: int) -> Layout:
    description = "hard-wrapped prose, joined by paragraph"
    return Layout("text", description, read_text, PARAGRAPH_END, prepare=partial(_prepare, width))


def _fit(sample: Sample) -> Layout:
    return _layout(margin([line.rstrip() for line in sample.text.split("\n")]))


WRAPPED = Format(lambda sample: is_wrapped(sample.text), _fit)
