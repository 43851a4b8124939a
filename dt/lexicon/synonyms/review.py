"""The review table: the pairs as a CSV file, with a `keep` column for a person's decisions.

`keep` is `yes` or `no` once someone has decided, and `auto` where we suggest the pair. An export takes `yes` and
`auto`. A row is known by its two words, in any order and letter case, so the table outlives any model.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from dt.lexicon.synonyms.pairs import INFLECTION, OPPOSITE, Pair
from dt.lexicon.synonyms.vocabulary import key_of
from dt.store.outputs import naming_faults
from dt.store.sheets import to_csv
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.corpus.tables import NUMBER, Record, read_records

REQUIRED = ("keep", "term", "other")
EVIDENCE = ("reason", "caution", "term_frequency", "other_frequency", "contexts", "patterns", "example")
COLUMNS = (*REQUIRED, "kind", "confidence", *EVIDENCE)
YES, NO, AUTO, OPEN = "yes", "no", "auto", ""
ANSWERS = {
    **dict.fromkeys(["yes", "y", "x", "1", "true", "ok", "keep", "ja", "j", "wahr", "✓", "✔"], YES),
    **dict.fromkeys(["no", "n", "0", "false", "-", "drop", "nein", "falsch"], NO),
    AUTO: AUTO,
    OPEN: OPEN,
    "?": OPEN,
}
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
MONTHS = "jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez"
FRAGILE = re.compile(rf"[\W\d_]|(true|false|wahr|falsch)$|({MONTHS})[a-z]*\W*\d", re.IGNORECASE)
HEADER = re.compile(rb"(?im)^(?=.*\bkeep\b)(?=.*\bterm\b)(?=.*\bother\b).*[,;\t|]")

Key = frozenset[str]
Decision = tuple[str, str, bool | None]  # two words, and whether to keep them


class ReviewRow(NamedTuple):
    term: str
    other: str
    keep: str  # yes, no, auto or empty
    cells: dict[str, str]  # of the further columns, the user's own included

    @property
    def key(self) -> Key:
        return pair_key(self.term, self.other)

    @property
    def is_decided(self) -> bool:
        return self.keep in (YES, NO)

    @property
    def is_kept(self) -> bool:
        return self.keep in (YES, AUTO)

    @property
    def confidence(self) -> float:
        """0 for a row that someone added."""
        cell = self.cells.get("confidence", "")
        return float(cell.replace(",", ".").replace("−", "-")) if NUMBER.fullmatch(cell) else 0.0


def pair_key(term: str, other: str) -> Key:
    return frozenset(" ".join(key_of(word).split()) for word in (term, other))


def is_review(file: Location) -> bool:
    """Whether the file starts as a review table does, even if it then cannot be read."""
    if not file.is_file():
        return False
    with file.stream() as stream:
        return bool(HEADER.search(bytes(stream.read(4096)).replace(b"\0", b"").replace(b"\r", b"\n")))


def read_review(path: PathLike) -> list[ReviewRow]:
    """Each pair once, in the order of the file. Raises DtError, with the line, for what is unclear."""
    rows: dict[Key, ReviewRow] = {}
    for record in read_records(path, REQUIRED):
        row = _row(f"{Location.of(path)}, line {record.line}", record)
        earlier = rows.setdefault(row.key, row)
        if earlier.is_decided and row.is_decided and earlier.keep != row.keep:
            raise DtError(f"{Location.of(path)}, line {record.line}: {row.term} / {row.other} has both yes and no.")
        if row.is_decided and not earlier.is_decided:
            rows[row.key] = row
    return list(rows.values())


def write_review(path: PathLike, pairs: Iterable[Pair], *, suggest_anew: bool = False) -> list[ReviewRow]:
    """Write the table, or bring it up to date. Rows with a decision or a note stay, even if their pair is gone.

    A `keep` cell that is empty stays so, as someone may have cleared it, unless `suggest_anew` is set.
    """
    with _editing(path) as rows:
        old = dict(rows)
        rows.clear()
        for pair in sorted(pairs, key=lambda pair: (not pair.is_safe(), pair.kind in (INFLECTION, OPPOSITE))):
            row = suggestion(pair)
            if before := old.pop(row.key, None):
                stays = before.is_decided or (before.keep == OPEN and not suggest_anew)
                row = row._replace(keep=before.keep if stays else row.keep, cells=before.cells | row.cells)
            rows.setdefault(row.key, row)
        for key, row in old.items():
            if row.is_decided or any(cell for name, cell in row.cells.items() if name not in COLUMNS):
                rows[key] = row if row.is_decided else row._replace(keep=OPEN)
    return list(rows.values())


@checked
def record_decision(path: PathLike, term: str, other: str, keep: bool | None) -> ReviewRow:
    """Say yes or no to one pair, or with None leave it open. The table and the row are added if they are missing."""
    return record_decisions(path, [(term, other, keep)])[0]


def record_decisions(path: PathLike, decisions: Sequence[Decision]) -> list[ReviewRow]:
    """`record_decision` for each, with one rewrite of the table."""
    for term, other, _ in decisions:
        if len(key := pair_key(term, other)) < 2 or "" in key:
            raise DtError(f"A pair needs two different words, not {term!r} and {other!r}.")
    with _editing(path) as rows:
        for term, other, keep in decisions:
            row = rows.get(pair_key(term, other), ReviewRow(" ".join(term.split()), " ".join(other.split()), OPEN, {}))
            rows[row.key] = row._replace(keep=OPEN if keep is None else YES if keep else NO)
    return [rows[pair_key(term, other)] for term, other, _ in decisions]


@contextmanager
def _editing(path: PathLike) -> Iterator[dict[Key, ReviewRow]]:
    """The rows, which then replace the file in one step. A lock keeps two writers from losing each other's changes."""
    from filelock import FileLock  # only the driver needs it

    file = Location.of(path)
    with naming_faults(file), ExitStack() as stack:
        if file.is_local:
            file.system.create_dir(file.parent.path)
            stack.enter_context(FileLock(file.real().sibling(f".{file.real().base}.lock").path))
        rows = {row.key: row for row in read_review(path)} if file.exists() else {}
        yield rows
        file.write(_table(list(rows.values()), "\t" if re.search(r"\.(tsv|tab|txt)\b", file.base.lower()) else ","))


def _table(rows: list[ReviewRow], separator: str) -> bytes:
    columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row.cells)]))
    lines = []
    for row in rows:
        further = [_one_line(row.cells.get(name, "")) for name in columns[len(REQUIRED) :]]
        lines.append([row.keep, _shielded(row.term), _shielded(row.other), *further])
    return to_csv(columns, lines, separator, "\r\n").encode("utf-8-sig")  # or Excel misreads every accent


def _row(place: str, record: Record) -> ReviewRow:
    cells = dict(record.cells)
    keep, term, other = (cells.pop(name) for name in REQUIRED)
    if keep.lower() not in ANSWERS:
        raise DtError(f"{place}: keep is {keep[:40]!r}. Write yes or no, or leave it empty.")
    if not (term and other):
        raise DtError(f"{place}: a row needs both a term and the other word.")
    return ReviewRow(_unshielded(term), _unshielded(other), ANSWERS[keep.lower()], cells)


def suggestion(pair: Pair) -> ReviewRow:
    """The row of a pair on which nobody has decided."""
    reason, frequencies, contexts, patterns, example, caution = pair.evidence
    counted = [f"{name}: {count}" for name, count in patterns.items()]
    evidence = [reason, caution or "", *map(str, frequencies), " | ".join(contexts), " | ".join(counted), example or ""]
    cells = {"kind": pair.kind, "confidence": str(pair.confidence)} | dict(zip(EVIDENCE, evidence, strict=True))
    return ReviewRow(pair.term, pair.other, AUTO if pair.is_safe() else OPEN, cells)


def _shielded(term: str) -> str:
    """An apostrophe in front makes a cell text. Some spreadsheets keep it when they save, and some drop it."""
    return f"'{term}" if FRAGILE.match(term) else term


def _unshielded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FRAGILE.match(cell[1:]) else cell


def _one_line(cell: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f]", " ", cell).split())
