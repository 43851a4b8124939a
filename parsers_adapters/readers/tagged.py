"""Tagged text, as in Brown, the Penn Treebank and Switchboard: `word/TAG`, or the same with `_` or `|`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded, having
from parsers_adapters.corpus.sentences import MISSING, Sentences
from parsers_adapters.corpus.tokenizers import tokenize
from parsers_adapters.readers.chunk import TITLES, Chunk
from parsers_adapters.readers.columns import guess_columns, listed_columns
from parsers_adapters.readers.formats import BLANK_LINE, LINE_END, Format, Layout, Sample, share
from parsers_adapters.readers.rows import unless_missing

SEPARATORS = "/_|"
SAMPLE_CHARACTERS = 4000
# Penn's chunk brackets and rules, Switchboard's speakers, and sentence marks.
NO_TOKEN = r"[\[\]]|=====+|[A-Z]\w*\.\d+:|</?[sp]>"
MARKUP_LINE = r"(?m)^[ \t]*</?[A-Za-z][^<>\n]*>[ \t]*$"
TABLE_ROW = r".*?\S\t+\S.*"
STOP = r"[.!?][/_|]\S+"
BOUNDARIES = {"line": LINE_END, "blank": BLANK_LINE, "stops": re.compile(rb"\s[.!?][/_|]\S+[ \t]*\r?\n")}
BREAKS = {"blank": re.compile(rb"\n[ \t]*(?=\n)"), "stops": re.compile(rb"(?<!\S)[.!?][/_|]\S+")}


@dataclass(frozen=True)
class Tagged:
    separator: str
    names: tuple[str, ...]  # of a token's parts
    breaks: str  # what ends a sentence: a key of BOUNDARIES

    def prepare(self, chunk: Chunk) -> bytes:
        """A sentence a line."""
        if b"<" in chunk.text:
            chunk.text = re.sub(MARKUP_LINE.encode(), b"", chunk.text)
        if chunk.first:
            self._drop_titles(chunk)
        if self.breaks == "line":
            return chunk.text
        marked = BREAKS[self.breaks].sub(lambda end: end[0] + b"\r", chunk.text)
        return marked.replace(b"\n", b" ").replace(b"\r", b"\n") + b"\n"

    def _drop_titles(self, chunk: Chunk) -> None:
        """Lines without any tag, above the first that has one."""
        first_tag = re.search(rb"\S%s\S" % re.escape(self.separator.encode()), chunk.text)
        if first_tag and (start := chunk.text.rfind(b"\n", 0, first_tag.start()) + 1):
            lines = chunk.text[:start].decode().splitlines()
            if titles := [line for line in lines if not re.fullmatch(rf"(?:\s|{NO_TOKEN})*", line)]:
                chunk.dropped[TITLES] += len(titles)
                chunk.text = b"\n" * chunk.text.count(b"\n", 0, start) + chunk.text[start:]

    def __call__(self, chunk: Chunk) -> Sentences:
        tokens = tokenize(chunk.text, "whitespace")
        assert tokens.written is not None
        parts = [self._split(token) for token in tokens.forms.values.to_pylist()]

        def column(name: str) -> Coded:
            return tokens.forms.renamed([token.get(name, MISSING) for token in parts])

        lemmas, tags = (unless_missing(column(name)) if name in self.names else None for name in ("lemma", "tag"))
        sentences = Sentences(
            tokens.offsets, column("form"), lemmas, tags, inputs=chunk.inputs_at(tokens.written.starts)
        )
        markup = having(tokens.forms, f"^(?:{NO_TOKEN}|.*/-NONE-)$")
        return sentences.select_tokens(~markup) if markup.any() else sentences

    def _split(self, token: str) -> dict[str, str]:
        """The word may hold the separator itself, as in `1/2/cd`. A token without a tag is all word."""
        parts = dict(zip(self.names, token.rsplit(self.separator, len(self.names) - 1), strict=False))
        parts["form"] = (parts.get("form") or token).replace("\\/", "/")
        return parts


def _excerpt(sample: Sample) -> str:
    """From the middle, since a file may start with a long notice."""
    start = sample.text.rfind("\n", 0, max(0, len(sample.text) - SAMPLE_CHARACTERS) // 2) + 1
    middle = sample.text[start : start + SAMPLE_CHARACTERS]
    return middle if middle.count("\n") > 1 else sample.text[:SAMPLE_CHARACTERS]


def _tokens(sample: Sample) -> list[str]:
    return re.sub(rf"{MARKUP_LINE}|(?<!\S)(?:{NO_TOKEN})(?!\S)", "", _excerpt(sample)).split()


def _separator(sample: Sample) -> str | None:
    text = _excerpt(sample)
    separator = max(SEPARATORS, key=text.count)
    if 4 * text.count(separator) <= text.count(" ") or "://" in text[:100]:
        return None
    if share(TABLE_ROW, [line for line in text.split("\n") if line.strip()]) >= 0.5:
        return None
    tokens = _tokens(sample)
    tags = [token.rpartition(separator)[2] for token in tokens if separator in token[1:-1] and token[-1] != ">"]
    if len(tags) < max(2, 0.8 * len(tokens)) or share(r"\d+", tags) > 0.5:
        return None
    # Paths, and phrases joined by underscores, have their separators too.
    in_sentences = len(tokens) > 1.5 * len(text.strip().split("\n")) or share(STOP, tokens) > 0.01
    unlike_words = share("[a-z]+", tags) < 1 or len(set(tags)) < 0.7 * len(tags)  # as against and/or
    short = unlike_words and share(r"[^a-z]+|[a-z]{1,4}(?:\W.*)?", tags) > 0.8
    upper_inside = share(rf".+\{separator}[^a-z]+\{separator}.+", tokens) > 0.8
    return separator if in_sentences and (short or upper_inside or 4 * len(set(tags)) < len(tags)) else None


def refuse_within_table(cells: list[str], sample: Sample) -> None:
    """A table's column is read as prose, in which tags would count as words."""
    if not sample.settings.format and (separator := _separator(Sample("", "\n".join(cells), sample.settings))):
        raise DtError(f"its text column is tagged, as word{separator}TAG. Save that column alone, a sentence a line.")


def _breaks(sample: Sample) -> str:
    lines = [line.split() for line in sample.lines if not line.startswith("=====")]
    final = sum(any(re.fullmatch(STOP, token) for token in line[-3:]) for line in lines)
    if final >= 0.4 * len(lines) or not re.search(rf"\s{STOP}", sample.text):
        return "line"
    blocks = [block.split()[-3:] for block in re.split(r"\n\s*\n", sample.text[:20_000]) if block.strip()]
    closed = sum(any(re.fullmatch(STOP, token) for token in block) for block in blocks)
    if len(blocks) > 1 and closed > final / len(lines) * 1.5 * len(blocks):
        return "blank"
    return "stops" if sum(map(len, lines)) < 4 * len(lines) else "line"


def _fit(sample: Sample) -> Layout:
    separator = _separator(sample) or max(SEPARATORS, key=sample.text.count)
    rows = [token.split(separator) for token in _tokens(sample)]
    width = sorted(map(len, rows))[len(rows) // 5] if rows else 2
    if sample.settings.columns:
        names = listed_columns(sample.settings.columns, width)
        names += ["_"] * (width - len(names))
    else:
        names = guess_columns([[row for row in rows if len(row) == width]]) if width > 2 else ["form", "tag"]
    if "form" not in names or not set(names) <= {"form", "tag", "lemma", "_"}:
        raise DtError("the parts of a tagged word can be form, tag, lemma and _. Name them with --columns.")
    return _layout(Tagged(separator, tuple(names), _breaks(sample)))


@lru_cache(64)
def _layout(reader: Tagged) -> Layout:
    description = f"tagged text, as {reader.separator.join(reader.names)}"
    return Layout(
        "text", description, reader, BOUNDARIES[reader.breaks], reader.prepare, options=("columns",), bulk=1.7
    )


TAGGED = Format(lambda sample: sample.suffix != "csv" and _separator(sample) is not None, _fit)
