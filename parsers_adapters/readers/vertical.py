"""A token a line: the vertical files of Sketch Engine and CWB, TreeTagger, CoNLL-2000 to 2003, and Malt-TAB."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Literal

import numpy as np

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import having
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.readers.chunk import TITLES, Chunk
from parsers_adapters.readers.columns import ASK, NAMES, Columns, Row, guess_columns, listed_columns
from parsers_adapters.readers.fields import Fields
from parsers_adapters.readers.formats import BLANK_LINE, Format, Layout, Sample, share
from parsers_adapters.readers.rows import Rows

Break = Literal["blank", "stops"]  # what may end a sentence. <s>, <p> and the like always do.

SAMPLE_ROWS = 600
MOST_TITLES = 3  # lines
MOST_STOPS = 3  # in a sentence, on average
STOP = "[.!?。！？।؟]"
MARKUP = r" *(?:<[/?!]?[A-Za-z-].*>|EOS)\s*$"  # MeCab and ChaSen end a sentence with EOS
UNIT = r" *(?:</?(?i:s|p|seg|sent|sentence|doc|text|head|div|file|corpus|article|u)[ >/]|EOS\s*$)"
COMMON_TAG = r"NN\w{0,2}|N[EP]|DT|JJ|IN|VB\w?|VV\w*|ART|APPR|NOUN|PROPN|VERB|ADJ\w?|AD[PV]|DET|PRON|PUNCT"
HINT = re.compile(rf"\n(?:{STOP}\s|<s[ >]|\S+ +(?:NN|NOUN)\b)")


@dataclass(frozen=True)
class Vertical:
    columns: Columns
    width: int
    breaks: tuple[Break, ...]
    spaced: bool = False  # spaces part the columns
    header: str = ""  # the line that names the columns
    titles: tuple[str, ...] = ()  # the lines above the first token that are no rows

    def __call__(self, chunk: Chunk) -> Sentences:
        fields = Fields(chunk.text)
        lines = fields.lines
        ends, glue = np.zeros((2, len(fields.widths)), bool)
        if "blank" in self.breaks:
            ends[:] = True
            ends[lines] = False
        # Only a line of another width, or one with a leading dash, can be something else than a token.
        widths, first_bytes = fields.widths[lines], fields.data[fields.starts[lines]]
        odd = np.flatnonzero((widths != self.width) | (self.width == 1) | (first_bytes == ord("-")))
        cells = fields.column(0, lines[odd])
        markup = (widths[odd] == 1) & having(cells, f"^{MARKUP}")
        new_document = having(cells, "^-DOCSTART-")
        comment = having(cells, "^# .") | (having(cells, "^#") & (widths[odd] < self.columns.width))
        ends[lines[odd[new_document | (markup & having(cells, f"^{UNIT}"))]]] = True
        glue[lines[odd[markup & having(cells, "^<g ?/>")]]] = True
        lines = np.delete(lines, odd[markup | new_document | comment])

        starts = np.diff(np.cumsum(ends)[lines], prepend=0) > 0
        if "stops" in self.breaks:
            forms = fields.column(np.minimum(self.columns.form[0], fields.widths[lines] - 1), lines)
            starts[1:] |= having(forms, f"^{STOP} *$")[:-1]
        glued = np.diff(np.cumsum(glue)[lines], append=0) > 0 if chunk.spacing else None
        return Rows(chunk, fields, lines, starts, self.columns).sentences(glued)

    def prepare(self, chunk: Chunk) -> bytes:
        if chunk.first and self.titles:
            for title in self.titles:
                chunk.text = (b"\n" + chunk.text).replace(f"\n{title}\n".encode(), b"\n\n", 1)[1:]
            chunk.dropped[TITLES] += len(self.titles)
        if self.header:  # it may stand below markup, and again where files were joined
            chunk.text = (b"\n" + chunk.text).replace(f"\n{self.header}\n".encode(), b"\n\n")[1:]
        if not self.spaced:
            return chunk.text
        text = chunk.text.replace(b"\t", b" ")
        if b"  " in text or b" \n" in text or b"\n " in text or text.startswith(b" "):
            text = re.sub(rb"(?m)^ +| +$|(?<= ) +", b"", text)
        return re.sub(rb"\n<\w[^>\n]*\t[^>\n]*>", _untabbed, b"\n" + text.replace(b" ", b"\t"))[1:]

    def layout(self, description: str) -> Layout:
        unit_end = rb"[\r\n](?=(?:<(?:s|p|doc|text)(?: [^\t\r\n]*)?>|EOS)[\r\n])"
        gap = rb"[\t ]" if self.spaced else rb"\t"
        stop = rb"[\r\n](?:[^\s<#-]+%s){%d}[.!?](?:%s[^\r\n]*)?\r?\n" % (gap, self.columns.form[0], gap)
        other_ends = [BLANK_LINE.pattern if kind == "blank" else stop for kind in self.breaks]
        boundary = re.compile(b"|".join([unit_end, *other_ends]))
        if self.columns.head:
            return Layout("parsed", description, self, boundary, self.prepare, options=("columns",), bulk=0.4)
        return Layout("text", description, self, boundary, self.prepare, options=("columns",), bulk=self.width)


def _untabbed(markup: re.Match[bytes]) -> bytes:
    return markup[0].replace(b"\t", b" ")


class _Survey:
    """The sample's rows of the usual width, in the blocks that blank lines or markup make."""

    def __init__(self, sample: Sample) -> None:
        lines = sample.text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
        content = [line for line in lines if line.strip() and not re.match(rf"(?!.*\t){MARKUP}|# \S+(?: =|:) ", line)]
        self.spaced = 2 * sum("\t" in line for line in content) <= len(content)
        widths = Counter(len(self.split(line)) for line in content).most_common(1)
        self.width, count = widths[0] if widths else (0, 0)
        self.titles = self._titles(content)
        content = content[len(self.titles) :]
        self.regular = count >= 0.9 * len(content) > 0
        self.sentence_tags = any(re.match(r"(?:</?s(?: [^\t]*)?>|EOS)\s*$", line) for line in lines)
        names = [name.lower() for name in self.split(content[0])] if content else []
        named = len(NAMES.intersection(names)) > 1 and {"form", "word", "token"}.intersection(names)
        self.header, self.names = (content[0], names) if named else ("", [])
        rows = set(content[1:] if named else content)
        blocks: list[list[Row]] = [[]]
        for line in lines:
            if line in rows and not line.startswith("-DOCSTART-"):
                if len(row := self.split(line)) == self.width:
                    blocks[-1].append(row)
            elif re.match(UNIT, line) or not (line.strip() or self.sentence_tags):
                blocks.append([])
        self.blocks = [block for block in blocks if block]
        self.rows = [row for block in self.blocks for row in block]
        self.columns = list(zip(*self.rows, strict=True))
        self.parted = len(self.blocks) > 1 and len(self.rows) >= 2 * len(self.blocks)
        self.breaks = self._breaks(sample)

    def _titles(self, content: list[str]) -> tuple[str, ...]:
        """The first lines, if they are several words or a padded cell, and shaped like none of the later rows."""

        def filled(line: str) -> int:
            return sum(map(bool, self.split(line)))

        def is_title(line: str) -> bool:
            if line.startswith(("#", "-DOCSTART-")) or filled(line) in shapes:
                return False
            if self.spaced:
                return filled(line) > self.width
            return filled(line) == 1 and (" " in line.strip() or "\t" in line)

        shapes = set(map(filled, content[MOST_TITLES:]))
        return tuple(takewhile(is_title, content[:MOST_TITLES])) if shapes else ()

    def _breaks(self, sample: Sample) -> tuple[Break, ...]:
        if self.sentence_tags:
            return ()
        if not (self.parted and re.search(r"\S[ \t]*\n[ \t]*\n\s*[^\s<]", sample.text)):
            return ("stops",)
        # A few blank lines among many sentences part documents, or are strays.
        sentences = sum(_is_stop(row) and not _is_stop(before) for before, row in pairwise(self.rows))
        has_heads = any(share(r"\d+", cells) == 1 for cells in self.columns)  # or ids: then the blocks are sentences
        return ("blank", "stops") if sentences > MOST_STOPS * len(self.blocks) and not has_heads else ("blank",)

    def split(self, line: str) -> Row:
        return line.split() if self.spaced else [cell.strip() for cell in line.split("\t")]

    def is_running_text(self) -> bool:
        """As against pairs, a word list, or a table with labelled sentences."""
        if not (self.regular and self.rows) or any(
            share(r".*(?:\S \S+ \S|@).*", cells) > 0.5 for cells in self.columns
        ):
            return False
        numeric = [share(r"[\d.]*\d", cells) == 1 for cells in self.columns]
        words = self.columns[1 if numeric[0] and self.width > 1 else 0]
        if len(words) > 3 and sum(a == b for a, b in pairwise(words)) > 0.3 * len(words):
            return False
        stops = share(STOP, words) * len(words)
        if 0.01 * len(words) <= stops <= 0.35 * len(words) and (stops > 1.5 or re.fullmatch(STOP, words[-1])):
            return self.parted or not any(numeric) or len(words) < 100 or share(STOP, words) > 0.02
        if any(share(COMMON_TAG, cells) > 0.3 for cells in self.columns):
            return self.parted or not any(numeric) or "0" in self.rows[-1] or self.sentence_tags
        if self.spaced and self.width > 1:
            return self.parted and share(r"O|[BI]-.+", self.columns[-1]) > 0.95
        labelled = any(share(r"[^a-z]*[A-Z][^a-z]*", cells) > 0.7 for cells in self.columns[1:])
        return self.sentence_tags or (self.parted and labelled)

    def sentences(self) -> list[list[Row]]:
        if "stops" not in self.breaks:
            return self.blocks
        sentences: list[list[Row]] = [[]]
        for row in self.rows:
            sentences[-1].append(row)
            if _is_stop(row):
                sentences.append([])
        return [sentence for sentence in sentences if sentence]


def _is_stop(row: Row) -> bool:
    return any(re.fullmatch(STOP, cell) for cell in row[:2])


def _recognise(sample: Sample) -> bool:
    if sample.settings.column or not ("\t" in sample.text or sample.settings.columns or HINT.search(sample.text)):
        return False
    # Prose is ruled out by a few lines, before the whole sample is surveyed.
    rows = [line for line in sample.lines[1:40] if line.lstrip()[0] not in "<#"]
    widths = Counter(line.strip().count("\t") or -len(line.split()) for line in rows)
    if rows and max(widths.values()) < 0.7 * len(rows):
        return False
    survey = _Survey(sample)
    return survey.is_running_text() or bool(sample.settings.columns and survey.regular and not survey.spaced)


def _layout(sample: Sample) -> Layout:
    survey = _Survey(sample)
    if survey.width > 1 and any(share('".+"', cells) > 0.9 for cells in survey.columns):
        raise DtError("it has a token a line, but in quotation marks. Save it without them.")
    if sample.settings.columns:
        names = listed_columns(sample.settings.columns, survey.width)
    elif survey.rows:
        names = survey.names or guess_columns(survey.sentences())
    else:
        raise DtError(f"cannot tell what its columns are. {ASK}")
    spaced = survey.spaced and survey.width > 1
    reader = Vertical(Columns.named(names), survey.width, survey.breaks, spaced, survey.header, survey.titles)
    return reader.layout(f"a token a line, with the columns {','.join(names)}")


VERTICAL = Format(_recognise, _layout)
