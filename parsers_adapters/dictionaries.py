"""Bilingual dictionaries: Ding's, dict.cc's, or two columns with perhaps a word class."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from parsers_adapters.errors import DtError
from parsers_adapters.inputs import find_inputs
from parsers_adapters.pieces import cut, read
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.settings import ReadSettings
from parsers_adapters.storage import PathLike
from parsers_adapters.word_classes import OTHER, split_class, word_class

SEPARATORS = ("::", "\t", ";", ",", "|", " ")  # the first that most lines hold is the file's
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
    entries: set[Entry] = set()
    for input in find_inputs([path], settings):
        reader = _Reader()
        for piece in cut(input, settings):
            for block in read(piece, settings, dropped, reader):
                entries.update(block)
    if not entries:
        raise DtError(f"{path} holds no translations of single nouns, verbs or adjectives.")
    return sorted(entries, key=lambda entry: (*entry[:2], entry.word_class or ""))


class _Reader:
    """Reads one file's chunks in order."""

    separator = ""

    def __call__(self, chunk: Chunk) -> list[Entry]:
        text = unicodedata.normalize("NFC", chunk.text.decode())
        lines = [(number, line.strip(" \xa0")) for number, line in enumerate(text.split("\n"))]
        lines = [(number, line) for number, line in lines if line.strip(" \t,;\x1a") and not line.startswith("#")]
        at_start = not self.separator
        if at_start and lines:
            held = (each for each in SEPARATORS if sum(each in line for _, line in lines) > len(lines) / 2)
            self.separator = next(held, "\t")
        entries: list[Entry] = []
        for place, (number, line) in enumerate(lines):
            fields = self._split(line)
            if len(fields) < 2 or (self.separator in ("::", " ") and not _fits(fields, self.separator)):
                shape = "two sides with equally many parts" if self.separator == "::" else "a word and its translation"
                chunk.reject([number], f"expected {shape}, separated by {self.separator!r} as in other lines")
            elif self.separator == "::":
                entries += _ding(*fields)
            elif not (at_start and place == 0 and all(HEADING.fullmatch(field) for field in fields[:2])):
                entries += _entries(fields[0], fields[1], _classes(fields[2]) if len(fields) > 2 else set())
        return entries

    def _split(self, line: str) -> list[str]:
        if self.separator == " ":
            return line.split()
        if self.separator in ("::", "\t"):  # dict.cc does not escape its quotation marks
            return [re.sub(r'^"([^"]*)"$', r"\1", field.strip()) for field in line.split(self.separator)]
        return [field.strip() for field in next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))]


def _fits(fields: list[str], separator: str) -> bool:
    if separator == "::":
        return len(fields) == 2 and fields[0].count("|") == fields[1].count("|")
    return len(fields) == 2 or (len(fields) == 3 and bool(_classes(fields[2])))


def _ding(german: str, english: str) -> Iterator[Entry]:
    """Parts align by position. A later part without grammar is an inflected form or an example."""
    for place, (left, right) in enumerate(zip(german.split("|"), english.split("|"), strict=True)):
        yield from (entry for entry in _entries(left, right, set()) if entry.word_class or not place)


def _entries(left: str, right: str, classes: set[str]) -> Iterator[Entry]:
    """All pairs of the two sides' synonyms."""
    if not (translations := _words(right)):
        return
    classes = classes or _classes(" ".join(re.findall(r"\{([^{}]*)\}", left + right)))
    for (first, its), (second, others) in product(_words(left), translations):
        marked = {its, others} - {None}
        if len(marked) < 2:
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
