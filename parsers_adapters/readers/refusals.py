"""Files that are known and not read. Each is refused by its name, with a way to get at its text."""

import re

from parsers_adapters.base.errors import DtError
from parsers_adapters.readers.formats import Sample, mostly

SAVE = "Save it as plain text first, for example with pandoc."
SUBTITLES = "it holds subtitles, whose numbers and times would count as words. Extract their text first."

BINARY = {
    rb"%PDF-": "it is a PDF. Extract its text first, for example with pdftotext.",
    rb"\xd0\xcf\x11\xe0": "it is a Word, Excel or other Office document. Save it as plain text or CSV first.",
    rb"\{\\rtf\d": f"it is an RTF document. {SAVE}",
    rb"7z\xbc\xaf|Rar!\x1a": "it is a 7z or RAR archive. Unpack it first.",
    rb"SQLite format 3\0": "it is an SQLite database. Export its text as CSV first.",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "it is an image, not text.",
}
STARTS = {
    r"WARC/\d|filedesc://|(?:.+\n){0,8}?(?i:content-type: multipart/related)": (
        "it is a web archive (WARC, WET or MHTML). Extract its pages or their text first, for example with warcio."
    ),
    r"WEBVTT|\[Script Info\]|(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *(?:-->|,\d+:\d\d)|\{\d+\}\{\d+\}": SUBTITLES,
    r"(?:<\?xml.*?>\s*)?<mediawiki": "it is a MediaWiki dump, full of wiki markup. Run WikiExtractor on it first.",
    r"(?:%.*\n\s*)*\\documentclass": f"it is LaTeX source. {SAVE}",
    r"\\data\\\s+ngram": "it is an ARPA language model, not text.",
    r'\[\s*(?:\{\s*"|\[\s*"|"[^"\n]*"\s*,\s*")|\{ *\n\s*"[^"\n]*"\s*:': (
        "it is one JSON document. Write it as JSON Lines first, with an object a line, for example with jq -c '.[]'."
    ),
}
_ANY_BINARY = re.compile(b"|".join(BINARY))
_ANY_START = re.compile("|".join(STARTS))

BRACKET = re.compile(r"\([^\s()]+(?:\s+(?=\()|(?: [^\s()]+){1,2}\))")  # a node, or a leaf
# Rows whose ids and labels would pass for words: tabs, `7;...`, `a,b,7`, `a (b,@)`, `a b c 7`, `a 7`, JSON.
TABULAR = (
    r'\S[^\t]*\t+\S|"?\d+"?[,;|][^\d\s]|[^\s,;|]+([,;|])\S+\1"?\d+"?$|\S+ +\(\S*@\S*\)|\[?\s*\{\s*"|__label__'
    r"|\S+(?: +-?\d*\.\d+(?:e-?\d+)?){3,} *$"
)
COUNTED = r"\s*(?:\S+ +){1,3}[-+]?\d[\d.]*\s*$|\s*\d+ +\S+\s*$"
STRUCTURED_SUFFIX = re.compile(r"tsv|conll\w*|jsonl?|ndjson|vrt|vert")


def refuse_binary(head: bytes) -> None:
    if _ANY_BINARY.match(head):
        raise DtError(next(message for pattern, message in BINARY.items() if re.match(pattern, head)))


def refuse_by_start(sample: Sample) -> None:
    start = sample.text[:2000].lstrip()
    if _ANY_START.match(start):
        raise DtError(next(message for pattern, message in STARTS.items() if re.match(pattern, start)))


def refuse_by_lines(sample: Sample) -> None:
    text = sample.text
    if "-->" in text and 6 * len(re.findall(r"\d:\d\d[,.]\d+ *-->", text)) > text.count("\n"):
        raise DtError(SUBTITLES)
    if "))" in text and 4 * len(BRACKET.findall(text)) > len(text.split()):
        raise DtError(
            "it holds bracketed trees, as in the Penn Treebank. Convert them to CoNLL-U or to word/TAG first."
        )


def require_prose(sample: Sample) -> None:
    lines = sample.lines
    if STRUCTURED_SUFFIX.fullmatch(sample.suffix) or mostly(TABULAR, lines, 0.6) or _is_list(lines):
        raise DtError(
            f"it looks like a table or list, not prose, with lines such as {lines[min(1, len(lines) - 1)][:60]!r}. "
            "Bring it into a known --format: pairs and tokens need tabs between their columns, and CSV a header."
        )


def _is_list(lines: list[str]) -> bool:
    """Of words and numbers. A short file may well be a table from a newspaper."""
    return len(lines) > 4 and mostly(COUNTED, lines, 0.95)
