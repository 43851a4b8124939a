"""What the columns of a file with a token a line hold: as a header or --columns names them, or as the rows show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from parsers_adapters.base.errors import DtError
from parsers_adapters.readers.formats import share

Row = list[str]

ROLES = {
    "id": ("id",),
    "form": ("form", "word", "token"),
    "lemma": ("lemma", "lempos"),
    "tag": ("tag", "pos", "upos", "xpos", "upostag", "xpostag", "cpostag", "postag"),
    "head": ("head",),
    "label": ("label", "deprel"),
    "deps": ("deps",),
    "misc": ("misc",),
}
NAMES = {name for names in ROLES.values() for name in names}
ASK = "Name them with --columns, as in form,tag,lemma; the others are id, lempos, head, label, and _ for one to skip."
SPAN_LABEL = r"O|[BIESLU](?:[-_].+)?"  # of chunks and named entities
TAG = r"[^\w\s]+|[^\W\d]?[^\sa-z]\S{0,18}|[a-z][\w$*+:.-]{0,15}"


@dataclass(frozen=True)
class Columns:
    """Where the columns are. Where there are two, the second stands in for gaps in the first."""

    width: int  # that a row must have
    id: tuple[int, ...] = ()
    form: tuple[int, ...] = ()
    lemma: tuple[int, ...] = ()
    tag: tuple[int, ...] = ()
    head: tuple[int, ...] = ()
    label: tuple[int, ...] = ()
    deps: tuple[int, ...] = ()
    misc: tuple[int, ...] = ()
    lempos: bool = False  # lemmas end in their word class, as in baker-n

    @classmethod
    def named(cls, names: Sequence[str]) -> Self:
        places = {}
        for role, spellings in ROLES.items():
            places[role] = tuple(names.index(name) for name in spellings if name in names)[:2]
        if not places["form"]:
            raise DtError(f"none of the columns {', '.join(names)} is the word's form.")
        needed = [place for role in places.keys() - {"deps", "misc"} for place in places[role]]
        return cls(max(needed) + 1, **places, lempos="lempos" in names and "lemma" not in names)


def listed_columns(option: str, width: int) -> list[str]:
    """The names in --columns, for a file whose rows have so many."""
    names = re.split(r"\s*,\s*|\s+", option.strip().lower())
    for name in names:
        if name not in NAMES and name not in ("_", "-", ""):
            raise DtError(f"--columns has the unknown name {name!r}. {ASK}")
        if name in NAMES and names.count(name) > 1:
            raise DtError(f"--columns has {name} twice.")
    if len(names) > width:
        raise DtError(f"--columns names {len(names)} columns, but its rows have {width}.")
    return names


def guess_columns(sentences: list[list[Row]]) -> list[str]:
    """The name of each column, if the rows leave no doubt. They are all of one width."""
    rows = [row for sentence in sentences for row in sentence]
    columns = list(zip(*rows, strict=True))
    names = [
        _numeric_role(sentences, place) if share(r"-?\d+", cells) == 1 else "" for place, cells in enumerate(columns)
    ]
    unclear = DtError(f"cannot tell what the columns of rows such as {' '.join(rows[0])[:60]!r} are. {ASK}")
    if "" not in names or "?" in names or names.count("head") > 1:
        raise unclear
    forms = columns[first := names.index("")]
    names[first] = "form"
    for place, cells in enumerate(columns):
        if names[place]:
            continue
        names[place] = name = _text_role(cells, forms, names[:place])
        # Forms are the richest column. If another is, the file has them in another order.
        slack = 2 if name == "tag" else 0
        if name != "_" and len(set(cells)) > len(set(forms)) + slack:
            raise unclear
    if len(forms) > 3 and "tag" not in names and len(names) > 1 and all(cell == cell.upper() for cell in forms):
        raise unclear
    return names


def _numeric_role(sentences: list[list[Row]], place: int) -> str:
    numbers = [[int(row[place][:18]) for row in sentence] for sentence in sentences]
    if all(ids == list(range(1, len(ids) + 1)) for ids in numbers):
        return "id"
    whole = numbers[:-1] or numbers  # the sample may end within a sentence
    trees = sum((min(heads) == 0 and 0 < max(heads) <= len(heads)) or heads == [0] for heads in whole)
    return "head" if trees >= 0.9 * len(whole) else "?"


def _text_role(cells: Sequence[str], forms: Sequence[str], before: list[str]) -> str:
    if share("[_-]?", cells) > 0.9 or share(SPAN_LABEL, cells) > 0.95:
        return "_"
    words = [(form.lower(), cell.lower()) for form, cell in zip(forms, cells, strict=True) if form[:1].isalpha()]
    words = [(form, cell) for form, cell in words if cell != "<unknown>"]
    if sum(form[:2] == cell[:2] for form, cell in words) > 0.45 * len(words):
        if {"lemma", "lempos"} & set(before):
            return "_"
        return "lempos" if share(r".+-[a-z]", cells) > 0.8 else "lemma"
    if before[-1] == "head":
        return "label"
    return "tag" if "tag" not in before and share(TAG, cells) > 0.9 else "_"
