"""Arrow tables, and so Parquet and DataFrames: a column of text or of tokens, or term, feature and perhaps count."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import offsets_of, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded, buffers, matches
from parsers_adapters.corpus.sentences import Pairs, Sentences
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.cells import lines_of_cells, may_hold_html
from parsers_adapters.readers.fields import MAX_COUNT, is_empty
from parsers_adapters.readers.formats import Layout
from parsers_adapters.readers.text import read_text

TEXT_COLUMNS = ("text", "sentence", "tokens")


def text_column(names: Sequence[str], wanted: str | None, *, alone: bool) -> str | None:
    """Which of the string columns holds the text: the one asked for, the usual one, or the one that is `alone`."""
    if wanted is not None:
        return wanted if wanted in names else None
    usual = (name for choice in TEXT_COLUMNS for name in names if name.lower() == choice)
    return next(usual, names[0] if names and alone else None)


def choose_columns(schema: Any, settings: ReadSettings) -> tuple[Layout, tuple[str, ...]]:
    lower = {column.lower(): column for column in schema.names}
    if settings.column is None and {"term", "feature"} <= lower.keys():
        columns = tuple(lower[column] for column in ("term", "feature", "count") if column in lower)
        return Layout("pairs", f"the columns {', '.join(columns)}", read_text, joins=False), columns
    texts = [field.name for field in schema if _is_text(field.type)]
    lists = [field.name for field in schema if is_list(field.type) and _is_text(field.type.value_type)]
    column = text_column(texts + lists, settings.column, alone=len(texts + lists) == 1)
    if column is None:
        raise DtError(
            f"no column {settings.column or 'text'!r} with text or tokens. "
            f"Choose one of {', '.join(schema.names)} with --column."
        )
    if schema.names.count(column) > 1:
        raise DtError(f"two columns are named {column!r}.")
    description = f"{'tokens' if column in lists else 'text'} in the column {column!r}"
    return Layout("text", description, read_text, joins=False, options=("column",)), (column,)


def _is_text(kind: Any) -> bool:
    return _is_text(kind.value_type) if pa.types.is_dictionary(kind) else "string" in str(kind).split("<")[0]


def is_list(kind: Any) -> bool:
    return "list" in str(kind).split("<")[0]


def sentences_of_lists(column: Any, inputs: Coded | None = None) -> Sentences:
    """A sentence for each list of tokens, without those that are null or blank. `inputs` names each list's file."""
    offsets = offsets_of(np.asarray(pc.list_value_length(column).fill_null(0)))
    try:
        tokens = pc.list_flatten(column).cast(pa.large_string()).fill_null("").combine_chunks()
        tokens.validate(full=True)
    except pa.ArrowException as error:
        raise DtError(f"tokens must be valid text: {error}") from None
    forms = Coded.of(tokens)
    forms = composed(forms.map(lambda token: " ".join(token.split()), matches(forms.values, r"[\s\pZ]")))
    return Sentences(offsets, forms, inputs=inputs and inputs[owners(offsets)]).select_tokens(~is_empty(forms))


def text_of(table: Any, settings: ReadSettings) -> bytes:
    """The first column's cells, one after another on lines of their own."""
    cells = table.column(0).cast(pa.large_binary()).drop_null().combine_chunks()
    newline, nothing = (pa.scalar(text, pa.large_binary()) for text in (b"\n", b""))
    data, offsets = buffers(pc.binary_join_element_wise(cells, nothing, newline))
    text = data[: offsets[-1]].tobytes()
    return lines_of_cells(cells.to_pylist(), settings) if may_hold_html(text, settings) else text


def pairs_of(table: Any) -> Pairs:
    if any(column.null_count for column in table.columns):
        raise DtError("a term, feature or count is null.")
    try:
        terms, features = (table.column(i).cast(pa.large_string()).combine_chunks() for i in (0, 1))
        for column in (terms, features):
            column.validate(full=True)
        counts = np.asarray(table.column(2).cast(pa.int64())) if table.num_columns > 2 else np.ones(len(table), int)
    except pa.ArrowException as error:
        raise DtError(f"terms and features must be text, and counts whole numbers: {error}") from None
    if ((counts < 0) | (counts > MAX_COUNT)).any():
        raise DtError(f"a count is not between 0 and {MAX_COUNT:.0e}.")
    keep = counts > 0
    return Pairs(composed(Coded.of(terms.filter(keep))), Coded.of(features.filter(keep)), counts[keep])
