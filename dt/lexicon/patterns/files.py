"""Reading a file of patterns.

# Settings come first. All are optional.
common: the of and to in      words that show a text to be in this language
stop: the a is of             words that never fill a slot
articles: the a an            may precede an item of a list
conjunctions: and or          precede its last item
width: 3                      the most words in a slot, one of which is its head
head: last                    or first
noun: \\p{Lu}.*               what a head looks like as written, as a regular expression

[group]
X ,? such as Y...             a slot, an optional word, two words, and a slot that may be a list
START X and|or Y END          alternatives, and the two ends of the sentence
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.base.strings import matches, strings
from parsers_adapters.corpus.tables import read_lines
from parsers_adapters.terms import lower_case

EDGE = ""  # the word that stands between two sentences
WORD_LISTS = ("common", "stop", "articles", "conjunctions", "vague")
SETTINGS = (*WORD_LISTS, "endings", "width", "head", "noun")
WIDEST = 9
LARGEST_FILE = 1 << 20  # bytes


@dataclass(frozen=True)
class Word:
    spellings: frozenset[str]  # in lower case
    optional: bool


@dataclass(frozen=True)
class Slot:
    name: str  # X or Y
    is_list: bool


@dataclass(frozen=True)
class Pattern:
    group: str
    elements: tuple[Word | Slot, ...]

    @property
    def anchor(self) -> tuple[int, Word]:
        """The place and word from which a match grows: the longest that it must have, since long words are rare."""
        words = [(at, word) for at, word in enumerate(self.elements) if isinstance(word, Word) and not word.optional]
        return max(words, key=lambda placed: min(map(len, placed[1].spellings)))


@dataclass(frozen=True)
class Patterns:
    name: str  # the file's, without its folder and suffix
    patterns: tuple[Pattern, ...]
    common: frozenset[str] = frozenset()
    stop: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    width: int = 1
    head: str = "last"
    noun: str = ".*"
    endings: tuple[tuple[str, str], ...] = ()  # inflected and base, in the order in which they are tried
    vague: frozenset[str] = frozenset()

    @property
    def groups(self) -> list[str]:
        """Their names, in the order of the file."""
        return list(dict.fromkeys(pattern.group for pattern in self.patterns))

    @cached_property
    def function_words(self) -> frozenset[str]:
        """Those that never fill a slot."""
        return self.stop | self.articles | self.conjunctions

    @property
    def words(self) -> frozenset[str]:
        """All that the patterns spell out."""
        elements = (element for pattern in self.patterns for element in pattern.elements)
        return frozenset().union(*(element.spellings for element in elements if isinstance(element, Word)))


def read_patterns(path: PathLike) -> Patterns:
    """Raises DtError, with the line and what is wrong with it."""
    file = Location.of(path)
    if file.is_file() and file.info().size > LARGEST_FILE:
        raise DtError(f"{file} is over {LARGEST_FILE >> 20} MB, which is too large for a file of patterns.")
    group, patterns = "", []
    settings: dict[str, Any] = {}
    for number, written in read_lines(path).numbered:
        line = written.strip()
        try:
            if heading := re.fullmatch(r"\[\s*([^][]+?)\s*\]", line):
                group = heading[1].lower()
            elif setting := re.fullmatch(r"(\w\w+)(?::|\s*[:=](?!.*\b[XY]\b))\s*(.*)", line):
                _add_setting(settings, setting[1].lower(), setting[2])
            elif not line.startswith("#"):
                patterns.append(_pattern(group, line))
        except DtError as error:
            raise DtError(f"{file}, line {number}: {error}") from None
    if not patterns:
        raise DtError(f"{file} holds no patterns. Write one on each line, such as: X such as Y")
    return Patterns(file.base.partition(".")[0], tuple(patterns), **settings)


def _add_setting(settings: dict[str, Any], name: str, value: str) -> None:
    if name not in SETTINGS:
        raise DtError(f"{name!r} is no setting. Choose from {', '.join(SETTINGS)}.")
    if name in WORD_LISTS:  # a long list may take several lines
        settings[name] = settings.get(name, frozenset()) | set(lower_case(value).replace(",", " ").split())
    elif name == "endings":
        settings[name] = settings.get(name, ()) + tuple(map(_ending, value.replace(",", " ").split()))
    elif name in settings:
        raise DtError(f"{name} is set twice.")
    elif name == "width":
        if not re.fullmatch(f"[1-{WIDEST}]", value):
            raise DtError(f"width must be a number from 1 to {WIDEST}, not {value!r}.")
        settings[name] = int(value)
    elif name == "head":
        if value.lower() not in ("first", "last"):
            raise DtError(f"head must be first or last, not {value!r}.")
        settings[name] = value.lower()
    else:
        try:
            matches(strings([""]), value)
        except pa.ArrowInvalid as error:
            raise DtError(f"noun must be a regular expression. {error}") from None
        settings[name] = value or ".*"


def _ending(written: str) -> tuple[str, str]:
    if not (match := re.fullmatch(r"([^>]+?)-?>([^>]*)", lower_case(written))):
        raise DtError(f"{written!r} is no pair of endings. Write the inflected one first, without spaces: ies>y")
    return match[1], match[2]


def _pattern(group: str, line: str) -> Pattern:
    elements = tuple(map(_element, line.split()))
    slots = [element for element in elements if isinstance(element, Slot)]
    if sorted(slot.name for slot in slots) != ["X", "Y"]:
        raise DtError(f"a pattern needs one X and one Y, in capitals and between spaces, unlike {line[:60]!r}.")
    if all(slot.is_list for slot in slots):
        raise DtError("only one of X and Y can be a list.")
    words = [element for element in elements if isinstance(element, Word)]
    if all(word.optional or EDGE in word.spellings for word in words):
        raise DtError("a pattern needs a word or a punctuation mark that is not optional.")
    return Pattern(group, elements)


def _element(written: str) -> Word | Slot:
    if slot := re.fullmatch(r"([XY])(\.\.\.|…)?", written):
        return Slot(slot[1], bool(slot[2]))
    optional = len(written) > 1 and written.endswith("?") and not written.endswith("|?")
    choices = written[: len(written) - optional].split("|")
    for choice in choices:
        if not choice:
            raise DtError(f"{written!r} has an empty alternative. Write alternatives without spaces, as in and|or.")
        if choice == "#":
            raise DtError("a comment needs a line of its own.")
        if re.fullmatch(r"\W*[XY]\W*", choice):
            raise DtError(f"{written!r} is no slot. Write X or Y between spaces, or X... or Y... for a list.")
        if re.search(r"\w", choice) and re.search(r"^[,;:(\[]|[,;:)\]?*]$", choice):
            raise DtError(f"{written!r} joins a word and a punctuation mark. Put a space between them.")
    return Word(frozenset(EDGE if choice in ("START", "END") else lower_case(choice) for choice in choices), optional)
