"""Reading benchmarks of rated word pairs and of synonym questions, in the layouts that they are passed around in."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import PathLike
from parsers_adapters.corpus.tables import MAX_PREAMBLE, NUMBER, Table, count_words, heading, read_lines
from parsers_adapters.terms import FOREIGN_TAG, PARTS_OF_SPEECH, part_of_speech, split_part, with_tag

log = logging.getLogger("dt")
T = TypeVar("T")

SEPARATORS = "\t;:,| "
WORD_HEADING = re.compile(r"[# ]*(word|wort|term|lemma|w)[ _.-]?[12ab]", re.IGNORECASE)
SCORE_HEADING = re.compile(r"sim|score|mean|average|avg|rating|value|gold|human|related|wert", re.IGNORECASE)
NOT_SCORE_HEADING = re.compile(r"\bsd|std|dev|var|assoc|\bid\b", re.IGNORECASE)


class Pair(NamedTuple):
    a: str
    b: str
    rating: float


class Question(NamedTuple):
    target: str
    candidates: tuple[str, ...]
    answer: int  # counted from 0


@checked
def read_pairs(path: PathLike, score_column: str | None = None) -> list[Pair]:
    """`score_column` is a heading, or a number from 1. By default, the column so headed or else the first."""
    table = _Benchmark.read(path, least_words=2, expected="two words and a rating")
    named = [column for column, cell in enumerate(table.header) if WORD_HEADING.fullmatch(cell)]
    a, b = (named if len(named) == 2 else table.item_words)[:2]
    score = _score_column(table, b, score_column)

    if table.separator == "," and _has_decimal_commas(table, score):
        raise DtError(f"{table.name}: the ratings seem to have a decimal comma. Separate the columns with tabs or ;.")

    def pair(fields: list[str]) -> Pair | None:
        if len(fields) <= max(b, score) or not (fields[a] and fields[b] and NUMBER.fullmatch(fields[score])):
            return None
        return Pair(fields[a], fields[b], _number(fields[score]))

    pairs = table.items(pair)
    spell = _tag_speller([word for pair in pairs for word in pair[:2]])
    return [Pair(spell(a), spell(b), rating) for a, b, rating in pairs]


def _has_decimal_commas(table: "_Benchmark", score: int) -> bool:
    """Whole ratings, of which only some are followed by more digits."""
    tails = [fields[score:] for _, fields in table.rows if fields[score:] and NUMBER.fullmatch(fields[score])]
    return set(map(len, tails)) == {1, 2} and all(cell.isdecimal() for tail in tails for cell in tail)


def _score_column(table: "_Benchmark", after: int, wanted: str | None) -> int:
    if wanted is not None:
        columns = {heading(cell): column for column, cell in enumerate(table.header)}
        column = int(wanted) - 1 if wanted.isdecimal() else columns.get(heading(wanted), -1)
        if column not in table.numbers:
            raise DtError(f"{table.name} has no column {wanted!r} of numbers.")
        return column
    headed = [
        column
        for column, cell in enumerate(table.header)
        if column in table.numbers and SCORE_HEADING.search(cell) and not NOT_SCORE_HEADING.search(cell)
    ]
    if not table.numbers:
        raise DtError(f"{table.name}: no column of ratings.")
    following = [column for column in table.numbers if column > after]
    column = (headed or following or table.numbers[-1:])[0]
    if len(following) > 1:
        log.info("%s: taking column %d for the ratings; --score-column picks another.", table.name, column + 1)
    return column


def read_questions(path: PathLike) -> list[Question]:
    """A target, its candidates, and the answer: a number from 1 (from 0, if one is 0), a letter, or the candidate."""
    table = _Benchmark.read(path, least_words=3, expected="a target, its candidates and the answer")
    target, *columns = table.item_words
    answer = next((column for column in table.numbers if column > target), columns[-1])
    before = [column for column in columns if column < answer]
    columns = before if len(before) > 1 else [column for column in columns if column > answer]
    start = 0 if any(fields[answer : answer + 1] == ["0"] for _, fields in table.rows) else 1

    def question(fields: list[str]) -> Question | None:
        if len(columns) < 2 or len(fields) <= max(answer, *columns):
            return None
        candidates, given = tuple(fields[column] for column in columns), fields[answer].lower()
        if answer in table.numbers:
            given = f"{_number(given):g}" if NUMBER.fullmatch(given) else given
            keys = {str(place + start): place for place in range(len(columns))}
        else:
            keys = {chr(ord("a") + place): place for place in range(len(columns))}
            keys |= {candidate.lower(): place for place, candidate in enumerate(candidates)}
        return Question(fields[target], candidates, keys[given]) if given in keys and all(candidates) else None

    questions = table.items(question)
    spell = _tag_speller([question.target for question in questions])
    return [Question(spell(target), tuple(map(spell, candidates)), answer) for target, candidates, answer in questions]


def _tag_speller(words: Sequence[str]) -> Callable[[str], str]:
    """`sun-n` becomes `sun#NOUN`, in a file whose words mostly have such suffixes."""
    if 2 * sum(map(bool, map(FOREIGN_TAG.fullmatch, words))) < len(words):
        return lambda word: word
    return lambda word: with_tag(*split_part(word, FOREIGN_TAG))


@dataclass(frozen=True)
class _Benchmark(Table):
    """A table with an item in each row."""

    least_words: int = 2
    expected: str = ""  # what an item is, for messages

    @classmethod
    def read(cls, path: PathLike, least_words: int, expected: str) -> "_Benchmark":
        lines = read_lines(path)

        def fitness(separator: str) -> float:
            items = lines.count(separator, lambda cells: len(cells) > least_words <= count_words(cells))
            return items * (0.6 if separator == " " else 1)  # phrases hold spaces, so those come last

        table = cls.of(lines, lines.declared or max(SEPARATORS, key=fitness))
        if len(table.words) < least_words:
            raise DtError(f"{lines.name}: expected {expected} on each line, separated by tabs, commas or the like.")
        return replace(table, least_words=least_words, expected=expected)

    @cached_property
    def item_words(self) -> list[int]:
        """The columns of text, without those of tags. The last is left alone, as it may hold answers such as `a`."""
        tags = [at for at, cells in enumerate(self.columns[:-1]) if all(map(_is_tag, cells))]
        others = [at for at in self.words if at not in tags]
        return others if len(others) >= self.least_words else self.words

    @cached_property
    def header(self) -> list[str]:
        """Of several rows with names above the numbers, the others are titles."""

        def likeness(cells: list[str]) -> tuple[bool, bool]:
            return any(map(WORD_HEADING.fullmatch, cells)), len(cells) == len(self.columns)

        return max((row.cells for row in self.top if self.has_names(row.cells)), key=likeness, default=[])

    def items(self, parse: Callable[[list[str]], T | None]) -> list[T]:
        """Every row's item. Only a title, or the header below it, may fail to be one."""
        items: list[T] = []
        skipped: list[list[str]] = []
        for number, fields in self.rows:
            if (item := parse(fields)) is not None:
                items.append(item)
            elif fields in skipped or not "".join(fields).strip(",;:"):  # files were joined, or an empty row
                continue
            elif items or len(skipped) == MAX_PREAMBLE or self.header in skipped or self._is_broken_item(fields):
                raise DtError(f"{self.name}, line {number}: expected {self.expected}, but found {fields}.")
            else:
                skipped.append(fields)
        if not items:
            raise DtError(f"{self.name}: expected {self.expected} on each line.")
        for fields in skipped:
            log.info("%s: taking %r for a title or header.", self.name, " ".join(fields))
        return items

    def _is_broken_item(self, fields: list[str]) -> bool:
        """A title is shorter than an item, unless spaces separate."""
        least = self.numbers[-1] if self.numbers and self.separator == " " else self.item_words[1]
        return bool(self.numbers) and len(fields) > least and not self.has_names(fields)


def _is_tag(cell: str) -> bool:
    return not cell or cell.lower() in ("adjective", "adverb") or part_of_speech(cell) in PARTS_OF_SPEECH


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("−", "-"))
