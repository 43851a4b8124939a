"""Dense vectors compared by cosine, and word2vec's text and binary formats."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dt.thesaurus import Neighbor, UnknownTerm
from parsers_adapters.errors import DtError
from parsers_adapters.storage import Location, PathLike

Matrix = NDArray[np.float32]

HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t]*(?:\r?\n|\r)")
SPACE = re.compile(r"[ \t]+")  # a term may hold other white space
HEAD_BYTES = 1 << 20
BLOCK_CELLS = 1 << 24  # cosines computed at once


class Vectors:
    """Row i of `matrix` belongs to term i. Of equally near neighbors, the earlier term comes first."""

    def __init__(
        self,
        terms: Sequence[str],
        matrix: NDArray[Any],
        frequencies: Mapping[str, int] | None = None,
        manifest: Mapping[str, Any] | None = None,
    ) -> None:
        self.matrix: Matrix = np.asarray(matrix, np.float32)
        self.manifest = manifest or {"kind": "vectors", "terms": len(terms), "dimensions": self.matrix.shape[1]}
        self.candidates: int | None = None  # if set, neighbors are sought among that many first terms only
        self._terms, self._frequencies = list(terms), frequencies or {}
        self._rows = {term: row for row, term in enumerate(terms)}
        lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))
        self._scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)

    @staticmethod
    def open(path: PathLike | Location) -> "Vectors":
        """Read word2vec's text or binary format, or GloVe's, which has no header. A repeated term counts once."""
        location = Location.of(path)
        try:
            terms, matrix = _read(location)
        except (OSError, ValueError) as error:
            raise DtError(f"{location} is no model folder, and no file of word2vec vectors either: {error}") from None
        if len(set(terms)) < len(terms):
            rows = sorted({term: row for row, term in reversed(list(enumerate(terms)))}.values())
            terms, matrix = [terms[row] for row in rows], matrix[rows]
        return Vectors(terms, matrix)

    def write(self, path: PathLike | Location, *, binary: bool = False, overwrite: bool = False) -> None:
        """Write word2vec's format, which has no room for white space in a term: it becomes `_`."""
        location = Location.of(path)
        if location.exists() and not (overwrite and location.is_file()):
            raise DtError(f"{location} exists. Choose another name, or pass --overwrite to replace a file.")
        numbers = " ".join(["%.9g"] * self.matrix.shape[1])
        rows = (
            re.sub(r"[ \t\r\n]", "_", term).encode()
            + b" "
            + (row.astype("<f4").tobytes() if binary else (numbers % tuple(row.tolist())).encode())
            for term, row in zip(self._terms, self.matrix, strict=True)
        )
        with location.replacing() as stream:
            for line in chain([b"%d %d" % self.matrix.shape], rows):
                stream.write(line + b"\n")

    def similarity(self, a: str, b: str) -> float | None:
        if a not in self._rows or b not in self._rows:
            return None
        i, j = self._rows[a], self._rows[b]
        return float(self.matrix[i] @ self.matrix[j] * (self._scales[i] * self._scales[j])) or None

    def similar(self, term: str, n: int = 10) -> list[Neighbor]:
        if term not in self:
            raise UnknownTerm(term, "is not in the model", [])
        return self.similar_many([term], n)[term]

    def similar_many(self, terms: Iterable[str], n: int = 10) -> dict[str, list[Neighbor]]:
        rows = [self._rows[term] for term in dict.fromkeys(terms) if term in self._rows]
        others, step = slice(self.candidates), max(1, BLOCK_CELLS // max(1, len(self._terms)))
        found: dict[str, list[Neighbor]] = {}
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            cosines = (self.matrix[block] * self._scales[block, None]) @ self.matrix[others].T
            cosines *= self._scales[others]
            found |= {self._terms[row]: self._best(row, scores, n) for row, scores in zip(block, cosines, strict=True)}
        return found

    def _best(self, row: int, scores: Matrix, n: int) -> list[Neighbor]:
        scores[row : row + 1] = 0
        scores[scores == 0] = -np.inf  # not covered
        least = np.partition(scores, -n)[-n] if 0 < n < len(scores) else -np.inf
        near = np.flatnonzero((scores >= least) & (scores > -np.inf))
        near = near[np.argsort(-scores[near], kind="stable")[:n]]
        return [Neighbor(self._terms[other], float(scores[other])) for other in near]

    def frequency(self, term: str) -> int:
        return self._frequencies.get(term, 0)

    def frequencies(self) -> Mapping[str, int]:
        return self._frequencies

    def terms(self) -> Sequence[str]:
        return self._terms

    def __contains__(self, term: str) -> bool:
        return term in self._rows


def _read(location: Location) -> tuple[list[str], Matrix]:
    with location.stream() as stream:
        head = stream.read(HEAD_BYTES)
    header = HEADER.match(head)
    if header and not _is_text(head[header.end() :], int(header[2])):
        terms, matrix = _read_binary(location.read(), header.end(), int(header[1]), int(header[2]))
    else:
        with io.TextIOWrapper(location.stream(), "utf-8-sig") as file:
            terms, matrix = _read_text(file, int(header[2]) if header else None)
    if header and len(terms) != int(header[1]):
        raise ValueError(f"its header announces {int(header[1])} terms, but it holds {len(terms)}.")
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise ValueError(f"the vector of {terms[int(finite.argmin())]!r} is not finite.")
    return terms, matrix


def _is_text(rows: bytes, dimensions: int) -> bool:
    """A binary row takes four bytes for each number, and those do not spell that many numbers."""
    fields = re.split(rb"[\r\n]", rows.lstrip(), maxsplit=1)[0].split()
    return len(fields) > dimensions and all(re.fullmatch(rb"[-+.\w]+", field) for field in fields[-dimensions:])


def _read_binary(data: bytes, at: int, count: int, dimensions: int) -> tuple[list[str], Matrix]:
    if not 0 < 4 * count * dimensions <= len(data):
        raise ValueError(f"it is cut short, or its header ({count} terms, {dimensions} dimensions) is wrong.")
    terms: list[str] = []
    matrix = np.empty((count, dimensions), np.float32)
    for row in matrix:
        end = data.find(b" ", at)
        if end < 0 or end + 1 + row.nbytes > len(data):
            raise ValueError(f"it is cut short after {len(terms)} of {count} terms.")
        terms.append(data[at:end].lstrip(b"\n").decode())
        row[:] = np.frombuffer(data, "<f4", dimensions, end + 1)
        at = end + 1 + row.nbytes
    if data[at:].strip():
        raise ValueError(f"it goes on after the {count} terms that its header announces.")
    return terms, matrix


def _read_text(file: Iterable[str], dimensions: int | None) -> tuple[list[str], Matrix]:
    lines = ((number, line.strip(" \t\n")) for number, line in enumerate(file, 1) if line.strip())
    if dimensions:
        next(lines)
    first = next(lines, (1, ""))
    width = dimensions or len(SPACE.split(first[1])) - 1
    terms: list[str] = []

    def numbers() -> Iterator[str]:
        for number, line in chain([first], lines):
            term, _, rest = line.partition(" ")
            if "\t" in line or "  " in line or rest.count(" ") != width - 1 or not rest:
                fields = SPACE.split(line)
                term, rest = " ".join(fields[:-width]), " ".join(fields[-width:])
                if not term or re.search(r" -?\d\.\d+$", term):
                    raise ValueError(f"line {number} is not a term followed by {width or 'its'} numbers.")
            terms.append(term)
            yield rest

    return terms, np.loadtxt(numbers(), np.float32, comments=None, ndmin=2)
