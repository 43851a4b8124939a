"""Weighted word-link-word triples, and the files in which Distributional Memories are published."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsers_adapters.base.arrays import Bools
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import PathLike
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.checks import TOO_LONG, too_long
from parsers_adapters.corpus.inputs import Input, find_inputs
from parsers_adapters.corpus.pieces import cut, head_of, read
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.fields import NUMBER, Fields, is_empty, numbers
from parsers_adapters.readers.formats import mostly

INVERSE = "-1"  # ends the name of an inverse link
LARGEST = 1e15  # products of weights must fit in float32


@dataclass(frozen=True)
class Triples:
    first: Coded
    links: Coded
    second: Coded
    weights: NDArray[Any]

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Bools) -> "Triples":
        return Triples(self.first[rows], self.links[rows], self.second[rows], self.weights[rows])

    @staticmethod
    def concat(blocks: Sequence["Triples"]) -> "Triples":
        return Triples(
            Coded.concat([block.first for block in blocks]),
            Coded.concat([block.links for block in blocks]),
            Coded.concat([block.second for block in blocks]),
            np.concatenate([block.weights for block in blocks]),
        )

    def with_inverses(self) -> "Triples":
        """(book, obj, read) also gives (read, obj-1, book), with the same weight."""
        inverses = Triples(self.second, self.links.map(lambda link: link + INVERSE), self.first, self.weights)
        return Triples.concat([self, inverses])


def holds_triples(paths: Iterable[PathLike], encoding: str) -> bool:
    """Whether most of the first file's first lines are three words and a number."""
    try:
        settings = ReadSettings(format="text", encoding=encoding)
        lines = head_of(find_inputs(paths, settings)[0], settings).splitlines()
    except (DtError, IndexError):  # whoever reads it will name the fault
        return False
    rows = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    return mostly(r"(?:(?:[^\t]+\t){3}|(?:\S+\s+){3})\s*[-+.\d][-+.,\deE]*$", rows, 0.6)


def read_triples(inputs: Iterable[Input], settings: ReadSettings, dropped: Counter[str]) -> list[Triples]:
    """Lines of word, link, word and weight, separated by tabs or spaces."""
    pieces = (piece for input in inputs for piece in cut(input))
    return [block for piece in pieces for block in read(piece, settings, dropped, _read)]


def _read(chunk: Chunk) -> Triples:
    chunk.drop_header(rb"(?:\w+[\t ]+){3,5}(?:weight|score|p?l?mi|value|count|freq\w*)")
    fields = Fields(chunk.text)
    if any(mark in chunk.text for mark in (b" ", b"#", b'"')) or (fields.widths[fields.lines] != 4).any():
        fields = Fields(b"\n".join(map(_tidy, chunk.text.split(b"\n"))))
    whole = fields.widths[fields.lines] == 4
    chunk.reject(fields.lines[~whole], "expected a word, a link, a word and a weight, separated by tabs or spaces")
    lines = fields.lines[whole]
    first, links, second, weight_cells = (fields.column(index, lines) for index in range(4))
    weights = numbers(weight_cells)
    good = np.abs(weights) < LARGEST
    chunk.reject(lines[~good], f"the weight is not a number such as 12.5, below {LARGEST:.0e}")
    for column in (first, links, second):
        empty = is_empty(column) & good
        chunk.reject(lines[empty], "a word or the link is empty")
        good &= ~empty
        if (long := too_long(column)) is not None:
            chunk.reject(lines[long & good], f"a word or the link is {TOO_LONG}")
            good &= ~long
    triples = Triples(composed(first), composed(links), composed(second), np.where(good, weights, 0).astype(np.float32))
    return triples[triples.weights != 0]


def _tidy(line: bytes) -> bytes:
    """With single tabs between the fields, or empty for a comment. Between tabs, a word may hold spaces."""
    fields = [field.strip() for field in line.strip().split(b"\t")]
    fields = fields if len(fields) == 4 else line.split()
    if line.count(b'"') > 5:  # every word is quoted
        fields = [field.removeprefix(b'"').removesuffix(b'"') for field in fields]
    comment = line.startswith(b"#") and not (len(fields) == 4 and re.fullmatch(NUMBER.encode(), fields[3]))
    return b"" if comment else b"\t".join(fields)
