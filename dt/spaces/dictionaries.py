"""Bilingual dictionaries: Ding's, dict.cc's, or two columns with perhaps a word class."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product, zip_longest
from typing import NamedTuple

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import PathLike
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.corpus.tables import MAX_PREAMBLE, SAMPLE, Lines, Row, Table, read_lines
from parsers_adapters.terms import OTHER, split_class, word_class

SEPARATORS = ("::", "\t", ";", ",", "|", " ")  # the first that most lines hold is the file's
FEW_ROWS = 4  # in so few, words such as `a` or `verb` may pass for a column of classes
OPENING = re.compile(r"[{\[(</]")
NOTE = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>|(?<!\S)/[^/\s][^/]*/(?![^\s;])")
# What stands for a verb's arguments, as in `jdm. etw. geben` and `to give sb. sth.`
_ARGUMENT = r"(?:(?:jd[mns]?|jmd[mns]?|etw|sb|sth)\.(?:['’]s)?|sich|oneself|o\.s\.)"
ARGUMENTS = re.compile(rf"{_ARGUMENT}(?:/{_ARGUMENT})*")
GRAMMAR = {
    "NOUN": re.compile(r"[mfn]|pl|noun|nomen|subst\w*"),
    "VERB": re.compile(r"v[tir]?|verb"),
    "ADJ": re.compile(r"adj\w*"),
    OTHER: re.compile(r"adv\w*|pre?p\w*|conj\w*|pp?ron\w*|interj\w*|num\w*|art|prefix|suffix|past-p|pres-p"),
}
HEADING = re.compile(
    r"(?:en|eng|english|englisch|de|deu|ger|german|deutsch|source|target|src|tgt|word|term|translation)[ _]?\d?",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    """Two words that translate each other, in the file's order."""

    left: str
    right: str
    word_class: str | None  # None if the file does not say


def read_dictionary(path: PathLike, settings: ReadSettings, dropped: Counter[str]) -> list[Entry]:
    """The distinct pairs of single nouns, verbs and adjectives. Phrases and other word classes are left out."""
    lines = read_lines(path, settings.encoding)
    filled = [(number, line) for number, line in lines.numbered if line.strip(" \t,;") and not line.startswith("#")]
    lines = replace(lines, numbered=filled)
    layout = _Layout.of(replace(lines, numbered=filled[:SAMPLE]))
    entries: set[Entry] = set()
    for line, cells in lines.rows(layout.separator):
        if line <= layout.header.line or cells == layout.header.cells:
            continue
        if layout.fits(cells):
            entries.update(layout.entries(cells))
        elif settings.skip_bad:
            dropped["malformed lines"] += 1
        else:
            shape = "two sides with equally many parts" if layout.separator == "::" else "a word and its translation"
            raise DtError(
                f"{lines.name}, line {line}: expected {shape}, separated by {layout.separator!r} as in other lines. "
                "--skip-bad leaves such lines out."
            )
    if not entries:
        raise DtError(f"{lines.name} holds no translations of single nouns, verbs or adjectives.")
    return sorted(entries, key=lambda entry: (*entry[:2], entry.word_class or ""))


class _Layout(NamedTuple):
    separator: str
    header: Row  # rows above it are a title
    width: int
    columns: tuple[int, ...]  # of the two words and, if there is one, the word class

    @classmethod
    def of(cls, sample: Lines) -> "_Layout":
        held = (mark for mark in SEPARATORS if _most(mark in line for _, line in sample.numbered))
        table = Table.of(sample, sample.declared or next(held, "\t"))
        header = _header(table)
        cells = list(zip_longest(*(row.cells for row in table.rows if row.line > header.line), fillvalue=""))
        words = [at for at in table.words if at < len(cells) and not _most(map(_is_class, cells[at]))]
        if len(words) == 1 < len(table.words) and len(table.rows) > FEW_ROWS and table.separator != "::":
            raise DtError(f"{sample.name} has words and their classes, but no column of translations.")
        words = words[:2] if len(words) > 1 else [0, 1]
        classes = [at for at, column in enumerate(cells) if at not in words and any(map(_classes, column))]
        return cls(table.separator, header, len(table.columns), (*words, *classes[:1]))

    def fits(self, cells: list[str]) -> bool:
        if self.separator == "::":
            return len(cells) == 2 and cells[0].count("|") == cells[1].count("|")
        # Between spaces, a phrase would pass for more columns.
        phrase = self.separator == " " and len(cells) > self.width and not _classes(cells[-1])
        return len(cells) > self.columns[1] and not phrase

    def entries(self, cells: list[str]) -> Iterator[Entry]:
        if self.separator == "::":
            return _ding(*cells)
        left, right, *grammar = (cells[column] for column in self.columns if column < len(cells))
        return _entries(left, right, _classes("".join(grammar)))


def _header(table: Table) -> Row:
    """The row that names two languages or sides, or else an empty one above the first line."""
    for row in table.rows[:MAX_PREAMBLE]:
        if table.separator != "::" and sum(bool(HEADING.fullmatch(cell)) for cell in row.cells) > 1:
            return row
    return Row(0, [])


def _is_class(cell: str) -> bool:
    """`noun` and `{m}` are, but `Hund {m}` is a word."""
    return bool(_classes(NOTE.sub("", cell).strip() or cell))


def _most(votes: Iterable[object]) -> bool:
    counted = Counter(map(bool, votes))
    return counted[True] > counted[False]


def _ding(german: str, english: str) -> Iterator[Entry]:
    """Parts align by position. A later part without grammar is an inflected form or an example."""
    for place, (left, right) in enumerate(zip(german.split("|"), english.split("|"), strict=True)):
        yield from (entry for entry in _entries(left, right, set()) if entry.word_class or not place)


def _entries(left: str, right: str, classes: set[str]) -> Iterator[Entry]:
    """All pairs of the two sides' synonyms."""
    if not (translations := _words(right)):
        return
    classes = classes or _classes(" ".join(re.findall(r"\{([^{}]*)\}", left + right)))
    for (first, first_class), (second, second_class) in product(_words(left), translations):
        marked = {first_class, second_class} - {None}
        if len(marked) < 2:  # or the two disagree
            yield from (Entry(first, second, part) for part in marked or classes or {None} if part != OTHER)


def _words(side: str) -> list[tuple[str, str | None]]:
    """The single words among a side's synonyms, with the class that `to` or a suffix shows."""
    notes = 1
    while notes and OPENING.search(side):  # they nest
        side, notes = NOTE.subn("", side)
    found: list[tuple[str, str | None]] = []
    for synonym in side.split(";"):
        words = synonym.split()
        words = [word for word in words if not ARGUMENTS.fullmatch(word)] if len(words) > 1 else words
        if len(words) == 2 and words[0] == "to":
            found.append((words[1], "VERB"))
        elif len(words) == 1 and "…" not in words[0]:  # that marks the part of a compound
            found.append(split_class(words[0]))
    return found


@lru_cache(4096)
def _classes(grammar: str) -> set[str]:
    """From `vt`, `m,f`, `adj past-p` or a tag. A lone `n` is a noun, whether it means that or the neuter."""
    names = re.findall(r"[\w-]+", grammar.lower())
    found = {part for name in names for part, pattern in GRAMMAR.items() if pattern.fullmatch(name)}
    return found or ({word_class(names[0])} - {OTHER} if len(names) == 1 else set())
