"""A stored vector space: a row of numbers for each term, compared by cosine."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa

from dt.models.answers import Neighbor
from dt.models.base import Model
from dt.models.sparse import SparseVectors
from dt.models.stored import Stored, noticing_replacement
from dt.models.vectors import Vectors
from dt.store.manifest import Manifest, table_files
from dt.store.opening import open_manifest
from dt.store.tables import naming_damage, open_part
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location, PathLike

KIND, FORMAT_VERSION = "space", 1


class Space(Stored, Model):
    """Where terms have tags, a bare word has the best cosine among its tags, and the neighbors of its commonest.

    >>> space = dt.build_bow("corpus.txt", "space", term="form")
    >>> len(Space.open("space").similar("file", n=3))
    3
    """

    def __init__(self, folder: Location, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.settings = manifest["settings"]
        vocabulary = self.table("terms")
        terms, counts = (vocabulary[name].to_pylist() for name in ("term", "frequency"))
        frequencies = dict(zip(terms, counts, strict=True)) if any(counts) else {}
        [file] = table_files(folder, manifest, "vectors")
        with noticing_replacement(folder, [file]), naming_damage(file):
            # A local file is mapped, so that a pair's score reads two rows.
            self._content = (pa.memory_map(file.path) if file.is_local else file.open()).read_buffer()
            rows = pa.ipc.open_file(self._content).get_batch(0)
            rows.validate()
        if len(rows) != len(terms):
            raise self._damaged()
        self.vectors: Vectors | None = None  # only a space after the SVD has dense vectors
        described: Manifest = {"kind": "vectors", "settings": self.settings}
        if "vector" in rows.schema.names:
            matrix = rows["vector"].values.to_numpy().reshape(len(terms), -1)
            self._check_content()
            if "checksums" not in manifest and _has_zeroed_bytes(matrix):
                raise self._damaged()
            self._model = self.vectors = Vectors(terms, matrix, frequencies, described)
        else:
            self._model = SparseVectors(terms, rows, manifest["dimensions"], frequencies, described)
            self._model.check_content = self._check_content
        # A word seen once has one or two features, and would be near every term that weighs those highly.
        self._model.candidates = self.settings.get("candidates")

    @classmethod
    def open(cls, path: PathLike | Location) -> Self:
        folder = Location.of(path)
        return cls(folder, open_manifest(folder, KIND, FORMAT_VERSION))

    @property
    def matrix(self) -> Any:
        """A row for each of `terms()`: a NumPy array or, without the SVD, a SciPy one with `table("features")`."""
        return self._model.cells if isinstance(self._model, SparseVectors) else self._model.matrix

    def table(self, name: str) -> Any:
        """`terms` describes the rows and, in a sparse space, `features` the columns."""
        files = table_files(self.folder, self.manifest, name)
        if not files:
            raise DtError(f"{self.folder} has no table of {name}.")
        with noticing_replacement(self.folder, files), naming_damage(files[0]), open_part(files[0]) as part:
            return part.read()

    def check(self) -> None:
        if isinstance(self._model, SparseVectors):
            self.table("features")
            self._model.cells.check_format(full_check=False)

    def frequencies(self) -> Mapping[str, int]:
        """Empty for a space that was loaded from a tensor or translated."""
        return self._model.frequencies()

    def terms(self) -> Sequence[str]:
        """The most frequent first or, without frequencies, those with the most features."""
        return self._model.terms()

    def _knows(self, term: str) -> bool:
        return self._model._knows(term)

    def _with_tags(self, word: str) -> list[str]:
        return self._model._with_tags(word)

    def _score(self, a: str, b: str) -> float | None:
        return self._model._score(a, b)

    def _nearest(
        self, terms: Collection[str], n: int, pos: str | None, only: Collection[str] | None
    ) -> dict[str, list[Neighbor]]:
        found = self._model._nearest(terms, n, pos, only)
        restricted = not n or pos is not None or only is not None
        return {term: neighbors for term, neighbors in found.items() if neighbors or restricted}

    def _reason(self, word: str) -> str:
        if word in self:
            return "shares no feature with another term"
        least = self.settings.get("min_frequency", 1)
        limit = f", which has only terms with a frequency of at least {least}" if least > 1 else ""
        return self._spellings.seen_otherwise(word) or f"is not in the space{limit}"

    def _check_content(self) -> None:
        for expected in self.manifest.get("checksums", {}).values():
            if checksum(self._content) != expected:
                raise self._damaged()

    def _damaged(self) -> DtError:
        return DtError(f"{self.folder} is damaged: its vectors are not those that were written.")


def checksum(content: Any) -> str:
    return f"{zlib.crc32(content):08x}"


def _has_zeroed_bytes(matrix: Any) -> bool:
    """For spaces of version 0.1, which have no checksum. An SVD hardly ever leaves zeros in a well-filled row."""
    filled = np.count_nonzero(matrix, axis=1)
    full = filled.max(initial=0)
    partial = np.count_nonzero((filled > full / 8) & (filled < full - 1))
    return bool(0 < partial < np.count_nonzero(filled == full) / 10)
