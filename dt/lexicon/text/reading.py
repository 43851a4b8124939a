"""Finding a model's sentences: by term through the index, by number, or part by part for a pass over all."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from dt.lexicon.text.rows import SCHEMA, Passage
from dt.lexicon.text.tokens import Tokens
from dt.models.stored import noticing_replacement
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from parsers_adapters.base.arrays import Ints, offsets_of
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Strings

TEXT_TABLES = ("sentences", "index", "common")
GROUP_ROWS = 256  # sentences in a row group, all of which a look-up has to unpack
OPEN_FILES = 128
READERS = 3  # threads


@dataclass(frozen=True)
class TextPart:
    """A run of the sentences. It is small enough to send to a task, which then reads it."""

    folder: Location  # the model's
    files: Sequence[Location]
    first: int  # its first sentence's number
    lower: bool

    def rows(self) -> Any:
        return _batch(list(self._scan(SCHEMA.names))).cast(SCHEMA)

    def inputs(self) -> set[str]:
        """The names of the files that its sentences came from."""
        names: set[str] = set()
        for rows in self._scan(["input"]):
            names.update(rows["input"].combine_chunks().dictionary.to_pylist())
        return names

    def read(self) -> Passage:
        rows = self.rows()
        return Passage.decode(self.first + np.arange(len(rows)), rows, self.lower)

    def tokens(self) -> Tokens:
        return self.read().lines()

    def _scan(self, columns: list[str]) -> Iterator[Any]:
        for file in self.files:
            with _reading(self.folder, file), tables.open_part(file, ["input"]) as part:
                rows = part.read(columns, use_threads=False)
            yield rows


class Text:
    """The sentences stand in the order of their lines' hashes.

    So their numbers depend on the text alone, not on engine or partitions, and any first few are a random sample.
    """

    def __init__(self, model: Thesaurus) -> None:
        self._files, self._common = model.table("sentences").files, model.table("common").files
        self._folder = model.folder
        self._starts = offsets_of(np.array(model.manifest["text_parts"]))
        self._index, self._lower = model.table("index"), model.settings["term"] == "lower"
        self._open, self._lock = lru_cache(OPEN_FILES)(tables.open_part), Lock()

    def __len__(self) -> int:
        return int(self._starts[-1])

    def parts(self, files: int = 1) -> list[TextPart]:
        """The whole text, in parts of so many files. A file has about `storing.FILE_TOKENS` tokens."""
        firsts = range(0, len(self._files), files)
        return [
            TextPart(self._folder, self._files[at : at + files], int(self._starts[at]), self._lower) for at in firsts
        ]

    def dealt(self, cores: int, files: int) -> list[list[TextPart]]:
        """The whole text, as each task's parts: about so many files, or fewer if a core would stay idle."""
        return deal(self.parts(), cores, files)

    def search(self, terms: Sequence[str]) -> Iterator[Ints]:
        """The numbers of the sentences that hold all these terms, ascending, in blocks that are read when asked for."""
        postings = [(rows["sentence"].to_numpy() for rows in self._index.blocks(term)) for term in terms]
        return reduce(_in_both, postings[1:], iter(postings[0]))

    def containing(self, terms: Sequence[str], limit: int) -> Ints:
        """The first `limit` sentences that hold all these terms."""
        found = np.empty(0, np.int32)
        for block in self.search(terms):
            if len(found := np.append(found, block)) >= limit:
                break
        return found[:limit]

    def read(self, ids: Ints) -> Passage:
        """These sentences, each once, in ascending order."""
        ids = np.unique(ids)
        files = np.searchsorted(self._starts, ids, "right") - 1
        # A rare word has a sentence in each of many files, and Arrow reads those side by side.
        with self._lock, ThreadPoolExecutor(READERS) as pool:
            found = list(pool.map(lambda file: self._rows(file, ids[files == file]), np.unique(files)))
        return Passage.decode(ids, _batch(found), self._lower)

    def _rows(self, file: int, ids: Ints) -> Any:
        groups, places = np.divmod(ids - self._starts[file], GROUP_ROWS)
        wanted, ranks = np.unique(groups, return_inverse=True)
        with _reading(self._folder, self._files[file]):
            rows = self._open(self._files[file], ("input",)).read_row_groups(wanted.tolist(), SCHEMA.names, False)
        return rows.take(ranks * GROUP_ROWS + places)

    @cached_property
    def common(self) -> Strings:
        """The terms that stand in most sentences, the commonest first."""
        with _reading(self._folder, self._common[0]), tables.open_part(self._common[0]) as part:
            return part.read(["term"], use_threads=False)["term"].combine_chunks().cast(tables.TEXT)


def deal(parts: Sequence[TextPart], cores: int, per_task: int) -> list[list[TextPart]]:
    """Parts go to the tasks in turn, since the first ones are more work where a step takes a sample."""
    tasks = max(min(cores, len(parts)), len(parts) // per_task)
    return [list(parts[task::tasks]) for task in range(tasks)]


def has_text(model: object) -> bool:
    return isinstance(model, Thesaurus) and "text_parts" in model.manifest


def open_text(model: object) -> Text:
    """A thesaurus's text. Raises DtError if the model holds none."""
    if not (isinstance(model, Thesaurus) and has_text(model)):
        name = getattr(model, "folder", "The model")
        raise DtError(f"{name} holds no text. Build a thesaurus with --full, or with --keep-text.")
    if model not in _opened:
        _opened[model] = Text(model)
    return _opened[model]


_opened: WeakKeyDictionary[Thesaurus, Text] = WeakKeyDictionary()  # a text keeps its files open as long as its model


@contextmanager
def _reading(folder: Location, file: Location) -> Iterator[None]:
    with noticing_replacement(folder, [file]), tables.naming_damage(file):
        yield


def _batch(parts: list[Any]) -> Any:
    table = pa.concat_tables(parts) if parts else SCHEMA.empty_table()
    return pa.record_batch([column.combine_chunks() for column in table.columns], SCHEMA.names)


def _in_both(first: Iterator[Ints], second: Iterator[Ints]) -> Iterator[Ints]:
    """Both come as ascending blocks, none of them empty."""
    these, those = next(first, None), next(second, None)
    while these is not None and those is not None:
        if len(both := np.intersect1d(these, those, assume_unique=True)):
            yield both
        if these[-1] < those[-1]:
            these = next(first, None)
        else:
            those = next(second, None)
