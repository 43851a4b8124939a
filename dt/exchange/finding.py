"""Which of JoBimText's tables a file holds. They have no headers, so their content has to tell."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from dt.exchange.layout import FORMAT_VERSION, KIND, SOURCE_COUNTS, TABLES, Dialect
from dt.exchange.members import SCORED
from dt.exchange.reading import HEADER
from dt.store.manifest import MANIFEST, Manifest
from dt.store.opening import open_manifest
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.corpus.inputs import Input, find_inputs
from parsers_adapters.corpus.pieces import head_of
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers.fields import NUMBER

SAMPLE_ROWS = 1000
PART = re.compile(r"(?<![^/])part-[^/]*$|-\d{1,2}(?=\.[a-z.]+$)")  # part-r-00003.gz, or deps-W-3.csv
FEATURE = re.compile(r"@|#\S*#")  # has a hole, or is word#TAG#relation
TAGGED = re.compile(r".#[^\s#a-z]+$")
WHOLE = re.compile(r"^\d+(\.00?|\.\d+[eE]\+\d+)?$")  # also as spreadsheets write them
Row = list[str]


@dataclass(frozen=True)
class Found:
    inputs: list[Input]  # each with its table as its `source`
    dialect: Dialect
    tagged: bool
    exported: Manifest | None = None  # if `dt export` wrote the tables, the manifest of their model


def find_tables(
    paths: Sequence[PathLike], named: Mapping[str, Sequence[PathLike]], source: str, reading: ReadSettings
) -> Found:
    """`named` has the paths whose table the user has stated."""
    exports = [folder for folder in map(Location.of, paths) if (folder / MANIFEST).is_file()]
    if exports:
        if len(paths) > 1 or any(named.values()):
            raise DtError(f"{exports[0]} is a whole export, so import it on its own, or name the folders in it.")
        return _find_export(exports[0], reading)

    found = {table: files for table, given in named.items() if (files := _files(given, reading))}
    stated = {input.location for files in found.values() for input in files}
    groups = defaultdict(list)
    for input in _files(paths, reading):
        if input.location not in stated:
            groups[PART.sub("", input.name)].append(input)
    for name, files in groups.items():
        table = _recognise(name, _sample(files, reading))
        if table is None:
            raise DtError(
                f"Cannot tell which table {files[0].name} is. Its columns must be separated by tabs. "
                f"Name it with one of {', '.join(map(_flag, TABLES))}."
            )
        if table in found:
            raise DtError(
                f"{found[table][0].name} and {files[0].name} both look like {table.replace('_', ' ')}. Import one of "
                f"them or, if they are parts of one table, name each with {_flag(table)}."
            )
        found[table] = files
    if not found:
        raise DtError("The input is empty: there are no rows in it.")
    if "holing" in found and "counts" in found:
        raise DtError("Holing output and its counts would count each pair twice. Import one of them.")

    terms = (row[0] for table, files in found.items() if table != "feature_counts" for row in _sample(files, reading))
    return Found(_labelled(found), _dialect(found, source, reading), _mostly(TAGGED, terms))


def _dialect(found: Mapping[str, list[Input]], source: str, reading: ReadSettings) -> Dialect:
    members = [row[2] for row in _sample(found.get("senses", []), reading) if len(row) > 2]
    # JoSimText parts a sense's members by two spaces, and JoBimText by a comma.
    marks = Counter(mark for listed in members for mark in re.findall(", |  ", listed))
    separator = max(marks, key=marks.__getitem__, default=",")
    weighted = _mostly(SCORED, (member for listed in members for member in listed.split(separator)))
    return Dialect((source,), separator, weighted, shared_features="features" not in found)


def _find_export(folder: Location, reading: ReadSettings) -> Found:
    manifest = open_manifest(folder, KIND, FORMAT_VERSION)
    model = manifest["model"]
    paths = defaultdict(list)
    for name in manifest["files"]:
        paths[name.partition("/")[0]].append(folder / name)
    # These were only derived for JoBimText's sake.
    if SOURCE_COUNTS in paths:
        del paths["term_counts"]
    if "feature_counts" not in model["rows"]:
        paths.pop("feature_counts", None)
    found = {table: _files(files, reading) for table, files in paths.items()}
    return Found(_labelled(found), Dialect(tuple(model["sources"]), escaped=True), model["settings"]["pos"], model)


def _files(paths: Iterable[PathLike | Location], reading: ReadSettings) -> list[Input]:
    return [input for input in find_inputs(paths, reading) if input.size]


def _labelled(found: Mapping[str, list[Input]]) -> list[Input]:
    return [replace(input, source=table) for table, files in found.items() for input in files]


def _flag(table: str) -> str:
    return "--" + table.replace("_", "-")


def _sample(files: Sequence[Input], reading: ReadSettings) -> list[Row]:
    """The table's first rows. Bad bytes are reported later, with their line."""
    rows: list[Row] = []
    for input in files:
        lines = [line for line in re.split(r"[\r\n]", head_of(input, reading)) if line.strip()]
        if lines and re.fullmatch(HEADER, lines[0].strip().encode(), re.IGNORECASE):
            del lines[0]
        rows += [[cell.strip(" ") for cell in line.rstrip("\t ").split("\t")] for line in lines]
        if len(rows) >= SAMPLE_ROWS:
            break
    return rows


def _mostly(pattern: str | re.Pattern[str], cells: Iterable[str]) -> bool:
    """Whether four in five cells contain the pattern."""
    hits = [bool(re.search(pattern, cell)) for cell in cells]
    return any(hits) and sum(hits) >= 0.8 * len(hits)


def _recognise(name: str, rows: list[Row]) -> str | None:
    widths = sorted(map(len, rows))
    width = widths[len(widths) // 2] if rows else 0
    if not 2 <= width <= 5:
        return None
    first, second, *rest = zip(*(row[:width] for row in rows if len(row) >= width), strict=True)
    base = name.rstrip("/").rpartition("/")[2]
    numbered, featured = _mostly(WHOLE, second), _mostly(FEATURE, second)

    if width == 2 and numbered:
        if hint := re.findall(r"(?i:(feature|word|term)[_-]?count)|[_-]([FW])(?:[_.-]|$)", base):
            return "feature_counts" if "".join(hint[-1]).lower().startswith("f") else "term_counts"
        return "feature_counts" if _mostly(FEATURE, first) else "term_counts"
    if width in (2, 5):
        return "holing" if featured or (width == 5 and _mostly(r"^\d+(:\d+)?$", rest[-1])) else None
    if not _mostly(
        f"^{NUMBER}$", (cell.replace(",", "") for cell in rest[0])
    ):  # a decimal comma is refused by the reader
        return "senses" if numbered else None
    if featured and not _mostly(FEATURE, first):
        return "counts" if width == 3 and _mostly(WHOLE, rest[0]) else "features"
    # Only in similarities do the two columns draw on one vocabulary, if only as a term is its own first neighbor.
    return "similarities" if 2 * len(set(first) & set(second)) >= len(set(first)) else None
